"""Hollerbach's recursive Lagrangian (1980): inverse dynamics in O(N), on 4x4 matrices."""

from collections.abc import Callable

from ..model import WORLD, Model
from ..scalar import Scalar, Scalars
from ..spatial.factorisation import Factorisation
from .homogeneous import (
    carried,
    joint_generator,
    joint_motion,
    pseudo_inertia,
    trace_of,
    world_motion,
)


def recursive_inverse(model: Model, q: Scalars, v: Scalars, a: Scalars) -> list[Scalar]:
    """Each joint has one coordinate."""
    # Outward: each body's matrix W with two derivatives.
    joints = [joint_motion(body, q[i], v[i], a[i]) for i, body in enumerate(model.bodies)]
    W = {WORLD: world_motion(model.gravity)}
    for i, body in enumerate(model.bodies):
        W[i] = carried(W[body.parent], joints[i])

    # Inward: D[i] = J[i] W''[i]' + A[child] D[child], and tau[i] = tr(dW[i]/dq[i] D[i]).
    D = [pseudo_inertia(body.inertia) @ W[i][2].T for i, body in enumerate(model.bodies)]
    for i, body in reversed(list(enumerate(model.bodies))):
        if body.parent != WORLD:
            D[body.parent] = D[body.parent] + joints[i][0] @ D[i]
    return [
        trace_of(W[i][0] @ joint_generator(body), D[i]) + model.armature[i] * a[i]
        for i, body in enumerate(model.bodies)
    ]


def recursive_forward(model: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalar]:
    rest = [0.0] * model.nv
    bias = recursive_inverse(model, q, v, rest)
    return by_columns(lambda a: recursive_inverse(model.without_gravity(), q, rest, a), tau, bias)


def by_columns(
    mass_times: Callable[[Scalars], Scalars], tau: Scalars, bias: Scalars
) -> list[Scalar]:
    """Forward dynamics from N runs of inverse dynamics (Walker and Orin 1982, method 1)."""
    M = [mass_times([float(i == k) for i in range(len(tau))]) for k in range(len(tau))]
    return Factorisation(M).solve([t - b for t, b in zip(tau, bias, strict=True)])
