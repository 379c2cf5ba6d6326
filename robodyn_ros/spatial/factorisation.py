"""Solve with a symmetric positive definite matrix of scalars."""

from collections.abc import Sequence

from ..scalar import Scalar, Scalars, Symbol, is_zero

_NEGLIGIBLE = 1e-15  # far under any real part's inertia, and about what rounding leaves of none
_PROXIMAL, _ROUNDS = 1e-10, 3  # μ as a share of the trace


class Singular(ZeroDivisionError):
    def __init__(self, index: int) -> None:
        super().__init__(f"pivot {index} is zero")
        self.index = index


def reciprocal_pivot(pivot: Scalar, index: int) -> Scalar:
    if not isinstance(pivot, Symbol) and abs(pivot) < _NEGLIGIBLE:
        raise Singular(index)
    return 1.0 / pivot


class Factorisation:
    """M = L' D L, from the last row to the first (Featherstone 2008, table 6.3).

    In that order, the zeros that a tree's branches leave in a mass matrix stay zero in L.
    """

    def __init__(self, M: Sequence[Scalars]) -> None:
        rest = [list(row[: k + 1]) for k, row in enumerate(M)]
        self._inverse_d: list[Scalar] = [0.0] * len(M)
        self._lower: list[list[tuple[int, Scalar]]] = [[] for _ in M]
        for k in reversed(range(len(M))):
            self._inverse_d[k] = reciprocal_pivot(rest[k][k], k)
            filled = [i for i in range(k) if not is_zero(rest[k][i])]
            self._lower[k] = [(i, rest[k][i] * self._inverse_d[k]) for i in filled]
            for count, (i, factor) in enumerate(self._lower[k], 1):
                for j in filled[:count]:
                    rest[i][j] = rest[i][j] - factor * rest[k][j]

    def solve(self, b: Scalars) -> list[Scalar]:
        x = list(b)
        for k in reversed(range(len(x))):
            for i, factor in self._lower[k]:
                x[i] = x[i] - factor * x[k]
        for k in range(len(x)):
            x[k] = x[k] * self._inverse_d[k]
            for i, factor in self._lower[k]:
                x[k] = x[k] - factor * x[i]
        return x


class Semidefinite:
    """Solves with a symmetric matrix that may be singular, for the shortest solution.

    It factors M + μ, and takes the error of that off again by iteration.
    """

    def __init__(self, M: Sequence[Scalars], damping: Scalar = 0.0) -> None:
        """`damping` is added for good."""
        self._shift = _PROXIMAL * sum(row[k] for k, row in enumerate(M)) + 10 * _NEGLIGIBLE
        shifted = [[*row[:k], row[k] + self._shift + damping] for k, row in enumerate(M)]
        self._factors = Factorisation(shifted)

    def solve(self, b: Scalars) -> list[Scalar]:
        x: list[Scalar] = [0.0] * len(b)
        for _ in range(_ROUNDS):
            x = self._factors.solve([y + self._shift * old for y, old in zip(b, x, strict=True)])
        return x
