"""The fixture sends a goal once, so it must wait for the controller and not for any subscriber."""

import pytest

pytest.importorskip("rclpy")

from topics import CONTROLLER, record
from trajectory_msgs.msg import JointTrajectory

from robodyn_ros.ros.tools.rig import reaches
from robodyn_ros.ros.transport import qos

TOPIC = f"/{CONTROLLER}/joint_trajectory"


def test_subscribers_that_can_never_connect_are_not_waited_for(client):
    node, controller = client.node, client.process.create_node(CONTROLLER)
    publisher = node.create_publisher(JointTrajectory, TOPIC, qos.QUEUED)
    node.create_subscription(JointTrajectory, TOPIC, print, qos.LATCHED)
    record(client, JointTrajectory, TOPIC)
    client.until(publisher.get_subscription_count, "the recorder")
    assert not reaches(node, publisher, f"/{CONTROLLER}")
    controller.create_subscription(JointTrajectory, TOPIC, print, qos.QUEUED)
    client.until(lambda: reaches(node, publisher, f"/{CONTROLLER}"), "the controller")
