"""`robodyn plot`"""

import argparse
from pathlib import Path

from ..files import require_new, unused, write_new
from ..logs.log_plot import log_report
from ..logs.reading import read_log
from ..parameters.arm import described_arm
from ..parameters.declarations import parse
from ..parameters.robot_settings import RobotSettings
from .options import add_log_options, logged_robot
from .reporting import ProgressLine
from .tables import print_sections


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_log_options(parser)
    parser.add_argument("--out", metavar="FILE", help="a PNG (default: the log's name, numbered)")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def run(arguments: argparse.Namespace) -> int:
    source = Path(arguments.log).absolute()
    path = Path(arguments.out or unused(Path(f"{source.stem}.png")))
    require_new(path, overwrite=arguments.force)
    log, arm = read_log(source, arguments.topic, ProgressLine()), None
    if arguments.urdf or log.description:
        arm = described_arm(parse(RobotSettings, logged_robot(arguments, log.description)))
    picture, lines = log_report(log, arm, source.name)
    if log.goals.poses and not (arm or log.tool_poses):
        lines.append("The log has targets for the tool; pass --urdf to see the error to them.")
    write_new(path, picture, overwrite=arguments.force)
    print_sections([*lines, f"Plot: {path}"])
    return 0
