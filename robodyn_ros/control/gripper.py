"""The gripper as a user meets it: its parameters, and what has come of a grip."""

from typing import Any, NamedTuple

import numpy as np

from ..codegen.records import fill
from ..errors import ArgumentError
from ..parameters.arm import Arm
from ..robot.values import finite, positive
from .settings import ControllerSettings

_STROKE = 0.4  # s for the whole range, at the default speed
_TOLERANCE = 0.01  # of the range


class GripperState(NamedTuple):
    """As control_msgs' GripperCommand reports it. Each of the three flags excludes the others, and
    none is set while the gripper has no state or is not commanded."""

    position: float
    effort: float  # that is commanded
    moving: bool
    stalled: bool  # against something, at its effort limit
    reached_goal: bool


def checked_grip(position: float, max_effort: float | None) -> tuple[float, float]:
    """With 0 for no effort limit of its own. The step clamps both."""
    limit = 0.0 if max_effort is None else positive(max_effort, "max_effort")
    return float(finite(position, "position", ())), limit


def no_gripper(settings: ControllerSettings) -> str:
    if action := settings.gripper.action:
        return f"the gripper has its own driver: call {action}, as rd.Client's grip does"
    return "there is no gripper: set the parameter gripper.joint, or gripper.action"


def state_of(record: Any) -> GripperState:
    flags = (bool(record[x] and record["heard"]) for x in ("moving", "stalled", "reached"))
    # The step measures the gripper only while it commands it.
    position = record["position"] if record["heard"] else record["reported"][0]
    return GripperState(float(position), float(record["effort"]), *flags)


def fill_gripper(record: Any, arm: Arm, settings: ControllerSettings) -> None:
    if arm.gripper is None:
        return
    model, given = arm.model, settings.gripper
    body, k = model.bodies[arm.gripper], model.v_indices[arm.gripper][0]
    limits, name = body.limits, f"the gripper's joint {body.name!r}"
    if settings.drive_feedback or settings.host == "franka":
        why = "host is franka" if settings.host == "franka" else f"output is {settings.output}"
        raise ArgumentError(
            f"{why}, which carries no effort for {name}: run the gripper's own driver, and set "
            "gripper.action to its action"
        )
    effort, span = given.max_effort or limits.effort, limits.upper - limits.lower
    if effort == np.inf:
        raise ArgumentError(
            f"{name} has no effort limit in the description: set gripper.max_effort"
        )
    poses = np.tile(arm.robot.neutral, (5, 1))
    poses[:, model.q_indices[arm.gripper][0]] = np.linspace(limits.lower, limits.upper, 5)
    inertia = min(arm.robot.mass_matrix(q)[k, k] for q in poses)
    if not inertia > 0:
        raise ArgumentError(f"{name} moves no mass in the description: set gripper.armature")
    fill(
        record,
        lower=limits.lower,
        upper=limits.upper,
        effort=effort,
        speed=given.speed or min(span / _STROKE, limits.velocity),
        tolerance=given.tolerance or _TOLERANCE * span,
        inertia=inertia,
        viscous=model.damping[k],
        coulomb=model.friction[k],
    )
