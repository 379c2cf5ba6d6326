"""Serves what planning has put into the mailbox."""

from collections.abc import Callable

from ...codegen.records import clear
from ...scalar import Scalar, differs, either, equals, less, magnitude, when, where
from .codes import Activation, Ask, Cause, Law, Mode, Stop
from .context import Context, Join, first_of, note
from .faults import states_stale
from .gripper import aim_gripper, halt_gripper
from .measurement import impossible
from .servo.records import Kind


def serve(c: Context) -> None:
    state, kind = c.state, c.state.request.kind
    state.refusal, state.request.kind = Cause.NONE, Ask.NOTHING
    state.requests += 1.0
    for asked, act in (_ACTS if c.structure.gripper is None else _ACTS | _GRIPS).items():
        for _ in when(equals(kind, asked)):
            act(c)


def unready(c: Context) -> Scalar:
    """Why no goal would be taken."""
    state = c.state
    return first_of(
        [
            (c.in_fault, Cause.IN_FAULT),
            (equals(state.mode, Mode.STOPPING), Cause.BRAKING),
            (differs(state.activation, Activation.ENABLED), Cause.DISABLED),
            (1.0 - c.in_control, Cause.NO_STATE_YET),
            (equals(c.settings.law, Law.GUIDE), Cause.GUIDED),
        ]
    )


def _granted(c: Context, *refusals: tuple[Scalar, Scalar]) -> Scalar:
    c.state.refusal = first_of(refusals)
    return equals(c.state.refusal, Cause.NONE)


def _report(c: Context) -> None:
    for joint in c.state.joints:
        joint.reported_error = joint.peak_error
        joint.peak_error *= 1.0 - c.state.request.flag


def _brake(c: Context) -> None:
    c.stop(Stop.FROM_REFERENCE, Cause.STOPPED, refusing=False)
    for _ in when(c.state.request.flag):
        c.end_push()


def _enable(c: Context) -> None:
    state, needs_state = c.state, 1.0 - c.state.request.flag
    far, joint, value = impossible(c.model, c.structure.joints, state.stream.q)
    far *= less(0.0, state.stream.count) * (1.0 - c.in_control)
    note(state.stream.trouble, far, Cause.POSITION_IMPOSSIBLE, joint, value)
    refusals = (
        (c.in_fault, Cause.RESET_FIRST),
        (equals(state.activation, Activation.SHUTDOWN), Cause.SHUTTING_DOWN),
        (needs_state * equals(state.stream.count, 0.0), Cause.NO_STATE),
        (needs_state * states_stale(c), Cause.STATES_STALE),
        (far, Cause.POSITION_IMPOSSIBLE),
    )
    for _ in when(_granted(c, *refusals)):
        state.activation, state.mode = (
            Activation.ENABLED,
            where(state.mode, state.mode, Mode.WAITING),
        )


def _disable(c: Context) -> None:
    for _ in when(equals(c.state.activation, Activation.ENABLED)):
        c.state.activation = Activation.DISABLED
        c.halt(Cause.WAS_DISABLED)


def _shut_down(c: Context) -> None:
    _disable(c)
    c.state.activation = Activation.SHUTDOWN


def _withdraw(c: Context) -> None:
    state = c.state
    state.activation, state.mode, state.commanded = Activation.DISABLED, Mode.IDLE, 0.0
    state.braking.dropped, state.servo.target.kind = Cause.WITHDRAWN, Kind.NONE


def _hold(c: Context) -> None:
    c.state.mode, c.state.stale_count = where(c.in_control, c.state.mode, Mode.WAITING), 0.0


def _let_go(c: Context) -> None:
    c.release(Cause.NONE)
    c.ease_to_gravity(1e9)
    _withdraw(c)
    c.state.push.active = c.state.stream.count = 0.0  # the next state continues nothing
    c.state.stream.trouble.cause = Cause.NONE


def _abandon(c: Context) -> None:
    """With the flag, the process that is gone was commanding."""
    state = c.state
    note(state.fault, 1.0, state.request.number, 0.0, 0.0)
    state.floats, state.mode = 0.0, where(state.mode, state.mode, state.request.flag * Mode.WAITING)
    c.halt(Cause.IN_FAULT)


def _reset_fault(c: Context) -> None:
    state, cause = c.state, c.state.fault.cause
    fatal = either(equals(cause, Cause.NODE_DIED), equals(cause, Cause.LOOP_DIED))
    stopped = equals(cause, Cause.ROBOT_STOPPED)  # and it holds the arm until the next enabling
    refusals = (
        (fatal, Cause.RESTART),
        (stopped * (1.0 - state.request.flag), Cause.IN_FAULT),
        (c.in_fault * (1.0 - stopped) * (1.0 - c.in_control), Cause.STATES_GONE),
    )
    for _ in when(_granted(c, *refusals) * c.in_fault):
        for _ in when(either(*(less(c.settings.tracking_time, x.off_track) for x in state.joints))):
            c.stop(Stop.FROM_MEASUREMENT, Cause.IN_FAULT)
        for _ in when(state.oscillation.cause):
            c.join(Join.SWITCHED)
            for joint in state.joints:
                joint.backoff = joint.swing.lasted = 0.0
        for _ in when(equals(cause, Cause.WRONG_GRAVITY)):  # a soft mode would drop the arm
            clear(state.gravity_check)
            state.gravity_check.start = state.stream.time
        state.fault.cause = state.oscillation.cause = state.floats = state.alarmed = 0.0


def _tare(c: Context) -> None:
    """Take the present wrench as none."""
    state, sensor, sensing = c.state, c.state.sensor, c.state.sensing
    silent = equals(where(sensor.in_use, sensing.heard, sensing.observed), 0.0)
    refusals = (state.push.active, Cause.PUSHING), (sensor.trouble, sensor.trouble)
    for _ in when(_granted(c, *refusals, (silent, Cause.NO_WRENCH))):
        for _ in when(sensor.in_use):
            sensor.bias, sensor.tared = [x / sensing.heard for x in sensing.mean_reading], 1.0
        for _ in when(sensing.observed):
            sensor.estimate_bias = [x / sensing.observed for x in sensing.mean_estimate]


def _follow(c: Context) -> None:
    state, request, reference, time = (
        c.state,
        c.state.request,
        c.state.reference,
        c.state.stream.time,
    )
    at_once = less(request.deadline, 0.0)
    late = either(
        less(Kind.NONE, state.servo.target.kind),
        differs(request.number, reference.number),
        (1.0 - at_once) * less(request.deadline, time),
    )
    for _ in when(_granted(c, (state.unready, state.unready), (late, Cause.LATE))):
        stored, braking, n = reference.ramp, state.braking, len(state.joints)
        delay = at_once * (time - request.begins)
        stored.braking, stored.start, stored.origin, stored.along = 0.0, delay, 0.0, [1.0] * n
        stored.base = stored.straight = stored.fading = [0.0] * n
        reference.begins, reference.ends = request.begins + delay, request.ends + delay
        reference.rest, reference.segments = request.rest, request.segments
        reference.number += 1.0
        for cursor in reference.now, reference.soon, reference.probe:
            cursor.index = cursor.start = cursor.end = 0.0
        braking.refuses_goals = braking.settles = braking.searching = 0.0
        braking.on_path = 1.0


def _leave_stream(c: Context) -> None:
    for _ in when(c.state.servo.target.kind):
        c.state.servo.target.kind, c.state.reference.ends = Kind.NONE, c.state.stream.time
        c.stop(Stop.FROM_REFERENCE, Cause.STOPPED, refusing=False)


def _pause(c: Context) -> None:
    c.state.servo.paused = c.state.request.flag


def _apply(c: Context) -> None:
    state, request = c.state, c.state.request
    for _ in when(_granted(c, (state.unready, state.unready))):
        state.push.active = less(0.0, sum(map(magnitude, request.wrench)))
        state.push.wrench, state.push.until = request.wrench, state.stream.time + request.duration


def _retune(c: Context) -> None:
    for _ in when(c.state.request.flag):
        c.join(Join.RETUNED)


def _states_stopped(c: Context) -> None:
    """Word from the node. A state that comes while it is on its way makes it void."""
    state, stream = c.state, c.state.stream
    # In lockstep, the state at time zero is sent again and again. But now the clock has gone on.
    unstamped = equals(stream.seconds + stream.fraction, 0.0)
    believed = either(1.0 - unstamped, stream.zero_is_no_stamp)
    state.stale_count = where(believed, state.request.number + 1.0, state.stale_count)
    stream.zero_is_no_stamp = either(stream.zero_is_no_stamp, unstamped)


_ACTS: dict[Ask, Callable[[Context], None]] = {
    Ask.REPORT: _report,
    Ask.BRAKE: _brake,
    Ask.ENABLE: _enable,
    Ask.DISABLE: _disable,
    Ask.WITHDRAW: _withdraw,
    Ask.RESET_FAULT: _reset_fault,
    Ask.TARE: _tare,
    Ask.FOLLOW: _follow,
    Ask.LEAVE_STREAM: _leave_stream,
    Ask.PAUSE: _pause,
    Ask.APPLY: _apply,
    Ask.RETUNE: _retune,
    Ask.STATES_STOPPED: _states_stopped,
    Ask.SHUT_DOWN: _shut_down,
    Ask.ABANDON: _abandon,
    Ask.HOLD: _hold,
    Ask.LET_GO: _let_go,
}
_GRIPS: dict[Ask, Callable[[Context], None]] = {
    Ask.GRIP: aim_gripper,
    Ask.HALT_GRIPPER: halt_gripper,
}
