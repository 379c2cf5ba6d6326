"""Least squares that stays physically valid: a barrier method on small matrix inequalities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..codegen import Array

_LAST_BARRIER = 1e-7  # of the cost, in which one standard deviation is 1/2


class Valid(NamedTuple):
    """The sum of x[at][k] basis[k] must be positive definite."""

    at: slice
    basis: Array

    def matrix(self, x: Array) -> Array:
        return np.tensordot(x[self.at], self.basis, 1)


def minimise(H: Array, b: Array, start: Array, rules: Sequence[Valid]) -> Array:
    """x' H x / 2 - b' x, from a `start` that keeps the rules."""
    scale, x = 1 / np.sqrt(np.diag(H)), start
    barrier = max(float((x - np.linalg.solve(H, b)) @ (H @ x - b)), 1.0)
    while barrier > _LAST_BARRIER:
        barrier /= 10
        for _ in range(50):
            gradient, curvature = H @ x - b, H.copy()
            for rule in rules:
                whitened = np.linalg.solve(rule.matrix(x), rule.basis)
                gradient[rule.at] -= barrier * np.trace(whitened, axis1=1, axis2=2)
                curvature[rule.at, rule.at] += barrier * np.einsum(
                    "aij,bji->ab", whitened, whitened
                )
            step = -scale * np.linalg.solve(scale * curvature * scale[:, None], scale * gradient)
            # A damped Newton step cannot leave the cone (Nesterov and Nemirovskii 1994).
            decrement = np.sqrt(max(float(-gradient @ step) / barrier, 0.0))
            following = x + step / (1 + decrement)
            if not all(np.linalg.eigvalsh(rule.matrix(following))[0] > 0 for rule in rules):
                return x  # as near the edge as rounding allows
            x = following
            if decrement < 0.05:
                break
    return x
