"""A controller's goals, targets and tool poses, from the messages of a bag."""

import math
from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from .log import Goals, Points

POSE, STATUS = "geometry_msgs/msg/PoseStamped", "action_msgs/msg/GoalStatusArray"
JOINT_GOAL = "trajectory_msgs/msg/JointTrajectory"
PATH_GOAL = "trajectory_msgs/msg/MultiDOFJointTrajectory"
GOAL_KINDS = POSE, JOINT_GOAL, PATH_GOAL, STATUS

_OUTCOMES = {4: "succeeded", 5: "cancelled", 6: "aborted"}  # by action_msgs/GoalStatus
_OPEN = "unfinished"


class GoalMessages:
    """Those of one controller."""

    def __init__(self) -> None:
        self._joints = defaultdict[tuple[str, ...], "array[float]"](lambda: array("d"))
        self._poses = defaultdict[str, "array[float]"](lambda: array("d"))
        self._measured = defaultdict[str, "array[float]"](lambda: array("d"))
        self._starts: list[float] = []
        self._forces: list[tuple[float, float]] = []
        self._outcomes: dict[bytes, str] = {}

    def add(self, topic: str, kind: str, arrival: float, message: Any) -> None:
        if kind == STATUS:
            if topic.startswith("follow_joint_trajectory/"):
                self._add_statuses(arrival, message.status_list)
            return
        stamp, frame = _seconds(message.header.stamp), message.header.frame_id.removeprefix("/")
        if kind == POSE:
            pose = _pose(message.pose.position, message.pose.orientation)
            if topic == "current_pose":
                self._measured[frame].extend((arrival, stamp, 0.0, *pose))
            else:
                self._starts.append(arrival)
                self._poses[frame].extend((arrival, 0.0, 0.0, *pose))
        elif topic == "servo_joints":
            self._starts.append(arrival)
            if len(message.position) == len(message.name) > 0:
                self._joints[tuple(message.name)].extend((arrival, 0.0, 0.0, *message.position))
        elif topic != "guided_trajectory":
            self._starts.append(arrival)
            for point in message.points:
                head = arrival, stamp, _seconds(point.time_from_start)
                if kind == PATH_GOAL and len(point.transforms) == 1:
                    (X,) = point.transforms
                    self._poses[frame].extend((*head, *_pose(X.translation, X.rotation)))
                elif kind == JOINT_GOAL and len(point.positions) == len(message.joint_names) > 0:
                    self._joints[tuple(message.joint_names)].extend((*head, *point.positions))

    def add_wrench(self, arrival: float, wrench: Sequence[float]) -> None:
        self._forces.append((arrival, math.hypot(*wrench[:3])))

    def goals(self) -> Goals:
        joints = {names: _points(rows, len(names)) for names, rows in self._joints.items()}
        poses = {frame: _points(rows, 7) for frame, rows in self._poses.items()}
        return Goals(joints, poses, sorted(self._starts), self._forces, [*self._outcomes.values()])

    def tool_poses(self) -> dict[str, Points]:
        return {frame: _points(rows, 7) for frame, rows in self._measured.items()}

    def _add_statuses(self, arrival: float, statuses: Sequence[Any]) -> None:
        """The list also repeats goals that ended before the recording."""
        for each in statuses:
            key, outcome = bytes(each.goal_info.goal_id.uuid), _OUTCOMES.get(each.status, _OPEN)
            if key not in self._outcomes and outcome == _OPEN:
                self._starts.append(arrival)
            if key in self._outcomes or outcome == _OPEN:
                self._outcomes[key] = outcome


def _seconds(time: Any) -> float:
    return float((time.sec * 1_000_000_000 + time.nanosec) * 1e-9)


def _pose(p: Any, q: Any) -> tuple[float, ...]:
    return p.x, p.y, p.z, q.x, q.y, q.z, q.w


def _points(numbers: "array[float]", width: int) -> Points:
    rows = np.frombuffer(numbers).reshape(-1, 3 + width)
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    return Points(rows[:, 0], rows[:, 1], rows[:, 2], rows[:, 3:])
