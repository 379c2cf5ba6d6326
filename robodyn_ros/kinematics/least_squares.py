"""One damped least-squares step of the joints, inside bounds and along constraints."""

from collections.abc import Sequence
from typing import NamedTuple

from ..scalar import Scalar, Scalars, clip, dot, either, less, magnitude, repeat, where
from ..spatial.factorisation import Factorisation

_LEAST_DAMPING = 1e-12  # of the trace: far above rounding, and far under any task
_HELD = 1e14  # the weight that holds an entry on its bound
_PASSES = 6
_TIE, _TIE_ROUNDS = 1e3, 3  # each round leaves a thousandth of a constraint's error


class Equations(NamedTuple):
    """rows x = errors"""

    rows: Sequence[Scalars]
    errors: Scalars

    def left(self, x: Scalars) -> list[Scalar]:
        return [error - dot(row, x) for row, error in zip(self.rows, self.errors, strict=True)]

    def columns(self, size: int) -> list[Scalars]:
        return [[row[k] for row in self.rows] for k in range(size)]


def bounded_step(
    tasks: Equations, ties: Equations, damping: Scalars, pull: Scalars, low: Scalars, high: Scalars
) -> Scalars:
    """The x from `low` to `high` that keeps `ties`, with the least |tasks.left(x)|² plus the sum
    of damping (x - pull)². With little damping, `pull` acts in the tasks' null space alone.

    The bounds are met by a primal-dual active set (Hintermüller, Ito and Kunisch 2002), and the
    ties by the method of multipliers. The normal equations keep the zeros of a tree's branches.
    """
    n = len(pull)
    J, K, stiffness = tasks.columns(n), ties.columns(n), _TIE * (1.0 + sum(damping))
    H = [
        [
            dot(J[max(r, c)], J[min(r, c)]) + stiffness * dot(K[max(r, c)], K[min(r, c)])
            for c in range(n)
        ]
        for r in range(n)
    ]
    least = _LEAST_DAMPING * (1.0 + sum(H[k][k] for k in range(n)))
    for k in range(n):
        H[k][k] = H[k][k] + damping[k] + least
    wishes = [dot(J[k], tasks.errors) + (damping[k] + least) * pull[k] for k in range(n)]

    def solve(state: Scalars) -> tuple[Scalars, Scalar]:
        sides, passes = state[n:-1], state[-1]  # of each entry: -1 or 1 on a bound, or else 0
        holds = [_HELD * magnitude(side) for side in sides]
        ends = [where(less(s, 0.0), low[k], where(s, high[k], 0.0)) for k, s in enumerate(sides)]
        factors = Factorisation([[*H[k][:k], H[k][k] + holds[k]] for k in range(n)])
        aims = ties.errors
        for _ in range(_TIE_ROUNDS if ties.rows else 1):
            b = [wishes[k] + stiffness * dot(K[k], aims) for k in range(n)]
            x = factors.solve([b[k] + holds[k] * ends[k] for k in range(n)])
            aims = [aim + left for aim, left in zip(aims, ties.left(x), strict=True)]
        following = [
            where(
                magnitude(side),
                side * less(0.0, side * (b[k] - dot(H[k], x))),  # it stays while it is pressed
                less(high[k], x[k]) - less(x[k], low[k]),
            )
            for k, side in enumerate(sides)
        ]
        changed = either(*(magnitude(a - b) for a, b in zip(sides, following, strict=True)))
        return [*x, *following, passes + 1.0], 1.0 - changed * less(passes, _PASSES)

    x = repeat(solve, [*wishes, *[0.0] * n, 1.0])[:n]
    return [clip(*each) for each in zip(x, low, high, strict=True)]
