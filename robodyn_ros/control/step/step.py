"""The step: from a joint state or a request to the next state of the controller, and a command."""

from dataclasses import replace

from ...codegen import Program, trace
from ...codegen.records import clear, dtype_of
from ...model import Model
from ...scalar import Scalar, Scalars, differs, either, equals, less, magnitude, when, where
from ...scalar.memory import Memory
from .braking import brake
from .clearance.wall import push_back
from .codes import Activation, Cause, Law, Mode, StateQuality, Stop
from .context import Context, Join, bandwidth_of, note
from .faults import check_gravity, stop_for, watch_arm, watch_clock
from .friction import observe_friction
from .gripper import drive_gripper, hear_gripper
from .inputs import StepInputs, inputs_of
from .laws.cartesian import comply
from .laws.guide import float_freely, record_path
from .laws.joint import pass_on, track
from .limits import limit
from .measurement import hear, impossible, period_of
from .oscillation import calm
from .records import Controller
from .reference import read_reference
from .requests import serve, unready
from .sensing import hear_wrench, observe, sense
from .servo.servo import follow_stream
from .servo.targets import take_target
from .settings import Settings, Structure

SETTINGS, STATE, TIMES, SEGMENTS, GUIDED_PATH, TARGETS = range(6)  # the memories
READ_ONLY = True, False, False, False, False, False
_LARGEST = 1e15


def step(c: Context, q: Scalars, v: Scalars) -> Scalars:
    """Returns the last command. `outputs.sends` says whether this call has made one."""
    state, inputs = c.state, c.state.inputs
    state.outputs.sends = 0.0
    hear_wrench(c)
    take_target(c)
    for _ in when(inputs.hear):
        hear(c.model, c.structure.joints, c.settings.state_timeout, inputs, state.stream, q, v)
    for _ in when(inputs.prepare):
        _react(c)
    read_reference(c)
    for _ in when(state.servo.target.kind):
        follow_stream(c)
    for _ in when(state.request.kind):
        serve(c)
    _choose_law(c)
    brake(c)
    for _ in when(inputs.command * either(state.stepping, state.senses)):
        _command(c)
    _update_mode(c)
    for _ in when(inputs.command):
        watch_clock(c)
    state.unready = unready(c)
    state.bandwidth = bandwidth_of(c.settings.bandwidth, period_of(state.stream), c.settings.delay)
    return state.outputs.position if c.structure.positions_only else state.outputs.effort


def _step_with_gripper(c: Context, q: Scalars, v: Scalars) -> Scalars:
    """Its joint comes last in the arguments and in the command."""
    for _ in when(c.state.inputs.hear):
        hear_gripper(c, q[-1], v[-1])
    step(c, q[:-1], v[:-1])
    for _ in when(c.state.outputs.sends):
        drive_gripper(c)
    return [*c.state.outputs.effort, c.state.gripper.effort]


def run(model: Model, structure: Structure, memories: list[Memory], *arguments: Scalars) -> Scalars:
    """On symbols when it is traced, and on floats under a debugger."""
    sizes = structure.sizes(model)
    settings = Settings(memories[SETTINGS], dtype_of(Settings, sizes))
    state = Controller(memories[STATE], dtype_of(Controller, sizes))
    loaded = model.with_parameters(settings.model)
    whole = step if structure.gripper is None else _step_with_gripper
    return whole(Context(loaded, structure, settings, state, *memories[TIMES:]), *arguments)


def program(model: Model, structure: Structure) -> Program:
    joints = (len(structure.joints) + (structure.gripper is not None),)
    return trace(
        lambda memories, q, v: [run(model, structure, memories, q, v)],
        {"q": joints, "v": joints},
        [joints],
        memories=READ_ONLY,
    )


def _react(c: Context) -> None:
    """To the states since the last step: step the law, repeat the last command, or let go."""
    state, stream, quality = c.state, c.state.stream, c.state.stream.quality
    stream.quality, fresh = StateQuality.NONE, equals(quality, StateQuality.FRESH)
    state.stepping, state.senses = fresh * c.in_control, 0.0
    for _ in when(quality * (1.0 - state.stepping)):
        engaged = either(c.in_control, equals(state.mode, Mode.WAITING))
        state.senses = fresh * equals(state.mode, Mode.IDLE) * state.sensor.in_use
        broken = equals(quality, StateQuality.BROKEN)
        for _ in when(broken):
            c.release(stream.trouble.cause, stream.trouble.joint)
            c.ease_to_gravity(period_of(stream))
        repeats = engaged * state.commanded * less(quality, StateQuality.FRESH)
        state.outputs.sends = either(state.outputs.sends, repeats)
        usable = less(StateQuality.DOUBTFUL, quality) * (1.0 - broken)
        for _ in when(engaged * usable * (1.0 - repeats)):
            far, joint, value = impossible(c.model, c.structure.joints, stream.q)
            far *= 1.0 - state.commanded
            note(state.fault, far * (1.0 - c.in_fault), Cause.POSITION_IMPOSSIBLE, joint, value)
            for _ in when(1.0 - far):
                _take_hold(c, equals(quality, StateQuality.ARM_JUMPED))
    lost = state.stepping * equals(state.law, Law.HYBRID) * state.sensor.trouble
    for _ in when(lost):
        c.raise_fault(state.sensor.trouble)


def _take_hold(c: Context, jumped: Scalar) -> None:
    """Of an arm that we did not have, or that is not where it was."""
    state, trouble, had = c.state, c.state.stream.trouble, c.in_control
    note(
        state.fault, had * jumped * (1.0 - c.in_fault), trouble.cause, trouble.joint, trouble.value
    )
    state.interruptions += had * (1.0 - jumped)
    state.gravity_check.start = where(state.commanded, state.gravity_check.start, state.stream.time)
    state.joins = either(state.joins, where(had, Join.SWITCHED, Join.FIRST))
    for joint in state.joints:
        joint.integral *= had
    state.mode, state.stepping, state.stream.unstepped = Mode.HOLDING, 1.0, state.stream.dt
    state.braking.settles = state.releasing = 0.0
    c.stop(Stop.FROM_MEASUREMENT, trouble.cause)


def _choose_law(c: Context) -> None:
    """Only the joint law holds an arm. Under another, the arm may have left its reference."""
    state, enabled = c.state, equals(c.state.activation, Activation.ENABLED)
    for _ in when(state.inputs.own_law_failed):
        state.inputs.own_law_failed = 0.0
        c.raise_fault(Cause.OWN_LAW)
    holds = either(c.in_fault, 1.0 - enabled, c.on_probation)
    law = where(holds, state.floats * enabled * Law.GUIDE, c.settings.law)
    for _ in when(differs(law, state.law)):
        for _ in when(either(differs(state.law, Law.JOINT), equals(law, Law.GUIDE))):
            c.stop(Stop.FROM_MEASUREMENT, Cause.MODE_CHANGED)
        state.law = law
        c.join(Join.SWITCHED)


def _command(c: Context) -> None:
    observe_friction(c)
    state, s = c.state, inputs_of(c)
    observe(c, s)
    sense(c, s)
    for _ in when(state.stepping):
        s = replace(s)  # so that what the branch computes is not kept beyond it
        gravity = s.gravity
        _apply_law(c, s)
        outputs = [
            x for j in state.joints for x in (j.law.feedforward, j.law.feedback, j.law.growth)
        ]
        total = sum(map(magnitude, [*outputs, *gravity, *state.sensing.wrench]))
        finite = less(total + sum(magnitude(j.external) for j in state.joints), _LARGEST)
        for _ in when(finite):
            s_limited = replace(s)
            saturated = limit(c, s_limited)
            watch_arm(c, s_limited, saturated)
            calm(c, s_limited)
            check_gravity(c)
        for _ in when(1.0 - finite):
            _recover(c)
        state.outputs.sends = state.commanded
    state.stepping = state.senses = state.stream.unstepped = 0.0


def _apply_law(c: Context, s: StepInputs) -> None:
    law = c.state.law
    for _ in when(either(equals(law, Law.JOINT), equals(law, Law.GUIDE))):
        replace(s).soon.mass_matrix()  # once for both, which find it among the traced nodes
        for _ in when(equals(law, Law.JOINT)):
            track(replace(s), c.state.turned)
        for _ in when(0.0 if c.structure.drive_feedback else equals(law, Law.GUIDE)):
            float_freely(replace(s))
            record_path(c)
    for _ in when(equals(law, Law.OWN)):
        pass_on(replace(s), c.state.inputs.own_torque)
    for _ in when(less(Law.GUIDE, law) if c.structure.cartesian else 0.0):
        comply(replace(s), c.settings.tool, c.state.sensing.wrench, c.state.yielding)
    for _ in when(1.0 - c.stiff if c.structure.clearance.bodies else 0.0):
        push_back(c, replace(s))


def _recover(c: Context) -> None:
    """The last command stays, and whatever may hold a NaN is forgotten."""
    state = c.state
    clear(state.sensing, *(x for joint in state.joints for x in (joint.swing, joint.rotor)))
    for joint in state.joints:
        joint.external = joint.momentum = joint.drift = joint.integral_backoff = joint.integral = (
            0.0
        )
    c.join(Join.SWITCHED)
    stop_for(c, Cause.TORQUE_NOT_FINITE)


def _update_mode(c: Context) -> None:
    state, braking = c.state, c.state.braking
    under_way = either(braking.wanted, less(state.stream.time, state.reference.ends))
    braking.refuses_goals *= less(0.0, under_way)
    active = equals(state.activation, Activation.ENABLED) * (1.0 - c.in_fault)
    mode = where(braking.refuses_goals, Mode.STOPPING, where(active, Mode.ACTIVE, Mode.HOLDING))
    state.mode = where(c.in_control, mode, state.mode)
