"""The quickest stop that the arm's torques can follow.

Along the path, the plan's own clock slows to a halt. That keeps every limit of position and speed,
and a slow enough ramp needs little more torque than the motion did. Where it would take much longer
than a stop in joint space, the joints brake straight ahead. A request tries all choices at once. A
step tries one, and the motion goes on until one fits, which bounds its time.
"""

from functools import reduce

from ...codegen.records import clear
from ...dynamics.driven import Driven
from ...scalar import (
    Scalar,
    Scalars,
    clip,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    sqrt,
    when,
    where,
    where_each,
)
from .codes import Cause, Stop
from .context import Context
from .reference import Ramp, plan_at
from .servo.records import Kind

# Each is a multiple of the usual time to stop, and whether it keeps to the path, the best first.
# The last ones are harder than the usual, for a position limit that is in the way.
_CHOICES = sorted(
    [(1.3**k, on_path) for k in range(15) for on_path in (1.0, 0.0)],
    key=lambda choice: choice[0] * (1 if choice[1] else 3),
) + [(1.3**-k, 0.0) for k in range(1, 6)]
_INTERVALS = 12, 24  # between the samples of a stop: in a step, and for a request
_SHORTEST, FOREVER = 0.02, 1e6  # s
_JERK_TIME = 0.1  # s in which the usual deceleration may build up
_HEADROOM = 0.85  # of the torque that gravity leaves
_RATE, _LAG = 0.6, 0.005  # of the torque-rate limit, and the s by which it may fall behind that
_OVERRUN = 0.01  # rad or m past a position limit that are as bad as twice another limit
_STILL = 0.05  # rad/s or m/s: a measured velocity under this is noise, and is left to feedback
_ASTRAY, _HELD_UP = 0.02, 0.003  # rad or m from the reference, at its speed and at another
_SETTLING, _RESTING = 0.3, 0.01  # s after a stop, and rad/s or m/s
_BLOCKED, _RUN_ON = 5e-4, 0.02  # rad or m from the reference: with the integrator, and without
_UNKNOWN = 2.0


def brake(c: Context) -> None:
    state, braking = c.state, c.state.braking
    for _ in when(_hit(c) * state.stepping):
        _give_way(c)
    for _ in when(braking.wanted):
        # A stream halts by itself, and so keeps all of its bounds.
        target, measured = state.servo.target, less(Stop.FROM_REFERENCE, braking.wanted)
        halts = less(Kind.NONE, target.kind) * (1.0 - measured)
        under_way = state.reference.ramp.braking * less(state.stream.time, state.reference.ends)
        target.kind = halts * Kind.HALT
        for _ in when(halts):
            state.reference.ends = state.stream.time + _SHORTEST
        for _ in when(c.in_control * (1.0 - halts) * either(1.0 - under_way, measured)):
            _begin(c)
        braking.wanted = Stop.NONE
    for _ in when(braking.searching):
        _search(c)
    for _ in when(
        braking.settles * state.stepping * less(state.reference.ends + _SETTLING, state.stream.time)
    ):
        _settle(c)
    for _ in when(state.restarts):
        _restart(c)


def await_rest(c: Context) -> None:
    braking = c.state.braking
    braking.settles, braking.coasting = (
        float(not c.structure.positions_only),
        [_UNKNOWN] * len(c.structure.joints),
    )


def _pushes(c: Context) -> Scalar:
    """On a joint that has left its reference. A position controller always lags, and needs a
    reference without jumps."""
    return 0.0 if c.structure.positions_only else c.stiff


def _hit(c: Context) -> Scalar:
    cause = c.state.fault.cause
    return either(equals(cause, Cause.COLLIDED), equals(cause, Cause.FORCE_TOO_HIGH))


def _give_way(c: Context) -> None:
    """If what the arm has hit stops it sooner than we would, the stop must not press on."""
    reference, slower = c.state.reference, []
    for wanted, v in zip(reference.v, c.state.stream.v, strict=True):
        speed = magnitude(wanted)
        slower.append(less(_STILL, speed) * less(speed * _leeway(wanted), wanted * (wanted - v)))
    for _ in when(either(*slower) * c.stiff):
        c.stop(Stop.FROM_MEASUREMENT, c.state.fault.cause)


def _leeway(wanted: Scalar) -> Scalar:
    """Within this, a joint follows the reference's velocity."""
    return _STILL + 0.3 * magnitude(wanted)


def _begin(c: Context) -> None:
    """From the reference, so that the torque does not jump, unless the arm has left that."""
    state, braking, reference = c.state, c.state.braking, c.state.reference
    stored, kind, q, v = reference.ramp, braking.wanted, state.stream.q, state.stream.v
    following, errors = [], []
    for k, wanted in enumerate(reference.v):
        following.append(less(magnitude(wanted - v[k]), _leeway(wanted)))
        errors.append(
            less(where(following[k], _ASTRAY, _HELD_UP), magnitude(reference.q[k] - q[k]))
        )
    measured = less(Stop.FROM_REFERENCE, kind)
    anchored = either(measured, _pushes(c) * either(*errors))
    shaking = less(0.0, state.oscillation.cause)  # so the measured velocity leads nowhere
    following = [either(x, 1.0 - anchored, shaking) for x in following]
    own = [
        less(_STILL, magnitude(x)) * clip(x, -joint.velocity, joint.velocity)
        for x, joint in zip(v, c.settings.joints, strict=True)
    ]
    reference.q = where_each(anchored, q, reference.q)
    reference.v = [where(*x) for x in zip(following, reference.v, own, strict=True)]
    reference.a = [(1.0 - _hit(c)) * x * y for x, y in zip(following, reference.a, strict=True)]
    stored.along = [x * y for x, y in zip(following, stored.along, strict=True)]
    state.restarts = either(state.restarts, anchored)
    state.push.active *= 1.0 - measured
    state.guided_time *= 1.0 - measured  # a guided path must not bridge the gap

    times = []
    for joint, speed, a in zip(
        c.settings.joints, map(magnitude, reference.v), reference.a, strict=True
    ):
        most = joint.deceleration
        ramp = maximum(1.5 * speed / most, sqrt(6.0 * _JERK_TIME * speed / most))
        times.append((ramp, _JERK_TIME * magnitude(a) / most))
    usual = sum(reduce(maximum, column) for column in zip(*times, strict=True))
    braking.usual, braking.fastest = maximum(usual, _SHORTEST), [*map(magnitude, reference.v)]
    braking.searching, braking.choice, braking.best, braking.least = 1.0, 0.0, 0.0, 1e300
    reference.number += 1.0
    reference.begins = state.stream.time
    for _ in when((1.0 - measured) * c.stiff):
        await_rest(c)
    for _ in when(equals(usual, 0.0)):
        c.hold(reference.q)


def _ramp(c: Context, choice: Scalar) -> Ramp:
    """From the present reference. A choice of -1 goes on as it is."""
    braking, reference = c.state.braking, c.state.reference
    duration: Scalar = FOREVER
    on_path: Scalar = 1.0
    for index, (factor, flag) in enumerate(_CHOICES):
        chosen = less(index - 0.5, choice)
        duration, on_path = (
            where(chosen, factor * braking.usual, duration),
            where(chosen, flag, on_path),
        )
    on_path *= braking.on_path
    along = [on_path * x for x in reference.ramp.along]
    return Ramp(
        duration,
        [q - x * p for q, x, p in zip(reference.q, along, reference.plan_q, strict=True)],
        along,
        [v - x * p for v, x, p in zip(reference.v, along, reference.plan_v, strict=True)],
        [(1.0 - on_path) * a for a in reference.a],
    )


def _span(c: Context, ramp: Ramp) -> Scalar:
    """The share of the ramp that moves, since the path may end before the ramp does."""
    reference = c.state.reference
    left = c.times.at(maximum(reference.segments, 1.0) - 1.0).read(0) - reference.plan_time
    own = less(1e-9, sum(map(magnitude, [*ramp.straight, *ramp.fading])))
    return where(own, 1.0, minimum(maximum(2.0 * left, _SHORTEST) / ramp.duration, 1.0))


def _search(c: Context) -> None:
    state, braking, reference = c.state, c.state.braking, c.state.reference
    last = where(state.inputs.prepare, braking.choice, len(_CHOICES)) + 0.5
    for _ in c.as_long_as(lambda: braking.searching * less(braking.choice, last)):
        _try(c, _ramp(c, braking.choice))
        fits = less(braking.excess, 1.0 + 1e-9)
        # A slower stop must be clearly better.
        better = either(fits, less(braking.excess, 0.95 * braking.least))
        braking.best = where(better, braking.choice, braking.best)
        braking.least = where(better, braking.excess, braking.least)
        braking.choice += 1.0
        braking.searching = (1.0 - fits) * less(braking.choice, len(_CHOICES))
    ramp, stored = _ramp(c, where(braking.searching, -1.0, braking.best)), reference.ramp
    span = _span(c, ramp)
    end = plan_at(c, reference.probe, reference.plan_time + ramp.plan_time(span))
    stored.braking, stored.start, stored.origin = 1.0, state.stream.time, reference.plan_time
    stored.duration, stored.base, stored.along, stored.straight, stored.fading = ramp
    reference.ends, reference.rest = (
        state.stream.time + span * ramp.duration,
        ramp.sample(span, end).q,
    )
    braking.on_path *= braking.searching


def _try(c: Context, ramp: Ramp) -> None:
    """Finds the largest ratio of what the stop needs to what it may."""
    state, braking, reference = c.state, c.state.braking, c.state.reference
    intervals = where(state.inputs.prepare, *_INTERVALS)
    step, rest = _span(c, ramp) / intervals, [0.0] * len(ramp.base)
    braking.sample = braking.excess = braking.lag = 0.0
    for _ in c.as_long_as(lambda: less(braking.sample, intervals + 0.5)):
        u = braking.sample * step
        plan = plan_at(c, reference.probe, reference.plan_time + ramp.plan_time(u))
        q, v, a, _ = ramp.sample(u, plan)
        arm = Driven(c.model, c.structure.joints, state.stream.posture, q)
        gravity, rigid = arm.inverse_dynamics(rest, rest), arm.inverse_dynamics(v, a, gravity=False)
        braking.fastest = [
            maximum(x, along * magnitude(speed))
            for x, along, speed in zip(braking.fastest, ramp.along, plan.v, strict=True)
        ]
        slack, torques = 0.03 * reduce(maximum, braking.fastest) + 1e-3, []
        ratios: list[Scalar] = [braking.excess]
        for k, (joint, now) in enumerate(zip(c.settings.joints, state.joints, strict=True)):
            moving = rigid[k] + joint.viscous * v[k]
            left = joint.effort - where(less(0.0, moving), gravity[k], -gravity[k])
            # What the motion already uses is no fault of the stop.
            room = maximum(_HEADROOM * left, minimum(1.01 * magnitude(now.asked), left))
            lower, upper = (
                minimum(joint.lower, reference.q[k]),
                maximum(joint.upper, reference.q[k]),
            )
            ratios += [
                1.0 + (maximum(lower - q[k], q[k] - upper) - 1e-5) / _OVERRUN,
                magnitude(v[k]) / minimum(braking.fastest[k] + slack, 1.002 * joint.velocity),
                magnitude(a[k]) / (1.001 * maximum(joint.acceleration, magnitude(reference.a[k]))),
                magnitude(moving) / maximum(room, 0.05 * joint.effort),
            ]
            torques.append(moving + (not c.structure.robot_adds_gravity) * gravity[k])
        braking.lag = less(0.5, braking.sample) * _lag(c, torques, step * ramp.duration)
        excess = reduce(maximum, [sqrt(braking.lag / _LAG), *ratios])
        braking.excess, braking.torques = where(less(excess, 1e9), excess, 1e9), torques
        braking.sample += 1.0


def _lag(c: Context, torques: Scalars, dt: Scalar) -> Scalar:
    """How far behind the joints fall, if they change their torques together."""
    braking = c.state.braking
    needed = (
        magnitude(new - old) / (_RATE * joint.effort_rate)
        for new, old, joint in zip(torques, braking.torques, c.settings.joints, strict=True)
    )
    return maximum(braking.lag + reduce(maximum, needed) - dt, 0.0)


def _settle(c: Context) -> None:
    """After a stop, each joint is held where it first rests. Otherwise one that is blocked would be
    pushed for good, and one that has run on would swing back."""
    state, braking, most = c.state, c.state.braking, where(c.state.alarmed, _RUN_ON, _BLOCKED)
    coasting, off, q = [], [], state.stream.q
    for k, (was, v) in enumerate(zip(braking.coasting, state.stream.v, strict=True)):
        direction = where(equals(was, _UNKNOWN), 1.0 - 2.0 * less(v, 0.0), was)
        rests = magnitude(direction) * less(direction * v, _RESTING)
        coasting.append(direction * (1.0 - rests))
        off.append(rests * less(most, magnitude(state.reference.rest[k] - q[k])))
    braking.coasting, braking.settles = coasting, either(*map(magnitude, coasting)) * c.stiff
    for _ in when(either(*off) * c.stiff):
        ends = state.reference.ends
        c.hold([where(*x) for x in zip(off, q, state.reference.rest, strict=True)])
        state.reference.ends, state.restarts = ends, 1.0


def _restart(c: Context) -> None:
    """Forget the watchdogs' past, for a hold that begins where the arm is."""
    c.state.restarts = 0.0
    clear(c.state.yielding)
    for joint in c.state.joints:
        joint.relieving, joint.swing.peak, joint.swing.peak_before = 1.0, 0.0, 0.0
        joint.off_track = joint.speeding = joint.saturated = 0.0
        joint.lower = joint.soft_lower = -1e9  # the next step draws them in
        joint.upper = joint.soft_upper = 1e9
