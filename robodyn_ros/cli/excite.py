"""`robodyn excite`"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..codegen import Array
from ..control.settings import ControllerSettings, Limits
from ..control.setup import effort_limits
from ..description import BUNDLED
from ..errors import ArgumentError
from ..files import require_new, write_new
from ..identification.excitation import excitation
from ..logs.log import Series
from ..logs.plotting import Curve, Panel, figure
from ..logs.table import table_of
from ..parameters.arm import Arm, described_arm
from ..parameters.clearance import Clearance, room_of
from ..parameters.declarations import parse
from ..parameters.robot_settings import RobotSettings
from ..robot.room import Room
from ..ros import require_ros
from .options import (
    add_config_option,
    add_robot_options,
    configured_clearance,
    number_between,
    robot_values,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--urdf", metavar="FILE", help="or a bundled robot; default: the config's")
    add_config_option(parser, required=False)
    add_robot_options(parser)
    parser.add_argument(
        "--out", default="excitation.csv", metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--start", type=float, nargs="+", metavar="Q", help="where it begins and ends"
    )
    where.add_argument("--live", action="store_true", help="start where the running robot is")
    parser.add_argument("--namespace", default="", help="for --live")
    parser.add_argument("--topic", default="joint_states", help="for --live")
    parser.add_argument(
        "--effort",
        type=number_between(1e-6, 1e9),
        nargs="+",
        metavar="LIMIT",
        help="default: the file's",
    )
    for name, low, high, default, words in (
        ("seconds", 4, 600, 30.0, "how long it lasts"),
        ("speed", 0.01, 0.9, 0.5, "as a share of the velocity limits"),
        ("travel", 0.01, 10, 0.6, "the farthest that a joint goes from the start, in rad"),
    ):
        kind, words = number_between(low, high), f"{words} (default: {default:g})"
        parser.add_argument(f"--{name}", type=kind, default=default, help=words)


def run(arguments: argparse.Namespace) -> int:
    clearance = configured_clearance(arguments)
    if not arguments.urdf:
        raise ArgumentError("name the robot's description, with --urdf or in --config")
    path, robot = Path(arguments.out), robot_values(arguments.urdf, arguments)
    plot = path.with_name(f"{path.stem}.png")
    require_new(path, plot, overwrite=arguments.force)
    arm = described_arm(parse(RobotSettings, robot))
    effort = effort_limits(arm, ControllerSettings(limits=Limits(effort=arguments.effort)))
    start, room = _start(arm, robot, arguments), _room(arm, clearance, arguments)
    (times, q, v, a), condition = excitation(
        arm, start, effort, arguments.seconds, arguments.speed, arguments.travel, room
    )
    whole = arm.whole(q)
    tau, tool = arm.torques(whole, v, a), arm.robot.frame(str(arm.tool)).pose(whole)[:, :3, 3]

    def panel(title: str, unit: str, names: tuple[str, ...], values: Array) -> Panel:
        return Panel(
            title, unit, [Curve(n, times, x) for n, x in zip(names, values.T, strict=True)]
        )

    panels = [
        panel("Position", "rad or m", arm.names, q),
        panel("Velocity", "rad/s or m/s", arm.names, v),
        panel(
            "Torque, without payload and friction", "% of the limit", arm.names, 100 * tau / effort
        ),
        panel(f"Where {arm.tool} goes", "m", ("x", "y", "z"), tool),
    ]
    write_new(plot, figure(f"An excitation of {arm.robot.name}", panels), overwrite=arguments.force)
    write_new(path, table_of(Series(arm.names, times, q, v, tau)), overwrite=arguments.force)
    box = ", ".join(
        f"{n} {x.min():.2f} to {x.max():.2f}" for n, x in zip("xyz", tool.T, strict=True)
    )
    print(f"Wrote {path} and {plot}. The fit's condition number is {condition:.0f}.")
    if room:
        known = ["itself"] * bool(room.layout.cover.pairs) + [*room.obstacles.names]
        print(f"The arm keeps clear only of what it is told of: {', '.join(known) or 'nothing'}.")
    else:
        print("It knows nothing of obstacles or of the arm's own body: pass clearance in --config.")
    print(f"The tool sweeps {box} m.")
    print(f"Preview: `robodyn view {path} --urdf {arguments.urdf}`; then `robodyn send {path}`.")
    return 0


def _room(arm: Arm, clearance: Clearance, arguments: argparse.Namespace) -> Room | None:
    """By --config, or else by the running controller. The tool has no work to touch here."""
    if arguments.live and not arguments.config:
        from ..ros.tools.clearance import running_clearance

        tool, clearance = running_clearance(arguments.namespace) or ("", clearance)
        arm = replace(arm, tool=tool or arm.tool)
    return room_of(arm, replace(clearance, exempt_tool=False))


def _start(arm: Arm, robot: dict[str, object], arguments: argparse.Namespace) -> Array:
    if arguments.live:
        require_ros()
        from ..ros.tools.listening import listen
        from ..ros.tools.live_check import live_check

        found = live_check(listen(arguments.namespace, arguments.topic, (), robot, 0.3))
        if any(joint.position is None for joint in found.joints):
            raise ArgumentError(found.problems[0])
        return np.array([joint.position for joint in found.joints])
    if arguments.start:
        if len(arguments.start) != len(arm.names) or not np.isfinite(arguments.start).all():
            raise ArgumentError(f"--start needs a position for each of {', '.join(arm.names)}")
        return np.array(arguments.start)
    if arguments.urdf not in BUNDLED:
        raise ArgumentError("say where the motion begins, with --live or --start")
    return np.array(BUNDLED[arguments.urdf].home)[arm.q_indices]
