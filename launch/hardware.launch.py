"""The controller alone. It moves nothing until ~/enable is called."""

from pathlib import Path

from robodyn_ros.ros import CONTROLLER, launching
from robodyn_ros.ros.launch_actions import description, node, rviz

CONFIGS = Path(__file__).parents[1] / "config"
ARGUMENTS = launching.ARGUMENTS | {
    "host": "ros2_control: attach to the exported plugin. Default: the node's own loop",
    "robot_adds_gravity": "true or false; required, here or in the config",
    "use_sim_time": "true for a simulator that publishes /clock",
}


def nodes(given):
    words = launching.hardware_arguments(given, CONFIGS)
    return [
        node(given, "robodyn_ros", CONTROLLER, ros_arguments=words),
        *rviz(given, CONFIGS, words),
    ]


def generate_launch_description():
    return description(ARGUMENTS, nodes)
