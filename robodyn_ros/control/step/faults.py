"""The watchdogs on the arm, on the states and on the planner, and the check of gravity."""

from ...scalar import (
    Scalar,
    Scalars,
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
from .braking import await_rest
from .codes import Activation, Cause, Law, Mode, Stop
from .context import Context, greatest, note
from .inputs import StepInputs
from .records import Silence

SPEED_MARGIN = 1.1
_LONGEST_TURN = 0.01  # s
_PAUSED = 1.5  # s without a state, after which a shutdown stops waiting for the arm to brake
_HUNG = 0.75  # s without a request
_MISMATCH = 0.35  # of gravity: how closely the missing torque must equal it
_NOTICEABLE = 0.02  # of a joint's effort limit
_GRAVITY_CHECKS = 6  # at 0.1 s after the first command, and at each multiple of 0.3 s


def timer(time: Scalar, violated: Scalar, dt: Scalar) -> Scalar:
    """It runs down as fast as up, so that an oscillation trips it too."""
    return maximum(time + where(violated, dt, -dt), 0.0)


def watch_arm(c: Context, s: StepInputs, saturated: Scalars) -> None:
    settings, dt, flags = c.settings, s.timing.dt, []
    guarding = settings.guards * (1.0 - c.in_fault) * (1.0 - c.on_probation)
    guarding *= 1.0 - equals(c.state.law, Law.GUIDE)
    for k, (limits, joint) in enumerate(zip(s.joints, s.state, strict=True)):
        q, error, pushing = s.q[k], s.now.q[k] - s.q[k], joint.law.pushing
        joint.off_track = timer(
            joint.off_track, c.stiff * less(limits.tracking_error, magnitude(error)), dt
        )
        fast = less(SPEED_MARGIN * limits.velocity, magnitude(s.v[k]))
        joint.speeding, joint.saturated = (
            timer(joint.speeding, fast, dt),
            timer(joint.saturated, saturated[k], dt),
        )
        # The world may meet all of a commanded wrench, or none.
        expected = clip(joint.external, minimum(-pushing, 0.0), maximum(-pushing, 0.0))
        # Without its integrator, a loaded joint would sink by the tracking error again and again.
        alarm = (
            (1.0 - c.state.alarmed)
            * less(settings.tracking_time, joint.off_track)
            * Cause.TRACKING_ERROR
        )
        for flag, cause in (
            (less(settings.saturation_time, joint.saturated), Cause.SATURATED),
            (less(settings.speed_time, joint.speeding), Cause.SPEEDING),
            (
                less(settings.position_margin, maximum(joint.lower - q, q - joint.upper)),
                Cause.OUT_OF_RANGE,
            ),
            (
                guarding * less(limits.collision, magnitude(joint.external - expected)),
                Cause.COLLIDED,
            ),
        ):
            alarm = where(flag, cause, alarm)
        flags.append(alarm)
        joint.lower = maximum(joint.lower, minimum(limits.lower, q))
        joint.upper = minimum(joint.upper, maximum(limits.upper, q))
        joint.soft_lower = maximum(joint.soft_lower, minimum(limits.lower + limits.margin, q))
        joint.soft_upper = minimum(joint.soft_upper, maximum(limits.upper - limits.margin, q))
    alarm = maximum(either(*flags), c.state.yielding.alarm * less(Law.GUIDE, c.state.law))
    for _ in when(alarm):
        values = [
            where(
                equals(alarm, Cause.TRACKING_ERROR),
                s.now.q[k] - s.q[k],
                where(
                    equals(alarm, Cause.SPEEDING),
                    s.v[k],
                    where(equals(alarm, Cause.COLLIDED), s.state[k].external, s.q[k]),
                ),
            )
            for k in s.each
        ]
        stop_for(c, alarm, *greatest(flags, values)[1:])
        c.state.floats = equals(alarm, Cause.COLLIDED) * settings.yields


def stop_for(c: Context, cause: Scalar, joint: Scalar = 0.0, value: Scalar = 0.0) -> None:
    force = c.state.sensing.wrench[:3]
    c.raise_fault(
        cause, joint, where(equals(cause, Cause.FORCE_TOO_HIGH), sqrt(dot(force, force)), value)
    )
    c.stop(Stop.FROM_MEASUREMENT, cause)
    c.state.alarmed = 1.0
    await_rest(c)


def check_gravity(c: Context) -> None:
    """If robot_adds_gravity is wrong, the observer finds exactly one gravity, either way. It must
    do so twice in a row, since a push may happen to look like the arm's weight."""
    state, check = c.state, c.state.gravity_check
    due = less(check.start + maximum(0.1, 0.3 * check.done), state.stream.time)
    for _ in when(c.settings.checks_gravity * less(check.done, _GRAVITY_CHECKS) * due):
        seen = _is_weight(c, [joint.external for joint in state.joints])
        feedback = zip(state.outputs.feedforward, state.joints, strict=True)
        sure = seen * check.suspected * _is_weight(c, [x - joint.wanted for x, joint in feedback])
        check.suspected, check.done = seen * (1.0 - state.push.active), check.done + 1.0
        check.trusted = either(check.trusted, 1.0 - seen, equals(check.done, _GRAVITY_CHECKS))
        for _ in when(sure * (1.0 - c.in_fault)):
            c.halt(Cause.WRONG_GRAVITY)
            c.raise_fault(Cause.WRONG_GRAVITY)


def _is_weight(c: Context, torque: Scalars) -> Scalar:
    gravity, sign = [x.gravity for x in c.state.joints], 2.0 * c.structure.robot_adds_gravity - 1.0
    rest = [x + sign * g for x, g in zip(torque, gravity, strict=True)]
    pairs = zip(gravity, c.settings.joints, strict=True)
    noticeable = either(*(less(_NOTICEABLE * joint.effort, magnitude(g)) for g, joint in pairs))
    return noticeable * less(dot(rest, rest), _MISMATCH**2 * dot(gravity, gravity))


def states_stale(c: Context) -> Scalar:
    state = c.state
    silent = (1.0 - state.inputs.simulated) * less(c.settings.state_timeout, state.states.length)
    return either(silent, equals(state.stale_count, state.stream.count + 1.0))


def watch_clock(c: Context) -> None:
    """While the host stands still it hears nothing, which says nothing of the other side."""
    state, ending = c.state, equals(c.state.activation, Activation.SHUTDOWN)
    longest = minimum(_LONGEST_TURN, 0.5 * c.settings.state_timeout)
    passed, state.looked = clip(state.inputs.now - state.looked, 0.0, longest), state.inputs.now

    def silent(silence: Silence, count: Scalar, watched: Scalar) -> Scalar:
        silence.length = watched * equals(count, silence.count) * (silence.length + passed)
        silence.count = count
        return silence.length

    silent(state.states, state.stream.count, 1.0)
    paused = less(_PAUSED, silent(state.shutdown, state.stream.count, ending))
    watched = state.inputs.has_planner * c.in_control * (1.0 - ending)
    hung = less(_HUNG, silent(state.planner, state.requests, watched))
    known = less(Cause.STATES_STALE, state.fault.cause) * less(
        state.fault.cause, Cause.POSITION_NOT_FINITE
    )
    for _ in when(hung * (1.0 - known)):
        note(state.fault, 1.0, Cause.NODE_HUNG, 0.0, 0.0)
        state.floats = 0.0
        c.halt(Cause.NODE_HUNG)
    stale = either(c.in_control, state.releasing) * states_stale(c)
    over = ending * either(paused, 1.0 - equals(state.mode, Mode.STOPPING))
    for _ in when(either(stale, over)):
        c.release(stale * Cause.STATES_STALE)
        c.ease_to_gravity(1e9)  # in one last command
        state.mode = where(over, Mode.FINISHED, state.mode)
