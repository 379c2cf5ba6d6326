"""Solves with a mass matrix. For a long chain, straight code would be slow to compile."""

from collections.abc import Callable, Sequence

from ...scalar import Scalar, Scalars, dot, is_zero, less, when
from ...scalar.memory import local
from ...spatial.factorisation import Factorisation

_MOST_PRODUCTS = 10_000  # in straight code, which a chain of 40 joints passes
_COLUMNS = 16  # of a row, which are changed or skipped together


def solver(M: Sequence[Scalars]) -> Callable[[Scalars], Scalars]:
    """For a symmetric positive definite M, of which the lower triangle is read."""
    filled = [sum(not is_zero(x) for x in row[:k]) for k, row in enumerate(M)]
    if sum(k * (k + 1) // 2 for k in filled) <= _MOST_PRODUCTS:
        return Factorisation(M).solve
    U = _eliminated(M)
    inverse = [1.0 / row[0] for row in U]

    def solve(b: Scalars) -> Scalars:
        y: list[Scalar] = []
        for k, x in enumerate(b):
            y.append((x - dot([U[i][k - i] for i in range(k)], y)) * inverse[k])
        for k in reversed(range(len(y))):
            y[k] -= dot(U[k][1:], y[k + 1 :]) * inverse[k]
        return y

    return solve


def _eliminated(M: Sequence[Scalars]) -> list[Scalars]:
    """Gaussian elimination as two loops. Each row of the result starts at its diagonal."""
    n, entries = len(M), [M[max(r, c)][min(r, c)] for r in range(len(M)) for c in range(len(M))]
    matrix, index = local(n * n, entries), local(2, entries)  # the pivot's row, and another
    for at, x in enumerate(entries):
        matrix.write(at, x)
    index.write(0, 0.0)
    for _ in index.as_long_as(lambda: less(index.read(0), n - 1.5)):
        index.write(1, index.read(0) + 1.0)
        for _ in index.as_long_as(lambda: less(index.read(1), n - 0.5)):
            k, i = index.read(0), index.read(1)
            pivot, above, row = matrix.at(n * k + k), matrix.at(n * k), matrix.at(n * i)
            factor = matrix.at(n * k + i).read(0) / pivot.read(0)
            for start in range(0, n, _COLUMNS):
                columns = range(start, min(start + _COLUMNS, n))
                for _ in when(less(i, columns.stop - 0.5)):  # the lower triangle is of no use
                    for c in columns:
                        row.write(c, row.read(c) - factor * above.read(c))
            index.write(1, i + 1.0)
        index.write(0, index.read(0) + 1.0)
    return [[matrix.read(n * r + c) for c in range(r, n)] for r in range(n)]
