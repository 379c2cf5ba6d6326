"""`robodyn plot`"""

import argparse
from pathlib import Path

from ..files import require_new, unused, write_new
from ..logs.log import Needs
from ..logs.log_plot import log_report
from ..logs.reading import read_log
from ..parameters.arm import Arm, described_arm
from ..parameters.declarations import parse
from ..parameters.robot_settings import RobotSettings
from .log_options import add_table_options, layout_of
from .options import logged_robot
from .reporting import ProgressLine
from .tables import print_sections


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    parser.add_argument("--out", metavar="FILE", help="a PNG (default: the log's name, numbered)")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")


def run(arguments: argparse.Namespace) -> int:
    source = arguments.log[0].absolute()
    path = Path(arguments.out or unused(Path(f"{source.stem}.png")))
    require_new(path, overwrite=arguments.force)

    def described(description: str | None) -> Arm:
        return described_arm(parse(RobotSettings, logged_robot(arguments, description)))

    arm = described(None) if arguments.urdf else None
    layout, needs = layout_of(arguments, arm), Needs(("position", "effort"), precise=False)
    log = read_log(arguments.log, arguments.topic, ProgressLine(), layout=layout, needs=needs)
    if log.description and not arm:
        arm = described(log.description)
    picture, lines = log_report(log, arm, source.name)
    if log.goals.poses and not (arm or log.tool_poses):
        lines.append("The log has targets for the tool; pass --urdf to see the error to them.")
    write_new(path, picture, overwrite=arguments.force)
    print_sections([*lines, f"Plot: {path}"])
    return 0
