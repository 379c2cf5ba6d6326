"""The options that name a robot, which several commands share."""

import argparse

from ..description import BUNDLED, examine
from ..robot.setup import likely_tool, xacro_arguments


def add_robot_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tool-frame", metavar="LINK", help="the link at the end of the arm")
    parser.add_argument(
        "--xacro-arg",
        action="append",
        default=[],
        metavar="NAME:=VALUE",
        help="an argument of the xacro file; may be repeated",
    )


def robot_values(source: str, arguments: argparse.Namespace) -> dict[str, object]:
    """A node's parameters. Without --tool-frame, the tool is guessed."""
    tool = arguments.tool_frame
    if not tool and source in BUNDLED:
        tool = BUNDLED[source].tool_frame
    elif not tool:
        tool = likely_tool(examine(source, xacro_args=xacro_arguments(arguments.xacro_arg)).model)
        print(f"Taking {tool} as the tool; --tool-frame names another link.")
    return {"urdf": source, "xacro_args": arguments.xacro_arg, "tool_frame": tool}
