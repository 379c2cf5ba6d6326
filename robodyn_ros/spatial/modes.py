"""Eigenvalues and eigenvectors of a small symmetric matrix of scalars, by Jacobi's rotations."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

from ..scalar import Scalar, Scalars, clip, dot, less, magnitude, maximum, repeat, sqrt, where

_MOST_SWEEPS = 20
_CONVERGED = 1e-32  # the squares off the diagonal, over those on it
_ROUNDING = 1e-13  # of the greatest eigenvalue: what is left of one that is zero


class Modes(NamedTuple):
    values: Scalars
    vectors: Sequence[Scalars]  # orthonormal

    def components(self, x: Scalars) -> list[Scalar]:
        return [dot(vector, x) for vector in self.vectors]

    def combined(self, components: Scalars) -> list[Scalar]:
        return [dot(entries, components) for entries in zip(*self.vectors, strict=True)]

    def times(self, x: Scalars) -> list[Scalar]:
        return self.combined([a * b for a, b in zip(self.values, self.components(x), strict=True)])

    def mapped(self, function: Callable[[Scalar], Scalar]) -> "Modes":
        return Modes([function(value) for value in self.values], self.vectors)

    def inverse(self, limit: Scalar) -> "Modes":
        """Exact for each eigenvalue up to `limit`. Beyond it, that one fades smoothly to zero."""
        least = maximum(1.0 / limit, _ROUNDING * sum(self.values))
        return self.mapped(lambda x: clip(2.0 * x / least - 1.0, 0.0, 1.0) / maximum(x, least))


def modes_of(matrix: Sequence[Scalars]) -> Modes:
    n = len(matrix)
    pairs = sorted(combinations(range(n), 2), key=lambda pair: sum(pair) % n)  # disjoint in a row

    def sweep(state: Scalars) -> tuple[Scalars, Scalar]:
        rows = [list(state[n * i :][:n]) for i in range(2 * n)]
        A, V = [[rows[min(i, j)][max(i, j)] for j in range(n)] for i in range(n)], rows[n:]
        for p, q in pairs:
            _rotate(A, V, p, q)
        on, off = [A[k][k] for k in range(n)], [A[p][q] for p, q in pairs]
        unsettled = less(_CONVERGED * dot(on, on), dot(off, off)) * less(state[-1], _MOST_SWEEPS)
        return [*(x for row in A + V for x in row), state[-1] + 1.0], 1.0 - unsettled

    identity = [float(i == j) for i in range(n) for j in range(n)]
    state = repeat(sweep, [*(x for row in matrix for x in row), *identity, 1.0])
    return Modes(state[: n * n : n + 1], [state[n * (n + k) :][:n] for k in range(n)])


def _rotate(A: list[list[Scalar]], V: list[list[Scalar]], p: int, q: int) -> None:
    """By the smaller of the angles that make A[p][q] zero (Golub and Van Loan, section 8.5)."""
    gap, off = 0.5 * (A[q][q] - A[p][p]), A[p][q]
    t = where(less(gap, 0.0), -off, off) / (magnitude(gap) + sqrt(gap * gap + off * off + 1e-300))
    c = 1.0 / sqrt(1.0 + t * t)
    s = t * c
    A[p][p], A[q][q], A[p][q], A[q][p] = A[p][p] - t * off, A[q][q] + t * off, 0.0, 0.0
    for k in range(len(A)):
        V[p][k], V[q][k] = c * V[p][k] - s * V[q][k], s * V[p][k] + c * V[q][k]
        if k not in (p, q):
            A[p][k], A[q][k] = c * A[p][k] - s * A[q][k], s * A[p][k] + c * A[q][k]
            A[k][p], A[k][q] = A[p][k], A[q][k]
