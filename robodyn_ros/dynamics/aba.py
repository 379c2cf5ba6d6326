"""Forward dynamics by the articulated-body algorithm (table 7.1), in O(N)."""

from collections.abc import Sequence
from typing import NamedTuple

from ..kinematics.forward import joint_transforms
from ..model import WORLD, Model
from ..model.joints import JointType
from ..scalar import Scalar, Scalars
from ..spatial import Force, Motion
from ..spatial.factorisation import reciprocal_pivot
from ..spatial.inertia import ArticulatedInertia
from .external import Wrenches, body_forces
from .newton_euler import inertial_forces


class Response(NamedTuple):
    """An axis accelerates at free - gain . A, where A is the acceleration of what carries it."""

    free: Scalar
    gain: Force


def aba(
    model: Model, q: Scalars, v: Scalars, tau: Scalars, wrenches: Wrenches = ()
) -> list[Scalar]:
    """The `a` for which `rnea` gives `tau`, on a tree without mimic joints."""
    bodies = model.bodies
    X = joint_transforms(model, q)
    external = body_forces(model, q, wrenches)

    # Outward: the forces that the bodies would need if no joint accelerated.
    I = [body.inertia.articulated() for body in bodies]
    p = [f - external[i] for i, f in enumerate(inertial_forces(model, X, v, [0.0] * model.nv))]

    # Inward: the inertia I and bias force p of each subtree, as felt through its free joint.
    responses: dict[int, list[Response]] = {}
    for i, body in reversed(list(enumerate(bodies))):
        k = model.v_indices[i].start
        own = tau[k : k + body.joint.nv]
        I[i], p[i], responses[i] = freed(body.joint, I[i], p[i], own, body.armature, k)
        if body.parent != WORLD:
            I[body.parent] = I[body.parent] + X[i].articulated_inertia(I[i])
            p[body.parent] = p[body.parent] + X[i].force(p[i])

    # Outward: the joints' accelerations, and what they add to those of the bodies.
    a: list[Scalar] = []
    A = [Motion()] * (len(bodies) + 1)
    for i, body in enumerate(bodies):
        A[i], own = accelerated(body.joint, X[i].inverse_motion(A[body.parent]), responses[i])
        a += own
    return a


def freed(
    joint: JointType, I: ArticulatedInertia, p: Force, tau: Scalars, armature: Scalars, first: int
) -> tuple[ArticulatedInertia, Force, list[Response]]:
    """I and p as felt through the joint, whose coordinates are numbered from `first`.

    It goes one axis at a time, as if massless bodies lay between them. So no matrix is inverted.
    """
    responses = []
    for k, s in reversed(list(enumerate(joint.subspace))):
        U = I @ s
        inverse = reciprocal_pivot(s.dot(U) + armature[k], first + k)
        free, gain = (tau[k] - s.dot(p)) * inverse, U * inverse
        I, p = I.minus_outer(U, gain), p + U * free
        responses.append(Response(free, gain))
    return I, p, responses[::-1]


def accelerated(
    joint: JointType, A: Motion, responses: Sequence[Response]
) -> tuple[Motion, list[Scalar]]:
    """From the acceleration of what carries the joint, those of its body and of its axes."""
    a = []
    for s, (free, gain) in zip(joint.subspace, responses, strict=True):
        a.append(free - A.dot(gain))
        A = A + s * a[-1]
    return A, a
