"""Timed waypoints in any number of dimensions, and the segments between them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array
from ..errors import ArgumentError
from .spline import State, quintics

MAX_POINTS = 200_000
MAX_DURATION = 86_400.0  # s
_LARGEST = 1e9
_CLOSEST = 1e-6  # s between two points
_SWING = 1e-3  # rad or m in an interval, at the spline's speed: less is a dense curve's turn
_EQUAL = 0.03  # of that swing
FIELDS = ("positions", "velocities", "accelerations", "efforts")


@dataclass(frozen=True)
class Waypoints:
    """Each array has a row for each time."""

    times: Array
    positions: Array
    velocities: Array | None = None
    accelerations: Array | None = None
    efforts: Array | None = None

    def __getitem__(self, index: Any) -> Waypoints:
        """Some rows."""
        arrays = {name: x[index] for name in FIELDS if (x := getattr(self, name)) is not None}
        return replace(self, times=self.times[index], **arrays)

    def time_scaled(self, zero: float, scale: float) -> Waypoints:
        """Starting at `zero`, at `scale` times the speed."""
        v, a = self.velocities, self.accelerations
        return replace(
            self,
            times=zero + self.times / scale,
            velocities=None if v is None else v * scale,
            accelerations=None if a is None else a * scale**2,
        )

    def widened(self, places: list[int], q: Array) -> Waypoints:
        """With each column at its place among those of `q`. The others stay at `q`."""
        arrays = {}
        for name in FIELDS:
            if (given := getattr(self, name)) is not None:
                arrays[name] = np.tile(q * (name == "positions"), (len(given), 1))
                arrays[name][:, places] = given
        return replace(self, **arrays)

    def require_sound(self) -> None:
        require_count(len(self.times))
        for name in FIELDS:
            array = getattr(self, name)
            if array is not None and not (sound := np.abs(array) < _LARGEST).all():
                point = int(np.argmin(sound.all(axis=1)))
                raise ArgumentError(f"the {name} of point {point} are not finite")
        if self.accelerations is not None and self.velocities is None:
            raise ArgumentError("it has accelerations but no velocities")
        rising = np.diff(self.times) >= _CLOSEST
        if not rising.all():
            raise ArgumentError(f"time_from_start does not rise at point {np.argmin(rising) + 1}")
        if self.times[0] < 0 or self.times[-1] > MAX_DURATION:
            raise ArgumentError(f"time_from_start must lie between 0 and {MAX_DURATION:g} s")


def require_count(points: int) -> None:
    if not 0 < points <= MAX_POINTS:
        raise ArgumentError(f"it has {points:,} points, and must have from 1 to {MAX_POINTS:,}")


def segments_through(
    points: Waypoints, start: State | None = None, *, may_rest: bool = False
) -> tuple[Array, State]:
    """The segments between the points, and the state at the last one.

    Velocities give cubics, and accelerations too give quintics. Bare positions give a spline that
    has a continuous acceleration and ends at rest. With `may_rest`, each of its columns also rests
    between equal positions. With `start`, the first point is that state, and the first segment is
    a quintic that leaves it smoothly.
    """
    T, q = np.diff(points.times), points.positions
    moving = np.ones_like(q)
    if points.velocities is None:
        initial = np.zeros_like(q[0]) if start is None else start.v
        v = _spline_velocities(T, q, initial, moving[:, 0].tolist())
        if may_rest and (waits := _waits(T, q, v)).any():
            moving[1:][waits] = moving[:-1][waits] = 0.0
            v = _spline_velocities(T, q, initial, list(moving))
    else:
        v = points.velocities
    if points.accelerations is None:
        slope = np.diff(q, axis=0) / T[:, None]
        leaving = moving[:-1] * (6 * slope - 4 * v[:-1] - 2 * v[1:]) / T[:, None]
        arriving = moving[1:] * (-6 * slope + 2 * v[:-1] + 4 * v[1:]) / T[:, None]
        if points.velocities is None:
            leaving[0], arriving[-1] = 0.0, 0.0
        elif start is not None:
            arriving[0] = leaving[1] if len(T) > 1 else 0.0
    else:
        leaving, arriving = points.accelerations[:-1].copy(), points.accelerations[1:]
    if start is not None:
        leaving[0] = start.a
    segments = quintics(T, State(q[:-1], v[:-1], leaving), State(q[1:], v[1:], arriving))
    return segments, State(q[-1], v[-1], arriving[-1])


def _waits(T: Array, q: Array, v: Array) -> NDArray[np.bool_]:
    """Where two positions are as good as equal, and a spline of velocities `v` would leave them."""
    swing = T[:, None] * np.maximum(np.abs(v[:-1]), np.abs(v[1:]))
    return np.asarray((np.abs(np.diff(q, axis=0)) < _EQUAL * swing) & (swing > _SWING))


def starting_from(start: State, time: float, points: Waypoints) -> Waypoints:
    """With `start` as one more point before the others."""
    first = (*start, np.zeros_like(start.q))
    arrays = {
        name: np.vstack([row, x])
        for name, row in zip(FIELDS, first, strict=True)
        if (x := getattr(points, name)) is not None
    }
    return replace(points, times=np.append(time, points.times), **arrays)


def _spline_velocities(T: Array, q: Array, initial: Array, moving: Sequence[Any]) -> Array:
    """Of the cubic spline that starts at `initial` and ends at zero: a tridiagonal system.

    `moving` has a number or a row for each point, which is 0 where the velocity must be.
    """
    v = np.zeros_like(q)
    v[0] = initial
    weighted = 3 * np.diff(q, axis=0) / T[:, None] ** 2
    v[1:-1] = weighted[:-1] + weighted[1:]
    rate, upper = (1 / T).tolist(), [0.0] * len(T)
    for k in range(1, len(T)):
        share = moving[k] / (2 * (rate[k - 1] + rate[k]) - rate[k - 1] * upper[k - 1])
        upper[k] = rate[k] * share
        v[k] = (v[k] - rate[k - 1] * v[k - 1]) * share
    for k in range(len(T) - 1, 0, -1):
        v[k] -= upper[k] * v[k + 1]
    return v
