"""Inverse dynamics by the recursive Newton-Euler algorithm, in O(N)."""

from ..kinematics.forward import joint_transforms
from ..model import Model
from ..scalar import Scalar, Scalars
from .external import Wrenches, body_forces
from .newton_euler import inertial_forces


def rnea(model: Model, q: Scalars, v: Scalars, a: Scalars, wrenches: Wrenches = ()) -> list[Scalar]:
    """tau = M(q) a + C(q, v) v + g(q) - J' wrenches"""
    bodies = model.bodies
    X = joint_transforms(model, q)

    # Outward: each body's acceleration and the force that causes it.
    f = body_forces(model, q, wrenches)
    for i, needed in enumerate(inertial_forces(model, X, v, a)):
        f[i] = needed - f[i]

    # Inward: each joint carries all that lies beyond it.
    for i, body in reversed(list(enumerate(bodies))):
        f[body.parent] = f[body.parent] + X[i].force(f[i])

    tau = model.generalised([body.joint.effort(f[i]) for i, body in enumerate(bodies)])
    return [t + rotor * x for t, rotor, x in zip(tau, model.armature, a, strict=True)]
