"""Goals and targets in plain arrays, however an arm is driven. A refusal raises ArgumentError."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from math import dist, hypot
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..errors import ArgumentError
from ..motion import Waypoints
from ..robot.values import finite, positive
from ..spatial.rotation import quaternion_products
from .planning.goals import Goal, JointGoal, PathGoal, PoseGoal, WrenchGoal
from .step.servo.records import Kind
from .targets import Target

_POSE_SLACK = 0.01  # of each entry; passes a rotation that was typed with three decimals


class Verbs(ABC):
    @property
    @abstractmethod
    def joint_names(self) -> tuple[str, ...]: ...

    @abstractmethod
    def send(self, goal: Goal) -> None: ...

    @abstractmethod
    def aim(self, target: Target) -> None: ...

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

    def reach(self, pose: ArrayLike, times: ArrayLike | None = None) -> None:
        """Move the tool there: 4x4, or xyz and an xyzw quaternion.

        With `times` in s from now, a Cartesian trajectory with a pose for each.
        """
        due = _times(times)
        poses = _poses(pose, due)
        self.send(PoseGoal(poses[0]) if due is None else PathGoal(Waypoints(due, poses)))

    def apply(self, wrench: ArrayLike) -> None:
        """What the tool shall apply, in the root's axes."""
        self.send(WrenchGoal(finite(wrench, "wrench", (6,))))

    def servo_joints(self, positions: ArrayLike, times: ArrayLike | None = None) -> None:
        """A target. With `times` in s from now, a chunk with a row for each."""
        due, size = _times(times), len(self.joint_names)
        rows = _shaped(positions, "positions", (size,) if due is None else (len(due), size))
        self.aim(Target(Kind.JOINTS, rows.reshape(-1, size), due, self.joint_names))

    def servo_velocity(self, velocities: ArrayLike) -> None:
        """Of the joints, until the next target or servo.timeout."""
        row = _shaped(velocities, "velocities", (len(self.joint_names),))
        self.aim(Target(Kind.VELOCITY, row[None], None, self.joint_names))

    def servo_pose(self, pose: ArrayLike, times: ArrayLike | None = None) -> None:
        """A target for the tool. With `times` in s from now, a chunk with a pose for each."""
        due = _times(times)
        self.aim(Target(Kind.POSE, _poses(pose, due), due))

    def servo_twist(self, twist: ArrayLike) -> None:
        """Of the tool, in the root's axes, until the next target or servo.timeout."""
        self.aim(Target(Kind.TWIST, _shaped(twist, "twist", (6,))[None]))


def require_goal(goal: Goal) -> Goal:
    if not isinstance(goal, Goal):
        raise ArgumentError(f"{goal!r:.40} is no goal: use move, follow, reach or apply")
    return goal


def require_values(values: Mapping[str, object]) -> Mapping[str, object]:
    if not isinstance(values, Mapping) or not all(isinstance(x, str) for x in values):
        raise ArgumentError(f"values must map names of parameters to values, not {values!r:.40}")
    return values


def _shaped(value: ArrayLike, name: str, shape: tuple[int, ...]) -> Array:
    """No size is too large for a target, which is clamped."""
    array = as_floats(value, name)
    if array.shape != shape:
        raise ArgumentError(f"{name} must have the shape {shape}, not {array.shape}")
    return array


def _times(times: ArrayLike | None) -> Array | None:
    return None if times is None else finite(times, "times", (as_floats(times, "times").size,))


def _poses(pose: ArrayLike, times: Array | None) -> Array:
    """A row for each time, or else one row."""
    given = as_floats(pose, "pose")
    if times is None:
        return _pose(given)[None]
    if given.ndim < 2 or len(given) != len(times):
        raise ArgumentError(f"{len(times)} times need as many poses, not the shape {given.shape}")
    return np.reshape([*map(_pose, given)], (-1, 7))


def _pose(given: Array) -> Array:
    if given.shape not in ((4, 4), (7,)):
        raise ArgumentError(f"pose must be 4x4 or have 7 numbers, not {given.shape}")
    if given.ndim == 1:
        return given
    # On floats, which takes a fifth of the time that NumPy does. Streams come this way.
    *rows, last = given.tolist()
    products = cast("list[list[float]]", quaternion_products([row[:3] for row in rows]))
    largest = products[max(3, 0, 1, 2, key=lambda k: products[k][k])]
    length = hypot(*largest)
    x, y, z, w = [each / length for each in largest]
    rebuilt = (
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
        *(0, 0, 0, 1),
    )
    entries = *rows[0][:3], *rows[1][:3], *rows[2][:3], *last
    # The distance bounds each error, and is quicker to take. NaN fails both.
    if not dist(entries, rebuilt) < _POSE_SLACK and not all(
        abs(a - b) < _POSE_SLACK for a, b in zip(entries, rebuilt, strict=True)
    ):
        finite(given[:, :3], "pose", (4, 3))
        raise ArgumentError(
            "the upper left 3x3 of pose must be a rotation, and its last row 0, 0, 0, 1"
        )
    return np.array([rows[0][3], rows[1][3], rows[2][3], x, y, z, w])
