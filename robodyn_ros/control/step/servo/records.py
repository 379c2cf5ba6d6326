"""What the servo stage is given, and what it remembers.

The targets are rows in a memory of the host's: a time in s from their arrival, and `m` values.
Those are a number for each joint, a pose of seven numbers or a twist, and then zeros.
"""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import Annotated

from ....codegen.records import Record
from ....scalar import Scalar, Scalars

Joints = Annotated[Scalars, "n"]
Values = Annotated[Scalars, "m"]


class Kind(IntEnum):
    NONE = 0  # the reference comes of a plan
    HALT = auto()
    VELOCITY = auto()
    JOINTS = auto()
    POSE = auto()  # from here on, of the tool
    TWIST = auto()


class Limit(IntEnum):
    """What may hold a stream back."""

    POSITION = 0
    VELOCITY = auto()
    ACCELERATION = auto()
    JERK = auto()
    EFFORT = auto()
    EFFORT_RATE = auto()
    TOOL_SPEED = auto()
    CATCH_UP = auto()
    WORKSPACE = auto()
    SINGULARITY = auto()
    CONTACT = auto()
    TIMEOUT = auto()
    CLEARANCE = auto()


BOUNDS = (*[Limit.WORKSPACE] * 3, Limit.SINGULARITY, Limit.EFFORT, Limit.CONTACT)  # see bounds.py


Acting = list[tuple[Limit, Scalar]]  # with a flag for each


class Target(Record):
    kind: Scalar
    rows: Scalar
    chunk: Scalar  # a flag
    in_tool_axes: Scalar  # a flag, for a twist
    # Flags for goals that are taken as targets, and keep what is promised of goals:
    punctual: Scalar  # no lag is traded for a shorter stop
    gentle: Scalar  # the acceleration is that of braking
    slow: Scalar  # move.speed holds
    origin: Scalar  # of a chunk's times; zero for its arrival


class Stage(Record):
    values: Values


class Aim(Record):
    """The point that moves along the targets."""

    rows: Scalar  # that it has read
    zero: Scalar  # of their times
    time: Scalar
    values: Values
    next_time: Scalar
    next: Values
    pace: Scalar  # the share of the tool's top speed at which it has lately gone to new targets
    stages: Annotated[Sequence[Stage], 3]  # of the filter on chunks


class Arrivals(Record):
    """Of single targets."""

    newest: Values
    time: Scalar
    due: Scalar  # when the aim gets to the newest
    count: Scalar  # of intervals
    period: Scalar
    jitter: Scalar  # their mean distance from the period
    votes: Scalar  # of intervals that are much longer, less the much shorter ones


class Servo(Record):
    target: Target
    begins: Scalar  # a flag: the aim is to start from the reference
    paused: Scalar  # a flag
    urgent: Scalar  # a flag: it halts for an obstacle, with more jerk than was stated
    arrivals: Arrivals
    aim: Aim
    time: Scalar
    q: Joints
    v: Joints
    a: Joints
    jerk: Joints
    easing: Scalar  # s in which the acceleration can be taken back
    wanted: Joints  # the velocity that it is heading for
    posture: Joints  # at the start of the stream
    lower: Annotated[Scalars, 3]  # the walls that the tool keeps to
    upper: Annotated[Scalars, 3]
    joint_sides: Joints  # 1 or -1 where the upper or the lower bound holds the velocity
    bound_sides: Annotated[Scalars, len(BOUNDS)]  # likewise
    shortfall: Scalar  # of the tool's motion, which sets the damping
    liveliness: Scalar  # the targets' recent share of the tool's top speed
    pressed: Scalar  # 1 in contact, and fading after it
    speed: Scalar  # the joints' recent peak
    acted: Annotated[Scalars, len(Limit)]  # for how long each limit is still reported
    limited_joint: Scalar  # the last at its position limit


class ServoSettings(Record):
    speed: Scalar
    rotational_speed: Scalar
    catch_up: Scalar
    timeout: Scalar
    scaling: Scalar
    lower: Annotated[Scalars, 3]  # of the workspace
    upper: Annotated[Scalars, 3]
    reach: Scalar  # farther from the root, the tool cannot get
    length: Scalar  # m that count as one rad
    has_posture: Scalar  # a flag
    nearest_turn: Scalar  # a flag


class ServoJoint(Record):
    acceleration: Scalar
    jerk: Scalar
    urgent_jerk: Scalar
    move_speed: Scalar
    margin: Scalar  # inside the position limits
    posture: Scalar
