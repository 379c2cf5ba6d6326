"""What the launch files share. Only they import it, since it needs launch_ros."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from . import launching
from .launching import Given


def description(arguments: Mapping[str, str], nodes: Callable[[Given], list[Any]]) -> Any:
    """`arguments` has the meaning of each. `nodes` gets their values."""

    def start(context: Any) -> list[Any]:
        return nodes({name: context.launch_configurations[name] for name in arguments})

    declared = [
        DeclareLaunchArgument(k, default_value="", description=v) for k, v in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def node(given: Given, package: str, executable: str, **options: object) -> Any:
    namespace = given["namespace"] or None
    return Node(
        package=package, executable=executable, namespace=namespace, output="screen", **options
    )


def ros2_control(given: Given) -> list[Any]:
    """The forward controller is activated last: without commands it would drop the arm."""
    listening, activating = launching.activation_commands(given)

    def activate(ended: Any, context: Any) -> list[Any]:
        heard = ended.returncode == 0 and not context.is_shutdown
        return [ExecuteProcess(cmd=activating, name="activation", output="screen")] if heard else []

    lines = ["joint_state_broadcaster"], [launching.FORWARD_CONTROLLER, "--inactive"]
    return [
        *(node(given, "controller_manager", "spawner", arguments=words) for words in lines),
        ExecuteProcess(cmd=listening, name="first_command", on_exit=activate),
    ]


def rviz(given: Given, configs: Path, controller: list[str], **options: object) -> list[Any]:
    """If it is asked for. `controller` is that node's command line."""
    if not (wanted := launching.rviz_wishes(given, controller)):
        return []
    moved = [
        (name, given[name.lstrip("/")])
        for name in ("joint_states", "/clock")
        if given.get(name.lstrip("/"))
    ]
    time, words = {"use_sim_time": wanted.use_sim_time}, ["-d", str(configs / "robodyn.rviz")]
    started = []
    if wanted.description:  # or else the robot's driver has a publisher already
        text = {"robot_description": ParameterValue(wanted.description, value_type=str)}
        name, words = "robot_state_publisher", [*words, "-f", wanted.root]
        started.append(
            node(given, name, name, parameters=[time | text], remappings=moved, **options)
        )
    window = node(
        given, "rviz2", "rviz2", arguments=words, parameters=[time], remappings=moved, **options
    )
    return [*started, window]
