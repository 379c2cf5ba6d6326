"""Operations on whole configurations, joint by joint, on each joint's own manifold."""

import math
from collections.abc import Iterator

from ..scalar import Scalar, Scalars
from .joints import JointType, wrapped
from .tree import Model


def _joints(model: Model) -> Iterator[tuple[JointType, slice, slice]]:
    for i in model.independent:
        q, v = model.q_indices[i], model.v_indices[i]
        yield model.bodies[i].joint, slice(q.start, q.stop), slice(v.start, v.stop)


def rate(model: Model, q: Scalars, v: Scalars) -> list[Scalar]:
    """dq/dt"""
    return [x for joint, iq, iv in _joints(model) for x in joint.rate(q[iq], v[iv])]


def normalised(model: Model, q: Scalars) -> list[Scalar]:
    return [x for joint, iq, _ in _joints(model) for x in joint.normalised(q[iq])]


def integrate(model: Model, q: Scalars, v: Scalars) -> list[Scalar]:
    """The configuration after unit time at the constant velocity `v`."""
    return [x for joint, iq, iv in _joints(model) for x in joint.integrate(q[iq], v[iv])]


def difference(model: Model, start: Scalars, end: Scalars) -> list[Scalar]:
    """The velocity that leads from `start` to `end`; continuous joints take the shorter way."""
    v = [x for joint, iq, _ in _joints(model) for x in joint.difference(start[iq], end[iq])]
    return [wrapped(x) if body.continuous else x for x, body in zip(v, model.owners, strict=True)]


def position_limits(model: Model) -> tuple[list[float], list[float]]:
    """The lower and the upper bound of each entry of q."""
    bodies = [model.bodies[i] for i in model.independent for _ in model.q_indices[i]]
    return (
        [body.limits.lower if body.joint.nq == 1 else -math.inf for body in bodies],
        [body.limits.upper if body.joint.nq == 1 else math.inf for body in bodies],
    )


def neutral(model: Model) -> list[float]:
    """Zero, or the middle of a joint's range where zero is outside it."""
    zero = [x for joint, _, _ in _joints(model) for x in joint.neutral]
    q = []
    for x, lower, upper in zip(zero, *position_limits(model), strict=True):
        middle = 0.5 * (lower + upper) if upper - lower < math.inf else min(max(x, lower), upper)
        q.append(x if lower <= x <= upper else middle)
    return q
