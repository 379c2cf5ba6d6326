"""Makes the loop's process: a fork of the node's, so that the two load their modules once.

The fork comes before rclpy is imported, so the loop inherits no thread and nothing of ROS.
"""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module

from ...codegen import active_backend
from ...codegen.cache import Interim
from .. import NoRosError, require_ros
from .channel import Channel, channel_pair

_COMMON = "control.host", "control.status", "logs.cdr", "parameters.files", "simulation.plant"
_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_SET_NAME = 15  # of prctl


class ForkedLoop:
    """A context manager, which the loop's process does not outlast."""

    def __init__(self) -> None:
        self.kernels = Interim()  # the two build the step together
        self._lock = threading.Lock()
        self._status: int | None = None

    def __enter__(self) -> "ForkedLoop":
        try:
            self._fork()
        except (Exception, KeyboardInterrupt):
            self.kernels.remove()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.wait()
        self.kernels.remove()

    def wait(self) -> int:
        """The exit status, or the negative of the signal that ended it. From any thread."""
        with self._lock:
            if self._status is None:
                self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            return self._status

    def kill(self) -> None:
        if self._status is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)

    def _fork(self) -> None:
        for name in _COMMON:
            import_module(f"...{name}", __package__)
        active_backend()  # loads LLVM
        ours, theirs = channel_pair()
        sys.stdout.flush()
        self.pid = os.fork()
        if not self.pid:
            ours.close()
            try:
                sys.exit(_be_the_loop(Channel(theirs), self.kernels))
            finally:
                self.kernels.remove()  # which a node that was killed has not done
        theirs.close()
        self.channel = Channel(ours)


def _be_the_loop(channel: Channel, kernels: Interim) -> int:
    for number in _SIGNALS:  # until it has started, it ends when the node does
        signal.signal(number, signal.SIG_IGN)
    # What ends the node by its name must leave the loop to hold the arm.
    ctypes.CDLL(None).prctl(_SET_NAME, b"robodyn_loop")
    try:
        require_ros()
    except NoRosError:  # the node says so
        return 1
    from .loop_process import main

    return main(channel, kernels)
