"""How much logged effort each joint shows for a unit of torque, where that is not one.

Friction and armature scale with the gain, so they say nothing of it. It comes from the weight and
the inertia of the links, as the file gives them, and of the payload, which all joints share.
"""

from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..logs.log import Flags
from .equations import BLOCKS, EFFORT, GRAVITY, KNOWN, Equations
from .samples import OVERSAMPLING

_ROUNDS = 25
_WIDE = 10.0  # the prior's spread of a gain, in typical gains


class Gains(NamedTuple):
    values: Array
    deviations: Array
    misfit: Array  # each joint's sum of squared errors, in the log's unit

    def within(self, share: float) -> Flags:
        """Which are known to this share of their size."""
        return self.deviations < share * np.abs(self.values)


def fitted_gains(equations: Equations, trusted: Flags, payload_mass: float | None = None) -> Gains:
    e, n = equations, len(trusted)
    payload = e.parts[-1] if e.regressor.has_payload and payload_mass != 0 else np.zeros(0, int)
    centre, spread = np.zeros(len(payload)), e.spread[payload]
    if payload_mass:
        centre[0], spread[0] = payload_mass, 1e-6 * payload_mass

    # For each joint: its own terms and the lag; the payload; the file's torque; and the effort.
    pick = np.zeros((n, e.squares.shape[-1], 5 + len(payload) + 2))
    for k in range(n):
        pick[k, [*e.terms[:, k], len(e.prior) - 1, *payload], range(5 + len(payload))] = 1.0
    pick[:, : len(e.prior), -2], pick[:, KNOWN, -2] = e.prior, 1.0
    pick[:, GRAVITY, -2], pick[:, EFFORT, -1] = 1.0, 1.0
    blocks = pick.swapaxes(1, 2) @ e.squares @ pick * trusted[:, None, None]
    total, counts = blocks.sum(axis=0), np.maximum(e.counts.sum(axis=0), 1)
    typical = np.sqrt(total[:, -1, -1].sum() / max(total[:, -2, -2].sum(), 1e-12))
    prior = np.append(centre, np.zeros(n)), np.append(spread, np.full(n, _WIDE * typical))

    start = np.append(centre, np.full(n, typical))
    x, variance, misfit = _gauss_newton(_without_own_terms(total), counts, start, *prior)
    spared = [_gauss_newton(_without_own_terms(total - b), counts, x, *prior)[0] for b in blocks]
    variance = np.maximum(variance, (BLOCKS - 1) * np.var(spared, axis=0))
    return Gains(x[-n:], np.where(trusted, np.sqrt(variance[-n:]), np.inf), misfit)


def _without_own_terms(squares: Array) -> Array:
    """What is left when each joint's first five columns are fitted freely."""
    own, mixed = squares[:, :5, :5], squares[:, :5, 5:]
    left: Array = squares[:, 5:, 5:] - mixed.swapaxes(1, 2) @ np.linalg.pinv(own, 1e-12) @ mixed
    return left


def _gauss_newton(
    squares: Array, counts: Array, x: Array, centre: Array, spread: Array
) -> tuple[Array, Array, Array]:
    """For effort = gain × (the file's torque + the payload's). x is the payload and the gains.

    Returns x, its variance and each joint's misfit.
    """
    n, size = len(squares), squares.shape[1] - 2
    floor = 1e-10 * squares[:, -1, -1].max() + 1e-30

    def errors(x: Array) -> tuple[Array, Array]:
        c = np.c_[np.outer(-x[size:], np.append(x[:size], 1.0)), np.ones(n)]
        return c, np.maximum(np.einsum("ja,jab,jb->j", c, squares, c), floor)

    def cost(x: Array) -> float:
        return float(
            counts @ np.log(errors(x)[1]) / OVERSAMPLING + (((x - centre) / spread) ** 2).sum()
        )

    for _ in range(_ROUNDS):
        (c, misfit), J = errors(x), np.zeros((n, size + 2, size + n))
        J[:, range(size), range(size)] = x[size:, None]
        J[range(n), : size + 1, size + np.arange(n)] = np.append(x[:size], 1.0)
        J *= spread
        weighted = J.swapaxes(1, 2) @ squares * (counts / misfit / OVERSAMPLING)[:, None, None]
        inverse = np.linalg.inv((weighted @ J).sum(axis=0) + np.eye(len(x)))
        step = spread * (inverse @ (np.einsum("jab,jb->a", weighted, c) - (x - centre) / spread))
        x, last = min((x + step * share for share in (1.0, 0.5, 0.2, 0.05, 0.0)), key=cost), x
        if cost(last) - cost(x) < 1e-3:
            break
    return x, np.diag(inverse) * spread**2, errors(x)[1]
