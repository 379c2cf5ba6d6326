"""`robodyn identify`"""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

from ..errors import ArgumentError, RobodynWarning
from ..files import require_new, write_new
from ..identification import report
from ..identification.efforts import Claims
from ..identification.fit import identify
from ..identification.samples import Samples, samples_of
from ..identification.training import train
from ..logs.commands import commanded_efforts
from ..logs.log import QUANTITIES, Log, Needs, Progress, Series
from ..logs.reading import read_log
from ..parameters.arm import Arm, described_arm
from ..parameters.declarations import parse
from ..parameters.robot_settings import FORMAT_VERSION, RobotSettings
from . import log_options
from .options import anchored, logged_robot, number_between
from .reporting import ProgressLine
from .tables import print_sections, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    log_options.add_table_options(parser)
    parser.add_argument("--out", default="fitted.yaml", metavar="FILE", help="default: %(default)s")
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    parser.add_argument(
        "--links",
        action=argparse.BooleanOptionalAction,
        help="fit each link, and not a payload; by default, whichever predicts better",
    )
    parser.add_argument("--residual", action="store_true", help="train a network on what is left")
    parser.add_argument(
        "--robot-adds-gravity",
        action="store_true",
        help="the efforts leave out the weight of the arm as its file describes it",
    )
    parser.add_argument("--commands", action="store_true", help="use the commands as the efforts")
    parser.add_argument("--command-topic", metavar="TOPIC", help="the same, from this topic")
    parser.add_argument("--joints", nargs="+", metavar="NAME", help="default: those up to the tool")
    parser.add_argument("--gravity", nargs=3, type=float, metavar="G", help="for a tilted base")
    parser.add_argument(
        "--known-payload",
        type=number_between(0, 1e4),
        metavar="KG",
        help="the mass at the tool, from which to fit the scales of efforts that are currents",
    )
    log_options.add_transmission_options(parser)


def run(arguments: argparse.Namespace) -> int:
    claims = Claims(
        arguments.robot_adds_gravity,
        bool(arguments.effort_scale),
        arguments.known_payload,
        arguments.links,
    )
    _require_compatible(claims)
    path, progress = Path(arguments.out), ProgressLine()
    plot, weights = (path.with_name(path.stem + suffix) for suffix in (".png", ".npz"))
    for log in arguments.log:
        if log.resolve() in [x.resolve() for x in (path, plot, *[weights] * arguments.residual)]:
            raise ArgumentError(f"the output would replace the log {log}; choose another --out")
    require_new(path, plot, *[weights] * arguments.residual, overwrite=arguments.force)
    robot, arm, samples = _read(arguments, progress)
    fit = identify(arm, samples, claims, progress=progress)

    values = {"format_version": FORMAT_VERSION, **robot, "joints": [*arm.names], **fit.parameters()}
    if claims.lack_gravity:
        values["payload.robot_adds_weight"] = False
    files, learnt = {}, None
    if arguments.residual:
        residual, learnt = train(fit, progress)
        files[weights], values["residual"] = residual.to_bytes(), str(weights.absolute())
    remarks = report.remarks(fit, log_options.transmission_of(arguments, arm).effort_scales)
    files |= {plot: report.picture(fit, learnt), path: report.parameter_file(values, remarks)}
    for file, content in files.items():
        write_new(file, content, overwrite=arguments.force)
    wrote = f"Wrote {', '.join(map(str, reversed(files)))}."
    rows = table(report.joint_rows(fit, learnt))
    print_sections(rows, report.findings(fit), report.cautions(fit), [wrote])
    return 0


def _require_compatible(claims: Claims) -> None:
    if claims.links and claims.lack_gravity:
        raise ArgumentError(
            "--links cannot go with --robot-adds-gravity: the robot would go on adding the weight "
            "of its own model, and not that of the fitted links"
        )
    if claims.payload_mass is not None and (claims.links or claims.lack_gravity):
        raise ArgumentError(
            "--known-payload cannot go with --links or --robot-adds-gravity: it finds the scales "
            "from the weight of the links as the file gives them"
        )


def _read(
    arguments: argparse.Namespace, progress: Progress
) -> tuple[dict[str, object], Arm, Samples]:
    """The robot's parameters too. The log itself is let go, since it may be large."""

    def described(description: str | None) -> tuple[dict[str, object], Arm]:
        given = {"joints": arguments.joints, "gravity": arguments.gravity}
        robot = anchored(logged_robot(arguments, description) | given)
        return robot, described_arm(parse(RobotSettings, robot))

    known = described(None) if arguments.urdf else None
    commanded = bool(arguments.commands or arguments.command_topic)
    log = read_log(
        arguments.log,
        arguments.topic,
        progress,
        layout=log_options.layout_of(
            arguments, known[1] if known else None, log_options.converted(arguments)
        ),
        needs=Needs(QUANTITIES[: 3 - commanded], commanded, controller=False, precise=False),
        command_topic=arguments.command_topic,
    )
    robot, arm = known or described(log.description)
    states = _commanded(log, arm.names) if commanded else log.states
    del log
    return robot, arm, samples_of(arm, states, log_options.transmission_of(arguments, arm))


def _commanded(log: Log, names: tuple[str, ...]) -> Series:
    """The states, each with the command that answered it."""
    if len(log.command_topics) > 1:
        raise ArgumentError(
            f"the log has commands on {', '.join(log.command_topics)}; choose by --command-topic"
        )
    if not log.commands:
        raise ArgumentError(
            "the log has no commands of effort. They must be in a bag, as JointState or "
            "Float64MultiArray, on a topic whose name ends in commands or is given by "
            "--command-topic. `robodyn record --joint-commands TOPIC` records them."
        )
    if not log.commands.names:
        where, order = log.command_topics[0], ", ".join(names)
        if not log.commands.has(names):
            raise ArgumentError(
                f"{where} has {log.commands.effort.shape[1]} numbers, for the {len(names)} joints "
                f"{order}; name its joints in their order by --joints"
            )
        words = f"{where} names no joints, so their order is taken to be {order}; see --joints"
        warnings.warn(words, RobodynWarning, stacklevel=1)
    states = log.states.of(names)
    return replace(states, effort=commanded_efforts(log.commands, states))
