"""What the arm is following: a path, the speed scaling along it, and the plan that the two make."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...motion import Spline, State
from ...motion.braking import stopping_time
from ...motion.limits import Limits
from ...motion.speed_scaling import SpeedScaling

_FORESIGHT = np.linspace(0.0, 0.5, 6)  # s of the path whose speed sets the length of a ramp
_SHORTEST_RAMP = 0.05  # s
_LONGEST_RAMP = 200.0  # times the usual one


@dataclass(frozen=True)
class ScaledTrajectory:
    path: Spline
    scaling: SpeedScaling
    start: float  # of the plan, in real time
    to_pose: bool = False  # whether its goal is a target pose

    @staticmethod
    def at_rate(path: Spline, time: float, rate: float) -> ScaledTrajectory:
        return ScaledTrajectory(path, SpeedScaling.steady(time, rate), time)

    @cached_property
    def plan(self) -> Spline:
        scaling = self.scaling
        if scaling.target == 1 and scaling.settled <= self.start:
            s = scaling.at(self.start)[0]
            return self.path.since(s).delayed(self.start - s)
        return scaling.apply(self.path, self.start)

    @cached_property
    def arrival(self) -> float:
        """When the path ends; never, if it is paused before that."""
        return float(self.scaling.reaches(np.array(self.path.end), self.start))

    def delayed(self, delay: float) -> ScaledTrajectory:
        later = replace(self, scaling=self.scaling.delayed(delay), start=self.start + delay)
        return later if delay else self

    def ramp(self) -> Spline:
        """The part of the plan in which the rate changes."""
        return self.scaling.apply(self.path, self.start, self.scaling.settled)

    def rescaled(
        self, rate: float, time: float, limits: Limits, fits: Callable[[Spline], bool]
    ) -> ScaledTrajectory | None:
        """With the quickest change to `rate` that fits."""
        s, present, _ = self.scaling.at(time)
        speed = np.abs(self.path.state(s + _FORESIGHT).v).max(axis=0) * abs(rate - present)
        usual = max(
            stopping_time(State(speed, speed, 0 * speed), limits.deceleration), _SHORTEST_RAMP
        )
        for factor in 1.3 ** np.arange(1 + math.log(_LONGEST_RAMP, 1.3)):
            trajectory = replace(self, scaling=self.scaling.toward(rate, time, usual * factor))
            if fits(trajectory.ramp()):
                return trajectory
        return None
