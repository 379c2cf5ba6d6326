"""The divide-and-conquer algorithm (Featherstone 1999): O(N) work in O(log N) depth on a chain.

An assembly of bodies shows the rest only its handles, which are the joints cut around it. Its share
of the relative acceleration across handle h is the sum of Φ[h, k] f[k], plus b[h]. Two assemblies
become one by solving for the force in the joint between them. The forces then come back down.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..model import WORLD, Model
from ..scalar import Scalar, Scalars
from .blocks import (
    Block,
    Constraint,
    Link,
    constraints_of,
    diagonal,
    inverse,
    joint_accelerations,
    links_of,
    net_forces,
    symmetric,
)


class Assembly(NamedTuple):
    phi: dict[tuple[int, int], Block]
    b: dict[int, Block]
    # For each joint inside, outermost first: its force is the constant, less the sum of gain f[k].
    inner: list[tuple[int, Block, dict[int, Block]]]


def divide_and_conquer(model: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalar]:
    links = links_of(model, q, v)
    joints, mobilities = constraints_of(model, links, tau), [inverse(link.I) for link in links]

    def assembled(bodies: list[int]) -> Assembly:
        if len(bodies) == 1:
            return _single(links, mobilities, bodies[0])
        h, beyond = _middle(links, bodies)
        halves = assembled([i for i in bodies if i not in beyond]), assembled(sorted(beyond))
        return _joined(*halves, h, joints[h])

    f: dict[int, Block] = {}
    for h, constant, gains in assembled([WORLD, *range(len(links))]).inner:
        f[h] = constant - sum(gain @ f[k] for k, gain in gains.items())
    net = net_forces(links, [f[i] for i in range(len(links))])
    return joint_accelerations(links, [m @ x for m, x in zip(mobilities, net, strict=True)])


def _middle(links: Sequence[Link], bodies: list[int]) -> tuple[int, set[int]]:
    """The joint that cuts these bodies most evenly, and those beyond it."""
    beyond = {i: {i} for i in bodies}
    for i in reversed(bodies[1:]):
        beyond[links[i].parent] |= beyond[i]
    h = min(bodies[1:], key=lambda i: abs(2 * len(beyond[i]) - len(bodies)))
    return h, beyond[h]


def _single(links: Sequence[Link], mobilities: Sequence[Block], i: int) -> Assembly:
    J = {h: -link.X for h, link in enumerate(links) if link.parent == i}
    if i == WORLD:
        return Assembly(
            {(h, k): 0.0 * J[h] for h in J for k in J}, {h: 0.0 * links[h].c for h in J}, []
        )
    J[i] = diagonal([1.0] * 6)
    phi = {(h, k): J[h] @ mobilities[i] @ J[k].T for h in J for k in J}
    b = {h: -J[h] @ (mobilities[i] @ links[i].p) for h in J}
    return Assembly(phi, b | {i: b[i] - links[i].c}, [])


def _joined(first: Assembly, second: Assembly, h: int, joint: Constraint) -> Assembly:
    own, bias = first.phi[h, h] + second.phi[h, h], first.b[h] + second.b[h]
    W = joint.T @ inverse(joint.T @ own @ joint.T + joint.E) @ joint.T
    constant = joint.active - W @ (own @ joint.active + bias)
    phi, b = first.phi | second.phi, first.b | second.b
    handles = sorted(b.keys() - {h})
    gains, merged = {k: W @ phi[h, k] for k in handles}, {}
    for n, j in enumerate(handles):
        for k in handles[n:]:
            entry = phi.get((j, k), 0.0) - phi[j, h] @ gains[k]
            merged[j, k] = symmetric(entry) if j == k else entry
            merged[k, j] = merged[j, k].T
    biases = {k: b[k] + phi[k, h] @ constant for k in handles}
    return Assembly(merged, biases, [(h, constant, gains), *first.inner, *second.inner])
