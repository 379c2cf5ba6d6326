"""Goals in plain arrays, for every way of driving an arm. A refusal raises ArgumentError."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import as_floats
from ..errors import ArgumentError
from ..motion import Waypoints
from ..motion.poses import matrix_of, pose_of
from ..robot.values import finite, positive
from .planning.goals import Goal, JointGoal, PoseGoal, WrenchGoal

_POSE_SLACK = 0.01  # passes a rotation that was typed with three decimals


class Verbs(ABC):
    @property
    @abstractmethod
    def joint_names(self) -> tuple[str, ...]: ...

    @abstractmethod
    def send(self, goal: Goal) -> None: ...

    def move(self, positions: ArrayLike, duration: float) -> None:
        """To rest there, by a quintic of `duration` in s."""
        goal = finite(positions, "positions", (len(self.joint_names),))[None]
        self.follow([positive(duration, "duration")], goal, 0 * goal, 0 * goal)

    def follow(
        self,
        times: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike | None = None,
        accelerations: ArrayLike | None = None,
    ) -> None:
        """Each array has a row for each time. Times are in s from now."""
        times = as_floats(times, "times")
        shape = len(finite(times, "times", (times.size,))), len(self.joint_names)
        given = {"velocities": velocities, "accelerations": accelerations}
        rates = (None if x is None else finite(x, name, shape) for name, x in given.items())
        points = Waypoints(times, finite(positions, "positions", shape), *rates)
        self.send(JointGoal(self.joint_names, points))

    def reach(self, pose: ArrayLike) -> None:
        """Move the tool there: 4x4, or xyz and an xyzw quaternion."""
        given = as_floats(pose, "pose")
        if given.shape not in ((4, 4), (7,)):
            raise ArgumentError(f"pose must be 4x4 or have 7 numbers, not {given.shape}")
        target = pose_of(finite(given, "pose", (4, 4))) if given.ndim == 2 else given
        if given.ndim == 2 and not np.abs(matrix_of(target) - given).max() < _POSE_SLACK:
            raise ArgumentError(
                "the upper left 3x3 of pose must be a rotation, and its last row 0, 0, 0, 1"
            )
        self.send(PoseGoal(target))

    def apply(self, wrench: ArrayLike) -> None:
        """What the tool shall apply, in the root's axes."""
        self.send(WrenchGoal(finite(wrench, "wrench", (6,))))
