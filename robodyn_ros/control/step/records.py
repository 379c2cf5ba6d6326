"""The controller's whole state. A host writes `inputs` and `request`, and the step the rest.

It starts as zeros. Times are the controller's own, in s, unless they are called the host's.
"""

from collections.abc import Sequence
from typing import Annotated

from ...codegen.records import Record
from ...scalar import Scalar, Scalars
from .clearance.records import Clearance
from .servo.records import Servo, Target

Joints = Annotated[Scalars, "n"]
Three = Annotated[Scalars, 3]
Six = Annotated[Scalars, 6]


class Mounting(Record):
    """Of the force-torque sensor."""

    known: Scalar  # a flag
    sign: Scalar
    rotation: Annotated[Scalars, 9]  # of its axes, row by row
    turns: Scalar  # a flag: those are given in the tool frame, and not in the root's
    point: Three  # about which its moments are
    moves: Scalar  # a flag, likewise
    mass: Scalar  # that it carries
    moment: Three  # times the centre of that mass in the tool frame


class Inputs(Record):
    """The driven joints' positions and velocities are the step's arguments."""

    # Flags for the parts of the step. A host hears several states and answers the last, or runs
    # the user's law between preparing and commanding. A request needs none of them.
    hear: Scalar
    prepare: Scalar
    command: Scalar
    seconds: Scalar  # the state's stamp, in two parts so that no digit is lost
    fraction: Scalar
    now: Scalar  # the host's steady clock
    simulated: Scalar  # a flag: time may pause, and start anew
    clockless: Scalar  # a flag: the host has no time but the stamps
    has_planner: Scalar  # a flag: silence of the requests is a fault
    posture: Annotated[Scalars, "nq"]  # the joints that are not driven, as they are reported
    has_efforts: Scalar  # a flag, which the step takes down
    efforts: Joints
    has_wrench: Scalar  # likewise
    wrench: Six
    mounting: Mounting
    own_torque: Joints
    own_law_failed: Scalar  # a flag, likewise
    target: Target  # whose kind the step takes down


class Request(Record):
    kind: Scalar  # an Ask, which the step takes down
    flag: Scalar
    number: Scalar  # of the plan to replace, the states so far, or a Cause
    # For a plan, which the host hands over if it is taken:
    deadline: Scalar  # negative: the arm is at rest, and the plan starts when it arrives
    begins: Scalar
    ends: Scalar
    segments: Scalar
    rest: Joints
    # For a target wrench:
    duration: Scalar
    wrench: Annotated[Scalars, 12]  # in the root's axes and in the tool's, which add up
    # For a grip:
    position: Scalar
    max_effort: Scalar  # zero for the most that it may use


class Event(Record):
    cause: Scalar
    joint: Scalar
    value: Scalar


class Silence(Record):
    count: Scalar
    length: Scalar


class Stream(Record):
    """The arm's states, cleaned."""

    time: Scalar  # follows the stamps, or the host's clock where they stand still; never jumps
    dt: Scalar
    unstepped: Scalar  # the time since the last step of the law
    period: Scalar
    interval: Scalar  # the last one
    intervals: Scalar  # that have been measured
    votes: Scalar  # of intervals that are much longer than the period, less the much shorter ones
    count: Scalar
    missed: Scalar
    left_out: Scalar
    suspect_run: Scalar  # in a row
    quality: Scalar
    trouble: Event  # of the last state that was left out
    seconds: Scalar
    fraction: Scalar
    heard: Scalar  # by the host's clock
    ahead: Scalar  # taken from that clock since the stamp last advanced
    zero_is_no_stamp: Scalar  # a flag, for simulated time, which starts at zero
    estimated: Scalar  # a flag: the velocity is
    knows_velocity: Scalar  # a flag
    raw: Joints
    turns: Joints  # added to angles that the driver wraps
    q: Joints
    v: Joints
    posture: Annotated[Scalars, "nq"]


class Cursor(Record):
    """A segment of the plan."""

    index: Scalar
    start: Scalar
    end: Scalar
    beyond: Scalar  # an index, while it is searched for


class StoredRamp(Record):
    """How the reference comes of the plan: see reference.py."""

    braking: Scalar  # a flag
    start: Scalar
    duration: Scalar
    origin: Scalar  # the plan's own time at `start`
    base: Joints
    along: Joints
    straight: Joints
    fading: Joints


class Reference(Record):
    number: Scalar  # counts the plans and stops
    begins: Scalar
    ends: Scalar
    rest: Joints
    segments: Scalar
    ramp: StoredRamp
    now: Cursor
    soon: Cursor
    probe: Cursor
    plan_time: Scalar  # at present, and the plan's state then
    plan_q: Joints
    plan_v: Joints
    q: Joints
    v: Joints
    a: Joints


class Braking(Record):
    wanted: Scalar  # a Stop
    refuses_goals: Scalar  # a flag
    dropped: Scalar  # the Cause of the last stop
    settles: Scalar  # a flag: each joint is to be held where it first rests
    coasting: Joints  # the direction of each that has yet to, and 2 until that is known
    # The search for the quickest stop:
    searching: Scalar  # a flag
    on_path: Scalar  # a flag: the reference still follows the plan
    usual: Scalar  # duration
    choice: Scalar
    best: Scalar
    least: Scalar  # of the excess, which that choice has
    sample: Scalar
    excess: Scalar
    lag: Scalar
    torques: Joints
    fastest: Joints


class Swing(Record):
    """See oscillation.py."""

    rising: Scalar  # a flag
    extreme: Scalar
    origin: Scalar
    time: Scalar
    forced: Scalar  # a flag: the reference's acceleration has changed its sign in this swing
    speeding_up: Scalar  # a flag
    last_time: Scalar  # of the two swings before it
    last_size: Scalar
    earlier_time: Scalar
    earlier_size: Scalar
    usual_size: Scalar
    count: Scalar  # how many have counted as an oscillation, and for how long
    lasted: Scalar
    peak: Scalar  # of the error, since it last changed its sign, and in the lobe before
    peak_before: Scalar
    crossing: Scalar  # how fast that lobe was
    lobe: Scalar  # how long this one has been, in rad at the intended frequency
    fastest: Scalar  # and its highest rate
    off_reference: Scalar  # for how much of a swing's period, in rad


class LawOutput(Record):
    """What a law asks of a joint, beyond holding the arm against gravity."""

    feedforward: Scalar
    feedback: Scalar
    pushing: Scalar  # the part of the feedforward that the world is expected to meet
    growth: Scalar  # the rate of the integral
    swing: Scalar  # the torque that is watched for oscillation


class Rotor(Record):
    """See friction.py."""

    spare: Scalar  # the torque that has built up against stiction
    observed: Scalar  # a flag
    velocity: Scalar  # of the simulated rotor
    lead: Scalar  # that it has over the real one
    lead_rate: Scalar
    pull: Scalar  # the torque between the two


class Joint(Record):
    law: LawOutput
    rotor: Rotor
    swing: Swing
    holding: Scalar  # the command for gravity alone
    wanted: Scalar  # the command before its limits
    asked: Scalar  # what the joints are to change together
    fed: Scalar  # the same, after its own rate limit
    gravity: Scalar
    integral: Scalar
    relieving: Scalar  # a flag: the integral runs down until the joint gives way
    blend: Scalar  # what is left of a jump in the law
    peak_error: Scalar
    reported_error: Scalar  # the peak at the last report
    limit_backoff: Scalar  # the share of the bandwidth that is given up while the limits bite
    backoff: Scalar  # and for an oscillation
    integral_backoff: Scalar
    applied: Scalar  # the command with what the robot adds
    momentum: Scalar
    velocity: Scalar  # at that momentum
    drift: Scalar  # the rate of the momentum without any torque
    external: Scalar  # the observer's estimate of the world's torque
    lower: Scalar  # the limits, widened to where the joint was when the hold began
    upper: Scalar
    soft_lower: Scalar  # likewise
    soft_upper: Scalar
    off_track: Scalar  # how long each watchdog has been violated
    speeding: Scalar
    saturated: Scalar


class Sensing(Record):
    wrench: Six  # what the world applies at the tool's origin, in the root's axes
    mean_reading: Six  # without the tool's weight, times `heard`
    mean_estimate: Six  # times `observed`
    heard: Scalar  # the weights that those averages have gathered
    observed: Scalar


class Sensor(Record):
    present: Scalar  # a flag
    heard: Scalar
    reading: Six  # what the world applies
    in_use: Scalar  # a flag
    trouble: Scalar  # a Cause
    tared: Scalar  # a flag
    bias: Six
    estimate_bias: Six


class Yielding(Record):
    """The memory of the Cartesian law."""

    error: Six  # of the tool, which the spring acts on
    stretch: Six  # see springs.py
    offset: Three  # of the tool's reference, which the force has moved
    direction: Three  # of the target
    force: Scalar  # along it
    correction: Scalar  # the integral of its error
    drag: Three  # the friction that is compensated
    leaving: Scalar  # a flag: a pull is only what is left of a press the other way
    pulled: Scalar  # how long each watchdog has been violated
    unmet: Scalar
    alarm: Scalar  # a Cause


class Push(Record):
    active: Scalar  # a flag
    until: Scalar
    wrench: Annotated[Scalars, 12]


class GravityCheck(Record):
    start: Scalar
    done: Scalar  # of the checks
    suspected: Scalar  # a flag
    trusted: Scalar  # a flag: soft laws may begin


class Gripper(Record):
    reported: Three  # the position, the velocity, and a flag that there is one
    fresh: Scalar  # a flag: those have yet to be used
    heard: Scalar  # a flag: it has feedback
    time: Scalar  # of the last measurement
    period: Scalar
    position: Scalar
    velocity: Scalar
    active: Scalar  # a flag: the controller was enabled and without a fault in the last step
    aimed: Scalar  # a flag: there is a target
    grips: Scalar  # counts the targets and the halts
    target: Scalar
    limit: Scalar
    integral: Scalar
    holding: Scalar  # the command for gravity alone
    effort: Scalar
    anchor: Scalar  # where it has been blocked
    blocked: Scalar  # for how long
    settled: Scalar  # how long it has been within the tolerance
    moving: Scalar  # flags
    stalled: Scalar
    reached: Scalar


class Outputs(Record):
    sends: Scalar  # a flag: this call has a command
    position: Joints  # in the driver's terms
    velocity: Joints
    effort: Joints
    feedforward: Joints  # the part of the effort that is not feedback


class Controller(Record):
    inputs: Inputs
    request: Request
    outputs: Outputs
    refusal: Scalar  # the Cause, for the last request
    unready: Scalar  # why no goal would be taken
    mode: Scalar
    activation: Scalar
    law: Scalar
    fault: Event
    oscillation: Event  # which may come after another fault
    alarmed: Scalar  # a flag: the arm's own motion has made a fault, so the integral may not grow
    bandwidth: Scalar
    floats: Scalar  # a flag: in this fault
    interruptions: Scalar  # how often a motion was dropped for a jump of the clock
    commanded: Scalar  # a flag: there has been a command
    releasing: Scalar  # a flag: the command is on its way to gravity alone
    stepping: Scalar  # a flag: the law is to answer the present state
    observes_friction: Scalar  # a flag
    senses: Scalar  # a flag: only the sensor is to follow it
    restarts: Scalar  # a flag: the watchdogs begin anew
    turned: Scalar  # a flag: in the last step, the reference's acceleration changed its sign
    joins: Scalar  # how the law goes on from the last command: see limits.py
    stream: Stream
    looked: Scalar  # by the host's clock, for the three timeouts
    states: Silence
    shutdown: Silence
    planner: Silence
    requests: Scalar
    stale_count: Scalar  # one more than the states, when the node last found them stopped
    reference: Reference
    braking: Braking
    servo: Servo
    push: Push
    gravity_check: GravityCheck
    sensor: Sensor
    sensing: Sensing
    yielding: Yielding
    joints: Annotated[Sequence[Joint], "n"]
    guided_rows: Scalar
    guided_time: Scalar  # of the last row, and zero after a gap
    gripper: Gripper
    clearance: Clearance  # last, since planning reads the record without knowing its size
