"""`robodyn franka`: the controller's node, with its loop inside libfranka's."""

import argparse
import json
from collections.abc import Mapping

from ..control.settings import ControllerSettings
from ..parameters.files import CONFIGS, controller_values
from ..ros.controller.franka.checks import require_library
from . import nodes
from .options import add_config_option, add_robot_options, config_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", metavar="HOST", help="the robot's IP address or name")
    add_config_option(parser, required=False)
    parser.add_argument(
        "--urdf", metavar="FILE", help="default: the config's, or the topic robot_description"
    )
    add_robot_options(parser)
    parser.add_argument(
        "--ros-args", nargs=argparse.REMAINDER, default=[], help="all that follows goes to the node"
    )


def run(arguments: argparse.Namespace) -> int:
    require_library()
    # The file's sensor is a topic of franka_ros2, which does not run beside this.
    facts = controller_values(CONFIGS / "franka.yaml", ControllerSettings)
    facts = {name: value for name, value in facts.items() if not name.startswith("sensor.")}
    options = {"tool_frame": arguments.tool_frame, "xacro_args": arguments.xacro_arg}
    given = {name: value for name, value in options.items() if value}
    if arguments.urdf:
        given |= {"urdf": arguments.urdf, "robot_description": ""}
    fixed = {"host": "franka", "robot_address": arguments.host, "start_enabled": False}
    return nodes.controller(
        [
            *("--ros-args", *_assignments(facts)),
            *(word for file in config_files(arguments) for word in ("--params-file", str(file))),
            *_assignments(given | {"output": "joint_state"}),
            *arguments.ros_args,
            *("--ros-args", *_assignments(fixed)),
        ]
    )


def _assignments(values: Mapping[str, object]) -> list[str]:
    texts = (f"{name}:={json.dumps(value, ensure_ascii=False)}" for name, value in values.items())
    return [word for text in texts for word in ("-p", text)]
