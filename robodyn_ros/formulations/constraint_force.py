"""The constraint-force algorithm (Fijany, Sharf and D'Eleuterio 1995), for chains.

The constraint forces of a chain of free bodies obey a block tridiagonal system. Cyclic reduction
solves that in O(log N) depth, and each body's acceleration then follows on its own.
"""

from collections.abc import Sequence

from ..model import Model
from ..scalar import Scalar, Scalars
from .blocks import (
    Block,
    constraints_of,
    inverse,
    joint_accelerations,
    links_of,
    net_forces,
    symmetric,
)


def constraint_force(model: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalar]:
    links = links_of(model, q, v)
    joints, mobility = constraints_of(model, links, tau), [inverse(link.I) for link in links]

    def accelerations(forces: Sequence[Block]) -> list[Block]:
        return [m @ f for m, f in zip(mobility, net_forces(links, forces), strict=True)]

    free = accelerations([joint.active for joint in joints])
    main, below, gaps = [], [], []
    for i, (link, (_, T, E)) in enumerate(zip(links, joints, strict=True)):
        carried = link.X @ mobility[i - 1] * bool(i)
        main.append(symmetric(T @ (mobility[i] + carried @ link.X.T) @ T) + E)
        below.append(-T @ carried @ joints[i - 1].T)
        gaps.append(T @ (link.c + link.X @ free[i - 1] * bool(i) - free[i]))
    multipliers = _cyclic_reduction(main, below, gaps)
    forces = [joint.active + joint.T @ x for joint, x in zip(joints, multipliers, strict=True)]
    return joint_accelerations(links, accelerations(forces))


def _cyclic_reduction(main: list[Block], below: list[Block], b: list[Block]) -> list[Block]:
    """Row i is below[i] x[i - 1] + main[i] x[i] + below[i + 1]' x[i + 1] = b[i]."""
    n = len(main)
    if not n:
        return []
    inverses = {i: inverse(main[i]) for i in range(0, n, 2)}
    rows: tuple[list[Block], list[Block], list[Block]] = [], [], []
    for i in range(1, n, 2):  # take the even unknowns out of the odd rows
        left = below[i] @ inverses[i - 1]
        row = [main[i] - symmetric(left @ below[i].T), -left @ below[i - 1], b[i] - left @ b[i - 1]]
        if i + 1 < n:
            right = below[i + 1].T @ inverses[i + 1]
            row[0], row[2] = row[0] - symmetric(right @ below[i + 1]), row[2] - right @ b[i + 1]
        for column, entry in zip(rows, row, strict=True):
            column.append(entry)
    x = dict(zip(range(1, n, 2), _cyclic_reduction(*rows), strict=True))
    for i, pivot in inverses.items():
        rest = b[i] - below[i] @ x[i - 1] if i else b[i]
        x[i] = pivot @ (rest - below[i + 1].T @ x[i + 1] if i + 1 < n else rest)
    return [x[i] for i in range(n)]
