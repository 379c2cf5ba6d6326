"""Piecewise quintics of time, with a piecewise linear effort beside them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array

ROWS = 8  # of a segment: six coefficients of position and two of effort, lowest power first
_BINOMIALS = np.array([[math.comb(n, k) for n in range(6)] for k in range(6)], dtype=float)
_EXPONENTS = np.maximum(0, np.arange(6) - np.arange(6)[:, None])


class State(NamedTuple):
    q: Array
    v: Array
    a: Array

    @staticmethod
    def at_rest(q: Array) -> State:
        return State(q, np.zeros_like(q), np.zeros_like(q))


def quintics(durations: Array, start: State, end: State) -> Array:
    """The segments that join states, which have a leading axis as long as `durations`."""
    T = durations[:, None]
    dq = (end.q - start.q - start.v * T - 0.5 * start.a * T**2) / T**3
    dv = (end.v - start.v - start.a * T) / T**2
    da = (end.a - start.a) / T
    segments = np.zeros((len(T), ROWS, dq.shape[-1]))
    segments[:, 0], segments[:, 1], segments[:, 2] = start.q, start.v, 0.5 * start.a
    segments[:, 3] = 10 * dq - 4 * dv + 0.5 * da
    segments[:, 4] = (-15 * dq + 7 * dv - da) / T
    segments[:, 5] = (6 * dq - 3 * dv + 0.5 * da) / T**2
    return segments


@dataclass(frozen=True)
class Spline:
    """Segment k starts at times[k] and is a polynomial of the time since then.

    The last segment is constant: every motion ends at rest, and stays there.
    """

    times: Array
    segments: Array

    @staticmethod
    def ending_at(times: ArrayLike, segments: Array, rest: ArrayLike) -> Spline:
        whole = np.zeros((len(segments) + 1, *segments.shape[1:]))
        whole[:-1], whole[-1, 0] = segments, rest
        return Spline(np.array(times, dtype=float), whole)

    @staticmethod
    def holding(q: Array, time: float) -> Spline:
        return Spline.ending_at([time], np.empty((0, ROWS, len(q))), q)

    @staticmethod
    def move(start: State, goal: Array, time: float, duration: float) -> Spline:
        return Spline.between(start, State.at_rest(goal), time, duration)

    @staticmethod
    def between(start: State, end: State, time: float, duration: float) -> Spline:
        """If `end` is in motion, something else must take over before it."""
        segment = quintics(np.array([duration]), start, end)
        return Spline.ending_at([time, time + duration], segment, end.q)

    @property
    def end(self) -> float:
        return float(self.times[-1])

    @property
    def rest(self) -> Array:
        final: Array = self.segments[-1, 0]
        return final

    def state(self, time: ArrayLike) -> State:
        """At one time, or along a leading axis at several."""
        rows = np.moveaxis(self.expanded_at(np.asarray(time)), -2, 0)
        return State(rows[0], rows[1], 2 * rows[2])

    def effort(self, time: ArrayLike) -> Array:
        return self.expanded_at(np.asarray(time))[..., 6, :]

    def with_effort_of(self, other: Spline) -> Spline:
        efforts = other.segments * (np.arange(ROWS) >= 6)[:, None]
        return self + Spline(other.times, efforts) if efforts.any() else self

    def delayed(self, delay: float) -> Spline:
        return Spline(self.times + delay, self.segments)

    def since(self, time: float) -> Spline:
        """Without what comes before `time`."""
        first = np.searchsorted(self.times, time, side="right")
        segments = np.concatenate([self.expanded_at(np.array([time])), self.segments[first:]])
        return Spline(np.append(time, self.times[first:]), segments)

    def then(self, later: Spline) -> Spline:
        """This spline until `later` starts."""
        kept = np.searchsorted(self.times, later.times[0])
        return Spline(
            np.append(self.times[:kept], later.times),
            np.concatenate([self.segments[:kept], later.segments]),
        )

    def __add__(self, other: Spline) -> Spline:
        times = np.union1d(self.times, other.times)
        return Spline(times, self.expanded_at(times) + other.expanded_at(times))

    def expanded_at(self, times: Array) -> Array:
        """Segments that start at `times` and go on as this spline does (a Taylor shift)."""
        index = np.maximum(np.searchsorted(self.times, times, side="right") - 1, 0)
        elapsed = np.maximum(times - self.times[index], 0.0)[..., None, None]
        segments: Array = np.take(self.segments, index, axis=0)
        powers = (elapsed[..., 0] ** np.arange(6))[..., _EXPONENTS]
        segments[..., :6, :] = (_BINOMIALS * powers) @ segments[..., :6, :]
        segments[..., 6:7, :] += elapsed * segments[..., 7:8, :]
        return segments
