"""Follows a plan: feeds the compiled law its inputs, and keeps its memory from step to step."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..codegen import Array
from ..codegen.arguments import LARGEST
from ..motion import Spline
from ..robot.setup import Arm
from . import law
from .joint_states import JointStates
from .law import ROW
from .settings import ControllerSettings
from .setup import Tuning

_FADE_TIME = 0.2  # s
_NO_WRENCH = (0.0,) * 12


@dataclass(frozen=True)
class Push:
    """A target wrench: six numbers in the root's axes, then six in the tool's, which add up."""

    wrench: tuple[float, ...]
    until: float


class Tracker:
    def __init__(self, arm: Arm, settings: ControllerSettings, tuning: Tuning) -> None:
        structure = law.Structure(
            arm.joints,
            arm.tool,
            settings.law == "computed_torque",
            bool(settings.robot_adds_gravity),
            settings.output == "drive_setpoints",
        )
        self._kernel = arm.robot._compiled.kernels.kernel(law.recipe, structure)
        self._law = self._kernel.bind(tuning.parameters)
        n = len(arm.joints)
        self._inputs = np.zeros(arm.model.nq + n + len(law.Timing._fields) + len(_NO_WRENCH))
        self._pack = struct.Struct(f"{len(self._inputs)}d").pack_into
        self._buffer = self._inputs.data
        self._bandwidth_at = arm.model.nq + n + law.Timing._fields.index("bandwidth")
        self._tuning, self._period, self._bandwidth = tuning, 0.0, 0.0
        self._started = False
        self.memory: Array = np.zeros((len(ROW), n))
        self.push: Push | None = None
        self.follow(Spline.holding(np.zeros(n), 0.0))

    def follow(self, plan: Spline) -> None:
        self.plan = plan
        self._start = self._end = math.inf  # of the present segment: none yet

    def restart(self, *, keep_integral: bool) -> None:
        """Forget the watchdogs' past, for a hold that begins where the arm is."""
        memory = self.memory.copy()
        memory[ROW.straying :] = 0.0
        memory[ROW.integral] *= keep_integral
        memory[ROW.lower], memory[ROW.upper] = -1e9, 1e9  # the next step draws them in
        self.memory = memory

    def release(self) -> None:
        """The last command was gravity alone, so the next one starts from the holding torque."""
        self._started = False

    def retune(self, tuning: Tuning) -> None:
        """The jump that the change would cause is taken off the command, and given back slowly."""
        old, new = self._law, self._kernel.bind(tuning.parameters)
        self._law, self._tuning = new, tuning
        self._bandwidth = tuning.bandwidth_at(self._period) if self._period else 0.0
        if self._started:
            arguments = self._inputs, self._segment, self._ahead, self.memory
            before = old(*arguments)[0]
            self._inputs[self._bandwidth_at] = self._bandwidth
            after = new(*arguments)[0]
            memory = self.memory.copy()
            # A lower clamp cuts the integral in the next step, and acts in the one after.
            cut = before[ROW.integral] - after[ROW.integral]
            memory[ROW.blend] += before[ROW.wanted] - after[ROW.wanted] + cut
            memory[ROW.integral] -= cut
            memory[ROW.fed] += after[ROW.asked] - before[ROW.asked]
            self.memory = memory

    def step(self, states: JointStates) -> float:
        """Update `memory`, and return the highest alarm; NaN if the law gave no finite command."""
        time, period = states.time, states.period
        if period != self._period:
            self._period, self._bandwidth = period, self._tuning.bandwidth_at(period)
        soon = time + 0.5 * period
        if not self._start <= time < self._end:
            self._segment, self._start, self._end = self._locate(time)
        self._ahead, start = self._segment, self._start
        if soon >= self._end:
            self._ahead, start, _ = self._locate(soon)
        wrench = self._wrench(self.push, time) if self.push else _NO_WRENCH
        now, ahead = time - self._start, soon - start
        # An integrator would cancel the push wherever the surface yields.
        integrating = self.push is None
        timing = now, ahead, states.dt, period, self._bandwidth, states.velocity_age, integrating
        self._pack(self._buffer, 0, *states.posture, *states.v, *timing, *wrench)
        if not self._started:
            self._start_from_holding()
        memory, summary = self._law(self._inputs, self._segment, self._ahead, self.memory)
        alarm, total = summary.tolist()
        if not total < LARGEST:
            return math.nan
        self.memory = memory
        return float(alarm)

    def _start_from_holding(self) -> None:
        """A ramp from zero would drop the arm."""
        trial, _ = self._law(self._inputs, self._segment, self._ahead, self.memory)
        self.memory = self.memory.copy()
        self.memory[ROW.command] = self.memory[ROW.holding] = np.nan_to_num(trial[ROW.holding])
        self.memory[ROW.fed] = 0.0
        self._started = True

    def _locate(self, time: float) -> tuple[Array, float, float]:
        times = self.plan.times
        index = max(int(times.searchsorted(time, "right")) - 1, 0)
        end = times.item(index + 1) if index + 1 < len(times) else math.inf
        return self.plan.segments[index], min(times.item(index), time), end

    def _wrench(self, push: Push, time: float) -> Sequence[float]:
        if time <= push.until:
            return push.wrench
        share = 1.0 - (time - push.until) / _FADE_TIME
        if share <= 0:
            self.push = None
            return _NO_WRENCH
        return [share * x for x in push.wrench]

    def fade_push(self, time: float) -> None:
        if self.push:
            self.push = Push(self.push.wrench, min(self.push.until, time))
