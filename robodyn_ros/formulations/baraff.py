"""Lagrange multipliers in linear time (Baraff 1996), on a tree of free bodies.

    [  I   -J' ] [ a ]   [ f    ]
    [ -J   -E  ] [ λ ] = [ -T c ]

Bodies and constraints alternate in the graph of this matrix, which is a tree. So it factors as
L D L' from the leaves to the root, without any fill.
"""

from ..model import WORLD, Model
from ..scalar import Scalar, Scalars
from .blocks import constraints_of, inverse, joint_accelerations, links_of, net_forces, symmetric


def baraff(model: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalar]:
    links = links_of(model, q, v)
    joints = constraints_of(model, links, tau)

    # Node 2i is the constraint of body i, and 2i + 1 the body. H joins a node to its parent.
    parent, D, H, x = [], [], [], []
    forces = net_forces(links, [joint.active for joint in joints])
    for i, (link, joint) in enumerate(zip(links, joints, strict=True)):
        parent += [WORLD if link.parent == WORLD else 2 * link.parent + 1, 2 * i]
        D += [-joint.E, link.I]
        H += [joint.T @ link.X, -joint.T]
        x += [-joint.T @ link.c, forces[i]]

    # Factor, and substitute forward.
    L = {}
    for n in reversed(range(len(D))):
        D[n] = inverse(D[n])
        if parent[n] != WORLD:
            L[n] = D[n] @ H[n]
            D[parent[n]] = D[parent[n]] - symmetric(H[n].T @ L[n])
            x[parent[n]] = x[parent[n]] - L[n].T @ x[n]

    # Substitute back.
    for n in range(len(D)):
        x[n] = D[n] @ x[n] - (L[n] @ x[parent[n]] if n in L else 0.0)
    return joint_accelerations(links, x[1::2])
