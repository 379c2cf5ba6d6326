"""From the guided_path of a guided arm to a motion that it can follow."""

import numpy as np

from ..codegen import Array
from .limits import Limits
from .waypoints import Waypoints

_SAMPLE_PERIOD = 0.01  # s
_STILL = 2e-3  # rad or m from the first or the last position
_HEADROOM = 0.8  # of the velocity and acceleration limits


def smoothed(guided_path: Array, width: float, limits: Limits) -> Waypoints | None:
    """From rest to rest, and slowed if it must be. None if the arm has not moved.

    `guided_path` has rows of the time and the positions, and `width` is that of a Gaussian, in s.
    """
    times, q = guided_path[:, 0], np.clip(guided_path[:, 1:], limits.lower, limits.upper)
    left, away = (np.flatnonzero(np.abs(q - end).max(axis=1) > _STILL) for end in q[[0, -1]])
    if not len(left) or not len(away) or left[0] > away[-1]:
        return None
    reach = int(np.ceil(5 * width / _SAMPLE_PERIOD))
    grid = np.arange(times[left[0] - 1], times[away[-1] + 1] + _SAMPLE_PERIOD, _SAMPLE_PERIOD)
    even = np.transpose([np.interp(grid, times, joint) for joint in q.T])
    padded = np.pad(even, ((2 * reach + 2, 2 * reach + 2), (0, 0)), mode="edge")
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) * _SAMPLE_PERIOD / width) ** 2)
    q = np.transpose([np.convolve(joint, weights / weights.sum(), "valid") for joint in padded.T])
    v = np.gradient(q, _SAMPLE_PERIOD, axis=0)
    a = np.gradient(v, _SAMPLE_PERIOD, axis=0)
    count = 2 + int(len(q) * _SAMPLE_PERIOD / width)
    kept = np.unique(np.linspace(0, len(q) - 1, count).round().astype(int))
    speed = (np.abs(v) / (_HEADROOM * limits.velocity)).max()
    change = (np.abs(a) / (_HEADROOM * limits.acceleration)).max()
    points = Waypoints(kept * _SAMPLE_PERIOD, q[kept], v[kept], a[kept])
    return points.time_scaled(0.0, 1 / max(1.0, speed, np.sqrt(change)))
