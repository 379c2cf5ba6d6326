"""The controller with the simulator. With no arguments, on the bundled Panda."""

from pathlib import Path

from launch.actions import Shutdown

from robodyn_ros.ros import CONTROLLER, SIMULATOR, launching
from robodyn_ros.ros.launch_actions import description, node, rviz

CONFIGS = Path(__file__).parents[1] / "config"
ARGUMENTS = launching.ARGUMENTS | {
    "engine": "builtin, mujoco or gazebo",
    "lockstep": "true: wait for the answer to each state",
    "localhost_only": "false: let other machines, and any robot on them, see the simulation",
}


def nodes(given):
    lines = launching.simulation_arguments(given, CONFIGS)
    environment = launching.simulation_environment(given)
    ours = [
        node(given, "robodyn_ros", name, ros_arguments=words, env=environment, on_exit=Shutdown())
        for name, words in zip((CONTROLLER, SIMULATOR), lines, strict=True)
    ]
    return ours + rviz(given, CONFIGS, lines[0], env=environment)


def generate_launch_description():
    return description(ARGUMENTS, nodes)
