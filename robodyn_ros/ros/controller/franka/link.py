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
        self._address, self._names = address, names
        self._robot: Any = None
        self._control: Any = None  # also one that the robot has ended, until the recovery
        self._offset: int | None = None
        self._torques: Sequence[float] = ()
        self.controlling = False

    @property
    def connected(self) -> bool:
        return self._robot is not None

    def connect(self) -> None:
        import pylibfranka

        self._franka, self._offset = pylibfranka, None
        self._errors = RuntimeError, ValueError, pylibfranka.FrankaException
        try:
            self._robot = pylibfranka.Robot(self._address, pylibfranka.RealtimeConfig.kIgnore)
        except self._errors as error:
            raise self._failure(error) from None

    def read(self) -> Reading:
        """Waits for the next state, for at most 1 s."""
        try:
            state = self._control.readOnce()[0] if self.controlling else self._robot.read_once()
        except self._errors as error:
            raise self._failure(error) from None
        return Reading(self._stamp(state), self._names, state.q, state.dq, state.tau_J)

    def start(self) -> None:
        try:
            self._control = self._robot.start_torque_control()
        except self._errors as error:
            raise self._failure(error) from None
        # Its destructor asks the robot to stop, and aborts or hangs the process if that fails.
        # So it is kept from running, even at exit, until it is known to succeed.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._control))
        self.controlling, self._torques = True, [0.0] * len(self._names)

    def write(self, torques: Sequence[float]) -> None:
        self._torques = torques
        try:
            self._control.writeOnce(self._franka.Torques(torques))
        except self._errors as error:
            raise self._failure(error) from None

    def finish(self) -> None:
        """Hands the arm back to the robot, with the last torques, so that they do not jump."""
        last = self._franka.Torques(self._torques)
        last.motion_finished = True
        try:
            self._control.writeOnce(last)
        except self._errors as error:
            raise self._failure(error) from None
        self._drop_control()

    def recover(self) -> None:
        """After a RobotError, so that torque control can start again."""
        if not self.connected:
            self.connect()
        try:
            self._robot.automatic_error_recovery()
            if self._control is not None:
                self._robot.stop()  # as the destructor will, but here a refusal can be caught
                self._drop_control()
            self._robot.read_once()  # the newest of those that have waited
        except self._errors as error:
            raise self._failure(error) from None

    def _drop_control(self) -> None:
        ctypes.pythonapi.Py_DecRef(ctypes.py_object(self._control))
        self._control, self.controlling = None, False

    def _failure(self, error: Exception) -> RobotError:
        self.controlling = False
        if not isinstance(error, self._franka.ControlException | self._franka.CommandException):
            self._robot = self._control = None
        return RobotError("; ".join(str(error).strip().splitlines()))

    def _stamp(self, state: Any) -> int:
        """Intervals are the robot's, which have no jitter. The epoch and the drift are ROS's."""
        own: int = round(1e3 * state.time.to_sec()) * 1_000_000
        offset = time_ns() - own
        if self._offset is not None:
            offset = min(max(offset, self._offset - _SLEW), self._offset + _SLEW)
        self._offset = offset
        return own + offset
