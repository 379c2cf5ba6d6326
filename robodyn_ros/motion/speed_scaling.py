"""Pausing and speed scaling: a motion keeps its path, and only its own clock runs slower."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..codegen import Array
from .spline import ROWS, Spline

_LEVELLING = 0.05  # s in which an unfinished change of rate is ended
_STEP = 0.005  # s: the longest segment while the rate changes
_FINE = 50  # samples in a step, to find where the path's own segments begin


@dataclass(frozen=True)
class SpeedScaling:
    """The path's time as a spline of real time. Its last segment goes on at the rate `target`."""

    clock: Spline

    @staticmethod
    def steady(time: float, rate: float) -> SpeedScaling:
        """The two clocks agree at `time`."""
        return SpeedScaling._of([time], [[time, rate]])

    @staticmethod
    def _of(times: list[float], polynomials: list[list[float]]) -> SpeedScaling:
        segments = np.zeros((len(times), ROWS, 1))
        for segment, coefficients in zip(segments, polynomials, strict=True):
            segment[: len(coefficients), 0] = coefficients
        return SpeedScaling(Spline(np.array(times), segments))

    @property
    def target(self) -> float:
        return float(self.clock.segments[-1, 1, 0])

    @property
    def settled(self) -> float:
        """When the rate stops changing."""
        return self.clock.end

    def at(self, time: float) -> tuple[float, float, float]:
        """The path's time, its rate, and the change of that."""
        s, rate, change = self.clock.state(time)
        return s.item(), rate.item(), change.item()

    def delayed(self, delay: float) -> SpeedScaling:
        return SpeedScaling(self.clock.delayed(delay))

    def toward(self, target: float, time: float, duration: float) -> SpeedScaling:
        """From `time` on the rate goes smoothly to `target`, and stays between 0 and 1."""
        (s, rate, change), times, polynomials = self.at(time), [], []
        if abs(change) > 1e-9:
            T = min(_LEVELLING, 2 * max(1 - rate if change > 0 else rate, 1e-12) / abs(change))
            times.append(time)
            polynomials.append([s, rate, change / 2, -change / (6 * T)])
            time, s, rate = time + T, s + rate * T + change * T**2 / 3, rate + change * T / 2
        step, T = target - rate, duration
        times += [time, time + T]
        polynomials += [[s, rate, 0, step / T**2, -step / (2 * T**3)]]
        polynomials += [[s + (rate + target) * T / 2, target]]
        return SpeedScaling(self.clock.then(SpeedScaling._of(times, polynomials).clock))

    def reaches(self, s: Array, since: float) -> Array:
        """When the path's time is `s`, which lies ahead at `since`; infinite for never."""
        settled = max(self.settled, since)
        fine = np.linspace(since, settled, 1 + _FINE * math.ceil((settled - since) / _STEP))
        passed = self.clock.state(fine).q[:, 0]
        later = settled + (s - passed[-1]) / self.target if self.target else np.inf
        return np.where(s <= passed[-1], np.interp(s, passed, fine), later)

    def apply(self, path: Spline, time: float, until: float = math.inf) -> Spline:
        """The motion in real time from `time` on. With `until`, its end is cut off."""
        count = max(math.ceil((self.settled - time) / _STEP), 0)
        own = np.linspace(time, max(self.settled, time), count + 1)
        own = np.union1d(own, self.clock.times[self.clock.times > time])
        passed = self.clock.state(own).q[:, 0]
        knots = path.times[path.times > passed[0]]
        times, first = np.unique(np.append(self.reaches(knots, time), own), return_index=True)
        s = np.append(knots, passed)[first]
        kept = min(np.searchsorted(s, path.end) + 1, np.isfinite(times).sum())
        times, s = times[:kept], s[:kept]
        times, s = times[times <= until], s[times <= until]
        segments = _composed(path.expanded_at(s), self.clock.expanded_at(times)[:, :6, 0])
        segments[-1, 1:6] = segments[-1, 7] = 0.0
        return Spline(times, segments)


def _composed(outer: Array, inner: Array) -> Array:
    """Polynomials of polynomials, to the fifth power. That is exact at a steady rate."""
    powers = np.zeros((len(inner), 6, 6))  # of the inner one less its constant, by columns
    powers[:, 0, 0] = 1.0
    for k in range(1, 6):
        for degree in range(1, 6):
            powers[:, degree:, k] += inner[:, degree, None] * powers[:, : 6 - degree, k - 1]
    segments = outer.copy()
    segments[:, :6] = powers @ outer[:, :6]
    segments[:, 7] *= inner[:, 1, None]
    return segments
