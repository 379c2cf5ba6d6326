"""A goal is sent once, so it must wait for the controller and not for any subscriber."""

from itertools import count

import pytest

pytest.importorskip("rclpy")

from browser import command
from topics import CONTROLLER, record
from trajectory_msgs.msg import JointTrajectory

from robodyn_ros.ros.tools.sending import reaches
from robodyn_ros.ros.transport import qos
from robodyn_ros.ros.transport.diagnostics import OK, Diagnostics

TOPIC = f"/{CONTROLLER}/joint_trajectory"


def test_send_waits_for_a_controller_that_subscribes_after_a_recorder(client, tmp_path):
    (tmp_path / "move.csv").write_text("time,j.position\n0,0\n1,0.5\n")
    overheard, goals, rounds = record(client, JointTrajectory, TOPIC), [], count()
    node = client.process.create_node(CONTROLLER)
    diagnostics = Diagnostics(node, CONTROLLER)

    def report():
        diagnostics.publish(OK, "active", {"goals_accepted": len(goals), "goals_refused": 0})
        if node.count_publishers(TOPIC) and next(rounds) == 40:
            node.create_subscription(JointTrajectory, TOPIC, goals.append, qos.QUEUED)

    node.create_timer(0.05, report)
    with command("send", tmp_path / "move.csv", env=client.domain.environment) as sender:
        client.until(lambda: sender.poll() is not None, "the sender to end")
        assert sender.returncode == 0 and len(goals) == 1
    assert client.until(lambda: overheard, "the recorder's copy") == goals


def test_subscribers_that_can_never_connect_are_not_waited_for(client):
    node, controller = client.node, client.process.create_node(CONTROLLER)
    publisher = node.create_publisher(JointTrajectory, TOPIC, qos.QUEUED)
    node.create_subscription(JointTrajectory, TOPIC, print, qos.LATCHED)
    record(client, JointTrajectory, TOPIC)
    client.until(publisher.get_subscription_count, "the recorder")
    assert not reaches(node, publisher, f"/{CONTROLLER}")
    controller.create_subscription(JointTrajectory, TOPIC, print, qos.QUEUED)
    client.until(lambda: reaches(node, publisher, f"/{CONTROLLER}"), "the controller")
