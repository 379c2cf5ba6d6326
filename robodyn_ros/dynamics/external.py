"""Forces that the world applies to links."""

from collections.abc import Sequence
from typing import TypeAlias

from ..kinematics.forward import body_poses
from ..model import Link, Model
from ..scalar import Scalars
from ..spatial import Force, Transform

# Each acts at its link's origin, and is given in world axes.
Wrenches: TypeAlias = Sequence[tuple[Link, Force]]


def body_forces(model: Model, q: Scalars, wrenches: Wrenches) -> list[Force]:
    """The sum of the wrenches on each body in its own frame, and last on the world."""
    forces = [Force()] * (len(model.bodies) + 1)
    poses = body_poses(model, q) if wrenches else []
    for link, wrench in wrenches:
        X = Transform(poses[link.body].rotation.T, link.placement.translation)
        forces[link.body] = forces[link.body] + X.force(wrench)
    return forces
