"""`robodyn demo teleop --view`: a handle in the browser streams poses to an arm in this process."""

import time
from collections import deque
from contextlib import suppress

from ..codegen import Array
from ..rig import LocalRig
from ..viewer.replay import FRAME_PERIOD
from ..viewer.viewer import Snapshot, Viewer
from .demo_viewer import open_browser


def drag(rig: LocalRig, viewer: Viewer) -> None:
    """Until Ctrl-C."""
    names, poses = rig.arm.names, deque[Array](maxlen=1)

    def show() -> None:
        trace, status = rig.advance(FRAME_PERIOD), rig.status
        rows = trace.positions[-1], trace.efforts[-1], status.reference[0]
        q, tau, reference = (dict(zip(names, x.tolist(), strict=True)) for x in rows)
        report = {"mode": status.law, "state": status.phase, "fault": status.fault or ""}
        report["servo_limits"] = ", ".join(status.servo_limits)
        viewer.show(Snapshot(q, tau, reference, None, report))

    show()
    viewer.add_handle(poses.append, live=True)
    print("Drag the handle to move the tool. Ctrl-C ends it.", flush=True)
    open_browser(viewer.url)
    with suppress(KeyboardInterrupt):
        while True:
            due = time.monotonic() + FRAME_PERIOD
            if poses:
                rig.servo_pose(poses.pop())
            show()
            time.sleep(max(due - time.monotonic(), 0.0))
