"""From messages to goals, and back."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped, Transform, Twist, WrenchStamped
from trajectory_msgs.msg import (
    JointTrajectory,
    JointTrajectoryPoint,
    MultiDOFJointTrajectory,
    MultiDOFJointTrajectoryPoint,
)

from ...codegen import Array
from ...control.planning.goals import Goal, JointGoal, PathGoal, PoseGoal, WrenchGoal
from ...errors import ArgumentError
from ...motion.waypoints import FIELDS, Waypoints, require_count
from .wire import nanoseconds, time_message

_POINT_FIELDS = ("positions", "velocities", "accelerations", "effort")
_PART = 1000  # rows


def joint_goal(message: Any) -> JointGoal:
    names, points = tuple(message.joint_names), message.points
    require_count(len(points))
    if not names:
        raise ArgumentError("it names no joints")
    arrays = [
        _table([getattr(point, field) for point in points], len(names), field)
        for field in _POINT_FIELDS
    ]
    if arrays[0] is None and arrays[1] is None:
        raise ArgumentError("its points have neither positions nor velocities")
    positions = np.zeros((len(points), len(names))) if arrays[0] is None else arrays[0]
    waypoints = Waypoints(_times(points), positions, *arrays[1:])
    return JointGoal(names, waypoints, nanoseconds(message.header.stamp), arrays[0] is None)


def pose_goal(message: Any) -> PoseGoal:
    pose = _numbers(message.pose.position, message.pose.orientation)
    return PoseGoal(np.array(pose), message.header.frame_id)


def path_goal(message: Any) -> PathGoal:
    points = message.points
    require_count(len(points))
    if len(message.joint_names) > 1 or any(len(point.transforms) != 1 for point in points):
        raise ArgumentError("each point must have exactly one transform: the tool's")
    poses = [_numbers(p.transforms[0].translation, p.transforms[0].rotation) for p in points]
    twists, rates = (
        _table(
            [[x for t in getattr(p, field) for x in _numbers(t.linear, t.angular)] for p in points],
            6,
            field,
        )
        for field in ("velocities", "accelerations")
    )
    path = Waypoints(_times(points), np.array(poses), twists, rates)
    return PathGoal(path, message.header.frame_id, nanoseconds(message.header.stamp))


def wrench_goal(message: Any) -> WrenchGoal:
    wrench = _numbers(message.wrench.force, message.wrench.torque)
    return WrenchGoal(np.array(wrench), message.header.frame_id)


# The private topic, the message type and its reader, for each kind of goal.
GOAL_TOPICS: dict[type, tuple[str, Any, Callable[[Any], Goal]]] = {
    JointGoal: ("joint_trajectory", JointTrajectory, joint_goal),
    PoseGoal: ("target_pose", PoseStamped, pose_goal),
    PathGoal: ("cartesian_trajectory", MultiDOFJointTrajectory, path_goal),
    WrenchGoal: ("target_wrench", WrenchStamped, wrench_goal),
}


def message_of(goal: Goal) -> Any:
    message = GOAL_TOPICS[type(goal)][1]()
    if isinstance(goal, JointGoal):
        message.joint_names = list(goal.names)
        message.points = [_joint_point(goal.points, k) for k in range(len(goal.points.times))]
    elif isinstance(goal, PoseGoal):
        fill(goal.pose, message.pose.position, message.pose.orientation)
    elif isinstance(goal, PathGoal):
        message.points = [_path_point(goal.path, k) for k in range(len(goal.path.times))]
    else:
        fill(goal.wrench, message.wrench.force, message.wrench.torque)
    message.header.frame_id = getattr(goal, "frame", "")
    message.header.stamp = time_message(getattr(goal, "stamp", 0))
    return message


def _joint_point(points: Waypoints, k: int) -> Any:
    point = JointTrajectoryPoint(time_from_start=_duration(points.times[k]))
    for ours, theirs in zip(FIELDS, _POINT_FIELDS, strict=True):
        if (array := getattr(points, ours)) is not None:
            setattr(point, theirs, array[k].tolist())
    return point


def _path_point(path: Waypoints, k: int) -> Any:
    transform = Transform()
    fill(path.positions[k], transform.translation, transform.rotation)
    point = MultiDOFJointTrajectoryPoint(
        transforms=[transform], time_from_start=_duration(path.times[k])
    )
    for field, array in (("velocities", path.velocities), ("accelerations", path.accelerations)):
        if array is not None:
            twist = Twist()
            fill(array[k], twist.linear, twist.angular)
            setattr(point, field, [twist])
    return point


def _table(rows: Sequence[Sequence[float]], width: int, field: str) -> Array | None:
    """None if no point has this field."""
    if not any(map(len, rows)):
        return None
    for index, row in enumerate(rows):
        if len(row) != width:
            raise ArgumentError(f"point {index} has {len(row)} numbers in {field}, not {width}")
    # In parts, between which another thread may run.
    parts = (rows[first : first + _PART] for first in range(0, len(rows), _PART))
    return np.concatenate([np.array(part, dtype=float) for part in parts])


def _times(points: Sequence[Any]) -> Array:
    return np.array([1e-9 * nanoseconds(point.time_from_start) for point in points])


def _duration(seconds: float) -> Any:
    whole, nanosec = divmod(round(seconds * 1e9), 1_000_000_000)
    return Duration(sec=whole, nanosec=nanosec)


def _axes(part: Any) -> str:
    return "xyzw" if hasattr(part, "w") else "xyz"


def _numbers(*parts: Any) -> list[float]:
    return [getattr(part, axis) for part in parts for axis in _axes(part)]


def fill(values: Array, *parts: Any) -> None:
    places = [(part, axis) for part in parts for axis in _axes(part)]
    for (part, axis), value in zip(places, values.tolist(), strict=True):
        setattr(part, axis, float(value))
