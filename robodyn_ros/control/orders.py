"""What the node may ask of the loop, and what the loop answers."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..motion import Spline, Waypoints
from .setup import Tuning

LATE = "the plan reached the loop too late"


@dataclass(frozen=True)
class Report:
    """Asks for the status alone. With `collect`, its peaks and its trail start anew."""

    collect: bool = False


@dataclass(frozen=True)
class Brake:
    """Stop, and take the next goal at any time. The answer has the stop."""


@dataclass(frozen=True)
class Enable:
    enabled: bool
    at_start: bool = False  # from the first state on, which need not have come


@dataclass(frozen=True)
class Withdraw:
    """Send nothing more, since another controller has the arm."""


@dataclass(frozen=True)
class ResetFault:
    pass


@dataclass(frozen=True)
class Tare:
    pass


@dataclass(frozen=True)
class Follow:
    """Taken only if the loop still follows the plan `replaces`, and it is not past `deadline`.

    Without a deadline, the arm is at rest and the plan starts when it arrives.
    """

    plan: Spline
    replaces: int
    deadline: float | None


@dataclass(frozen=True)
class Apply:
    wrench: tuple[float, ...]  # as in tracker.Push
    duration: float


@dataclass(frozen=True)
class Retune:
    tuning: Tuning


@dataclass(frozen=True)
class StatesStopped:
    """Simulated time has gone on without a state. Only the node listens to /clock."""

    count: int  # of states by then: one that comes while this is on its way makes it void


@dataclass(frozen=True)
class ShutDown:
    pass


Order: TypeAlias = (
    Report
    | Brake
    | Enable
    | Withdraw
    | ResetFault
    | Tare
    | Follow
    | Apply
    | Retune
    | StatesStopped
    | ShutDown
)
Phase: TypeAlias = Literal["disabled", "active", "stopping", "fault"]


@dataclass(frozen=True)
class Status:
    """Plain Python values, which pickle faster than arrays."""

    refusal: str | None  # of the order that this answers
    phase: Phase
    law: str  # in effect: a mode, or "own"
    unready: str | None  # why no goal would be taken
    enabled: bool
    commanding: bool
    fault: str | None
    interruptions: int  # how often the loop has dropped a plan without a fault, for `trouble`
    plan: int  # counts the plans followed
    dropped: str  # why the loop has last dropped one
    plan_start: float
    plan_end: float
    stop: Waypoints | None  # the one that a Brake has begun
    rest: list[float]  # where the plan ends
    time: float
    stamp: int  # of the state at `time`
    stamps_advance: bool
    states: int
    period: float
    missed: int
    doubted: int
    trouble: str
    missing: tuple[str, ...]
    estimated: bool
    turns: list[float] | None  # what is added to angles that the driver wraps
    clamped: dict[str, float]  # joints that are not driven and are out of range, as reported
    bandwidth: float
    posture: list[float]
    reference: list[list[float]]  # rows of position and velocity
    measured: list[list[float]]
    peak_errors: list[float]  # of position
    command: list[float]
    saturated: list[str]
    wrench: list[float]  # of the world on the tool, at its origin, in the root's axes
    sensor: str  # "in use", empty without one, or else its trouble
    # Of a guided arm: rows of the time and the positions. An empty one begins a new motion.
    trail: list[tuple[float, ...]]
