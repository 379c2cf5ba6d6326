"""The numbers of the servo stage, from the parameters and the size of the arm."""

from typing import Any

import numpy as np

from ..codegen.records import fill
from ..errors import ArgumentError
from ..motion.limits import Limits
from ..parameters.arm import Arm
from .settings import ControllerSettings

# For a joint that turns, and one that slides.
_ACCELERATION, _JERK, _MARGIN = (30.0, 10.0), (3000.0, 1000.0), (0.005, 0.001)
_NARROWEST = 0.01  # m
_LONGEST_SLIDE = 100.0  # m


def fill_servo(record: Any, arm: Arm, settings: ControllerSettings, limits: Limits) -> None:
    given, move, each = settings.servo, settings.move, arm.per_joint
    lower, upper = np.reshape(given.workspace or (-1e5,) * 3 + (1e5,) * 3, (2, 3))
    if given.workspace:
        arm.require_tool("servo.workspace")
    if (narrow := upper - lower < _NARROWEST).any():
        k = narrow.argmax()
        raise ArgumentError(
            f"servo.workspace runs from {lower[k]:g} to {upper[k]:g} in {'xyz'[k]}, and must be at "
            f"least {_NARROWEST} m wide: give the least x, y and z, and then the greatest"
        )
    reach, length = _size_of(arm)
    fill(
        record["servo"],
        speed=given.speed,
        rotational_speed=given.rotational_speed,
        catch_up=given.catch_up,
        timeout=given.timeout,
        scaling=settings.speed_scaling,
        lower=lower,
        upper=upper,
        reach=reach,
        length=length,
        has_posture=move.posture is not None,
        nearest_turn=settings.trajectory.turns == "nearest",
    )
    turns = np.array([body.joint.periodic for body in arm.bodies])
    stated, usual_jerk = settings.limits, np.where(turns, *_JERK)
    jerk = each("limits.jerk", stated.jerk, usual_jerk)
    fill(
        record["joints"]["servo"],
        acceleration=each(
            "limits.acceleration", stated.acceleration, np.where(turns, *_ACCELERATION)
        ),
        jerk=jerk,
        urgent_jerk=np.maximum(jerk, usual_jerk),
        move_speed=move_speeds(arm, settings, limits),
        margin=np.minimum(np.where(turns, *_MARGIN), (limits.upper - limits.lower) / 20),
        posture=each("move.posture", move.posture, 0.0),
    )


def move_speeds(arm: Arm, settings: ControllerSettings, limits: Limits) -> Any:
    """Of a motion whose timing is ours to choose."""
    unit = np.array([1.0 if body.joint.periodic else 0.25 for body in arm.bodies])
    return np.minimum(settings.move.speed * unit, 0.5 * limits.velocity)


def _size_of(arm: Arm) -> tuple[float, float]:
    """How far the tool can get from the root at most, and a usual lever."""
    model = arm.model
    if not arm.tool:
        return 1.0, 1.0
    link = model.link(arm.tool)
    bodies = [model.bodies[i] for i in model.lineage(link.body)]
    placements = [link.placement, *(body.placement for body in bodies)]
    offsets = [np.linalg.norm(np.array([*x.translation])) for x in placements]
    travels = [
        min(max(abs(x.limits.lower), abs(x.limits.upper)), _LONGEST_SLIDE)
        for x in bodies
        if not x.joint.periodic
    ]
    return float(sum(offsets) + sum(travels)) + 0.01, max(0.5 * float(sum(offsets[:-1])), 0.1)
