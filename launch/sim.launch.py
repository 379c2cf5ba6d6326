"""The controller with the simulator. With no arguments, on the bundled Panda."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from robodyn_ros.ros import CONTROLLER, SIMULATOR, launching

ARGUMENTS = launching.ARGUMENTS | {
    "engine": "builtin, mujoco or gazebo",
    "lockstep": "true: wait for the answer to each state",
    "localhost_only": "false: let other machines, and any robot on them, see the simulation",
}


def nodes(context):
    given = {name: context.launch_configurations[name] for name in ARGUMENTS}
    arguments = launching.simulation_arguments(given, Path(__file__).parents[1] / "config")
    return [
        Node(
            package="robodyn_ros",
            executable=executable,
            namespace=given["namespace"] or None,
            ros_arguments=words,
            env=launching.simulation_environment(given),
            output="screen",
            on_exit=Shutdown(),
        )
        for executable, words in zip((CONTROLLER, SIMULATOR), arguments, strict=True)
    ]


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(k, default_value="", description=v) for k, v in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
