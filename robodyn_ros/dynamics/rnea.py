"""Inverse dynamics by the recursive Newton-Euler algorithm (table 5.1), in O(N)."""

from ..kinematics.forward import body_velocities, joint_transforms
from ..model import Model
from ..scalar import Scalar, Scalars
from ..spatial import Motion
from .external import Wrenches, body_forces


def rnea(model: Model, q: Scalars, v: Scalars, a: Scalars, wrenches: Wrenches = ()) -> list[Scalar]:
    """tau = M(q) a + C(q, v) v + g(q) - J' wrenches"""
    bodies = model.bodies
    X = joint_transforms(model, q)
    V = body_velocities(model, X, v)
    rates, accelerations = model.joint_rates(v), model.joint_rates(a)
    f = body_forces(model, q, wrenches)

    # Outward: each body's acceleration and the force that causes it. The world accelerates upward,
    # which stands for gravity.
    A = [Motion(-model.gravity)] * (len(bodies) + 1)
    for i, body in enumerate(bodies):
        S, I = body.joint.motion, body.inertia
        A[i] = X[i].inverse_motion(A[body.parent]) + S(accelerations[i]) + V[i].cross(S(rates[i]))
        f[i] = I @ A[i] + V[i].cross_force(I @ V[i]) - f[i]

    # Inward: each joint carries all that lies beyond it.
    for i, body in reversed(list(enumerate(bodies))):
        f[body.parent] = f[body.parent] + X[i].force(f[i])

    tau = model.generalised([body.joint.effort(f[i]) for i, body in enumerate(bodies)])
    return [t + rotor * x for t, rotor, x in zip(tau, model.armature, a, strict=True)]
