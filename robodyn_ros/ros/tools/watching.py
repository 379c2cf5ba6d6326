"""Feeds the viewer from the topics. It publishes nothing."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import WrenchStamped
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from ...codegen import Array
from ...errors import RobodynError
from ...logs.cdr import JointStateReader, read_wrench
from ...viewer.replay import FRAME_PERIOD
from ...viewer.viewer import Snapshot, Viewer
from .. import CONTROLLER, full_name
from ..transport import diagnostics, qos
from ..transport.polling import Inbox
from ..transport.running import Process, resolved
from .clearance import changes

_SILENCE = 2.0  # s after which the controller's last word is not shown as the present


def watch(
    process: Process, node: Any, viewer: Viewer, topic: str, on_pose: Callable[[Array], None] | None
) -> None:
    """Until a signal. With `on_pose`, the tool gets a handle."""
    joints = Inbox(
        node, JointState, [resolved(node, topic), f"{CONTROLLER}/reference"], qos.ANY_QUEUED
    )
    wrenches = Inbox(node, WrenchStamped, [f"{CONTROLLER}/external_wrench"], qos.NEWEST)
    reports = Inbox(node, DiagnosticArray, [diagnostics.TOPIC], qos.ANY_QUEUED)
    read, name = JointStateReader().read, full_name(node.get_namespace(), CONTROLLER)[1:]
    now, reported = Snapshot({}, {}, {}, None, {}), 0.0
    clearances = changes(process, node)
    while not process.stopping:
        time.sleep(FRAME_PERIOD)
        if clearance := next(clearances):
            try:
                viewer.show_clearance(*clearance)
            except RobodynError as error:
                print(f"The clearance is not drawn: {error}", flush=True)
        for state in filter(None, map(read, _drained(joints))):
            now.positions.update(zip(state.names, state.positions, strict=False))
            now.efforts.update(zip(state.names, state.efforts, strict=False))
        for state in filter(None, map(read, _drained(joints, 1))):
            now.reference.update(zip(state.names, state.positions, strict=False))
        for _, frame, wrench in filter(None, map(read_wrench, _drained(wrenches))):
            now = now._replace(force=(frame, np.array(wrench[:3])))
        for raw in _drained(reports):
            if report := diagnostics.reports_in(deserialize_message(raw, DiagnosticArray)).get(
                name
            ):
                now, reported = now._replace(report=report), time.monotonic()
        if time.monotonic() > reported + _SILENCE:
            now = now._replace(report={}, reference={}, force=None)
        if now.positions:
            viewer.show(now)
            if on_pose:
                viewer.add_handle(on_pose)
                on_pose = None


def _drained(inbox: Inbox, topic: int = 0) -> Iterator[bytes]:
    while raw := inbox.take(topic):
        yield raw
