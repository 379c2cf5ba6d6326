"""The configurations for real arms, against names and messages as their drivers have them."""

from pathlib import Path

import numpy as np
import pytest
from description.samples import frame, joint
from motions import tracking_error

from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.description import urdf_text
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.rig import LocalRig
from robodyn_ros.ros import CONTROLLER, SIMULATOR, launching
from robodyn_ros.ros.transport.arguments import Arguments

CONFIGS = Path(__file__).parents[2] / "config"
BIAS, PUSH = np.array([3, -2, 5, 0.1, 0.2, -0.1]), np.array([4.0, -7.0, 5.0, 0.0, 0.0, 0.0])
PAYLOAD = {"payload.mass": 2.0, "payload.com": [0.01, 0.02, 0.05]}
TIP = frame("tip") + joint("probe", "tool0", "tip", "fixed", '<origin xyz="0 0 0.2"/>', "")


def values(words, node):
    found = Arguments.of(["--ros-args", *words]).values(f"/{node}")
    return {name: value for name, value in found.items() if name != "use_sim_time"}


def simulation(given, controller=None, simulator=None, **both):
    ours, theirs = launching.simulation_arguments(given, CONFIGS)
    ours, theirs = values(ours, CONTROLLER), values(theirs, SIMULATOR)
    return LocalRig(both, ours | (controller or {}), theirs | (simulator or {}))


def hardware(given, description, controller=None, **both):
    """The controller as hardware.launch.py sets it up, on an arm whose sensor the test plays."""
    ours = values(launching.hardware_arguments(given, CONFIGS), CONTROLLER)
    arm = {name: ours[name] for name in ("tool_frame", "robot_adds_gravity", "armature")}
    both |= {"robot_description": description}
    ours |= {"start_enabled": True, **(controller or {})}
    return LocalRig(both, ours, arm | {"input": ours["output"], "sensor.present": False})


def hear(rig, frame_id, wrench, steps=1):
    for _ in range(steps):
        rig.host.set_wrench(frame_id, list(wrench))
        rig.advance(0.001)
    return np.array(rig.status.wrench)


def axes(rig, link):
    return rig.arm.pose(link, np.array(rig.status.posture))[:3, :3]


def in_axes(R, wrench):
    return (wrench.reshape(2, 3) @ R).ravel()


def franka(name):
    return urdf_text("panda").replace("panda_", f"{name}_")


def bend_the_wrist(rig, index):
    goal = np.array(rig.status.rest)
    goal[index] += 1.0
    assert tracking_error(rig, np.array(rig.status.rest), goal, 1.0) < 0.01


@pytest.mark.parametrize("name", ["fr3", "left_fr3", "fer", "panda"])
def test_franka_serves_each_name_of_the_arm(name):
    rig = hardware({"config": "franka", "tool_frame": f"{name}_link8"}, franka(name))
    assert rig.arm.names == tuple(f"{name}_joint{n}" for n in range(1, 8))
    rig.advance(0.1)
    bend_the_wrist(rig, 5)
    assert rig.fault is None


def test_franka_keeps_under_the_arm_s_torque_rate():
    ours = values(launching.hardware_arguments({"config": "franka"}, CONFIGS), CONTROLLER)
    assert "limits.effort_rate" in ours
    assert all(950 < rate < 1000 for rate in parse(ControllerSettings, ours).limits.effort_rate)


def test_franka_s_estimate_is_what_the_arm_applies_and_has_no_weight():
    tool = "fr3_hand_tcp"
    rig = hardware({"config": "franka", "tool_frame": tool}, franka("fr3"), **PAYLOAD)
    hear(rig, tool, BIAS, 100)
    rig.tare()
    bend_the_wrist(rig, 5)
    assert hear(rig, tool, BIAS - in_axes(axes(rig, tool), PUSH)) == pytest.approx(PUSH, abs=0.01)


def test_franka_without_a_hand_names_a_wrong_link_and_the_report_has_the_remedy():
    given = {"config": "franka", "tool_frame": "fr3_link8"}
    rig = hardware(given, franka("fr3"))
    hear(rig, "fr3_link2", PUSH)
    assert "'fr3_link2'" in rig.status.sensor and "set sensor.frame" in rig.status.sensor
    rig = hardware(given, franka("fr3"), {"sensor.frame": "fr3_link8"})
    applied = -in_axes(axes(rig, "fr3_link8"), PUSH)
    assert hear(rig, "fr3_link2", applied) == pytest.approx(PUSH, abs=0.01)


@pytest.mark.parametrize(
    ("prefix", "frame_id"),
    [("", "tool0_controller"), ("left_", "left_tool0_controller"), ("", "tool0")],
)
def test_ur_s_wrench_is_at_the_flange_and_has_no_weight(prefix, frame_id):
    tool = f"{prefix}tool0"
    text = urdf_text("ur5e").replace('"tool0"', f'"{tool}"')
    rig = hardware({"config": "ur", "tool_frame": tool}, text, **PAYLOAD)
    hear(rig, frame_id, BIAS, 100)
    rig.tare()
    bend_the_wrist(rig, 3)
    felt = hear(rig, frame_id, BIAS + in_axes(axes(rig, tool), PUSH))
    assert felt == pytest.approx(PUSH, abs=0.01) and rig.status.sensor == "in use"


@pytest.mark.parametrize(
    ("tip", "stated", "moment"),
    [("tip", {}, 2.0), ("tip", {"sensor.frame": "tip"}, 0.0), ("tool0_controller", {}, 0.0)],
    ids=["no TCP on the pendant", "a TCP named by the parameter", "a TCP in the file"],
)
def test_ur_s_wrench_is_carried_to_the_tip(tip, stated, moment):
    text = urdf_text("ur5e").replace("</robot>", TIP.replace('"tip"', f'"{tip}"') + "</robot>")
    rig = hardware({"config": "ur", "tool_frame": tip}, text, stated)
    felt = hear(rig, "tool0_controller", [10, 0, 0, 0, moment, 0])
    assert felt == pytest.approx([*(10 * axes(rig, tip)[:, 0]), 0, 0, 0], abs=1e-6)


def test_another_arm_s_wrench_is_not_taken_for_ours():
    rig = hardware({"config": "ur"}, urdf_text("ur5e"))
    hear(rig, "right_tool0_controller", PUSH)
    assert "unknown link 'right_tool0_controller'" in rig.status.sensor


@pytest.mark.parametrize("mounting", ["", "frame: panda_link0", "point: panda_link8"])
def test_the_simulator_s_sensor_is_read_rightly_whatever_the_real_one_is_like(tmp_path, mounting):
    path = tmp_path / "arm.yaml"
    path.write_text(f"/**/{CONTROLLER}: {{ros__parameters: {{sensor: {{use: true, {mounting}}}}}}}")
    rig = simulation({"config": f"franka,{path}"})
    rig.push(PUSH[:3], 1.0)
    rig.advance(0.05)
    assert rig.status.wrench == pytest.approx(PUSH, abs=0.01) and rig.status.sensor == "in use"


def test_a_sensor_of_your_own_beside_the_simulator_keeps_its_sign(tmp_path):
    path = tmp_path / "arm.yaml"
    path.write_text(f"/**/{SIMULATOR}: {{ros__parameters: {{sensor.present: false}}}}")
    rig = simulation({"config": f"franka,{path}"})
    assert hear(rig, "panda_link0", [0, 0, 5, 0, 0, 0])[2] == pytest.approx(-5)


def test_ur_s_sensor_is_heard_on_the_driver_s_topic(robodyn):
    from geometry_msgs.msg import WrenchStamped
    from rclpy.qos import qos_profile_system_default
    from sensor_msgs.msg import JointState

    from robodyn_ros.description import BUNDLED

    client, topic = robodyn.client, "force_torque_sensor_broadcaster/wrench"
    words = launching.hardware_arguments({"config": "ur", "urdf": "ur5e", "wrench": topic}, CONFIGS)
    client.start("controller", {"sensor.timeout": 60.0}, words)
    names = hardware({"config": "ur"}, urdf_text("ur5e")).arm.names
    state, wrench = JointState(name=names, position=BUNDLED["ur5e"].home), WrenchStamped()
    wrench.header.frame_id, wrench.wrench.force.z = "tool0_controller", -12.0
    states = client.node.create_publisher(JointState, "joint_states", qos_profile_system_default)
    wrenches = client.node.create_publisher(WrenchStamped, topic, qos_profile_system_default)
    felt = []
    client.node.create_subscription(WrenchStamped, f"{CONTROLLER}/external_wrench", felt.append, 1)

    def drive():
        state.header.stamp = wrench.header.stamp = client.node.get_clock().now().to_msg()
        wrenches.publish(wrench)
        states.publish(state)
        return felt and felt[-1].wrench.force.z and felt[-1]

    heard = client.until(drive, "the wrench")
    assert heard.header.frame_id == "tool0" and heard.wrench.force.z == pytest.approx(-12.0)
