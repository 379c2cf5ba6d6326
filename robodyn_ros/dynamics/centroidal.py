"""The matrices that take v to the motion of the whole robot (Orin, Goswami and Lee 2013)."""

from ..kinematics.forward import body_poses
from ..model import WORLD, Model
from ..scalar import Scalars
from ..spatial import Force, Inertia, Transform, Vector


def _about_the_origin(model: Model, q: Scalars) -> tuple[list[Force], Inertia]:
    """The momentum for a unit speed of each coordinate, and the whole inertia, in the world."""
    poses = body_poses(model, q)
    composite = [*(poses[i].inertia(b.inertia) for i, b in enumerate(model.bodies)), Inertia()]
    columns = [Force()] * model.nv
    for i, body in reversed(list(enumerate(model.bodies))):
        composite[body.parent] = composite[body.parent] + composite[i]
        for k, axis in zip(model.v_indices[i], body.joint.subspace, strict=True):
            columns[k] = columns[k] + composite[i] @ poses[i].motion(axis) * model.ratio(i)
    return columns, composite[WORLD]


def momentum_matrix(model: Model, q: Scalars) -> list[Force]:
    """Its columns: linear, and angular about the centre of mass, in world axes."""
    columns, total = _about_the_origin(model, q)
    to_centre = Transform(translation=total.moment * (-1.0 / total.mass))
    return [to_centre.force(column) for column in columns]


def com_jacobian(model: Model, q: Scalars) -> list[Vector]:
    columns, total = _about_the_origin(model, q)
    share = 1.0 / total.mass
    return [column.linear * share for column in columns]
