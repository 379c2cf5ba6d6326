"""Join a goal to the motion under way, with continuous position, velocity and acceleration."""

from dataclasses import replace

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from .limits import Limits
from .spline import ROWS, Spline, State
from .waypoints import Waypoints, segments_through, starting_from

NEAR = 0.05  # rad or m: an offset from the reference that is faded out
_PRESSING = 1e-5  # and one whose fading may break a limit
_INSTANT = 1e-6  # s
_PEAK_SPEED, _PEAK_ACCELERATION = 1.875, 5.7735  # of a quintic of unit length and duration
_SHORTEST_MOVE = 0.1  # s


def follow(points: Waypoints, start: State, time: float, limits: Limits) -> Spline:
    """From `start` at `time` through the points that come later, then to rest."""
    ahead = points.times > time + _INSTANT
    if not ahead.any():
        raise ArgumentError("all its points are at or before the present, so the arm would jump")
    direct = _ending_at_rest(starting_from(start, time, points[ahead]), start, limits)
    if ahead[0]:
        return direct
    # It is under way already. Keep its shape, and fade out our offset from it.
    literal = _ending_at_rest(points, None, limits).since(time)
    offset = State(*np.subtract(start, literal.state(time)))
    farthest = int(np.abs(offset.q).argmax())
    if abs(offset.q[farthest]) > NEAR:
        if points.times[~ahead][-1] == points.times[0] >= time - _INSTANT:
            raise ArgumentError(
                f"its first point is due at once, and joint {limits.names[farthest]!r} is "
                f"{abs(offset.q[farthest]):.3g} away from it"
            )
        if not replace(limits, acceleration=limits.deceleration).breach(direct):
            return direct
    fade = _fade(offset, time, limits)
    if abs(offset.q[farthest]) > _PRESSING and limits.breach(literal + fade):
        # A plan that runs at its limits has no room for that, so it takes the whole way.
        rest = np.zeros_like(offset.q)
        slow = Spline.move(State.at_rest(offset.q), rest, time, max(literal.end, fade.end) - time)
        fade = slow + _fade(offset._replace(q=rest), time, limits)
    return literal + fade


def follow_after(stop: Spline, points: Waypoints, limits: Limits) -> Spline | None:
    """From rest, during or after `stop`, since one long polynomial would carry the present velocity
    and acceleration far. None if there is no time for that within the limits."""
    time, rest = float(stop.times[0]), State.at_rest(stop.rest)
    if not time < stop.end < points.times[0] - _INSTANT:
        return None
    during = follow(points, rest, time, limits) + stop + Spline.holding(-stop.rest, time)
    after = stop.then(follow(points, rest, stop.end, limits))
    return next((x for x in (during, after) if not limits.breach(x)), None)


def _ending_at_rest(points: Waypoints, start: State | None, limits: Limits) -> Spline:
    segments, last = segments_through(points, start, may_rest=True)
    spline = Spline.ending_at(points.times, segments, last.q)
    if np.abs(last.v).max() < 1e-6:
        return spline
    return spline.then(limits.stop(last, spline.end))


def _fade(offset: State, time: float, limits: Limits) -> Spline:
    gentle = 0.25 * limits.deceleration  # it adds to the goal's own acceleration
    needed = np.sqrt(_PEAK_ACCELERATION * abs(offset.q) / gentle) + 4 * abs(offset.v) / gentle
    if needed.max() < 1e-3:
        # A goal that starts with a step in acceleration is taken as it is written.
        offset = offset._replace(a=np.zeros_like(offset.a))
    return Spline.move(offset, np.zeros_like(offset.q), time, max(needed.max(), 0.02))


def move_to(
    goal: Array, start: State, time: float, limits: Limits, stop: Spline | None = None
) -> Spline:
    """The quickest quintic, within a tenth, that keeps the limits, if need be after a stop."""
    distance = np.abs(goal - start.q)
    duration = max(
        (_PEAK_SPEED * distance / limits.velocity).max(),
        np.sqrt(_PEAK_ACCELERATION * distance / limits.acceleration).max(),
        _SHORTEST_MOVE,
    )
    if start.v.any() or start.a.any():
        for stretch in 0.6 * 1.1 ** np.arange(25):
            spline = Spline.move(start, goal, time, max(duration * stretch, _SHORTEST_MOVE))
            if not limits.breach(spline):
                return spline
        braking = stop or limits.stop(start, time)
        return braking.then(move_to(goal, State.at_rest(braking.rest), braking.end, limits))
    return Spline.move(start, goal, time, duration)


def integrated(points: Waypoints, start: State, time: float) -> Waypoints:
    """The points after `time`, with the positions that their velocities lead to."""
    assert points.velocities is not None
    ahead = points.times > time + _INSTANT
    if not ahead.any():
        raise ArgumentError("all its points are at or before the present")
    v = np.vstack([start.v, points.velocities[ahead]])
    steps = 0.5 * (v[:-1] + v[1:]) * np.diff(points.times[ahead], prepend=time)[:, None]
    return replace(points[ahead], positions=start.q + steps.cumsum(axis=0))


def efforts_through(times: Array, efforts: Array, present: Array, time: float) -> Spline:
    """No motion, and an effort that goes from `present` straight through the rest, and stays."""
    ahead = times > time + _INSTANT
    knots = np.append(time, times[ahead])
    values = np.vstack([present if ahead[0] else efforts[~ahead][-1], efforts[ahead]])
    segments = np.zeros((len(knots), ROWS, len(present)))
    segments[:, 6], segments[:-1, 7] = values, np.diff(values, axis=0) / np.diff(knots)[:, None]
    return Spline(knots, segments)
