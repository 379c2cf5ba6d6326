"""Keeps the arm moving, from a process of its own. With "trouble", it also burdens the node."""

import sys
from itertools import cycle
from time import monotonic

import numpy as np
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import serialize_message

from robodyn_ros.control.planning.goals import JointGoal, PoseGoal
from robodyn_ros.description import BUNDLED
from robodyn_ros.motion import Waypoints
from robodyn_ros.ros import CONTROLLER
from robodyn_ros.ros.transport import qos
from robodyn_ros.ros.transport.messages import GOAL_TOPICS, message_of
from robodyn_ros.ros.transport.running import Process

NAMES = tuple(f"panda_joint{k}" for k in range(1, 8))
HOME = np.array(BUNDLED["panda"].home)
_GOAL_PERIOD = 2.0  # s


def _trajectory(direction: float, points: int) -> bytes:
    """It outlasts the next goal, so that each goal comes in mid-motion."""
    times = np.linspace(2.5, 12.5, points)
    positions = HOME + direction * 0.4 * np.cos(0.2 * np.pi * (times - 2.5))[:, None]
    return bytes(serialize_message(message_of(JointGoal(NAMES, Waypoints(times, positions)))))


def main(trouble: bool) -> None:
    with Process() as process:
        node = process.create_node("user")
        joints, poses = (
            node.create_publisher(kind, f"{CONTROLLER}/{topic}", qos.QUEUED)
            for topic, kind, _ in (GOAL_TOPICS[JointGoal], GOAL_TOPICS[PoseGoal])
        )
        goals = cycle([_trajectory(sign, 10_000 if trouble else 10) for sign in (1, -1)])
        unreachable = message_of(PoseGoal(np.array([2.0, 0, 0.5, 1, 0, 0, 0])))
        parameters = node.create_client(SetParameters, f"{CONTROLLER}/set_parameters")
        bandwidths, answer, due = cycle([40.0, 45.0]), None, 0.0
        while not process.stopping:
            if monotonic() > due and joints.get_subscription_count():
                joints.publish(next(goals))
                due = monotonic() + _GOAL_PERIOD
            if trouble and parameters.service_is_ready() and (answer is None or answer.done()):
                change = Parameter("gains.bandwidth", value=next(bandwidths)).to_parameter_msg()
                answer = parameters.call_async(SetParameters.Request(parameters=[change]))
                poses.publish(unreachable)
            process.spin(0.05)


if __name__ == "__main__":
    main(sys.argv[1:] == ["trouble"])
