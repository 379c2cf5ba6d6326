"""The tolerances of a goal of the action, and how it ends."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...codegen import Array
from ...errors import ArgumentError, unknown_name
from ...parameters.arm import Arm
from ..settings import ControllerSettings
from ..status import Status

_GOAL_TIME = 3.0  # s, where none is set: a goal must not wait for ever
_DISABLED = -1.0
_QUANTITIES = "position", "velocity"


class Code(IntEnum):
    """As in FollowJointTrajectory's result."""

    SUCCESSFUL = 0
    INVALID_GOAL = -1
    PATH_TOLERANCE_VIOLATED = -4
    GOAL_TOLERANCE_VIOLATED = -5


class Outcome(NamedTuple):
    code: Code
    words: str
    cancelled: bool = False


class GoalTolerances(NamedTuple):
    """A goal's own tolerances. A positive one overrides, 0 keeps the default and -1 disables."""

    path: Sequence[tuple[str, float, float]] = ()  # the joint, position and velocity
    goal: Sequence[tuple[str, float, float]] = ()
    goal_time: float = 0.0


class Tolerances(NamedTuple):
    """Infinite where there is none."""

    path: Array  # rows of position and velocity
    goal: Array
    goal_time: float


def tolerances_of(arm: Arm, settings: ControllerSettings, requested: GoalTolerances) -> Tolerances:
    given, tables = settings.constraints, np.full((2, 2, len(arm.names)), np.inf)
    tables[1, 1] = given.stopped_velocity_tolerance or np.inf
    for table, defaults, own in zip(
        tables, (given.trajectory, given.goal), (requested.path, requested.goal), strict=True
    ):
        for name, *numbers in [*defaults, *own]:
            if name not in arm.names:
                raise ArgumentError(
                    f"a tolerance names an {unknown_name('joint', name, arm.names)}"
                )
            column = table[:, arm.names.index(name)]
            column[: len(numbers)] = [*map(_overridden, column, np.array(numbers))]
    return Tolerances(
        tables[0], tables[1], _overridden(given.goal_time or _GOAL_TIME, requested.goal_time)
    )


def _overridden(default: float, given: float) -> float:
    if not (given >= 0 or given == _DISABLED):
        raise ArgumentError(f"a tolerance must be positive, 0 or -1, not {given:g}")
    return np.inf if given == _DISABLED else given or default


@dataclass(eq=False)
class ActiveGoal:
    names: tuple[str, ...]
    tolerances: Tolerances
    outcome: Outcome | None = None
    on_end: Callable[[Outcome], None] | None = None
    _arrived: bool = False

    def judge(self, status: Status, arrival: float, *, dropped: bool) -> Outcome | None:
        """`arrival` is when the reference gets to the goal. `dropped`: the loop follows no more."""
        if status.fault:
            return Outcome(Code.GOAL_TOLERANCE_VIOLATED, f"fault: {status.fault}")
        if dropped or not status.enabled:
            return Outcome(Code.INVALID_GOAL, status.dropped)
        error = np.subtract(status.reference, status.measured)
        if not self._arrived:
            worst = np.array([status.peak_errors, np.abs(error[1])])
            if words := self._violation(worst, self.tolerances.path):
                return Outcome(Code.PATH_TOLERANCE_VIOLATED, f"on the path, {words}")
        self._arrived = status.time >= arrival
        if not self._arrived:
            return None
        if not (words := self._violation(np.abs(error), self.tolerances.goal)):
            return Outcome(Code.SUCCESSFUL, "the goal is reached")
        late = status.time - arrival
        if late > self.tolerances.goal_time:
            return Outcome(Code.GOAL_TOLERANCE_VIOLATED, f"{late:.3g} s after the end, {words}")
        return None

    def end(self, outcome: Outcome) -> None:
        assert self.outcome is None
        self.outcome = outcome
        if self.on_end:
            self.on_end(outcome)

    def _violation(self, errors: Array, tolerances: Array) -> str | None:
        row, k = np.unravel_index((errors / tolerances).argmax(), errors.shape)
        if errors[row, k] <= tolerances[row, k]:
            return None
        return (
            f"joint {self.names[k]!r} has a {_QUANTITIES[row]} error of {errors[row, k]:.3g}, and "
            f"its tolerance is {tolerances[row, k]:g}"
        )
