"""How far the arm was from what it was asked for, which its own reference does not show."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array
from ..parameters.arm import Arm
from .log import Log, Points, Series
from .timeline import Timeline
from .tool_track import ToolTrack, matrices

_STREAMED = 0.15  # s; a goal that is this short counts although the next one comes before its end
_MOST_HELD = 200_000  # samples of the error to a last point


class GoalError(NamedTuple):
    title: str
    unit: str
    times: Array  # rising
    values: Array
    held: NDArray[np.bool_]  # to a goal's last point once it is due, and not at a point's own time


class _Samples(NamedTuple):
    times: Array
    points: NDArray[np.intp]  # which one is asked for at each time
    held: NDArray[np.bool_]


def goal_errors(log: Log, arm: Arm | None, states: Series) -> Iterator[GoalError]:
    timeline = Timeline(states)
    starts = np.array(log.goals.starts)
    if log.goals.poses and (tool := ToolTrack(log, arm, states, timeline)).known:
        distances, angles = [], []
        for frame, points in log.goals.poses.items():
            at = _samples(points, starts, timeline)
            sent = timeline.of_arrivals(points.arrivals[at.points])
            if len(at.times) and (base := tool.frames(frame, sent)) is not None:
                target, actual = base @ matrices(points.values[at.points]), tool.poses(at.times)
                distances.append((at, np.linalg.norm((target - actual)[:, :3, 3], axis=1)))
                angles.append((at, _angles(target, actual)))
        name = tool.link or "the tool"
        yield from _joined(f"Distance of {name} from its target", "mm", distances)
        yield from _joined(f"Angle of {name} from its target", "mrad", angles)

    wrapping = {body.name for body in arm.model.bodies if body.continuous} if arm else set()
    largest = []
    for names, points in log.goals.joints.items():
        if set(names) <= set(states.names):
            at = _samples(points, starts, timeline)
            error = points.values[at.points] - timeline.positions(states.of(names), at.times)
            wraps = [name in wrapping for name in names]
            error[:, wraps] = (error[:, wraps] + math.pi) % math.tau - math.pi
            largest.append((at, np.abs(error).max(axis=1)))
    yield from _joined("Distance of the farthest joint from its goal", "mrad or mm", largest)


def _samples(points: Points, starts: Array, timeline: Timeline) -> _Samples:
    """Each point when it is due, and each goal's last point from then until the next goal."""
    grid = timeline.times[:: len(timeline.times) // _MOST_HELD + 1]
    sent = timeline.of_arrivals(points.arrivals)
    due = timeline.of_stamps(points.stamps, points.arrivals) + points.offsets
    following = starts.searchsorted(points.arrivals, "right")
    until = np.append(timeline.of_arrivals(starts), np.inf)[following]
    last = np.flatnonzero(np.diff(points.arrivals, append=np.inf))
    streamed = due[last[last.searchsorted(np.arange(len(due)))]] - sent <= _STREAMED
    met = np.flatnonzero((sent <= due) & (due <= timeline.times[-1]) & ((due < until) | streamed))

    latest = last[np.maximum(sent[last].searchsorted(grid, "right") - 1, 0)]
    held = (np.maximum(sent, due)[latest] <= grid) & (grid < until[latest])
    flags = np.repeat([False, True], [len(met), held.sum()])
    return _Samples(np.append(due[met], grid[held]), np.append(met, latest[held]), flags)


def _angles(first: Array, second: Array) -> Array:
    chords = np.linalg.norm((first - second)[:, :3, :3], axis=(1, 2))
    angles: Array = 2 * np.arcsin(np.minimum(chords / math.sqrt(8), 1.0))
    return angles


def _joined(title: str, unit: str, parts: list[tuple[_Samples, Array]]) -> Iterator[GoalError]:
    """Nothing if there is no sample. The unit is a thousandth of that of the values."""
    if parts:
        columns = zip(*((at.times, errors, at.held) for at, errors in parts), strict=True)
        times, values, held = map(np.concatenate, columns)
        order = np.argsort(times, kind="stable")
        if len(order := order[np.isfinite(values[order])]):
            yield GoalError(title, unit, times[order], 1e3 * values[order], held[order])
