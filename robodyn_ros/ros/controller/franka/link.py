"""The connection to a Franka arm. Only this file imports pylibfranka."""

import ctypes
from collections.abc import Sequence
from time import time_ns
from typing import Any

from ....errors import RobodynError
from ....logs.cdr import Reading

_SLEW = 1000  # ns in each state, by which the stamps may approach the system's time


class RobotError(RobodynError):
    """In libfranka's words. Torque control has ended, and the robot stops by itself."""


class Link:
    """Each call blocks, and holds the interpreter's lock meanwhile."""

    def __init__(self, address: str, names: tuple[str, ...]) -> None:
        import pylibfranka

        self._franka, self._address, self._names = pylibfranka, address, names
        self._errors = RuntimeError, ValueError, pylibfranka.FrankaException
        self._robot: Any = None
        self._motion: Any = None  # also one that the robot has aborted, until `finish`
        self._offset: int | None = None
        self._torques: Sequence[float] = ()
        self.controlling = False

    @property
    def connected(self) -> bool:
        return self._robot is not None

    def connect(self) -> None:
        self._offset = None
        try:
            self._robot = self._franka.Robot(self._address, self._franka.RealtimeConfig.kIgnore)
        except self._errors as error:
            raise self._failure(error) from None

    def read(self) -> Reading:
        """The newest state. It waits at most 1 s for one."""
        try:
            state = self._motion.readOnce()[0] if self.controlling else self._robot.read_once()
        except self._errors as error:
            raise self._failure(error) from None
        return Reading(self._stamp(state), self._names, state.q, state.dq, state.tau_J)

    def start(self) -> None:
        try:
            self._motion = self._robot.start_torque_control()
        except self._errors as error:
            raise self._failure(error) from None
        self.controlling, self._torques = True, [0.0] * len(self._names)

    def write(self, torques: Sequence[float]) -> None:
        try:
            self._motion.writeOnce(self._franka.Torques(torques))
        except self._errors as error:
            raise self._failure(error) from None
        self._torques = torques

    def finish(self) -> None:
        """Hands the arm back to the robot, with the last torques, so that they do not jump.

        For a motion that the robot has aborted, libfranka sends nothing and frees the connection.
        """
        if self._motion is None:
            return
        last = self._franka.Torques(self._torques)
        last.motion_finished = True
        try:
            self._motion.writeOnce(last)
        except self._errors as error:
            raise self._failure(error) from None
        self._motion, self.controlling = None, False

    def recover(self) -> None:
        """After a RobotError, so that torque control can start again."""
        if not self.connected:
            self.connect()
        try:
            self._robot.automatic_error_recovery()
        except self._errors as error:
            raise self._failure(error) from None
        self.read()  # from which libfranka learns that no motion runs
        self.finish()

    def close(self) -> None:
        try:
            self.finish()
        finally:
            self._drop()

    def _drop(self) -> None:
        if self._motion is not None:
            # The destructor of an unfinished motion asks the robot to stop, and aborts or hangs
            # the process if that fails. This keeps it from running, even at exit.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._motion))
        self._robot = self._motion = None

    def _failure(self, error: Exception) -> RobotError:
        self.controlling = False
        if not isinstance(error, self._franka.ControlException | self._franka.CommandException):
            self._drop()
        return RobotError("; ".join(str(error).strip().splitlines()))

    def _stamp(self, state: Any) -> int:
        """Intervals are the robot's, which have no jitter. The epoch and the drift are ROS's."""
        own: int = round(1e3 * state.time.to_sec()) * 1_000_000
        offset = time_ns() - own
        if self._offset is not None:
            offset = min(offset, self._offset + _SLEW)
            if self.controlling:  # before that, a first state that had waited is corrected at once
                offset = max(offset, self._offset - _SLEW)
        self._offset = offset
        return own + offset
