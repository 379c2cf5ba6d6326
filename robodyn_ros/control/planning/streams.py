"""Recognises goals that are really a stream, and turns them into targets for the servo stage.

A single goal keeps its checks and may be refused. Only what plainly continues a motion is clamped.
"""

import numpy as np

from ...codegen import Array
from ...motion.poses import pose_of
from ...motion.short_goals import HORIZON
from ..status import Status
from ..step.servo.records import Kind
from ..targets import MAX_ROWS, Target
from .goals import JointGoal

_NEAR = 0.15  # rad or m
_LEAD = 0.005  # s, as a planned goal has before it leaves the present motion
_POSE_INTERVAL = 0.25  # s
_NEAR_PLACE, _NEAR_TURN = 0.1, 0.5  # m, and about as many rad


class Streams:
    def __init__(self, names: tuple[str, ...], continuous: list[bool]) -> None:
        self._names, self._continuous = names, np.array(continuous)
        self._joints: tuple[float, Array] = -np.inf, np.zeros(len(names))  # the last, and when
        self._pose: tuple[float, Array] = -np.inf, np.eye(4)

    def of_joints(
        self, goal: JointGoal, places: list[int], wait: float, status: Status
    ) -> Target | None:
        """`wait` is the time from now to the goal's own zero."""
        points, times = goal.points, goal.points.times + wait
        if not -HORIZON * bool(status.stream) - 1e-6 < times[-1] <= HORIZON:
            return None
        if goal.rates_only:
            assert points.velocities is not None
            row, flags = points.velocities[-1:], (True, True, False)
            due = np.maximum(times[-1:], _LEAD)
            return Target(Kind.VELOCITY, row, due, goal.names, single=True, flags=flags)
        here = status.state.q - status.turns
        q, v = here.copy(), np.zeros_like(here)
        q[places] = points.positions[-1]
        if points.velocities is not None:
            v[places] = points.velocities[-1]
        (when, last), self._joints = self._joints, (status.time, q)
        recent = 0 < status.time - when < HORIZON + times[-1]
        gaps = np.array([q - x for x in ([here, last] if recent else [here])])
        gaps = np.where(self._continuous, (gaps + np.pi) % (2 * np.pi) - np.pi, gaps)
        if not (np.abs(gaps) <= _NEAR + HORIZON * np.abs(v)).all(axis=1).any():
            return None
        single, flags = len(times) == 1, (points.velocities is not None, True, False)
        rows, due = points.positions[-MAX_ROWS:], times[-MAX_ROWS:] + _LEAD * single
        return Target(Kind.JOINTS, rows, due, goal.names, single=single, flags=flags)

    def of_pose(self, pose: Array, status: Status) -> Target | None:
        """A pose that is only sent again and again is one goal."""
        (when, last), self._pose = self._pose, (status.time, pose)
        streaming, gap = status.stream is Kind.POSE, pose - last
        recent = status.time - when < _POSE_INTERVAL and (streaming or when < status.time)
        near = (
            np.linalg.norm(gap[:3, 3]) < _NEAR_PLACE
            and np.linalg.norm(gap[:3, :3]) < np.sqrt(2) * _NEAR_TURN
        )
        if recent and near and (streaming or gap.any()):
            return Target(Kind.POSE, pose_of(pose)[None], flags=(False, False, True))
        return None
