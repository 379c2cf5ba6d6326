"""What each part of the step is given, and the changes of state that several of them make."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from ...model import Model
from ...scalar import (
    Scalar,
    Scalars,
    either,
    less,
    magnitude,
    maximum,
    minimum,
    when,
    where,
)
from ...scalar.memory import Memory
from .codes import Cause, Law, Mode, Stop
from .records import Controller, Event
from .servo.records import Kind
from .settings import Settings, Structure

DEFAULT_BANDWIDTH = 45.0  # rad/s. With more, the torque-rate limit lets a hard push diverge.
_DELAY_MARGIN = 0.64  # bandwidth times delay at which a critically damped loop turns unstable


class Join(IntEnum):
    """How the law goes on from the last command. Of several, the highest counts."""

    AS_IT_IS = 0
    RETUNED = 1  # the change in the law is taken off, and given back slowly
    SWITCHED = 2  # likewise its whole distance from the last command
    FIRST = 3  # from the holding torque, since zero would drop the arm


@dataclass(frozen=True)
class Context:
    model: Model
    structure: Structure
    settings: Settings
    state: Controller
    times: Memory  # of the plan's segments
    segments: Memory
    guided_path: Memory
    targets: Memory

    def as_long_as(self, flag: Callable[[], Scalar]) -> Iterator[None]:
        return self.guided_path.as_long_as(flag)

    @property
    def in_control(self) -> Scalar:
        return less(Mode.FINISHED, self.state.mode)

    @property
    def in_fault(self) -> Scalar:
        return less(0.0, self.state.fault.cause)

    @property
    def stiff(self) -> Scalar:
        """Whether the law tracks the joints' reference."""
        return less(self.state.law, Law.GUIDE)

    @property
    def on_probation(self) -> Scalar:
        """A soft law would let the arm fall before a wrong robot_adds_gravity is found."""
        return self.settings.checks_gravity * (1.0 - self.state.gravity_check.trusted)

    def join(self, how: Join) -> None:
        self.state.joins = maximum(self.state.joins, how)

    def raise_fault(self, cause: Scalar, joint: Scalar = 0.0, value: Scalar = 0.0) -> None:
        """The first cause stays."""
        note(self.state.fault, 1.0 - self.in_fault, cause, joint, value)
        self.state.floats = 0.0

    def stop(self, kind: Scalar, cause: Scalar, *, refusing: bool = True) -> None:
        """It begins later in this call, or in the next. Meanwhile the first cause stays."""
        braking = self.state.braking
        braking.dropped = where(braking.wanted, braking.dropped, cause)
        braking.wanted = maximum(braking.wanted, kind)
        braking.refuses_goals = maximum(braking.refuses_goals, float(refusing))

    def halt(self, cause: Scalar) -> None:
        self.stop(Stop.FROM_REFERENCE, cause)
        self.end_push()

    def end_push(self) -> None:
        self.state.push.until = minimum(self.state.push.until, self.state.stream.time)

    def release(self, cause: Scalar, joint: Scalar = 0.0) -> None:
        """Without states there is no feedback, and silence would leave the last torque applied."""
        state, out = self.state, self.state.outputs
        for _ in when(self.in_control):
            state.mode, state.releasing = Mode.WAITING, 1.0
            self.raise_fault(cause, joint)
            self.hold(state.stream.q)
            out.position, out.velocity = state.stream.raw, [0.0] * len(state.joints)

    def ease_to_gravity(self, span: Scalar) -> None:
        """After a release, as far as the torque-rate limit allows in `span`."""
        state, out = self.state, self.state.outputs
        for _ in when(state.releasing):
            gaps = [joint.holding - x for joint, x in zip(state.joints, out.effort, strict=True)]
            pairs = zip(gaps, self.settings.joints, strict=True)
            excess = either(1.0, *(magnitude(gap) / (x.effort_rate * span) for gap, x in pairs))
            state.releasing, out.sends = less(1.0, excess), 1.0
            left = 1.0 - 1.0 / excess
            out.effort = [x.holding - left * gap for x, gap in zip(state.joints, gaps, strict=True)]

    def hold(self, q: Scalars) -> None:
        reference, rest = self.state.reference, [0.0] * len(q)
        stored, time = reference.ramp, self.state.stream.time
        stored.braking, stored.start, stored.duration = 1.0, time - 1.0, 1.0
        stored.base, stored.along, stored.straight, stored.fading = q, rest, rest, rest
        reference.q, reference.v, reference.a, reference.rest = q, rest, rest, q
        reference.begins = reference.ends = time
        reference.number += 1.0
        self.state.braking.searching = self.state.braking.on_path = 0.0
        self.state.servo.target.kind = Kind.NONE


def note(event: Event, flag: Scalar, cause: Scalar, joint: Scalar, value: Scalar) -> None:
    event.cause = where(flag, cause, event.cause)
    event.joint, event.value = where(flag, joint, event.joint), where(flag, value, event.value)


def first_of(causes: Iterable[tuple[Scalar, Scalar]]) -> Scalar:
    """The first whose flag is set."""
    found: Scalar = Cause.NONE
    for flag, cause in reversed([*causes]):
        found = where(flag, cause, found)
    return found


def greatest(ranks: Scalars, values: Scalars) -> tuple[Scalar, Scalar, Scalar]:
    """The first greatest rank, its index, and the value there."""
    found: tuple[Scalar, Scalar, Scalar] = ranks[0], 0.0, values[0]
    for k in range(1, len(ranks)):
        higher = less(found[0], ranks[k])
        found = (
            maximum(found[0], ranks[k]),
            where(higher, k, found[1]),
            where(higher, values[k], found[2]),
        )
    return found


def safe_bandwidth(period: Scalar, delay: Scalar) -> Scalar:
    """A third of the stability limit. Holding a torque for a period delays it by half of one."""
    return _DELAY_MARGIN / 3 / (delay + period / 2)


def bandwidth_of(given: Scalar, period: Scalar, delay: Scalar) -> Scalar:
    return where(given, given, minimum(DEFAULT_BANDWIDTH, safe_bandwidth(period, delay)))
