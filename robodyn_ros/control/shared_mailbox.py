"""The node's end of the mailbox in shared memory. Use it from one thread at a time."""

import fcntl
import mmap
import os
import struct
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from time import monotonic, sleep
from typing import Any

import numpy as np

from ..codegen import Array
from ..codegen.records import dtype_of
from ..errors import ArgumentError, RobodynError
from ..motion import Spline
from ..parameters.arm import Arm
from . import shared_records as shared
from .mailbox import Mailbox, Request
from .settings import ControllerSettings
from .step.codes import Ask, Cause
from .step.settings import GUIDED_ROWS

_NAP, _PATIENCE = 1e-4, 10.0  # s
_LOCK = struct.Struct("hhqqi0q")  # struct flock
_MISMATCHES = (
    "by another version of robodyn_ros",
    "by another version of robodyn_ros",
    "for another robot description",
    "with other values of joints, tool_frame, law, robot_adds_gravity, residual or observer.torque",
)


class Absent(RobodynError):
    """No host has opened the mailbox yet."""


def path_for(node: str) -> str:
    """Of the node with this full name. robodyn_host.c makes the same."""
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    return f"/dev/shm/robodyn-{os.geteuid()}-{domain}{node.replace('/', '.')}"


class SharedMailbox(Mailbox):
    """Takes the host over: it is then disabled, and has these settings."""

    def __init__(self, arm: Arm, settings: ControllerSettings, path: str) -> None:
        shared.require_compiled_law(settings)
        shared.require_torque_control(settings)
        try:
            self._file = os.open(path, os.O_RDWR | os.O_NOFOLLOW)
        except FileNotFoundError:
            raise Absent(f"no plugin has opened {path}") from None
        except OSError as error:
            raise RobodynError(f"cannot open {path}: {error.strerror}") from None
        with ExitStack() as stack:
            stack.callback(self.close)
            self._box = box = self._attach(arm, settings, path)
            super().__init__(arm, settings)
            self._guided_path = box["guided_path"].reshape(GUIDED_ROWS, -1)
            self._turn, self._commanded = threading.Lock(), int(box["commanded"])
            self._await(lambda: box["attended"] and box["answered"] == box["asked"])
            self._take_over()
            stack.pop_all()

    @property
    def pid(self) -> int:
        return int(self._box["pid"])

    @property
    def active(self) -> bool:
        return bool(self._box["active"])

    @property
    def has_target(self) -> bool:
        """One that goes with the next request."""
        return bool(self.record["inputs"]["target"]["kind"])

    def sense(self, posture: Array, wrench: tuple[str, Sequence[float]] | None) -> None:
        """The posture is that of the joints that the host does not drive."""
        sensed = self._box["sensed"]
        if wrench and wrench[0] != self._frame_id:
            self._hear_of(wrench[0])
            self.serve(Request(Ask.NOTHING))
        sensed["writings"] += 1 - sensed["writings"] % 2  # a node may have died while it wrote
        self._fence()
        sensed["posture"] = posture
        if wrench:
            sensed["wrench"], sensed["wrenches"] = wrench[1], sensed["wrenches"] + 1
        self._fence()
        sensed["writings"] += 1

    def commands(self) -> Any:
        """Those since the last call, as records."""
        first, self._commanded = self._commanded, int(self._box["commanded"])
        self._fence()
        numbers = np.arange(max(first, self._commanded - shared.COMMANDS), self._commanded)
        rows = self._box["commands"][numbers % shared.COMMANDS]
        self._fence()
        return rows[numbers > self._box["commanded"] - shared.COMMANDS]  # not overwritten meanwhile

    def close(self) -> None:
        """The host then brakes and holds."""
        self._lock(fcntl.F_OFD_SETLK, shared.NODE_BYTE, fcntl.F_UNLCK)  # the mapping would keep it
        os.close(self._file)

    def _attach(self, arm: Arm, settings: ControllerSettings, path: str) -> Any:
        facts = os.fstat(self._file)
        if facts.st_uid != os.geteuid() or facts.st_mode & 0o077:
            raise RobodynError(
                f"{path} is not private to this user: remove it, and load the plugin again"
            )
        theirs = np.frombuffer(os.pread(self._file, 32, 0).ljust(32, b"\0"))
        if not self._host_lives() or not theirs[0]:
            raise Absent(f"no plugin has opened {path}")
        ours = shared.identity_of(arm, settings)
        for differs, words in zip(theirs != ours, _MISMATCHES, strict=True):
            if differs:
                raise RobodynError(
                    f"the plugin was exported {words}: run `robodyn export --ros2-control` with "
                    "this node's robot and parameters, and build it again"
                )
        try:
            self._lock(fcntl.F_OFD_SETLK, shared.NODE_BYTE)
        except OSError:
            raise RobodynError(
                "another node is attached to the plugin: end that one first"
            ) from None
        dtype = dtype_of(shared.Mailbox, shared.sizes_of(arm, settings))
        return np.frombuffer(mmap.mmap(self._file, dtype.itemsize), dtype)[0]

    def _take_over(self) -> None:
        self.serve(Request(Ask.DISABLE))
        self._collected = int(self.record["guided_rows"])
        self.serve(Request(Ask.PAUSE, False))
        self.serve(Request(Ask.RETUNE, True, tuning=self._tuning))
        if self.record["fault"]["cause"] == Cause.NODE_HUNG and not self.record["alarmed"]:
            self.serve(Request(Ask.RESET_FAULT))

    def _put_targets(self, rows: Array) -> None:
        self._box["targets"][: len(rows)] = rows

    def _put_settings(self, numbers: Array) -> None:
        self._box["settings"] = numbers.view(self._box["settings"].dtype)[0]

    def _deliver(self, plan: Spline | None) -> None:
        box, inputs = self._box, self.record["inputs"]
        if plan:
            if len(plan.times) > shared.MAX_SEGMENTS:
                raise ArgumentError(
                    f"its motion has {len(plan.times):,} segments, and the plugin takes "
                    f"{shared.MAX_SEGMENTS:,}: send fewer points, or send it in parts"
                )
            free = box["plans"][1 - int(box["slot"])]
            free["times"][: len(plan.times)] = plan.times
            free["segments"][: plan.segments.size] = plan.segments.ravel()
        box["letter"] = self.record["request"], inputs["mounting"], inputs["target"]
        self._fence()
        box["asked"] += 1
        self._await(lambda: box["answered"] == box["asked"])
        self._memory[:] = np.frombuffer(box["answer"].tobytes())

    def _await(self, done: Callable[[], object]) -> None:
        naps, began = 0, monotonic()
        while not done():
            naps += 1
            if naps % 100 == 0 and not self._host_lives():
                raise RobodynError("the plugin has ended, or has been unloaded")
            if naps * _NAP > 0.1 * _PATIENCE and monotonic() - began > _PATIENCE:
                raise RobodynError(f"the plugin has not answered for {_PATIENCE:g} s")
            sleep(_NAP)
        self._fence()

    def _fence(self) -> None:
        """Python has no other way to keep the processor from reordering accesses."""
        for _ in range(2):
            with self._turn:
                pass

    def _host_lives(self) -> bool:
        return self._lock(fcntl.F_OFD_GETLK, shared.HOST_BYTE) != fcntl.F_UNLCK

    def _lock(self, action: int, byte: int, kind: int = fcntl.F_WRLCK) -> int:
        answer = fcntl.fcntl(self._file, action, _LOCK.pack(kind, os.SEEK_SET, byte, 1, 0))
        return int(_LOCK.unpack(answer)[0])
