import numpy as np
import pytest
from contact import points, press
from motions import HOME

pytest.importorskip("rclpy")

from geometry_msgs.msg import WrenchStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from topics import CONTROLLER, record
from trajectory_msgs.msg import JointTrajectory


def test_a_tared_sensor_regulates_a_force_and_a_guided_motion_is_published(client, robodyn):
    felt = record(client, WrenchStamped, f"{CONTROLLER}/external_wrench")
    plant = {
        "sensor.weighs": True,
        "sensor.frame": "panda_link8",
        "sensor.bias": [2, 0, 3, 0, 0, 0],
    }
    rig = robodyn(controller={"wrench_timeout": 60}, simulator=plant)
    rig.advance(0.2)
    rig.tare()
    level = points(rig, HOME)[2] - 0.002
    rig.alter({"contact.planes": [0, 0, level, 0, 0, 1]})
    rig.retune({"mode": "hybrid"})
    press(rig, 15)
    depth = level - points(rig, rig.advance(1.0).positions[-1])[2]
    assert 2e4 * depth == pytest.approx(15, abs=0.1)
    client.until(lambda: felt and felt[-1].header.stamp.sec == 1, "the wrench")
    force = felt[-1].wrench.force
    assert felt[-1].header.frame_id == "panda_hand_tcp"
    assert np.linalg.norm([force.x, force.y, force.z]) == pytest.approx(15, abs=0.5)
    assert client.report(CONTROLLER, mode="hybrid")["sensor"] == "in use"

    rig.retune({"mode": "guide"})
    rig.push([0, 0, 3], 0.3)
    led = rig.advance(1.5).positions[-1]
    rig.retune({"mode": "joint"})
    motions, latched = [], QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    topic = f"{CONTROLLER}/guided_trajectory"
    client.node.create_subscription(JointTrajectory, topic, motions.append, latched)
    client.until(lambda: motions, "the guided motion")
    assert list(motions[0].points[-1].positions) == pytest.approx(led, abs=5e-3)
    rig.advance(0.2)
    assert rig.replay() > 1 and rig.fault is None
