"""`robodyn identify`"""

import argparse
from pathlib import Path

from ..errors import ArgumentError
from ..files import require_new, write_new
from ..identification import report
from ..identification.fit import identify
from ..identification.samples import samples_of
from ..identification.training import train
from ..logs.log import Log, Series
from ..logs.reading import read_log
from ..parameters.arm import described_arm
from ..parameters.declarations import parse
from ..parameters.robot_settings import FORMAT_VERSION, RobotSettings
from .options import add_log_options, anchored, logged_robot
from .reporting import ProgressLine
from .tables import print_sections, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_log_options(parser)
    parser.add_argument("--out", default="fitted.yaml", metavar="FILE", help="default: %(default)s")
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    parser.add_argument("--links", action="store_true", help="fit each link, and not a payload")
    parser.add_argument("--residual", action="store_true", help="train a network on what is left")
    parser.add_argument(
        "--robot-adds-gravity",
        action="store_true",
        help="the efforts leave out the weight of the arm as its file describes it",
    )
    parser.add_argument("--commands", action="store_true", help="use the commands as the efforts")
    parser.add_argument("--joints", nargs="+", metavar="NAME", help="default: those up to the tool")
    parser.add_argument("--gravity", nargs=3, type=float, metavar="G", help="for a tilted base")


def run(arguments: argparse.Namespace) -> int:
    if arguments.links and arguments.robot_adds_gravity:
        raise ArgumentError(
            "--links cannot go with --robot-adds-gravity: the robot would go on adding the weight "
            "of its own model, and not that of the fitted links"
        )
    path, progress = Path(arguments.out), ProgressLine()
    plot, weights = (path.with_name(path.stem + suffix) for suffix in (".png", ".npz"))
    require_new(path, plot, *[weights] * arguments.residual, overwrite=arguments.force)
    log = read_log(Path(arguments.log), arguments.topic, progress)
    given = {"joints": arguments.joints, "gravity": arguments.gravity}
    robot = anchored(logged_robot(arguments, log.description) | given)
    arm = described_arm(parse(RobotSettings, robot))
    samples = samples_of(arm, _commanded(log, arm.names) if arguments.commands else log.states)
    del log
    adds = arguments.robot_adds_gravity
    fit = identify(arm, samples, links=arguments.links, robot_adds_gravity=adds, progress=progress)

    values = {"format_version": FORMAT_VERSION, **robot, "joints": [*arm.names], **fit.parameters()}
    if adds:
        values["payload.robot_adds_weight"] = False
    files, learnt = {}, None
    if arguments.residual:
        residual, learnt = train(fit, progress)
        files[weights], values["residual"] = residual.to_bytes(), str(weights.absolute())
    files |= {plot: report.picture(fit, learnt), path: report.parameter_file(values)}
    for file, content in files.items():
        write_new(file, content, overwrite=arguments.force)
    wrote = f"Wrote {', '.join(map(str, reversed(files)))}."
    print_sections(table(report.joint_rows(fit, learnt)), report.findings(fit), [wrote])
    return 0


def _commanded(log: Log, names: tuple[str, ...]) -> Series:
    """The states, each with the command that answered it."""
    if not log.commands or not len(log.commands.times):
        raise ArgumentError("the log has no joint_commands of type sensor_msgs/JointState")
    states = log.states.of(names)
    commands = log.commands.at(names, states.times)
    return Series(names, states.times, states.position, states.velocity, commands.effort)
