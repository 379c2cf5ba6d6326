"""Least squares that stays physically valid: a barrier method on small matrix inequalities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..logs.log import Indices

_SHARES = np.append(np.geomspace(1e-3, 0.5, 12), 1 - np.geomspace(0.4, 1e-2, 6))


class Valid(NamedTuple):
    """For each row r of `at`, the sum of x[at[r, k]] basis[r, k] must be positive definite."""

    at: Indices
    basis: Array

    def matrices(self, x: Array) -> Array:
        found: Array = np.einsum("rk,rkij->rij", x[self.at], self.basis)
        return found

    def among(self, free: Indices) -> "Valid":
        """The rules that bind only these unknowns, numbered as they are."""
        kept = np.isin(self.at, free).all(axis=1)
        return Valid(free.searchsorted(self.at[kept]), self.basis[kept])


def minimise(H: Array, b: Array, start: Array, rules: Sequence[Valid], tolerance: float) -> Array:
    """x' H x / 2 - b' x, from a `start` that keeps the rules.

    The `tolerance` is of that cost, in which one standard deviation is 1/2.
    """
    scale, x = 1 / np.sqrt(np.diag(H)), start
    rules = [rule for rule in rules if len(rule.at)]
    free = scale * np.linalg.solve(scale * H * scale[:, None], scale * b)
    if _keeps(free, rules):
        return free
    barrier = max(float((x - free) @ (H @ x - b)), 1.0)
    while barrier > tolerance:
        barrier /= 30
        for _ in range(50):
            step, decrement = _newton_step(H, H @ x - b, scale, barrier, x, rules)
            if not _keeps(x + step, rules):
                return x  # as near the edge as rounding allows
            x = x + step
            if decrement < 0.3:
                break
    return x


def _keeps(x: Array, rules: Sequence[Valid]) -> bool:
    """With room for a Cholesky factor."""
    spectra = (np.linalg.eigvalsh(rule.matrices(x)) for rule in rules)
    return all((each[:, 0] > 1e-13 * np.abs(each[:, -1])).all() for each in spectra)


def _newton_step(
    H: Array, slope: Array, scale: Array, barrier: float, x: Array, rules: Sequence[Valid]
) -> tuple[Array, float]:
    """Cut to the length that lowers the cost most. With the Newton decrement."""
    gradient, curvature, whitened = slope.copy(), H.copy(), []
    for rule in rules:
        root = np.linalg.inv(np.linalg.cholesky(rule.matrices(x)))[:, None]
        whitened.append(W := root @ rule.basis @ root.swapaxes(2, 3))
        flat = W.reshape(*rule.at.shape, -1)
        gradient[rule.at] -= barrier * np.trace(W, axis1=2, axis2=3)
        curvature[rule.at[:, :, None], rule.at[:, None]] += barrier * flat @ flat.swapaxes(1, 2)
    step = -scale * np.linalg.solve(scale * curvature * scale[:, None], scale * gradient)

    # Along the step, each matrix's determinant is a product of factors 1 + length × rate.
    changes = (Valid(rule.at, W).matrices(step) for rule, W in zip(rules, whitened, strict=True))
    rates = np.concatenate([np.linalg.eigvalsh(change).ravel() for change in changes])
    edge = 1 / max(-rates.min(), 0.25)
    lengths = np.append(edge * _SHARES, min(1.0, 0.9 * edge))
    costs = lengths * (slope @ step + 0.5 * lengths * (step @ H @ step))
    costs -= barrier * np.log1p(np.outer(lengths, rates)).sum(axis=1)
    return lengths[costs.argmin()] * step, np.sqrt(max(float(-gradient @ step) / barrier, 0.0))
