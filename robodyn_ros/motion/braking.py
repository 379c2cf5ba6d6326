"""Bring a motion to rest."""

import numpy as np

from ..codegen import Array
from .spline import Spline, State

_JERK_TIME = 0.1  # s in which the whole deceleration may build up
_SHORTEST = 1e-3  # s


def stopping_time(start: State, deceleration: Array) -> float:
    speed, jerk = np.abs(start.v), deceleration / _JERK_TIME
    duration = np.maximum(1.5 * speed / deceleration, np.sqrt(6 * speed / jerk)).max()
    # The second term covers the speed that the present acceleration still adds.
    return float(duration + (np.abs(start.a) / jerk).max())


def stop(start: State, time: float, deceleration: Array, lower: Array, upper: Array) -> Spline:
    """All joints stop together, with continuous acceleration; sooner if a limit is in the way.

    The velocity is the cubic that falls from `start` to zero.
    """
    speed, duration = np.abs(start.v), stopping_time(start, deceleration)
    if not duration:
        return Spline.holding(start.q, time)
    room = np.maximum(np.where(start.v > 0, upper - start.q, start.q - lower), 0.0)
    travel = 0.5 * speed * duration + np.abs(start.a) * duration**2 / 12
    cramped = travel > room
    if cramped.any():
        # No less than a quarter: a harder stop would only saturate the motors.
        duration *= max(0.25, (room[cramped] / travel[cramped]).min())
    duration = max(duration, _SHORTEST)
    goal = start.q + 0.5 * start.v * duration + start.a * duration**2 / 12
    return Spline.move(start, goal, time, duration)
