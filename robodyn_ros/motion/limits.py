"""The limits that a reference must keep, and the check of a spline against them."""

from dataclasses import dataclass
from typing import SupportsIndex

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from .braking import stop
from .spline import Spline, State
from .waypoints import Waypoints

_DECELERATION = 10.0  # rad/s² or m/s², for a joint without an acceleration limit
_SLACK = 1e-3  # a planner may run exactly at a limit, and interpolation then just passes it
_POSITION_SLACK = 1e-5
_SHORTEST_EASING = 1e-4  # s
# A planner keeps its limits only on its own grid. Its points may pass them by this much, if a
# motion inside the limits can still meet them.
_POINT_SLACK = {"velocity": 0.005, "acceleration": 0.1}
_REMEDIES = {
    "position": "Keep the motion inside the joint's range",
    "velocity": "Slow the motion, or raise limits.velocity",
    "acceleration": "Slow the motion, or raise limits.acceleration",
}
_BATCH = 2048  # segments at a time, which bounds the memory

_AT = np.linspace(0.0, 1.0, 33)[:, None]
_POWERS = np.arange(6)
# Takes the coefficients of a segment of unit length to its position and two derivatives at _AT.
_SAMPLERS = [
    factor * _AT ** np.maximum(_POWERS - order, 0)
    for order, factor in enumerate((np.ones(6), _POWERS, _POWERS * (_POWERS - 1)))
]


@dataclass(frozen=True)
class Limits:
    """Infinite where there is no limit."""

    names: tuple[str, ...]
    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array

    @property
    def deceleration(self) -> Array:
        return np.where(np.isfinite(self.acceleration), self.acceleration, _DECELERATION)

    def stop(self, start: State, time: float, easing: float = 0.0) -> Spline:
        """With `easing`, the acceleration is first taken back in so many s."""
        if easing < _SHORTEST_EASING:
            return stop(start, time, self.deceleration, self.lower, self.upper)
        q, v, a = start
        eased = State(q + easing * (v + easing * a / 3), v + easing * a / 2, 0 * a)
        return Spline.between(start, eased, time, easing).then(self.stop(eased, time + easing))

    def breach(self, spline: Spline) -> str | None:
        """Words for a place where the spline leaves the limits, from 33 samples of each segment.

        A joint that starts outside may stay as far out, so that it can be led back.
        """
        q, v, a = spline.state(spline.times[0])
        speed, change = np.maximum(self.velocity, abs(v)), np.maximum(self.acceleration, abs(a))
        bounds = (
            ("position", np.minimum(self.lower, q), np.maximum(self.upper, q), _POSITION_SLACK),
            ("velocity", -speed, speed, _SLACK * speed),
            ("acceleration", -change, change, _SLACK * change),
        )
        durations = np.diff(spline.times)[:, None, None]
        for first in range(0, len(durations), _BATCH):
            T = durations[first : first + _BATCH]
            unit = spline.segments[first : first + len(T), :6] * T ** _POWERS[:, None]
            for order, (quantity, low, high, slack) in enumerate(bounds):
                values = _SAMPLERS[order] @ unit / T**order
                excess = np.maximum(low - slack - values, values - high - slack)
                if not excess.max() <= 0:
                    k, i, j = np.unravel_index(excess.argmax(), excess.shape)
                    time = spline.times[first + k] + _AT[i, 0] * T[k, 0, 0] - spline.times[0]
                    limit = low[j] if values[k, i, j] < low[j] else high[j]
                    return self._words(quantity, j, limit, float(values[k, i, j]), time)
        return None

    def require_points_inside(self, points: Waypoints, time: float, *, strict: bool) -> None:
        """Of those after `time`."""
        points = points[points.times > time]
        for quantity, rows, limits in (
            ("velocity", points.velocities, self.velocity),
            ("acceleration", points.accelerations, self.acceleration),
        ):
            slack = _SLACK if strict else _POINT_SLACK[quantity]
            if rows is not None and (abs(rows) > (1 + slack) * limits).any():
                k, j = np.unravel_index((abs(rows) / limits).argmax(), rows.shape)
                limit, when = np.copysign(limits[j], rows[k, j]), points.times[k] - time
                raise ArgumentError(self._words(quantity, j, limit, rows[k, j], when))

    def _words(
        self, quantity: str, joint: SupportsIndex, limit: float, value: float, time: float
    ) -> str:
        return (
            f"joint {self.names[joint]!r} would pass its {quantity} limit of {limit:.5g}: "
            f"{value:.5g} at {time:.3f} s. {_REMEDIES[quantity]}"
        )
