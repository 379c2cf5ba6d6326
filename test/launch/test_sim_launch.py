"""sim.launch.py under launch_testing. The package must be built with colcon and sourced."""

import time
import unittest

import pytest

pytest.importorskip("launch_ros")

import launch
import launch_testing
import rclpy
from ament_index_python import get_package_share_directory
from launch.launch_description_sources import PythonLaunchDescriptionSource
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from robodyn_ros.ros.transport.isolation import PrivateDomain

NAMES, GOAL = ["joint1", "joint2"], [0.3, 1.0]


@pytest.mark.launch_test
def generate_test_description():
    domain = PrivateDomain()
    path = f"{get_package_share_directory('robodyn_ros')}/launch/sim.launch.py"
    arguments = {"urdf": "two_link", "namespace": "arm", "lockstep": "true"}
    actions = [
        launch.actions.SetEnvironmentVariable("ROS_DOMAIN_ID", domain.environment["ROS_DOMAIN_ID"]),
        launch.actions.IncludeLaunchDescription(
            PythonLaunchDescriptionSource(path), launch_arguments=arguments.items()
        ),
        launch_testing.actions.ReadyToTest(),
    ]
    return launch.LaunchDescription(actions), {"domain": domain}


class TestRunning(unittest.TestCase):
    def test_the_arm_follows_a_trajectory(self, domain, proc_output):
        with domain.entered():
            rclpy.init()
            node = rclpy.create_node("test", namespace="arm")
        self.addCleanup(rclpy.shutdown)
        states = []
        node.create_subscription(JointState, "joint_states", states.append, 1)
        goals = node.create_publisher(JointTrajectory, "robodyn_controller/joint_trajectory", 1)
        proc_output.assertWaitFor("]: active", timeout=60)
        point = JointTrajectoryPoint(positions=GOAL)
        point.time_from_start.sec = 2
        deadline, sent = time.monotonic() + 60, False
        while not (states and list(states[-1].position) == pytest.approx(GOAL, abs=1e-5)):
            self.assertLess(time.monotonic(), deadline)
            if not sent and goals.get_subscription_count():
                goals.publish(JointTrajectory(joint_names=NAMES, points=[point]))
                sent = True
            rclpy.spin_once(node, timeout_sec=0.1)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_both_nodes_exit_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
