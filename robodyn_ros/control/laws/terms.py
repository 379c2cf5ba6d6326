"""What goes into a step of a law, and what it leaves behind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, NamedTuple, TypeVar

from ...scalar import Scalars

FEEDFORWARD_RATE = 0.8  # of the torque-rate limit; the rest is left for feedback


@dataclass(frozen=True)
class Structure:
    """What is compiled in."""

    law: Literal["joint", "cartesian", "guide", "given"]
    joints: tuple[int, ...]
    tool: str | None
    computed_torque: bool
    robot_adds_gravity: bool
    drive_feedback: bool  # the drives close the loop, so only feedforward is sent
    residual: bool


class LawSettings(NamedTuple):
    damping_ratio: Any
    integral: Any
    feedforward: Any
    tracking_time: Any
    speed_time: Any
    saturation_time: Any
    position_margin: Any
    observer_bandwidth: Any
    guide_friction: Any
    own_mass: Any  # of a payload whose weight the robot does not add
    com_x: Any
    com_y: Any
    com_z: Any


class ToolSettings(NamedTuple):
    """Of impedance or of hybrid mode, whichever is set. The six stiffnesses follow them."""

    in_tool_axes: Any  # a flag
    damping_ratio: Any
    max_shift: Any
    max_turn: Any
    has_posture: Any  # a flag
    posture_bandwidth: Any
    regulating: Any  # a flag: hybrid mode
    force_bandwidth: Any
    approach_speed: Any
    travel: Any
    max_force: Any
    friction: Any


class JointSettings(NamedTuple):
    stiffness: Any  # negative: from the bandwidth
    damping: Any  # negative: from the damping ratio
    integral_limit: Any
    viscous: Any
    coulomb: Any
    effort: Any
    effort_rate: Any
    speed: Any
    lower: Any
    upper: Any
    margin: Any  # of the soft limits
    tracking_error: Any
    collision: Any
    posture: Any
    guide_damping: Any


class Timing(NamedTuple):
    now: Any  # since the start of the present segment
    ahead: Any  # half a period later, since the start of the segment that holds then
    dt: Any
    period: Any
    bandwidth: Any
    fastest: Any  # the highest natural frequency that the loop can give the tool
    velocity_age: Any  # of an estimated velocity, which is compared with the reference of then
    integrating: Any  # a flag
    alarmed: Any  # a flag: the integral may only run down, so that the hold cannot diverge
    observing: Any  # a flag: the step before had the same model, and its torque has acted
    guarding: Any  # a flag: a collision is an alarm


class Memory(NamedTuple):
    """What a step leaves for the next one and for the supervisor: a row each, by joint."""

    position: Any  # the reference
    velocity: Any
    command: Any
    holding: Any  # the command for gravity alone
    feedforward: Any  # the part of the command that is not feedback
    wanted: Any  # the command before its limits
    asked: Any  # what the joints are to change together
    fed: Any  # the same, after its own rate limit
    given: Any  # the torque of the user's law, which is written here before the step
    gravity: Any
    integral: Any
    blend: Any  # what is left of a jump in the law
    peak_error: Any
    easing: Any  # the share of the bandwidth that is given up while the limits bite
    backoff: Any  # and the share that is given up for an oscillation
    integral_backoff: Any
    relieving: Any  # a flag: the integral runs down until the joint gives way
    rising: Any  # the present swing: a flag, its extreme so far, where it began, and how long ago
    extreme: Any
    origin: Any
    swing_time: Any
    forced: Any  # a flag: the reference's acceleration has changed its sign in this swing
    speeding_up: Any
    last_time: Any  # of the two swings before it
    last_size: Any
    earlier_time: Any
    earlier_size: Any
    usual_size: Any
    swings: Any  # how many have counted as an oscillation, and for how long
    lasted: Any
    peak: Any  # of the error, since it last changed its sign, and in the lobe before
    peak_before: Any
    crossing: Any  # how fast that lobe was
    lobe: Any  # how long ago, in rad at the intended frequency
    fastest: Any  # the highest rate since then
    off_reference: Any  # for how much of a swing's period, in rad
    applied: Any  # the command with what the robot adds
    momentum: Any
    drift: Any  # the rate of the momentum without any torque
    external: Any  # the observer's estimate of the world's torque
    lower: Any  # the limits, widened to where the joint was when the hold began
    upper: Any
    soft_lower: Any  # likewise
    soft_upper: Any
    straying: Any  # how long each watchdog has been violated
    speeding: Any
    saturated: Any
    alarm: Any


ROW = Memory(*range(len(Memory._fields)))


class Sensing(NamedTuple):
    """The memory of the wrench on the tool."""

    wrench: Any  # what the world applies at its origin, in the root's axes
    mean_reading: Any  # without the tool's weight, times `heard`
    mean_estimate: Any  # times `observed`
    heard: Any  # the weights that those averages have gathered
    observed: Any


class Yielding(NamedTuple):
    """The memory of the Cartesian law."""

    stretch: Any  # see springs.py
    offset: Any  # of the tool's reference, which pressing has moved
    direction: Any  # of the target
    force: Any  # along it
    correction: Any  # the integral of its error
    drag: Any  # the friction that is compensated
    leaving: Any  # whether a pull is only what is left of a press the other way
    pulled: Any  # how long each watchdog has been violated
    unmet: Any


class Mounting(NamedTuple):
    """The force-torque sensor: its last reading, and what that means."""

    reading: Any  # what the world applies
    in_use: Any  # a flag
    rotation: Any  # of its axes, row by row
    turns: Any  # a flag: those are given in the tool frame, and not in the root's
    point: Any  # about which its moments are
    moves: Any  # a flag, likewise
    tared: Any  # a flag
    mass: Any  # that it carries
    moment: Any  # times the centre of that mass in the tool frame
    bias: Any
    estimate_bias: Any


_Fields = TypeVar("_Fields")


def _layout(kind: Callable[..., _Fields], *sizes: int) -> tuple[_Fields, int]:
    """In a flat sequence: an index for one number, a slice for several, and the whole length."""
    starts = [sum(sizes[:k]) for k in range(len(sizes))]
    places = [at if n == 1 else slice(at, at + n) for at, n in zip(starts, sizes, strict=True)]
    return kind(*places), sum(sizes)


SENSING, SENSING_SIZE = _layout(Sensing, 6, 6, 6, 1, 1)
YIELDING, YIELDING_SIZE = _layout(Yielding, 6, 3, 3, 1, 1, 3, 1, 1, 1)
MOUNTING, MOUNTING_SIZE = _layout(Mounting, 6, 1, 9, 1, 3, 1, 1, 1, 3, 6, 6)


class Demand(NamedTuple):
    """What a law asks of each joint, beyond holding the arm against gravity."""

    feedforward: Scalars
    feedback: Scalars
    pushing: Scalars  # the part of the feedforward that the world is expected to meet
    growth: Scalars  # the rate of the integral
    uneased: Scalars = ()  # the feedback as it would be if no limit had bitten
    # For each integrator: the error that it works on, its rate, and the intended frequency.
    loops: Sequence[Scalars] = ()
    relieving: Scalars = ()


class Alarm(IntEnum):
    """Where several watchdogs trip, the highest is reported."""

    STRAYING = 1
    SATURATED = 2
    SPEEDING = 3
    OUT_OF_RANGE = 4
    COLLIDED = 5
    FORCE_UNMET = 6
    CARRIED_AWAY = 7
    TRAVELLED = 8
    PULLED = 9
    FORCE_TOO_HIGH = 10
    OSCILLATING = 11
