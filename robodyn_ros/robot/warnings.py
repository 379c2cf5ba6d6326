"""What a description lacks or gets wrong for its dynamics, beyond what its text shows."""

import math
from collections.abc import Iterator

import numpy as np

from ..codegen import Array
from ..description import Doubt, Examination, Kind
from ..dynamics.forward import require_mass
from ..errors import ModelError
from ..model import PRISMATIC, REVOLUTE, Model, configuration
from .compiled import CompiledModel
from .robot import Robot

_SEARCH_ROUNDS = 16
_POSES_IN_A_ROUND = 512
_BODIES_IN_A_ROUND = 8_192  # fewer poses for a large robot, so that the time stays bounded
_LONGEST_SLIDE = 100.0  # m; a wider range stands for none


def dynamic_doubts(found: Examination) -> list[Doubt]:
    return [*_singularity(found), *_overloads(found.model)]


def armature_warning(found: Examination) -> str:
    """For an arm whose parameters state no armature."""
    risk = (
        "Rotor inertia that is left out makes the control loop underdamped, and too much makes a "
        "wrist buzz."
    )
    if not found.armature:
        return (
            f"no armature is stated. {risk} Set the parameter armature to each rotor's inertia "
            "times its gear ratio squared, or measure it with `robodyn tune`."
        )
    if found.is_mjcf:
        return (
            "the armature is the file's, which may have been chosen to steady a simulation. "
            f"{risk} On a real arm, measure it with `robodyn tune`."
        )
    values = ", ".join(f"{joint} {value:.6g}" for joint, value in found.armature.items())
    return (
        f"the file's rotor inertias count only once the parameter armature states them. {risk} "
        f"`robodyn init` writes them, times their gear ratios squared: {values}."
    )


def _singularity(found: Examination) -> Iterator[Doubt]:
    if not any(doubt.kind in (Kind.NO_MASS, Kind.MASSLESS_JOINT) for doubt in found.doubts):
        try:
            require_mass(found.model)
        except ModelError as error:
            yield Doubt(Kind.SINGULAR_MASS_MATRIX, "robot", found.model.name, str(error))


def _overloads(model: Model) -> Iterator[Doubt]:
    if all(body.limits.effort == math.inf for body in model.owners):
        return
    for body, peak in zip(model.owners, _peak_gravity(model), strict=True):
        if body.joint.nv == 1 and peak > body.limits.effort:
            unit = "N" if body.joint == PRISMATIC else "N m"
            detail = f"needs {peak:.4g} {unit}, has {body.limits.effort:.4g} {unit}"
            yield Doubt(Kind.GRAVITY_BEYOND_EFFORT, "joint", body.name, detail)


def _peak_gravity(model: Model) -> Array:
    """The largest holding torque on each coordinate that a seeded search of the range finds.

    Each round tries poses around each coordinate's worst so far, closer than the round before.
    """
    robot, random = Robot(CompiledModel(model)), np.random.default_rng(0)
    lower, upper = _search_range(model)
    count = min(_POSES_IN_A_ROUND, _BODIES_IN_A_ROUND // len(model.bodies))
    worst = np.tile(robot.neutral, (model.nv, 1))
    peaks: Array = np.abs(robot.gravity_torque(robot.neutral))
    for spread in np.geomspace(0.5, 0.01, _SEARCH_ROUNDS):
        steps = random.normal(size=(count, model.nq)) * spread * (upper - lower)
        poses = np.clip(worst[random.integers(model.nv, size=count)] + steps, lower, upper)
        torques = np.abs(robot.gravity_torque(poses))
        higher = torques.max(axis=0) > peaks
        worst[higher] = poses[torques.argmax(axis=0)[higher]]
        peaks[higher] = torques.max(axis=0)[higher]
    return peaks


def _search_range(model: Model) -> tuple[Array, Array]:
    """A free base, a ball joint and an unbounded slide stay in their neutral position."""
    neutral, reach = np.array(configuration.neutral(model)), np.zeros(model.nq)
    for i in model.independent:
        joint, limits = model.bodies[i].joint, model.bodies[i].limits
        if joint == REVOLUTE:
            reach[model.q_indices[i].start] = math.tau
        elif joint == PRISMATIC and limits.upper - limits.lower <= _LONGEST_SLIDE:
            reach[model.q_indices[i].start] = _LONGEST_SLIDE
    lower, upper = configuration.position_limits(model)
    return np.maximum(lower, neutral - reach), np.minimum(upper, neutral + reach)
