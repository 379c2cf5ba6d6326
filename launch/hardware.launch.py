"""The controller alone. It sends nothing until ~/enable is called."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from robodyn_ros.ros import CONTROLLER, launching

ARGUMENTS = launching.ARGUMENTS | {
    "robot_adds_gravity": "true or false; required, here or in the config",
    "use_sim_time": "true for a simulator that publishes /clock",
}


def controller(context):
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    node = Node(
        package="robodyn_ros",
        executable=CONTROLLER,
        namespace=given["namespace"] or None,
        ros_arguments=launching.hardware_arguments(given, Path(__file__).parents[1] / "config"),
        output="screen",
    )
    return [node]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(k, default_value="", description=v) for k, v in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=controller)])
