"""The controller, enabled, beside a Gazebo that you start yourself. See docs/gazebo.md."""

import atexit
import tempfile
from pathlib import Path

import yaml

from robodyn_ros.ros import CONTROLLER, launching
from robodyn_ros.ros.launch_actions import description, node, ros2_control, rviz

CONFIGS = Path(__file__).parents[1] / "config"
ARGUMENTS = {name: words for name, words in launching.ARGUMENTS.items() if name != "clock"} | {
    "via": "bridge (default) for ros_gz_bridge, or ros2_control for gz_ros2_control",
    "world": "For the bridge: the world's name in Gazebo. Default: empty",
    "model": "For the bridge: the model's name in Gazebo. Default: the robot's",
}


def nodes(given):
    words, topics = launching.gazebo_arguments(given, CONFIGS)
    folder = tempfile.TemporaryDirectory(prefix="robodyn-")
    atexit.register(folder.cleanup)
    bridge = Path(folder.name, "bridge.yaml")
    bridge.write_text(yaml.safe_dump(topics))
    started = [
        node(given, "robodyn_ros", CONTROLLER, ros_arguments=words),
        node(given, "ros_gz_bridge", "parameter_bridge", parameters=[{"config_file": str(bridge)}]),
    ]
    if given["via"] == "ros2_control":
        started += ros2_control(given)
    return started + rviz(given, CONFIGS, words)


def generate_launch_description():
    return description(ARGUMENTS, nodes)
