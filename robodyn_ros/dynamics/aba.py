"""Forward dynamics by the articulated-body algorithm (table 7.1), in O(N)."""

from ..kinematics.forward import joint_transforms
from ..model import WORLD, Model
from ..scalar import Scalar, Scalars
from ..spatial import Force, Motion
from ..spatial.factorisation import reciprocal_pivot
from .external import Wrenches, body_forces
from .newton_euler import inertial_forces


def aba(
    model: Model, q: Scalars, v: Scalars, tau: Scalars, wrenches: Wrenches = ()
) -> list[Scalar]:
    """The `a` for which `rnea` gives `tau`, on a tree without mimic joints.

    A joint of several degrees of freedom is eliminated one axis at a time, as if massless bodies
    lay between its axes. So no matrix is inverted.
    """
    bodies = model.bodies
    X = joint_transforms(model, q)
    external = body_forces(model, q, wrenches)
    axes = [
        list(zip(model.v_indices[i], b.joint.subspace, strict=True)) for i, b in enumerate(bodies)
    ]
    armature = model.armature

    # Outward: the forces that the bodies would need if no joint accelerated.
    I = [body.inertia.articulated() for body in bodies]
    p = [f - external[i] for i, f in enumerate(inertial_forces(model, X, v, [0.0] * model.nv))]

    # Inward: the inertia I and bias force p of each subtree, as felt through its free joint.
    # An axis accelerates at free - gain . A, where A is the acceleration of what carries it.
    free: list[Scalar] = [0.0] * model.nv
    gain = [Force()] * model.nv
    for i, body in reversed(list(enumerate(bodies))):
        for k, s in reversed(axes[i]):
            U = I[i] @ s
            inverse = reciprocal_pivot(s.dot(U) + armature[k], k)
            free[k], gain[k] = (tau[k] - s.dot(p[i])) * inverse, U * inverse
            I[i], p[i] = I[i].minus_outer(U, gain[k]), p[i] + U * free[k]
        if body.parent != WORLD:
            I[body.parent] = I[body.parent] + X[i].articulated_inertia(I[i])
            p[body.parent] = p[body.parent] + X[i].force(p[i])

    # Outward: the joints' accelerations, and what they add to those of the bodies.
    a: list[Scalar] = [0.0] * model.nv
    A = [Motion()] * (len(bodies) + 1)
    for i, body in enumerate(bodies):
        A[i] = X[i].inverse_motion(A[body.parent])
        for k, s in axes[i]:
            a[k] = free[k] - A[i].dot(gain[k])
            A[i] = A[i] + s * a[k]
    return a
