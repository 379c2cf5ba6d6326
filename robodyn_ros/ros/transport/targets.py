"""The servo topics: from their bytes to targets, and from targets to messages."""

import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, MultiDOFJointTrajectory

from ...control.mailbox import Mailbox
from ...control.planning.goals import JointGoal, PathGoal, PoseGoal
from ...control.step.servo.records import Kind
from ...control.targets import Target, require_rows
from ...errors import ArgumentError
from ...logs.cdr import Cursor
from ...motion import Waypoints
from . import qos
from .messages import fill, message_of
from .polling import Inbox


def _joints(cursor: Cursor) -> Target:
    cursor.header()
    names, positions, velocities = cursor.names(), cursor.sequence(), cursor.sequence()
    if not positions and not velocities:
        raise ArgumentError("it has neither positions nor velocities")
    kind = Kind.JOINTS if positions else Kind.VELOCITY
    return Target(kind, np.array([positions or velocities]), names=names)


def _pose(cursor: Cursor) -> Target:
    frame = cursor.header()[1]
    return Target(Kind.POSE, np.array([cursor.numbers(7)]), frame=frame)


def _twist(cursor: Cursor) -> Target:
    frame = cursor.header()[1]
    return Target(Kind.TWIST, np.array([cursor.numbers(6)]), frame=frame)


def _chunk(kind: Kind, widths: Sequence[int]) -> Callable[[Cursor], Target]:
    """`widths` are those of the items in each of a point's lists, of which the first is used."""

    def read(cursor: Cursor) -> Target:
        (stamp, frame), names, rows, times = cursor.header(), cursor.names(), [], []
        size = len(names) if kind is Kind.JOINTS else widths[0]
        for index in range(require_rows(cursor.length())):
            row, *_ = map(cursor.sequence, widths)
            if len(row) != size:
                wanted = "one transform" if kind is Kind.POSE else f"{size} positions"
                raise ArgumentError(
                    f"point {index} has {len(row) // widths[0]}, and needs {wanted}"
                )
            rows.append(row)
            times.append(cursor.time())
        return Target(kind, np.array(rows), 1e-9 * np.array(times), names, frame, stamp)

    return read


# The type of message and its reader, by the private topic.
TARGET_TOPICS: dict[str, tuple[Any, Callable[[Cursor], Target]]] = {
    "servo_joints": (JointState, _joints),
    "servo_pose": (PoseStamped, _pose),
    "servo_twist": (TwistStamped, _twist),
    "servo_joint_chunk": (JointTrajectory, _chunk(Kind.JOINTS, (1, 1, 1, 1))),
    "servo_pose_chunk": (MultiDOFJointTrajectory, _chunk(Kind.POSE, (7, 6, 6))),
}


class TargetInbox:
    """`topics` are the full names of TARGET_TOPICS."""

    def __init__(self, node: Any, topics: Sequence[str]) -> None:
        self._readers = [(name, read) for name, (_, read) in TARGET_TOPICS.items()]
        self._inbox = Inbox(node, [x for x, _ in TARGET_TOPICS.values()], topics, qos.ANY_QUEUED)

    def deliver(self, mailbox: Mailbox) -> None:
        for topic, raw in self._inbox.waiting():
            name, read = self._readers[topic]
            try:
                mailbox.aim(read(Cursor(raw)))
            except (ArgumentError, struct.error) as error:
                mailbox.targets.drop(f"{name}: {error}")


def addressed(target: Target) -> tuple[str, Any]:
    """The private topic for it, and the message."""
    kind, row, names = target.kind, target.values[0], list(target.names)
    if target.times is not None:
        points = Waypoints(target.times, target.values)
        if kind is Kind.JOINTS:
            return "servo_joint_chunk", message_of(JointGoal(target.names, points, target.stamp))
        return "servo_pose_chunk", message_of(PathGoal(points, target.frame, target.stamp))
    if kind is Kind.POSE:
        return "servo_pose", message_of(PoseGoal(row, target.frame))
    if kind is Kind.TWIST:
        message = TwistStamped()
        message.header.frame_id = target.frame
        fill(row, message.twist.linear, message.twist.angular)
        return "servo_twist", message
    field = "position" if kind is Kind.JOINTS else "velocity"
    return "servo_joints", JointState(name=names, **{field: row.tolist()})
