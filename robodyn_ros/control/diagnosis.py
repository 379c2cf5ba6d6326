"""Words for what the law's memory says has gone wrong."""

import math

import numpy as np

from ..codegen import Array
from ..robot.setup import Arm
from .joint_states import JointStates
from .laws.terms import ROW, SENSING, Alarm
from .tracker import Tracker

_MISMATCH = 0.35  # of gravity: how closely the missing torque must equal it
_NOTICEABLE = 0.02  # of a joint's effort limit
_GRAVITY_CHECKS = 0.1, 0.3, 0.6, 0.9, 1.2, 1.5  # s after the first command


def alarm_cause(alarm: float, tracker: Tracker, arm: Arm, states: JointStates) -> str:
    if math.isnan(alarm):
        return "the control law gave a torque that is not finite"
    memory, force = tracker.memory, np.linalg.norm(tracker.tool_memory[SENSING.wrench][:3])
    k = int(np.lexsort(memory[[ROW.last_size, ROW.alarm]])[-1])
    period = max(memory[ROW.last_time, k] + memory[ROW.earlier_time, k], 1e-9)
    joint, q, v = f"joint {arm.names[k]!r}", states.q[k], states.v[k]
    return {
        Alarm.STRAYING: f"{joint} has a tracking error of {memory[ROW.position, k] - q:.3g}",
        Alarm.SATURATED: f"{joint} has been at its effort limit too long: it is blocked or "
        "overloaded",
        Alarm.SPEEDING: f"{joint} is over its velocity limit, at {v:.3g}",
        Alarm.OUT_OF_RANGE: f"{joint} is past its position limit, at {q:.4g}",
        Alarm.COLLIDED: f"a collision: {joint} feels {memory[ROW.external, k]:.3g} from outside",
        Alarm.FORCE_UNMET: "the measured force does not follow the command: check the sensor, "
        "its axes and its tare, and that the arm is strong enough",
        Alarm.CARRIED_AWAY: "under a target wrench, the tool is off by more than twice "
        "impedance.max_error or impedance.max_rotation_error",
        Alarm.TRAVELLED: "the tool is more than hybrid.travel from its path: there is no surface",
        Alarm.PULLED: "the measured force is opposite to the target: sensor.sign is likely wrong, "
        "or the sensor needs ~/tare",
        Alarm.FORCE_TOO_HIGH: f"the force on the tool is {force:.3g} N, over hybrid.max_force",
        Alarm.OSCILLATING: f"{joint} oscillates at {1 / period:.3g} Hz, so its gains have backed "
        "off: check armature and delay, or lower gains.bandwidth",
    }[Alarm(int(alarm))]


class GravityCheck:
    """If robot_adds_gravity is wrong, the observer finds exactly one gravity, either way."""

    def __init__(self, adds: bool, limits: Array, *, wanted: bool) -> None:
        self._adds, self._limits = adds, limits
        self._delays = [*_GRAVITY_CHECKS] if wanted else []
        self._doubted = False
        self.due = math.inf
        self.on_probation = wanted  # a soft law would let the arm fall before the check ends

    def start(self, time: float) -> None:
        self._start = time
        self._schedule()

    def mistake(self, tracker: Tracker) -> str | None:
        """Twice in a row, since a push may happen to look like the arm's weight."""
        memory = tracker.memory
        seen = self._is_weight(memory[ROW.external], memory[ROW.gravity])
        resisted = self._is_weight(
            memory[ROW.feedforward] - memory[ROW.wanted], memory[ROW.gravity]
        )
        sure, self._doubted = seen and resisted and self._doubted, seen and not tracker.push
        self._schedule()
        self.on_probation = self.on_probation and seen and self.due < math.inf
        if not sure:
            return None
        how = "carries all of the arm's weight" if self._adds else "pushes down by its whole weight"
        setting = str(self._adds).lower()
        return f"feedback {how}, so robot_adds_gravity is likely wrong: it is {setting}"

    def _is_weight(self, torque: Array, gravity: Array) -> bool:
        rest = torque + (gravity if self._adds else -gravity)
        noticeable = (abs(gravity) >= _NOTICEABLE * self._limits).any()
        return bool(noticeable and rest @ rest <= _MISMATCH**2 * (gravity @ gravity))

    def _schedule(self) -> None:
        self.due = self._start + self._delays.pop(0) if self._delays else math.inf
