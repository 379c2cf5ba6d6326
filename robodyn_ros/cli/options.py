"""The options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..control.settings import ControllerSettings
from ..description import BUNDLED, examine, load_model_from_text
from ..errors import ArgumentError
from ..parameters.arm import likely_tool, xacro_arguments
from ..parameters.clearance import Clearance
from ..parameters.declarations import is_set, parse
from ..parameters.files import controller_values, merged, named_files


def add_robot_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tool-frame", metavar="LINK", help="the link at the end of the arm")
    parser.add_argument(
        "--xacro-arg",
        action="append",
        default=[],
        metavar="NAME:=VALUE",
        help="an argument of the xacro file; may be repeated",
    )


def add_config_option(parser: argparse._ActionsContainer, *, required: bool) -> None:
    parser.add_argument(
        "--config",
        action="append",
        default=[],
        required=required,
        metavar="FILE",
        help="parameter files, or names of bundled ones, with commas, as for the launch files; "
        "may be repeated, and later ones win",
    )


def config_files(arguments: argparse.Namespace) -> list[Path]:
    return [file for text in arguments.config for file in named_files(text)]


def configured(arguments: argparse.Namespace) -> dict[str, object]:
    """The controller's parameters from --config, where the robot's options win."""
    files = ((x, controller_values(x, ControllerSettings)) for x in config_files(arguments))
    values = merged(files, ControllerSettings)
    given = {"tool_frame": arguments.tool_frame, "xacro_args": arguments.xacro_arg}
    values |= {name: value for name, value in given.items() if value}
    return values | ({"urdf": arguments.urdf, "robot_description": ""} if arguments.urdf else {})


def configured_clearance(arguments: argparse.Namespace) -> Clearance:
    """From --config, which also gives the robot's options that were left out."""
    settings = parse(ControllerSettings, configured(arguments))
    arguments.urdf, arguments.tool_frame = settings.urdf, settings.tool_frame
    arguments.xacro_arg = [*settings.xacro_args]
    return settings.clearance


def robot_values(source: str, arguments: argparse.Namespace) -> dict[str, object]:
    """A node's parameters. Without --tool-frame, the tool is guessed."""
    tool = arguments.tool_frame
    if not tool and source in BUNDLED:
        tool = BUNDLED[source].tool_frame
    elif not tool:
        tool = likely_tool(examine(source, xacro_args=xacro_arguments(arguments.xacro_arg)).model)
        print(f"Taking {tool} as the tool; --tool-frame names another link.")
    return {"urdf": source, "xacro_args": arguments.xacro_arg, "tool_frame": tool}


def add_log_options(parser: argparse.ArgumentParser, **log: Any) -> None:
    parser.add_argument("log", metavar="LOG", help="a ROS 2 bag or a CSV file", **log)
    parser.add_argument("--urdf", metavar="FILE", help="default: the description in the bag")
    add_robot_options(parser)
    parser.add_argument("--topic", help="of the joint states, where there are several")


def logged_robot(arguments: argparse.Namespace, description: str | None) -> dict[str, object]:
    """As `robot_values`, where --urdf may be left to a description from elsewhere."""
    if arguments.urdf:
        return robot_values(arguments.urdf, arguments)
    if not description:
        raise ArgumentError("nothing gives the robot's description; pass --urdf")
    tool = arguments.tool_frame or likely_tool(load_model_from_text(description, warn=False))
    return {"robot_description": description, "tool_frame": tool}


def anchored(robot: dict[str, object]) -> dict[str, object]:
    """For a parameter file, which may be loaded from any folder."""
    source = str(robot.get("urdf", ""))
    path = (
        {"urdf": str(Path(source).expanduser().absolute())}
        if source and source not in BUNDLED
        else {}
    )
    return {name: value for name, value in (robot | path).items() if is_set(value)}


def number_between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:g} to {high:g}")
        return float(text)

    return number
