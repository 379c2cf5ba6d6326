"""Smooth the short goals that the servo stage cannot take: the action's, paths of the tool, and
those with efforts.

Each arrives a little early or late. To meet its point exactly, a few milliseconds ahead, would take
huge accelerations. So the reference aims farther ahead, at where the goals are heading.
"""

from dataclasses import replace

import numpy as np

from ..codegen import Array
from .joining import NEAR
from .limits import Limits
from .spline import Spline, State
from .waypoints import Waypoints

HORIZON = 0.15  # s: a goal that ends sooner is taken as a part of a stream
_AIM = 0.08  # s ahead, at least
_JERK = 15.0  # the most at the start, in decelerations per s
_GRACE = 0.04  # s past its last point in which the next goal may still come


class ShortGoals:
    """Remembers the last point, since the reference may lag behind a stream that turns sharply."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._gentle = replace(limits, acceleration=limits.deceleration)
        self._last: tuple[float, Array] | None = None

    def chase(self, points: Waypoints, start: State, time: float) -> Spline | None:
        """None if this is no short goal that continues the motion, or cannot be followed gently."""
        ahead, q = points.times[-1] - time, points.positions[-1]
        v = np.zeros_like(q) if points.velocities is None else points.velocities[-1]
        recent = self._last and abs(time - self._last[0]) < HORIZON
        anchor = self._last[1] if self._last and recent else start.q
        if not -1e-6 < ahead <= HORIZON or (np.abs(q - anchor) > NEAR + HORIZON * abs(v)).any():
            return None
        self._last = time, q
        for aim in max(ahead, _AIM) * 1.3 ** np.arange(14):
            target = State(q + v * (aim - ahead), v, np.zeros_like(q))
            spline = Spline.between(start, target, time, aim)
            if (6 * np.abs(spline.segments[0, 3]) > _JERK * self._gentle.acceleration).any():
                continue
            if v.any():
                cut = time + min(ahead + _GRACE, 0.999 * aim)
                spline = spline.then(self._limits.stop(spline.state(cut), cut))
            if not self._gentle.breach(spline):
                return spline
        return None
