"""Spatial operator algebra (Rodriguez, Jain and Kreutz-Delgado 1991).

    M = H φ 𝓜 φ' H' = (1 + H φ K) D (1 + H φ K)'        M⁻¹ = (1 - H ψ K)' D⁻¹ (1 - H ψ K)

φ and ψ carry forces inward, the one through rigid joints and the other through free ones. Each is
applied as a sweep in O(N). On a matrix of columns, the same sweep gives the operator itself.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..model import WORLD, Model
from ..scalar import Scalar, Scalars
from .blocks import Block, Link, block, diagonal, inverse, links_of, symmetric


def inward(links: Sequence[Link], steps: Sequence[Block], x: Sequence[Block]) -> list[Block]:
    """(1 - 𝓔)⁻¹ x, where 𝓔 takes a force from each body to its parent by `steps`."""
    y = list(x)
    for i, link in reversed(list(enumerate(links))):
        if link.parent != WORLD:
            y[link.parent] = y[link.parent] + steps[i] @ y[i]
    return y


def outward(links: Sequence[Link], steps: Sequence[Block], x: Sequence[Block]) -> list[Block]:
    """The transpose of `inward`."""
    y = list(x)
    for i, link in enumerate(links):
        if link.parent != WORLD:
            y[i] = y[i] + steps[i].T @ y[link.parent]
    return y


class Innovations(NamedTuple):
    """A block of each for each body."""

    P: list[Block]  # the articulated inertia, from the Riccati equation P = 𝓔ψ P 𝓔ψ' + 𝓜
    D: list[Block]  # H P H', with the armature
    K: list[Block]  # the Kalman gain 𝓔φ P H' D⁻¹
    steps: list[Block]  # 𝓔ψ = 𝓔φ - K H


def innovations(model: Model, links: Sequence[Link]) -> Innovations:
    P, D, K, steps = [link.I for link in links], {}, {}, {}
    for i, (parent, X, S, *_, at) in reversed(list(enumerate(links))):
        D[i] = S.T @ P[i] @ S + diagonal(model.armature[at])
        G = P[i] @ S @ inverse(D[i])
        K[i] = X.T @ G
        steps[i] = X.T - K[i] @ S.T
        if parent != WORLD:
            P[parent] = P[parent] + symmetric(X.T @ symmetric(P[i] - G @ (S.T @ P[i])) @ X)
    return Innovations(P, *([x[i] for i in range(len(links))] for x in (D, K, steps)))


def _torque(links: Sequence[Link], a: Scalars) -> list[Block]:
    """H φ (𝓜 φ' (H' a + c) + p)"""
    rigid = [link.X.T for link in links]
    A = outward(links, rigid, [link.S @ block(a[link.at]) + link.c for link in links])
    f = inward(links, rigid, [link.I @ x + link.p for link, x in zip(links, A, strict=True)])
    return [link.S.T @ x for link, x in zip(links, f, strict=True)]


def operator_inverse(model: Model, q: Scalars, v: Scalars, a: Scalars) -> list[Scalar]:
    tau = np.concatenate(_torque(links_of(model, q, v), a))
    return [t + rotor * x for t, rotor, x in zip(tau, model.armature, a, strict=True)]


def operator_forward(model: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalar]:
    """A filter inward, which whitens the torques, and a smoother outward."""
    links = links_of(model, q, v)
    (_, D, K, steps), bias = innovations(model, links), _torque(links, [0.0] * model.nv)
    net = [block(tau[link.at]) - b for link, b in zip(links, bias, strict=True)]
    fed = [block([0.0] * 6) for _ in range(len(links) + 1)]
    for link, gain, x in zip(links, K, net, strict=True):
        fed[link.parent] = fed[link.parent] + gain @ x
    z = inward(links, steps, fed)
    nu = [inverse(D[i]) @ (net[i] - link.S.T @ z[i]) for i, link in enumerate(links)]
    A = outward(links, steps, [link.S @ x for link, x in zip(links, nu, strict=True)])
    A.append(block([0.0] * 6))  # the world's
    return [x for i, link in enumerate(links) for x in nu[i] - K[i].T @ A[link.parent]]


class Operators(NamedTuple):
    """Dense, with six rows or columns for each body in its own frame, linear first."""

    H: Any
    phi: Any
    inertia: Any  # 𝓜
    psi: Any
    P: Any
    D: Any
    K: Any
    acceleration: Any  # the part of each body's that velocity and gravity cause
    force: Any  # likewise


def operators(model: Model, q: Scalars, v: Scalars) -> Operators:
    """On floats."""
    links = links_of(model, q, v)
    found, size = innovations(model, links), 6 * len(links)
    H, K, D = np.zeros((model.nv, size)), np.zeros((size, model.nv)), np.zeros((model.nv,) * 2)
    inertia, P = np.zeros((2, size, size))
    for i, link in enumerate(links):
        own = slice(6 * i, 6 * i + 6)
        H[link.at, own], D[link.at, link.at] = link.S.T, found.D[i]
        inertia[own, own], P[own, own] = link.I, found.P[i]
        if link.parent != WORLD:
            K[6 * link.parent : 6 * link.parent + 6, link.at] = found.K[i]
    phi, psi = (
        np.vstack(
            inward(links, [x.astype(float) for x in steps], np.split(np.eye(size), len(links)))
        )
        for steps in ([link.X.T for link in links], found.steps)
    )
    c, p = (np.concatenate(x).astype(float) for x in zip(*((k.c, k.p) for k in links), strict=True))
    return Operators(H, phi, inertia, psi, P, D, K, c, p)
