"""Takes a target from the host, and finds when the aim should get to it.

A single target is due one period of the stream after it came, and a margin for jitter later, so
that the next is there in time. That moment follows the stream's rhythm more than each arrival.
"""

from ....codegen.records import clear
from ....scalar import (
    Scalar,
    clip,
    differs,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    when,
    where,
)
from ..codes import Cause, Mode
from ..context import Context
from ..requests import unready
from .jerk import bearable
from .records import Arrivals, Kind, Target

_FIRST_PERIOD, _LONGEST_PERIOD = 0.03, 0.3  # s
_LEARNING, _RHYTHM = 0.5, 0.07  # s over which the period and the arrivals are averaged
_MARGIN, _LEAST_MARGIN, _MOST_MARGIN = 1.6, 0.001, 0.03  # times the jitter, and s
_GRACE = 0.04  # s after its own time in which a velocity still holds


def take_target(c: Context) -> None:
    """Before the state is heard, so that it counts from the last step."""
    state, given = c.state, c.state.inputs.target
    early = state.inputs.clockless * equals(state.mode, Mode.WAITING) * (1.0 - c.in_fault)
    for _ in when(given.kind * (1.0 - early)):
        for _ in when(equals(unready(c), Cause.NONE)):
            _take(c, given)
        given.kind = Kind.NONE


def _take(c: Context, given: Target) -> None:
    servo, time, row = c.state.servo, c.state.stream.time, c.targets.at(0.0)
    target, arrivals, aim = servo.target, servo.arrivals, servo.aim
    own_time, *values = (row.read(k) for k in range(1 + len(aim.values)))
    for _ in when(equals(target.kind, Kind.NONE)):
        _leave_plan(c)
    anew = either(differs(given.kind, target.kind), differs(given.chunk, target.chunk))
    posture_stays = less(Kind.JOINTS, target.kind)
    servo.posture = [where(posture_stays, *x) for x in zip(servo.posture, servo.q, strict=True)]
    servo.begins = either(servo.begins, anew)
    target.kind, target.rows, target.chunk = given.kind, given.rows, given.chunk
    target.in_tool_axes, target.punctual = given.in_tool_axes, given.punctual
    target.gentle, target.slow = given.gentle, given.slow

    # A loop that is faster than its source repeats each target, which says nothing of the rhythm.
    changed = either(*(differs(*x) for x in zip(values, arrivals.newest, strict=True)))
    is_rate = either(equals(given.kind, Kind.VELOCITY), equals(given.kind, Kind.TWIST))
    for _ in when(either(anew, changed, given.chunk, is_rate)):
        lasts = where(less(0.0, own_time), own_time + _GRACE, c.settings.servo.timeout)
        due = maximum(_due(arrivals, time, anew), time + own_time)
        arrivals.newest, arrivals.due = values, where(is_rate, time + lasts, due)
        aim.zero = where(given.chunk, where(given.origin, given.origin, time), due - own_time)
        aim.rows, aim.next, aim.next_time = 0.0, aim.values, aim.time


def _leave_plan(c: Context) -> None:
    state, reference = c.state, c.state.reference
    servo, q, v, a = state.servo, reference.q, reference.v, reference.a
    paused, pressed = servo.paused, servo.pressed  # a change of mode does not end a contact
    c.hold(q)
    clear(servo)
    servo.paused, servo.pressed, servo.time = paused, pressed, state.stream.time
    servo.lower, servo.upper = [-1e9] * 3, [1e9] * 3
    servo.q, servo.v, servo.wanted = q, v, v
    servo.a = [bearable(*x) for x in zip(c.settings.joints, v, a, strict=True)]
    state.braking.dropped, state.braking.settles = Cause.STREAMED, 0.0


def _due(arrivals: Arrivals, time: Scalar, anew: Scalar) -> Scalar:
    interval, old = time - arrivals.time, arrivals.period
    follows = (1.0 - anew) * less(interval, _LONGEST_PERIOD)
    # One long interval is a dropout, and one short one a burst. Several are a new rate.
    vote = less(1.6 * old, interval) - less(interval, 0.5 * old)
    votes = where(less(vote * arrivals.votes, 0.0), 0.0, arrivals.votes) * magnitude(vote) + vote
    new_rate = either(less(1.5, votes), less(votes, -3.5))
    count = follows * where(new_rate, 1.0, arrivals.count + 1.0)
    first, weight = less(count, 1.5), maximum(1.0 / maximum(count, 1.0), old / (old + _LEARNING))
    miss = clip(interval - old, -old, old)
    period = where(first, where(follows, interval, _FIRST_PERIOD), old + weight * miss)
    surprise = minimum(magnitude(miss), 3.0 * arrivals.jitter + 0.005)
    jitter = (1.0 - first) * (arrivals.jitter + weight * (surprise - arrivals.jitter))
    arrivals.time, arrivals.count, arrivals.votes = time, count, (1.0 - first) * votes
    arrivals.period, arrivals.jitter = period, jitter

    by_arrival = time + period + clip(_MARGIN * jitter, _LEAST_MARGIN, _MOST_MARGIN)
    off = arrivals.due + period - by_arrival
    in_rhythm = (1.0 - first) * less(magnitude(off), 0.5 * period + 3.0 * jitter)
    return maximum(by_arrival + in_rhythm * off * _RHYTHM / (_RHYTHM + period), time + 0.5 * period)
