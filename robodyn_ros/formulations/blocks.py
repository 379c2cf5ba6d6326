"""Spatial quantities as 6-vectors and 6x6 matrices of scalars, each in its own body's frame."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..kinematics.forward import joint_transforms
from ..model import WORLD, Model
from ..scalar import Scalars, sqrt
from ..spatial import Motion, Transform
from ..spatial.factorisation import Factorisation

Block: TypeAlias = Any  # an array of scalars
_UNITS = [Motion.of(row) for row in np.eye(6).tolist()]


def block(entries: Iterable[Any]) -> Block:
    return np.array([*entries], dtype=object)


def diagonal(entries: Scalars) -> Block:
    return block([x if i == k else 0.0 for i in range(len(entries))] for k, x in enumerate(entries))


def symmetric(A: Block) -> Block:
    """For a result known to be so: a kernel then computes one triangle."""
    return np.where(np.tri(len(A), dtype=bool), A, A.T)


def solve(A: Block, B: Block) -> Block:
    """For a symmetric A that is positive or negative definite."""
    factors = Factorisation(A.tolist())
    return block(map(factors.solve, B.T.tolist())).T if B.ndim == 2 else block(factors.solve(B))


def inverse(A: Block) -> Block:
    return symmetric(solve(A, diagonal([1.0] * len(A))))


class Link(NamedTuple):
    """A body and its joint: a = X a_parent + S a_joint + c, and the net force on it is I a + p."""

    parent: int
    X: Block
    S: Block
    I: Block
    c: Block  # with gravity, as an upward acceleration of the world
    p: Block
    at: slice  # in v


def links_of(model: Model, q: Scalars, v: Scalars) -> list[Link]:
    X, rates = joint_transforms(model, q), model.joint_rates(v)
    own = [body.joint.motion(rate) for body, rate in zip(model.bodies, rates, strict=True)]
    parents = {i: body.parent for i, body in enumerate(model.bodies)}
    V, links = _velocities(parents, dict(enumerate(X)), dict(enumerate(own))), []
    for i, body in enumerate(model.bodies):
        c = V[i].cross(own[i])
        if body.parent == WORLD:
            c += X[i].inverse_motion(Motion(-model.gravity))
        links.append(
            Link(
                body.parent,
                block([*X[i].inverse_motion(unit)] for unit in _UNITS).T,
                block([*axis] for axis in body.joint.subspace).T,
                block([*body.inertia @ unit] for unit in _UNITS),
                block(c),
                block(V[i].cross_force(body.inertia @ V[i])),
                slice(model.v_indices[i].start, model.v_indices[i].stop),
            )
        )
    return links


def _velocities(
    parents: dict[int, int], X: dict[int, Transform], relative: dict[int, Motion]
) -> dict[int, Motion]:
    """By a parallel prefix, in O(log N) depth: every other generation skips to its grandparent."""
    if not parents:
        return {}
    odd = {WORLD: False}
    for i, parent in parents.items():
        odd[i] = not odd[parent]
    even = {i: parent for i, parent in parents.items() if not odd[i]}
    V = _velocities(
        {i: parents[p] for i, p in even.items()},
        {i: X[p] @ X[i] for i, p in even.items()},
        {i: X[i].inverse_motion(relative[p]) + relative[i] for i, p in even.items()},
    )
    for i in filter(odd.get, parents):
        V[i] = X[i].inverse_motion(V.get(parents[i], Motion())) + relative[i]
    return V


class Constraint(NamedTuple):
    """A joint between free bodies. Its force on the child is `active` + T λ, and the relative
    acceleration r keeps T' r + E λ = 0.

    A direction that the joint blocks has T = 1 and E = 0. One of its axes has T = √armature and
    E = 1, which takes the rotor's share off the active force.
    """

    active: Block
    T: Block
    E: Block


def constraints_of(model: Model, links: Sequence[Link], tau: Scalars) -> list[Constraint]:
    constraints = []
    for link in links:
        free = link.S @ link.S.T
        rotors = link.S @ diagonal([*map(sqrt, model.armature[link.at])]) @ link.S.T
        T = diagonal([1.0] * 6) - free + rotors
        constraints.append(Constraint(link.S @ block(tau[link.at]), T, free))
    return constraints


def joint_accelerations(links: Sequence[Link], A: Sequence[Block]) -> list[Any]:
    """From the bodies'."""
    relative = (
        a - link.c if link.parent == WORLD else a - link.X @ A[link.parent] - link.c
        for link, a in zip(links, A, strict=True)
    )
    return [x for link, r in zip(links, relative, strict=True) for x in link.S.T @ r]


def net_forces(links: Sequence[Link], joint_forces: Sequence[Block]) -> list[Block]:
    """On each body, less its bias."""
    net = [f - link.p for link, f in zip(links, joint_forces, strict=True)]
    for link, f in zip(links, joint_forces, strict=True):
        if link.parent != WORLD:
            net[link.parent] = net[link.parent] - link.X.T @ f
    return net
