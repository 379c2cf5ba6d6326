"""`robodyn check`"""

import argparse
import json

from ..description import examine
from ..description.warnings import by_kind
from ..errors import ArgumentError
from ..parameters.arm import xacro_arguments
from ..robot.warnings import dynamic_doubts
from .check_file import file_report, print_file_report
from .options import add_config_option, add_robot_options

FORMAT_VERSION = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="a URDF, xacro or MJCF file, or a bundled robot"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, for scripts")
    parser.add_argument("--floating-base", action="store_true", help="let the base move freely")
    add_robot_options(parser)
    live = parser.add_argument_group("a running robot, to which nothing is sent")
    live.add_argument("--live", action="store_true", help="listen to its joint states")
    add_config_option(live, required=False)
    live.add_argument("--namespace", default="", help="the controller's")
    live.add_argument("--topic", default="joint_states", help="default: %(default)s")
    live.add_argument("--seconds", type=float, default=3.0, help="how long to listen (default: 3)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.live:
        return _run_live(arguments)
    if not arguments.file or arguments.config:
        raise ArgumentError("name a URDF, xacro or MJCF file, or pass --live for a running robot")
    found = examine(
        arguments.file,
        floating_base=arguments.floating_base,
        xacro_args=xacro_arguments(arguments.xacro_arg),
    )
    if arguments.tool_frame:
        found.model.link(arguments.tool_frame)
    doubts = by_kind([*found.doubts, *dynamic_doubts(found)])
    report = file_report(found, doubts)
    if arguments.json:
        _print_json(report)
    else:
        print_file_report(report, doubts)
    return 0


def _run_live(arguments: argparse.Namespace) -> int:
    from .check_live import live_report, print_live_report

    report = live_report(arguments)
    if arguments.json:
        _print_json(report)
    else:
        print_live_report(report)
    return 1 if report["problems"] else 0


def _print_json(report: dict[str, object]) -> None:
    print(json.dumps({"format_version": FORMAT_VERSION, **report}, indent=2, allow_nan=False))
