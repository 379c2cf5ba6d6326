"""Words for what the law's memory says has gone wrong."""

import math
from collections.abc import Sequence

from ..codegen import Array
from ..robot.setup import Arm
from . import law
from .law import ROW
from .settings import ControllerSettings

_MISMATCH = 0.35  # of gravity: how closely the feedback must equal it
_NOTICEABLE = 0.02  # of a joint's effort limit


def alarm_cause(
    alarm: float, memory: Array, arm: Arm, q: Sequence[float], v: Sequence[float]
) -> str:
    if math.isnan(alarm):
        return "the control law gave a torque that is not finite"
    k = int(memory[ROW.alarm].argmax())
    cause = {
        law.OUT_OF_RANGE: f"is past its position limit, at {q[k]:.4g}",
        law.SPEEDING: f"is over its velocity limit, at {v[k]:.3g}",
        law.SATURATED: "has been at its effort limit too long: it is blocked or overloaded",
        law.STRAYING: f"has a tracking error of {memory[ROW.position, k] - q[k]:.3g}",
    }[int(alarm)]
    return f"joint {arm.names[k]!r} {cause}"


def gravity_mistake(memory: Array, settings: ControllerSettings, limits: Array) -> str | None:
    """If robot_adds_gravity is wrong, feedback makes up for exactly one gravity, either way."""
    gravity, adds = memory[ROW.gravity], settings.robot_adds_gravity
    rest = memory[ROW.mean_feedback] - (gravity if adds else -gravity)
    if (
        rest @ rest > _MISMATCH**2 * (gravity @ gravity)
        or (abs(gravity) < _NOTICEABLE * limits).all()
    ):
        return None
    seen = "carries all of the arm's weight" if adds else "pushes down by the arm's whole weight"
    return f"feedback {seen}, so robot_adds_gravity is likely wrong: it is {str(adds).lower()}"
