"""Runs the compiled laws: feeds one its inputs, and keeps their memory from step to step."""

import math
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..codegen.arguments import LARGEST
from ..errors import ArgumentError, ModelError
from ..motion import Spline, State
from ..robot.setup import Arm
from .joint_states import JointStates
from .laws import step
from .laws.terms import ROW, SENSING, SENSING_SIZE, Structure, Timing
from .own_law import Measured, OwnLaw
from .sensor import Sensor
from .settings import ControllerSettings
from .setup import Tuning

_FADE_TIME = 0.2  # s
_NO_WRENCH = (0.0,) * 12


@dataclass(frozen=True)
class Push:
    """A target wrench: six numbers in the root's axes, then six in the tool's, which add up."""

    wrench: tuple[float, ...]
    until: float


def _structures(arm: Arm, settings: ControllerSettings) -> dict[str, Structure]:
    """For each law that this arm may come to need."""
    drives, adds_gravity = settings.output == "drive_setpoints", bool(settings.robot_adds_gravity)
    base = Structure(
        "joint", arm.joints, arm.tool, False, adds_gravity, drives, bool(settings.residual)
    )
    laws = {"joint": replace(base, computed_torque=settings.law == "computed_torque")}
    if drives:
        return laws
    laws["guide"] = replace(base, law="guide")
    if ":" in settings.law:
        laws["own"] = replace(base, law="given")
    with suppress(ModelError, ArgumentError):  # for which the Cartesian modes are refused
        arm.require_tool("a Cartesian mode")
        arm.robot._compiled.require_mass()
        laws["impedance"] = laws["hybrid"] = replace(base, law="cartesian")
    return laws


class Tracker:
    """`law` is a mode, or "own" for the user's law."""

    def __init__(self, arm: Arm, settings: ControllerSettings, tuning: Tuning) -> None:
        self._kernels, self._structures = arm.robot._compiled.kernels, _structures(arm, settings)
        self._own = OwnLaw(settings.law, arm, tuning.parameters) if ":" in settings.law else None
        n = len(arm.joints)
        self._inputs = np.zeros(arm.model.nq + n + len(Timing._fields) + len(_NO_WRENCH))
        self._pack = struct.Struct(f"{len(self._inputs)}d").pack_into
        self._buffer = self._inputs.data
        self._bandwidth_at = arm.model.nq + n + Timing._fields.index("bandwidth")
        self._tuning, self._started = tuning, False
        self.memory: Array = np.zeros((len(ROW), n))
        self.tool_memory: Array = np.zeros(step.TOOL_MEMORY)
        self.sensor = Sensor(arm, tuning.sensor, tuning.payload)
        self.push: Push | None = None
        self.guarding = False  # whether a collision is an alarm
        self.alarmed = False
        self._time, self._count = 0.0, 0  # of the last step
        self.follow(Spline.holding(np.zeros(n), 0.0))
        self.use("joint")

    def compile_all(self) -> None:
        """Otherwise each law compiles when it is first used."""
        for structure in self._structures.values():
            self._kernels.kernel(step.recipe, structure)

    def follow(self, plan: Spline, delay: float = 0.0) -> None:
        self._plan, self._delay = plan, delay
        self.begins, self.ends = plan.times.item(0) + delay, plan.end + delay
        self.rest = plan.rest.copy()
        self._segment, self._start, self._end = plan.segments[0], math.inf, math.inf  # none yet

    def reference(self, time: ArrayLike) -> State:
        return self._plan.state(np.subtract(time, self._delay))

    def segments_at(self, times: Array) -> tuple[Array, Array]:
        """Those of the plan, and the time in each."""
        knots, times = self._plan.times, times - self._delay
        index = np.maximum(knots.searchsorted(times, "right") - 1, 0)
        return self._plan.segments[index], np.maximum(times - knots[index], 0.0)

    def use(self, law: str) -> None:
        """The jump that a change would cause is taken off the command, and given back slowly."""
        kernel = self._kernels.kernel(step.recipe, self._structures[law])
        self.law, self._step = law, kernel.bind(self._tuning.parameters)
        self._period, self._changed = 0.0, True
        self._earlier: tuple[Callable[..., Any], Tuning] | None = None  # of the same law

    def retune(self, tuning: Tuning) -> None:
        earlier = self._earlier if self._changed else (self._step, self._tuning)
        self._tuning = tuning
        self.sensor.configure(tuning.sensor, tuning.payload)
        if self._own:
            self._own.retune(tuning.parameters)
        self.use(self.law)
        self._earlier = earlier

    def restart(self) -> None:
        """Forget the watchdogs' past, for a hold that begins where the arm is."""
        memory = self.memory.copy()
        memory[ROW.straying :] = 0.0
        memory[ROW.relieving], memory[ROW.peak : ROW.crossing] = 1.0, 0.0
        # The next step draws them in.
        memory[ROW.lower] = memory[ROW.soft_lower] = -1e9
        memory[ROW.upper] = memory[ROW.soft_upper] = 1e9
        self.memory, self.tool_memory[SENSING_SIZE:] = memory, 0.0

    def restore_gains(self) -> None:
        if self.memory[ROW.backoff].any():
            self.memory[ROW.backoff] = self.memory[ROW.lasted] = 0.0
            self._changed, self._earlier = True, None

    def interrupt(self, *, released: bool) -> None:
        """The next state does not follow from the last. `released`: the last command was gravity
        alone, so the next one starts from the holding torque."""
        self._started, self._changed, self._earlier = self._started and not released, True, None
        self.memory[ROW.integral] *= not released

    def step(self, states: JointStates) -> float:
        """Update the memory, and return the highest alarm; NaN if the command is not finite.

        Raises ArgumentError if the user's law fails.
        """
        arguments = self._arguments(states)
        if self._own and self.law == "own":
            wrench = self.tool_memory[SENSING.wrench].copy()
            state = Measured(states.time, np.array(states.q), np.array(states.v), wrench)
            reference = self.reference(states.time)
            self.memory[ROW.given] = self._own.torque(state, reference, states.posture)
        if states.efforts:
            self.memory[ROW.applied] = states.efforts
        if self._changed:
            self._join(arguments)
        memory, tool_memory, summary = self._step(*arguments, self.memory, self.tool_memory)
        alarm, total = summary.tolist()
        if not total < LARGEST:
            return math.nan
        self.memory, self.tool_memory = memory, tool_memory
        return float(alarm)

    def sense(self, states: JointStates) -> None:
        """Follow the sensor alone, while no command is sent."""
        tool_memory = self._step(*self._arguments(states), self.memory, self.tool_memory)[1]
        if np.abs(tool_memory).sum() < LARGEST:
            self.tool_memory = tool_memory

    def fade_push(self, time: float) -> None:
        if self.push:
            self.push = Push(self.push.wrench, min(self.push.until, time))

    def _arguments(self, states: JointStates) -> tuple[Array, ...]:
        time, period = states.time, states.period
        if period != self._period:
            self._period = period
            self._rates = period, self._tuning.bandwidth_at(period), self._tuning.fastest_at(period)
        soon = time + 0.5 * period
        if not self._start <= time < self._end:
            self._segment, self._start, self._end = self._locate(time)
        ahead, start = self._segment, self._start
        if soon >= self._end:
            ahead, start, _ = self._locate(soon)
        wrench = self._wrench(self.push, time) if self.push else _NO_WRENCH
        # An integrator would cancel the push wherever the surface yields.
        flags = self.push is None, self.alarmed, not self._changed, self.guarding
        # Several states may have come since the last step.
        dt = (
            time - self._time if self._count + 1 < states.count and not self._changed else states.dt
        )
        self._time, self._count = time, states.count
        timing = time - self._start, soon - start, dt, *self._rates, states.velocity_age
        self._pack(self._buffer, 0, *states.posture, *states.v, *timing, *flags, *wrench)
        return self._inputs, self._segment, ahead, self.sensor.mounting

    def _join(self, arguments: tuple[Any, ...]) -> None:
        """Go on from the last command. The first is the holding torque: zero would drop the arm."""
        trial, memory = self._step(*arguments, self.memory, self.tool_memory)[0], self.memory.copy()
        if not np.abs(trial).sum() < LARGEST:
            return
        if self._earlier:
            earlier, tuning = self._earlier
            inputs = self._inputs.copy()
            inputs[self._bandwidth_at] = tuning.bandwidth_at(self._period)
            before = np.nan_to_num(earlier(inputs, *arguments[1:], memory, self.tool_memory)[0])
            memory[ROW.blend] += before[ROW.wanted] - trial[ROW.wanted]
            memory[ROW.fed] += trial[ROW.asked] - before[ROW.asked]
        elif self._started:
            memory[ROW.blend] = memory[ROW.command] - trial[ROW.wanted]
            memory[ROW.fed] = trial[ROW.asked]
        else:
            memory[ROW.command] = memory[ROW.holding] = trial[ROW.holding]
            memory[ROW.fed] = memory[ROW.blend] = memory[ROW.external] = 0.0
        self.memory, self._started, self._changed = memory, True, False

    def _locate(self, time: float) -> tuple[Array, float, float]:
        times, delay = self._plan.times, self._delay
        index = max(int(times.searchsorted(time - delay, "right")) - 1, 0)
        end = times.item(index + 1) + delay if index + 1 < len(times) else math.inf
        return self._plan.segments[index], min(times.item(index) + delay, time), end

    def _wrench(self, push: Push, time: float) -> Sequence[float]:
        share = 1.0 - (time - push.until) / _FADE_TIME
        if share <= 0:
            self.push = None
        if share <= 0 or self._tuning.mode == "hybrid" != self.law:  # which alone may regulate it
            return _NO_WRENCH
        return push.wrench if share >= 1 else [share * x for x in push.wrench]
