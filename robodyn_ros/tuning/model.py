"""Rotors on springs behind a delay, fitted to a frequency response.

With the links' mass matrix M, the springs K and the rotors J, the commands u give

    (s J + b + (s K⁻¹ + (s M)⁻¹)⁻¹) v = exp(-s T) u
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import least_squares

from ..codegen import Array
from .response import Complex, Response

_LEAST_ERROR = 0.03  # of a response: no arm is more linear than that
_TRIED = 25  # resonances of each joint, and delays
_LONGEST_DELAY = 0.04  # s
_RIGID = 20.0  # times the highest frequency: a resonance there stands for none
_CLEARLY = 0.2  # of a joint's share of the cost
_DOUBT = 0.1  # of the links' masses, and likewise a payload's share of the arm's weight


@dataclass(frozen=True)
class Links:
    """Their mass matrix as it is described, and what a likely payload would add to it."""

    described: Array
    payload: Array


@dataclass(frozen=True)
class GearedModel:
    mass: Array
    armature: Array
    stiffness: Array
    loss: Array  # s: each spring's damping over its stiffness
    viscous: Array
    lag: float  # s: the delay and half a period
    at_link: bool  # where the encoders are

    def response(self, hertz: Array) -> Complex:
        s, unit = 2j * np.pi * hertz[:, None, None], np.eye(len(self.mass))
        free = np.linalg.inv(self.mass) / s
        load = np.linalg.inv(free + unit * s / (self.stiffness * (1.0 + s * self.loss)))
        rotors = np.linalg.inv(unit * (s * self.armature + self.viscous) + load)
        return np.asarray(
            (free @ load @ rotors if self.at_link else rotors) * np.exp(-s * self.lag)
        )


def fit(measured: Response, links: Links) -> GearedModel:
    """With the encoders on the side that explains it best."""
    motor, link = (_Fit(measured, links, at_link) for at_link in (False, True))
    starts = [(motor, motor.searched(loose)) for loose in (True, False)]
    starts.append((link, link.searched(loose=False)))  # a loose link would not answer at all
    best, x = min(starts, key=lambda x: x[0].cost(x[1]) * (1.2 if x[0] is link else 1.0))
    return best.model(best.stiffened(best.refined(x, 30)))


class _Fit:
    """The unknowns have rows of the logarithms of armature, resonance, damping ratio and viscous
    friction, and then the lag in ms, the error of the masses and the payload."""

    def __init__(self, measured: Response, links: Links, at_link: bool) -> None:
        self._measured, self._links, self._at_link = measured, links, at_link
        self._own = 1.0 / np.linalg.inv(links.described).diagonal()
        size = np.sqrt(np.abs(measured.values.diagonal(axis1=1, axis2=2)))
        self._spread = np.hypot(measured.errors, _LEAST_ERROR * size[:, :, None] * size[:, None])
        w = 2 * np.pi * measured.hertz
        self._apparent = measured.whole_inertias if at_link else measured.inertias
        one, rate = np.ones(len(self._own)), self._apparent
        low = [1e-3 * rate, 0.5 * w[0] * one, 0.005 * one, 1e-3 * rate]
        high = [1e2 * rate, _RIGID * w[-1] * one, 1.0 * one, 1e3 * rate]
        self._bounds = (
            np.append(np.log(low), [0.0, -5.0, 0.0]),
            np.append(np.log(high), [1e3 * _LONGEST_DELAY, 5.0, 10.0]),
        )

    def model(self, x: Array) -> GearedModel:
        armature, w, ratio, viscous = np.exp(x[:-3]).reshape(4, -1)
        mass = self._links.described * np.exp(_DOUBT * x[-2]) + self._links.payload * x[-1]
        stiffness = w**2 * self._own
        return GearedModel(
            mass, armature, stiffness, 2 * ratio / w, viscous, 1e-3 * x[-3], self._at_link
        )

    def misses(self, x: Array) -> Array:
        miss = (self.model(x).response(self._measured.hertz) - self._measured.values) / self._spread
        return np.concatenate([miss.real.ravel(), miss.imag.ravel(), x[-2:]])

    def cost(self, x: Array) -> float:
        return float(np.log1p(self.misses(x) ** 2).sum())

    def searched(self, loose: bool) -> Array:
        """A resonance is too sharp for a gradient to find, so each is tried along the band. It
        may start from links that are loose, as they are inside the play of their gears. A rigid
        gear is tried last, since it would take up the errors of the joints not yet fitted."""
        n, (low, high) = len(self._own), self._bounds
        rows = [self._apparent, np.exp(low[n : 2 * n]), np.full(n, 0.3), self._apparent]
        if self._at_link:
            rows[0] = np.maximum(self._apparent - self._own, 0.1 * self._apparent)
        if not loose:
            rows[1] = np.full(n, np.pi * self._measured.hertz[-1])
        x = np.append(np.log(rows), [3.0, 0.0, 0.1])
        for stiffest in high[n] - np.log([_RIGID, _RIGID, 3.0]):
            x = self._best_of(x, [-3], np.geomspace(0.3, high[-3], _TRIED)[:, None])
            for k in range(n):
                bare = self._apparent[k] - np.array([0.0, 0.5, 1.0]) * self._own[k]
                rotors = [x[k], *np.log(np.maximum(bare, 0.01 * self._apparent[k]))]
                springs = np.linspace(low[n + k], stiffest, _TRIED)
                tries = product(rotors, springs, np.log([0.07, 0.4]))
                x = self._best_of(x, [k, n + k, 2 * n + k], np.array([*tries]))
            x = self.refined(x, 5)
        return x

    def stiffened(self, x: Array) -> Array:
        """A loose link on a heavy rotor looks much like a stiff gear, and the search may end there.
        So each joint whose resonance is under the band gets another start, from above it."""
        n, w = len(self._own), 2 * np.pi * self._measured.hertz
        for k in np.flatnonzero(np.exp(x[n : 2 * n]) < w[0]):
            rotor, stiff = max(np.exp(x[k]) - self._own[k], 0.01 * self._own[k]), x.copy()
            stiff[[k, n + k, 2 * n + k]] = np.log([rotor, 1.5 * w[-1], 0.07])
            if self.cost(stiff := self.refined(stiff, 10)) < (1.0 - _CLEARLY / n) * self.cost(x):
                x = stiff
        return x

    def refined(self, x: Array, rounds: int) -> Array:
        inside = np.clip(x, self._bounds[0] + 1e-6, self._bounds[1] - 1e-6)
        found = least_squares(
            self.misses, inside, bounds=self._bounds, loss="cauchy", max_nfev=rounds
        )
        return np.asarray(found.x)

    def _best_of(self, x: Array, index: list[int], values: Array) -> Array:
        tries = np.tile(x, (len(values) + 1, 1))
        tries[1:, index] = values
        best: Array = min(tries, key=self.cost)
        return best
