"""A planner's motion between its samples.

A time-optimal plan runs at its limits, and its acceleration changes in steps. Polynomials through
its samples swing past those limits, and a step is more than a limited torque rate can follow.
"""

import numpy as np

from ..codegen import Array
from .limits import Limits
from .spline import ROWS, Spline, State
from .waypoints import MAX_POINTS

_STEP, _MOST_STEPS = 0.01, 25  # s of constant acceleration, and how many lie between two points
_ROOM = 1.5  # times the polynomial's own acceleration, where no lower limit holds
_SWEEPS, _BISECTIONS = 8, 40
_MISS, _DETOUR = 0.003, 0.015  # rad or m from the motion as written: at its points, and between
_SETTLING = 0.05  # s, at least, for what is missed of the last point
_CATCHING_UP = 10  # widths of a ramp


def inside(motion: Spline, times: Array, limits: Limits, offset: Array) -> Spline | None:
    """Through the states of `motion` at `times`, under the limits of velocity and acceleration.

    None if that takes it far from `motion`. It may fail to make up `offset`, by which the first
    point is off, until the end.
    """
    T, (q, v, _) = np.diff(times), motion.state(times)
    most_steps = min(_MOST_STEPS, max(2 * MAX_POINTS // len(T), 2))
    counts = np.clip(np.ceil(T / _STEP - 1e-6), 2, most_steps).astype(int)
    at = np.append(0, counts.cumsum())  # where the points lie on the finer grid
    owner = np.repeat(np.arange(len(T)), counts)
    fine = np.interp(np.arange(at[-1] + 1), at, times)
    written, dt = motion.state(fine), np.diff(fine)[:, None]
    peak = np.maximum.reduceat(np.abs(np.diff(written.v, axis=0)) / dt, at[:-1])
    most = np.minimum(limits.acceleration, _ROOM * peak + 1e-9)
    change = np.vstack([0 * q[0], (most[owner] * dt).cumsum(axis=0)])  # of velocity, at most
    top = np.maximum(limits.velocity, np.abs(v[0]))

    def travel(speeds: Array) -> Array:
        return np.add.reduceat(0.5 * (speeds[:-1] + speeds[1:]) * dt, at[:-1])

    def reachable(ends: Array, sign: float) -> Array:
        """The highest or lowest velocities between those at the points."""
        since, until = change[:-1] - change[at[owner]], change[at[owner + 1]] - change[:-1]
        bound = np.minimum(sign * ends[owner] + since, sign * ends[owner + 1] + until)
        return np.vstack([sign * np.minimum(bound, top), ends[-1]])

    # A planner's velocities disagree a little with its positions, and those count.
    wanted, first = np.diff(q, axis=0), v[0].copy()
    for _ in range(_SWEEPS):
        room = np.minimum(top, change[-1] - change[at])
        v = np.clip(_with_slope(v, change[at]), -room, room)
        v = np.clip(v, first - change[at], first + change[at])
        low, high = reachable(v, -1.0), reachable(v, 1.0)
        lacking = (wanted - np.clip(wanted, travel(low), travel(high))) / T[:, None]
        v[1:-1] += 0.5 * (lacking[:-1] + lacking[1:])

    # Each stretch is raised or lowered between those bounds until it covers its distance.
    shape, shift = _with_slope(written.v, change), np.zeros_like(wanted)
    span = np.maximum.reduceat(np.maximum(abs(high - shape), abs(low - shape))[:-1], at[:-1])
    owner = np.append(owner, owner[-1])
    for _ in range(_BISECTIONS):
        speeds, span = np.clip(shape + shift[owner], low, high), 0.5 * span
        shift += np.where(travel(speeds) < wanted, span, -span)

    positions = q[0] + np.vstack([0 * q[0], (0.5 * (speeds[:-1] + speeds[1:]) * dt).cumsum(axis=0)])
    miss = np.abs(positions - written.q) - np.abs(offset)
    if miss[at].max() > _MISS or miss.max() > _DETOUR or np.abs(speeds[-1]).max() > 1e-9:
        return None
    segments = np.zeros((len(dt), ROWS, q.shape[1]))
    segments[:, 0], segments[:, 1] = positions[:-1], speeds[:-1]
    segments[:, 2] = 0.5 * np.diff(speeds, axis=0) / dt
    fitted, left = Spline.ending_at(fine, segments, q[-1]), np.abs(q[-1] - positions[-1])
    if left.max() < 1e-7:
        return fitted
    duration = max(np.sqrt(24 * left / limits.deceleration).max(), _SETTLING)
    return fitted.then(Spline.move(State.at_rest(positions[-1]), q[-1], fine[-1], duration))


def _with_slope(values: Array, change: Array) -> Array:
    """Near `values`, and between any two rows differing by no more than `change` does."""

    def below(x: Array) -> Array:
        forward = change + np.minimum.accumulate(x - change)
        backward = np.minimum.accumulate((x + change)[::-1])[::-1] - change
        return np.asarray(np.minimum(forward, backward))

    return 0.5 * (below(values) - below(-values))


def ramped(motion: Spline, start: State, width: float, *, late: bool) -> Spline | None:
    """With each step in acceleration spread over about twice `width`; None if that strays too far.

    It is the B-spline of samples of `motion`, which keeps every limit that those keep. The first
    ramp loses time. That is made up with more acceleration, or else all comes `late` by `width`.
    """
    time, count = motion.times[0], int((motion.end - motion.times[0]) / width) + 3 + late
    if count > 2 * MAX_POINTS:
        return None
    knots = time + width * np.arange(-1, count + 2)
    written = knots - late * width
    points = motion.state(written).q + np.minimum(written - time, 0.0)[:, None] * start.v
    a, b, c, d = (points[k : k + count] for k in range(4))
    segments = np.zeros((count, ROWS, len(start.q)))
    segments[:, 0], segments[:, 1] = (a + 4 * b + c) / 6, (c - a) / (2 * width)
    segments[:, 2] = (a - 2 * b + c) / (2 * width**2)
    segments[:, 3] = (d - a + 3 * (b - c)) / (6 * width**3)
    smooth = Spline.ending_at(knots[1:-1], segments, motion.rest)
    offset = State(*np.subtract(start, smooth.state(time)))
    smooth += Spline.move(offset, 0 * start.q, time, _CATCHING_UP * width)
    return smooth if np.abs(smooth.state(knots).q - points)[1:].max() <= _DETOUR else None
