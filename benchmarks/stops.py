"""How long a stop takes to be answered while the node plans a long goal."""

from time import monotonic

import numpy as np
from control_msgs.action import FollowJointTrajectory
from rclpy.action import ActionClient
from rclpy.serialization import serialize_message
from std_srvs.srv import SetBool

from robodyn_ros.control.planning.goals import PathGoal
from robodyn_ros.motion import Waypoints
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.ros.tools.sandbox import Sandbox
from robodyn_ros.ros.transport.messages import message_of
from robodyn_ros.testing.stand import Stand

from .page import machine, report, table
from .planners import Plan
from .plans import message

_NODE = "robodyn_controller"


def _wave(start: np.ndarray, count: int) -> Plan:
    t = 0.01 * np.arange(1, count + 1)[:, None]
    w = 2 * np.pi * round(t[-1, 0] / 10) / t[-1, 0]
    rows = 0.1 * (1 - np.cos(w * t)), 0.1 * w * np.sin(w * t), 0.1 * w * w * np.cos(w * t)
    return Plan(t[:, 0], start + rows[0], *(np.tile(x, len(start)) for x in rows[1:]))


def _waits(kind: str, count: int) -> list[float]:
    """Of the first cancel, and of each disabling from then on until the goal is planned."""
    with Sandbox() as sandbox:
        arm = Stand(sandbox)()
        names, start = arm.joint_names, arm.advance(0.01).positions[-1]
        action = ActionClient(arm.node, FollowJointTrajectory, f"{_NODE}/follow_joint_trajectory")
        sandbox.until(action.server_is_ready, "the action")
        sandbox.call(SetBool, f"{_NODE}/enable", data=True)
        first = FollowJointTrajectory.Goal(trajectory=message(names, _wave(start, 1000)))
        sandbox.until((running := action.send_goal_async(first)).done, "an answer")
        if kind == "action":
            goal = FollowJointTrajectory.Goal(trajectory=message(names, _wave(start, count)))
            action.send_goal_async(goal)
        else:
            poses = np.tile(pose_of(arm.tool_poses(start)), (2, 1))
            path = Waypoints(np.array([1.0, 0.01 * count]), poses)
            cartesian = kind == "cartesian_trajectory"
            long = message_of(PathGoal(path)) if cartesian else message(names, _wave(start, count))
            publisher = arm.node.create_publisher(type(long), f"{_NODE}/{kind}", 1)
            sandbox.until(publisher.get_subscription_count, "a subscriber")
            publisher.publish(serialize_message(long))
        began = monotonic()
        sandbox.until(lambda: monotonic() > began + 1e-5 * count, "the goal to arrive")
        asked = monotonic()
        sandbox.until(running.result().cancel_goal_async().done, "the cancel")
        waits = [monotonic() - asked]
        while sandbox.reports[_NODE]["goals_accepted"] == "1":
            assert not (refusal := sandbox.reports[_NODE]["last_refusal"]), refusal
            asked = monotonic()
            # Enabling takes the same way as disabling, and lets the planning go on.
            sandbox.call(SetBool, f"{_NODE}/enable", data=True)
            waits.append(monotonic() - asked)
        assert arm.fault is None
        return [monotonic() - began, waits[0], np.median(waits), max(waits)]


def main() -> None:
    goals = {
        "A Cartesian path of 590 s": ("cartesian_trajectory", 59_000),
        "10,000 points on the topic": ("joint_trajectory", 10_000),
        "10,000 points by the action": ("action", 10_000),
        "200,000 points on the topic": ("joint_trajectory", 200_000),
        "200,000 points by the action": ("action", 200_000),
    }
    rows = [[name, *(f"{1e3 * x:,.0f}" for x in _waits(*goal))] for name, goal in goals.items()]
    head = ["While it plans; ms", "The planning", "A cancel", "A service, median", "Worst"]
    report("stops", f"{table(head, rows)}\n\n{machine('numpy')}")


main()
