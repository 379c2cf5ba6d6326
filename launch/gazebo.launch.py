"""The controller, enabled, beside a Gazebo that you start yourself. See docs/gazebo.md."""

import atexit
import tempfile
from pathlib import Path

import yaml
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from robodyn_ros.ros import CONTROLLER, launching

ARGUMENTS = {name: words for name, words in launching.ARGUMENTS.items() if name != "clock"} | {
    "via": "bridge (default) for ros_gz_bridge, or ros2_control for gz_ros2_control",
    "world": "For the bridge: the world's name in Gazebo. Default: empty",
    "model": "For the bridge: the model's name in Gazebo. Default: the robot's",
}


def nodes(context):
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    words, topics = launching.gazebo_arguments(given, Path(__file__).parents[1] / "config")
    folder = tempfile.TemporaryDirectory(prefix="robodyn-")
    atexit.register(folder.cleanup)
    bridge = Path(folder.name, "bridge.yaml")
    bridge.write_text(yaml.safe_dump(topics))
    common = {"namespace": given["namespace"] or None, "output": "screen"}
    started = [
        Node(package="robodyn_ros", executable=CONTROLLER, ros_arguments=words, **common),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            parameters=[{"config_file": str(bridge)}],
            **common,
        ),
    ]
    if given["via"] == "ros2_control":
        names = ["joint_state_broadcaster", "effort_controller"]
        started.append(
            Node(package="controller_manager", executable="spawner", arguments=names, **common)
        )
    return started


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(k, default_value="", description=v) for k, v in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
