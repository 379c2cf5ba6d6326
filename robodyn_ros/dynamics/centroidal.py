"""The matrices that take v to the motion of the whole robot (Orin, Goswami and Lee 2013)."""

from ..kinematics.forward import joint_transforms
from ..model import WORLD, Model
from ..scalar import Scalars
from ..spatial import Force, Inertia, Transform, Vector


def momentum_matrix(model: Model, q: Scalars) -> list[Force]:
    """Its columns: linear, and angular about the centre of mass, in world axes."""
    X = joint_transforms(model, q)

    # Inward: the inertia of each subtree, taken as one rigid body.
    composite = [*(body.inertia for body in model.bodies), Inertia()]
    for i, body in reversed(list(enumerate(model.bodies))):
        composite[body.parent] = composite[body.parent] + X[i].inertia(composite[i])

    # Outward: the momentum of each subtree about its joint, as seen from the centre of mass.
    total, columns = composite[WORLD], [Force()] * model.nv
    poses = [Transform(translation=total.moment * (-1.0 / total.mass))] * len(composite)
    for i, body in enumerate(model.bodies):
        poses[i] = poses[body.parent] @ X[i]
        for k, axis in zip(model.v_indices[i], body.joint.subspace, strict=True):
            columns[k] = columns[k] + poses[i].force(composite[i] @ axis) * model.ratio(i)
    return columns


def com_jacobian(model: Model, q: Scalars) -> list[Vector]:
    share = 1.0 / sum(body.inertia.mass for body in model.bodies)
    return [column.linear * share for column in momentum_matrix(model, q)]
