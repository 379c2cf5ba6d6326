"""Makes one clean stream of the arm's state out of whatever arrives as joint states."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from operator import itemgetter
from statistics import median
from typing import NamedTuple

from ..model import Body
from ..recording.cdr import Reading
from ..robot.loops import assembly
from ..robot.setup import Arm

_ASSUMED_PERIOD = 1e-3  # s, until one is measured
_JUMP = 0.05  # rad or m beyond what the joint's speed explains
_FAST = 10.0  # rad/s or m/s that any joint is believed to reach
_LARGEST = 1e6
_CONVINCING = 3  # doubtful states in a row that are taken as the truth
_SMOOTHING = 2e-3  # s, of an estimated velocity
_GAP = 0.1  # s between two stamps that is no jump, however short the timeout
_RESTARTED = 10  # periods: simulated time that goes back to less is a reset of the simulation
_IMPOSSIBLE = 1.0  # rad or m beyond the range of a driven joint
_PLAY = 0.01  # rad or m beyond that of another, which is worth no word


class Verdict(IntEnum):
    """Of several states that come at once, the highest counts."""

    INCOMPLETE = auto()  # other joints, or a part of the arm
    DOUBTFUL = auto()  # does not continue the stream, and is left out
    REPEATED = auto()  # the same stamp and values
    FRESH = auto()
    CLOCK_JUMPED = auto()  # fresh, at a time that does not follow from the last
    ARM_JUMPED = auto()  # fresh, at a place that does not follow from the last
    BROKEN = auto()  # not finite


class _Layout(NamedTuple):
    """Where a message of these names keeps each joint."""

    pick: Callable[[Sequence[float]], tuple[float, ...]] | None  # if it has the whole arm
    arm: list[tuple[int, int]]  # (index in the arm, index in the message)
    others: list[tuple[int, Body, int]]  # (index in q, the joint, index in the message)


def _in_range(body: Body, x: float) -> float | None:
    """`x`, or the same angle a turn away, if that is about inside the joint's range."""
    lower, upper = body.limits.lower - _JUMP, body.limits.upper + _JUMP
    turns = (0.0, math.tau, -math.tau) if body.joint.periodic else (0.0,)
    return next((x + turn for turn in turns if lower <= x + turn <= upper), None)


class JointStates:
    """`time` is the controller's own: it follows the stamps, or the steady clock where they stand
    still, and it never jumps or runs backward."""

    def __init__(
        self, arm: Arm, timeout: float, *, with_efforts: bool = False, simulated: bool = False
    ) -> None:
        model, self._arm, self._timeout = arm.model, arm, timeout
        self._with_efforts, self._simulated = with_efforts, simulated
        self._gap = max(timeout, _GAP)
        self._others = [
            (model.q_indices[i][0], model.bodies[i])
            for i in model.independent
            if i not in arm.joints and model.bodies[i].joint.nq == 1
        ]
        self._close = arm.robot._compiled.function(assembly) if model.closures else None
        self._places = [*enumerate(arm.q_indices)]
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._parts: dict[int, tuple[float, float]] = {}
        self._raw: tuple[tuple[float, ...], tuple[float, ...] | None] = (), None
        self._intervals: deque[float] = deque(maxlen=31)
        self._doubts = 0
        self._ahead = 0.0  # time taken from the steady clock since the stamp last advanced
        self._knows_velocity = False
        self.posture: list[float] = arm.robot.neutral.tolist()  # the whole robot's q
        self.q: Sequence[float] = ()
        self.v: Sequence[float] = ()
        self.efforts: Sequence[float] = ()  # if they are wanted, and the last state had them
        self.turns: list[float] | None = None  # added to angles that the driver wraps
        self.time = self.dt = self.heard = 0.0
        self.period = _ASSUMED_PERIOD
        self.stamp = self.count = self.missed = self.doubted = 0
        self.stamps_advance = True
        # Simulated time starts at zero, where a state in lockstep is sent again and again.
        self.zero_is_no_stamp = not simulated
        self.clamped: dict[str, float] = {}  # joints that are not driven, as they are reported
        self.estimated = False  # whether the velocity is
        self.velocity_age = 0.0
        self.trouble = ""  # why the last state that was not taken was not
        self.missing = arm.names

    def update(self, reading: Reading, now: float) -> Verdict:
        """`now` is the steady clock."""
        stamp, names, positions, velocities, efforts = reading
        layout = self._layouts.get(names) or self._lay_out(names)
        if len(positions) != len(names):
            if layout.arm:
                self.trouble = f"a state has {len(names)} names and {len(positions)} positions"
            return Verdict.INCOMPLETE
        v: tuple[float, ...] | None
        if layout.pick:
            q = layout.pick(positions)
            v = layout.pick(velocities) if len(velocities) == len(names) else None
        elif assembled := self._assemble(layout, reading):
            q, v = assembled
        else:
            self._take_others(layout, positions)
            return Verdict.INCOMPLETE
        if not math.hypot(*q) < _LARGEST:
            name = next(
                (n for n, x in zip(self._arm.names, q, strict=True) if not abs(x) < 1e4), ""
            )
            self.trouble = f"the position of joint {name!r} is not finite"
            return Verdict.BROKEN
        if v is not None and not math.hypot(*v) < _LARGEST:
            v = None
        if stamp == self.stamp and (q, v) == self._raw and self._knows_velocity:
            # Without stamps that advance, a still arm looks just like a driver that has frozen.
            unstamped = not self.stamps_advance or (not stamp and self.zero_is_no_stamp)
            if not unstamped:
                return Verdict.REPEATED
        verdict = self._advance(stamp, q, v, now) if self.count else self._begin(stamp, q, v, now)
        if layout.others and verdict is not Verdict.DOUBTFUL:
            self._take_others(layout, positions)
        if self._with_efforts:
            picked = layout.pick(efforts) if layout.pick and len(efforts) == len(names) else ()
            self.efforts = picked if math.hypot(*picked) < _LARGEST else ()
        return verdict

    def impossible(self) -> str | None:
        """Words for a position that the arm cannot have."""
        for body, x in zip(self._arm.bodies, self.q, strict=False):
            lower, upper = body.limits.lower, body.limits.upper
            if not lower - _IMPOSSIBLE < x < upper + _IMPOSSIBLE:
                return (
                    f"joint {body.name!r} is at {x:.4g}, far outside its range of {lower:.4g} to "
                    f"{upper:.4g}: the driver must report rad and m"
                )
        return None

    def _lay_out(self, names: tuple[str, ...]) -> _Layout:
        place = {name: index for index, name in enumerate(names)}
        arm = [(k, place[name]) for k, name in enumerate(self._arm.names) if name in place]
        others = [(at, body, place[body.name]) for at, body in self._others if body.name in place]
        indices = [index for _, index in arm]
        pick = itemgetter(*indices) if len(arm) > 1 else lambda values: (values[indices[0]],)
        if len(self._layouts) > 64:
            self._layouts.clear()
        self.missing = tuple(name for name in self.missing if name not in place)
        whole = len(arm) == len(self._arm.names)
        self._layouts[names] = _Layout(pick if whole else None, arm, others)
        return self._layouts[names]

    def _take_others(self, layout: _Layout, positions: Sequence[float]) -> None:
        """One that is reported in mm or degrees would put its mass far from where it is."""
        for at, body, index in layout.others:
            x, lower, upper = positions[index], body.limits.lower, body.limits.upper
            if not abs(x) < _LARGEST:
                continue
            if lower - _PLAY <= x <= upper + _PLAY:
                self.clamped.pop(body.name, None)
            elif body.joint.periodic and abs(x) <= math.tau and (turned := _in_range(body, x)):
                x = turned
            else:
                self.clamped[body.name], x = x, min(max(x, lower), upper)
            self.posture[at] = x

    def _assemble(
        self, layout: _Layout, reading: Reading
    ) -> tuple[tuple[float, ...], tuple[float, ...]] | None:
        """The whole arm, once each of its joints has come anew."""
        has_velocities = len(reading.velocities) == len(reading.names)
        for k, index in layout.arm:
            speed = reading.velocities[index] if has_velocities else math.nan
            self._parts[k] = reading.positions[index], speed
        if len(self._parts) < len(self._arm.names):
            return None
        q, v = zip(*(self._parts.pop(k) for k in range(len(self._arm.names))), strict=True)
        return q, v

    def _begin(
        self, stamp: int, raw: tuple[float, ...], v: tuple[float, ...] | None, now: float
    ) -> Verdict:
        """Start the stream here. A wrapped angle is turned into its joint's range."""
        turns = [0.0] * len(raw)
        for k, (body, x) in enumerate(zip(self._arm.bodies, raw, strict=True)):
            if (turned := _in_range(body, x)) is not None:
                turns[k] = math.tau * round((turned - x) / math.tau)
        self.turns = turns if any(turns) else None
        self._ahead, self._knows_velocity = 0.0, v is not None
        self._accept(stamp, self._unwrapped(raw), v or [0.0] * len(raw), self.period, now)
        self._raw, self.estimated = (raw, v), v is None
        return Verdict.FRESH if self._knows_velocity else Verdict.INCOMPLETE

    def _unwrapped(self, raw: Sequence[float]) -> Sequence[float]:
        return [x + turn for x, turn in zip(raw, self.turns, strict=True)] if self.turns else raw

    def _advance(
        self, stamp: int, raw: tuple[float, ...], v: tuple[float, ...] | None, now: float
    ) -> Verdict:
        elapsed, waited = (stamp - self.stamp) * 1e-9, max(now - self.heard, 1e-6)
        dt = elapsed - self._ahead if elapsed > self._ahead else min(waited, self._timeout)
        q, turns = self._unwrapped(raw), self.turns
        doubt = None
        if not 0 <= elapsed <= self._gap + self._ahead:
            doubt = Verdict.CLOCK_JUMPED, f"the stamps jumped by {elapsed:.3g} s"
            if not (self._simulated and elapsed < 0 and 1e-9 * stamp < _RESTARTED * self.period):
                passed = 0.0 if self._simulated else min(waited, max(elapsed, 0.0))
                doubt = self._explain(raw, passed + _CONVINCING * self.period)[2] or doubt
        elif math.dist(q, self.q) > _JUMP:
            q, turns, doubt = self._explain(raw, dt)
        if not doubt and v is None and not self.estimated:
            doubt = Verdict.FRESH, "a state came without velocities"
        if doubt:
            self._doubts += 1
            self.doubted += 1
            verdict, self.trouble = doubt
            if self._doubts < _CONVINCING:
                return Verdict.DOUBTFUL
            if verdict is not Verdict.FRESH:
                self._begin(stamp, raw, v, now)
                return verdict

        self._ahead = 0.0 if elapsed else self._ahead + dt
        self.stamps_advance = self._ahead < self._timeout
        self._raw, self.turns, self.estimated = (raw, v), turns, v is None
        if elapsed or now > self.heard:  # of several at once, only stamps tell the interval
            self._intervals.append(dt)
        self._accept(stamp, q, self._estimate(q, dt) if v is None else v, dt, now)
        self._knows_velocity = True
        if self._intervals and (self.count < 32 or not self.count % 64):
            self.period = median(self._intervals)
        if dt > 1.5 * self.period:
            self.missed += round(dt / self.period) - 1
        return Verdict.FRESH

    def _explain(
        self, raw: Sequence[float], dt: float
    ) -> tuple[Sequence[float], list[float] | None, tuple[Verdict, str] | None]:
        """A large step is a wrapped angle, a fast joint, or a jump."""
        turns, doubt = list(self.turns or [0.0] * len(raw)), None
        for k, body in enumerate(self._arm.bodies):
            if body.joint.periodic:
                turns[k] = math.tau * round((self.q[k] - raw[k]) / math.tau)
            step = raw[k] + turns[k] - self.q[k]
            if abs(step) > _JUMP + (_FAST + 2 * abs(self.v[k])) * dt:
                doubt = Verdict.ARM_JUMPED, f"joint {body.name!r} jumped by {step:.3g}"
        q = [x + turn for x, turn in zip(raw, turns, strict=True)]
        return q, turns if any(turns) else None, doubt

    def _estimate(self, q: Sequence[float], dt: float) -> list[float]:
        """A filtered difference, in a form that two states close in time do not upset."""
        memory = _SMOOTHING if self._knows_velocity else 0.0
        span = max(memory + dt, 0.5 * self.period)
        return [(memory * v + x - old) / span for x, old, v in zip(q, self.q, self.v, strict=True)]

    def _accept(
        self, stamp: int, q: Sequence[float], v: Sequence[float], dt: float, now: float
    ) -> None:
        self.stamp, self.q, self.v, self.dt, self.heard = stamp, q, v, dt, now
        self.time += dt
        self.velocity_age = _SMOOTHING + 0.5 * self.period if self.estimated else 0.0
        self.count += 1
        self._doubts = 0
        posture = self.posture
        for k, at in self._places:
            posture[at] = q[k]
        if self._close:  # passive joints often have no encoder
            posture[:] = self._close(posture, self._arm.passive, self._arm.passive)[0].tolist()
