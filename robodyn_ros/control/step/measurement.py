"""Makes one clean stream of the arm's state out of whatever a driver reports."""

import math
from collections.abc import Sequence

from ...dynamics.driven import passive_flags
from ...kinematics.loops import assembled
from ...model import Body, Model
from ...scalar import (
    Scalar,
    Scalars,
    clip,
    either,
    equals,
    every,
    less,
    magnitude,
    maximum,
    minimum,
    nearest_integer,
    when,
    where,
    where_each,
)
from .codes import Cause, StateQuality
from .context import greatest, note
from .records import Inputs, Stream

_ASSUMED_PERIOD = 1e-3  # s, until one is measured
SMOOTHING = 2e-3  # s, of an estimated velocity
PLAY = 0.01  # rad or m beyond the range of a joint that is not driven
_JUMP = 0.05  # rad or m beyond what the joint's speed explains
_FAST = 10.0  # rad/s or m/s that any joint is believed to reach
_LARGEST = 1e6
_CONVINCING = 3  # doubtful states in a row that are taken as the truth
GAP = 0.1  # s between two stamps that is no jump, however short the timeout
MOST_GAPS = 5  # in a row, after which a caller's time is taken to be in another unit
_RESTARTED = 10  # periods: simulated time that goes back to less is a reset of the simulation
_OUTVOTED = 15  # the majority of much longer or shorter intervals that replaces the period
_LONGEST_COAST = 0.5  # s of a gap, in which the arm may have kept its speed
_IMPOSSIBLE = 1.0  # rad or m beyond the range of a driven joint


def sound(x: Scalar) -> Scalar:
    return less(magnitude(x), _LARGEST)


def period_of(stream: Stream) -> Scalar:
    return where(stream.period, stream.period, _ASSUMED_PERIOD)


def hear(
    model: Model,
    joints: Sequence[int],
    timeout: Scalar,
    inputs: Inputs,
    stream: Stream,
    q: Scalars,
    v: Scalars,
) -> None:
    """Raises `stream.quality` to that of this state."""
    finite = every(map(sound, q)) * less(magnitude(inputs.fraction), 1e12)
    for _ in when(1.0 - finite):
        joint = greatest([1.0 - sound(x) for x in q], q)[1]
        note(stream.trouble, 1.0, Cause.POSITION_NOT_FINITE, joint, 0.0)
        stream.quality = StateQuality.BROKEN
    for _ in when(finite):
        has_v = every(map(sound, v))
        _judge(model, joints, timeout, inputs, stream, q, [where(has_v, x, 0.0) for x in v], has_v)


def impossible(model: Model, joints: Sequence[int], q: Scalars) -> tuple[Scalar, Scalar, Scalar]:
    """A flag for a position that the arm cannot have, its joint, and its value."""
    limits = [model.bodies[i].limits for i in joints]
    flags = [
        either(less(x, own.lower - _IMPOSSIBLE), less(own.upper + _IMPOSSIBLE, x))
        for x, own in zip(q, limits, strict=True)
    ]
    return greatest(flags, q)


def turn_into_range(body: Body, x: Scalar) -> Scalar:
    """None, or one either way, if that brings the angle about inside the joint's range."""
    lower, upper = body.limits.lower - _JUMP, body.limits.upper + _JUMP
    if not body.joint.periodic or math.isinf(upper - lower):
        return 0.0
    turn = math.tau * (less(x, lower) - less(upper, x))
    return turn * less(lower, x + turn) * less(x + turn, upper)


def _judge(
    model: Model,
    joints: Sequence[int],
    timeout: Scalar,
    inputs: Inputs,
    stream: Stream,
    raw: Scalars,
    v: Scalars,
    has_v: Scalar,
) -> None:
    bodies, old, begun = [model.bodies[i] for i in joints], stream.q, less(0.0, stream.count)
    period, ahead = period_of(stream), stream.ahead
    stamp = inputs.seconds + inputs.fraction
    elapsed = (inputs.seconds - stream.seconds) + (inputs.fraction - stream.fraction)
    waited = where(inputs.clockless, period, maximum(inputs.now - stream.heard, 1e-6))
    dt = where(less(ahead, elapsed), elapsed - ahead, minimum(waited, timeout))

    # Without stamps that advance, a still arm looks just like a driver that has frozen.
    zero_counts = either(1.0 - inputs.simulated, stream.zero_is_no_stamp)
    unstamped = either(1.0 - less(ahead, timeout), equals(stamp, 0.0) * zero_counts)
    change = sum(magnitude(x - y) for x, y in zip(raw, stream.raw, strict=True))
    change += has_v * sum(magnitude(x - y) for x, y in zip(v, stream.v, strict=True))
    same = equals(change + magnitude(elapsed), 0.0) * equals(has_v, 1.0 - stream.estimated)
    repeated = begun * same * (1.0 - unstamped)

    # A large step is a wrapped angle, a fast joint, or a jump.
    late = either(less(elapsed, 0.0), less(maximum(timeout, GAP) + ahead, elapsed))
    passed = (1.0 - inputs.simulated) * clip(elapsed, 0.0, waited) + _CONVINCING * period
    reset = inputs.simulated * less(elapsed, 0.0) * less(stamp, _RESTARTED * period)
    turns = [
        math.tau * nearest_integer((y - x) / math.tau) if body.joint.periodic else 0.0
        for body, x, y in zip(bodies, raw, old, strict=True)
    ]
    steps, span = (
        [x + turn - y for x, turn, y in zip(raw, turns, old, strict=True)],
        where(late, passed, dt),
    )
    coast = maximum(span, inputs.clockless * minimum(elapsed, _LONGEST_COAST))
    jumps = [
        less(_JUMP + _FAST * span + 2.0 * magnitude(speed) * coast, magnitude(step))
        for step, speed in zip(steps, stream.v, strict=True)
    ]
    jumped = either(*jumps) * (1.0 - reset)
    doubtful = begun * either(late, jumped, (1.0 - has_v) * (1.0 - stream.estimated))
    for _ in when(doubtful):
        _, joint, step = greatest(jumps, steps)
        cause = where(
            jumped, Cause.POSITION_JUMPED, where(late, Cause.CLOCK_JUMPED, Cause.NO_VELOCITIES)
        )
        note(stream.trouble, 1.0, cause, joint, where(jumped, step, elapsed))
        stream.suspect_run += 1.0
        stream.left_out += 1.0
    left_out = doubtful * less(stream.suspect_run, _CONVINCING)
    anew = either(1.0 - begun, late, jumped)
    quality = where(jumped, StateQuality.ARM_JUMPED, StateQuality.CLOCK_JUMPED)
    quality = where(begun * anew, quality, StateQuality.FRESH)
    quality = where(
        repeated, StateQuality.REPEATED, where(left_out, StateQuality.DOUBTFUL, quality)
    )
    taken = less(StateQuality.REPEATED, quality)
    stream.missed += taken * less(StateQuality.REPEATED, stream.quality)
    stream.quality = maximum(stream.quality, quality)

    for _ in when(taken * anew):
        stream.turns = [turn_into_range(body, x) for body, x in zip(bodies, raw, strict=True)]
        stream.v, stream.knows_velocity, stream.ahead = v, has_v, 0.0
        stream.dt = stream.period = period
    for _ in when(taken * (1.0 - anew)):
        # A filtered difference, in a form that two states close in time do not upset.
        memory = SMOOTHING * stream.knows_velocity
        rate = 1.0 / maximum(memory + dt, 0.5 * period)
        estimate = [(memory * x + step) * rate for x, step in zip(stream.v, steps, strict=True)]
        stream.turns, stream.v, stream.knows_velocity = turns, where_each(has_v, v, estimate), 1.0
        stream.dt, stream.ahead = dt, where(less(0.0, elapsed), 0.0, ahead + dt)
        # Of several states at once, only stamps tell the interval.
        _measure_period(stream, dt, either(less(0.0, elapsed), less(1e-6, waited)))
    for _ in when(taken):
        _accept(model, joints, inputs, stream, raw, has_v)


def _measure_period(stream: Stream, dt: Scalar, counts: Scalar) -> None:
    """It takes a small step where two intervals in a row pull it the same way, and so finds their
    median. A gap does not move it. After a change of rate or a first burst, it begins anew."""
    period, n = stream.period, stream.intervals
    side = less(0.5, n) * (less(1.5 * period, dt) - less(1.5 * dt, period))
    most = counts * period * where(less(n, 32.0), 2.0 / (n + 3.0), 0.002 * equals(side, 0.0))
    pull = clip(period, minimum(dt, stream.interval), maximum(dt, stream.interval)) - period
    stream.interval = where(counts, dt, stream.interval)
    period = where(counts * less(n, 0.5), dt, period + clip(pull, -most, most))
    votes = stream.votes + counts * where(side, side, -clip(stream.votes, -1.0, 1.0))
    anew = less(_OUTVOTED - 0.5, magnitude(votes))
    period, stream.votes = where(anew, dt, period), (1.0 - anew) * votes
    stream.period, stream.intervals = period, where(anew, 1.0, n + counts)
    stream.missed += less(1.5 * period, dt) * (nearest_integer(dt / period) - 1.0)


def _accept(
    model: Model, joints: Sequence[int], inputs: Inputs, stream: Stream, raw: Scalars, has_v: Scalar
) -> None:
    begun, q = less(0.0, stream.count), [x + y for x, y in zip(raw, stream.turns, strict=True)]
    stream.seconds, stream.fraction, stream.heard = inputs.seconds, inputs.fraction, inputs.now
    stream.raw, stream.q, stream.estimated, stream.suspect_run = raw, q, 1.0 - has_v, 0.0
    stream.time += stream.dt
    stream.unstepped += stream.dt
    stream.count += 1.0
    posture, passive = [*inputs.posture], passive_flags(model, joints)
    for i in model.independent:
        body, at = model.bodies[i], model.q_indices[i][0]
        if i in joints:
            posture[at] = q[joints.index(i)]
        elif passive[model.v_indices[i][0]]:  # which often has no encoder
            for at in model.q_indices[i]:
                posture[at] = where(begun, stream.posture[at], posture[at])
        elif body.joint.nq == 1:
            # One that is reported in mm or degrees would put its mass far from where it is.
            x, lower, upper = posture[at], body.limits.lower, body.limits.upper
            x += less(magnitude(x), math.tau) * turn_into_range(body, x)
            posture[at] = where(
                less(magnitude(x - clip(x, lower, upper)), PLAY), x, clip(x, lower, upper)
            )
    stream.posture = assembled(model, posture, passive) if model.closures else posture
