"""The order of the steps with ros2_control: configure its controller, enable ours, activate."""

import re
from pathlib import Path

import pytest
import yaml

from robodyn_ros.ros import CONTROLLER, launching

ROOT = Path(__file__).parents[2]
CONFIGS = ROOT / "config"


def test_the_first_run_s_steps_work_in_their_order(robodyn):
    from rclpy.qos import qos_profile_system_default as default
    from sensor_msgs.msg import JointState
    from std_msgs.msg import Float64MultiArray
    from std_srvs.srv import SetBool

    page = (ROOT / "docs/first-run.md").read_text("utf-8").split("## Through topics")[1]
    stated = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    (name,) = re.findall(r"spawner (\w+) --inactive", page)
    (topic,) = re.findall(r"joint_commands:=(\S+)", page)
    joints = stated[f"/**/{name}"]["ros__parameters"]["joints"]
    given = {"config": "franka", "urdf": "panda", "joint_commands": topic}
    client = robodyn.client
    words = launching.hardware_arguments(given, CONFIGS)
    client.start("controller", {"faults.state_timeout": 60.0}, words)
    names = [joint.replace("fr3_", "panda_") for joint in joints]
    state = JointState(name=names, position=[0, -0.8, 0, -2.4, 0, 1.6, 0.8], velocity=[0.0] * 7)
    states = client.node.create_publisher(JointState, "joint_states", default)

    def publish():
        state.header.stamp = client.node.get_clock().now().to_msg()
        states.publish(state)

    def enable():
        return client.call(SetBool, f"{CONTROLLER}/enable", data=True)

    client.node.create_timer(0.01, publish)
    client.report(CONTROLLER)
    refusal = enable()
    assert not refusal.success and "spawner --inactive" in refusal.message

    # A configured controller has its subscription and parameters, also while it is inactive.
    receiver, commands = client.process.create_node(name), []
    receiver.declare_parameter("joints", names)
    receiver.create_subscription(Float64MultiArray, "~/commands", commands.append, default)
    client.until(lambda: enable().success, "enabling")
    client.until(lambda: commands, "a command")
    assert list(commands[0].data) == pytest.approx([0.0] * 7, abs=1e-6)


@pytest.mark.parametrize(
    ("given", "topic", "place"),
    [
        ({}, "/effort_controller/commands", ""),
        ({"namespace": "left"}, "/left/effort_controller/commands", "/left"),
        ({"namespace": "/left", "joint_commands": "/torques"}, "/torques", "/left"),
    ],
)
def test_gazebo_s_forward_controller_is_activated_after_the_first_command(given, topic, place):
    listening, activating = launching.activation_commands(given)
    assert topic in listening and f"{place}/controller_manager/switch_controller" in activating
    manager = yaml.safe_load((CONFIGS / "gazebo/controllers.yaml").read_text("utf-8"))
    (name,) = yaml.safe_load(activating[-1])["activate_controllers"]
    assert manager[name]["ros__parameters"]["interface_name"] == "effort"
    assert manager["controller_manager"]["ros__parameters"]["enforce_command_limits"] is False
