"""Moves the reference along a stream, in rounds that are short at any rate of states.

A round holds the last jerk for its length. Then the aim moves on (aim.py), the bounds are found
(bounds.py), and those give a velocity (velocity.py) and the next jerk (jerk.py).
"""

from ....scalar import (
    Scalar,
    clip,
    dot,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    sqrt,
    when,
    where,
)
from ..braking import FOREVER, await_rest
from ..context import Context
from .aim import heading_of
from .bounds import draw_walls_in
from .dynamics import Dynamics
from .jerk import LONGEST_ROUND, integrated, jerk_for
from .records import Kind, Limit
from .tool import Tool
from .velocity import Steering

_LONGEST_GAP = 0.25  # s that are made up for
_REPORTED = 0.15  # s after a limit has acted: longer than from one report to the next
_SPEED_TIME = 0.2  # s in which the recent speed is forgotten
_STILL, _HALTED = 1e-4, 1e-6  # rad/s or m/s, and that in 10 ms
_LINGERING = 0.05  # s


def follow_stream(c: Context) -> None:
    state, servo, reference = c.state, c.state.servo, c.state.reference
    servo.time = maximum(servo.time, state.stream.time - _LONGEST_GAP)
    for _ in c.as_long_as(lambda: less(servo.time + 1e-7, state.stream.time)):
        _round(c, minimum(state.stream.time - servo.time, LONGEST_ROUND))

    # The laws read half a period ahead, through a stop that has no end.
    ramp, time, half = (
        reference.ramp,
        state.stream.time,
        minimum(0.5 * state.stream.period, LONGEST_ROUND),
    )
    reference.q, reference.v, reference.a, reference.rest = servo.q, servo.v, servo.a, servo.q
    ramp.start, ramp.duration, ramp.base, ramp.straight = time, FOREVER, servo.q, servo.v
    ramp.fading = [a + half * j for a, j in zip(servo.a, servo.jerk, strict=True)]

    motion = either(*map(magnitude, [*servo.v, *servo.wanted, *(0.01 * a for a in servo.a)]))
    halts, aim = equals(servo.target.kind, Kind.HALT), servo.aim
    ahead = either(servo.begins, less(time, maximum(servo.arrivals.due, aim.next_time)))
    reference.ends = time + _LINGERING * either(less(_STILL, motion), halts, ahead)
    for _ in when(halts * less(motion, _HALTED)):
        c.hold(servo.q)
        for _ in when(c.stiff):
            await_rest(c)


def _round(c: Context, h: Scalar) -> None:
    servo, states = c.state.servo, []
    for joint, before, *rates in zip(
        c.settings.joints, servo.q, servo.v, servo.a, servo.jerk, strict=True
    ):
        q, v, a = integrated(before, rates[0], rates[1], rates[2], h)
        # A plan may hand over a motion that only its own, harder braking would have stopped.
        q = clip(q, minimum(joint.lower, before), maximum(joint.upper, before))
        states.append((q, _flushed(v), _flushed(a)))
    servo.q, servo.v, servo.a = zip(*states, strict=True)
    servo.time += h
    servo.speed = maximum(
        servo.speed * (1.0 - h / _SPEED_TIME), sqrt(dot(servo.v, servo.v) + 1e-30)
    )

    tool, dynamics = Tool(c, servo.q), Dynamics(c, servo.q, servo.v)
    draw_walls_in(c, tool)
    steering, servo.easing = Steering(c, tool, dynamics), dynamics.easing
    servo.wanted, acting = steering.velocity(heading_of(c, tool, h), h)
    servo.jerk, more = jerk_for(c, dynamics, servo.wanted, steering.momentum())

    is_rate = either(
        equals(servo.target.kind, Kind.VELOCITY), equals(servo.target.kind, Kind.TWIST)
    )
    acted = [maximum(x - h, 0.0) for x in servo.acted]
    for limit, flag in (
        *acting,
        *more,
        (Limit.TIMEOUT, is_rate * less(servo.arrivals.due, servo.time)),
    ):
        acted[limit] = where(flag, _REPORTED, acted[limit])
    servo.acted = acted


def _flushed(x: Scalar) -> Scalar:
    """What dies away would end as a subnormal number, on which arithmetic is slow."""
    return where(less(magnitude(x), 1e-14), 0.0, x)
