"""The options that say how to read tables, and what their numbers stand for."""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..errors import ArgumentError, unknown_name
from ..identification.transmission import Transmission
from ..logs.joining import Layout
from ..parameters.arm import Arm
from .options import add_log_options, number_between


def add_table_options(parser: argparse.ArgumentParser) -> None:
    add_log_options(parser, nargs="+", type=Path)
    parser.add_argument(
        "--columns",
        metavar="SPEC",
        help="of tables whose header does not say, as in time=1,position=2-7,effort=8-13",
    )
    parser.add_argument(
        "--period",
        type=number_between(1e-6, 1e3),
        metavar="S",
        help="the seconds between rows, in place of a column of time",
    )


def layout_of(
    arguments: argparse.Namespace, arm: Arm | None, converted: Sequence[str] = ()
) -> Layout:
    return Layout(arguments.columns, arguments.period, arm.names if arm else (), tuple(converted))


def add_transmission_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("for a log that is not in the joints' own rad and N·m")
    for flag, letter, words in (
        ("--effort-scale", "S", "torque per unit of effort, such as N·m/A"),
        ("--gear-ratio", "N", "for a log of the motors' angles and torques"),
        ("--position-offset", "Q", "the joint's position where the log has 0, in rad or m"),
    ):
        words += "; one, or one for each joint"
        group.add_argument(flag, nargs="+", type=finite_number, metavar=letter, help=words)
    group.add_argument("--degrees", action="store_true", help="the log's angles are in degrees")
    group.add_argument(
        "--coupling",
        nargs=3,
        action="append",
        default=[],
        metavar=("JOINT", "OTHER", "RATIO"),
        help="the motor of JOINT turns with JOINT + RATIO * OTHER; may be repeated",
    )


def converted(arguments: argparse.Namespace) -> list[str]:
    """The quantities that these options give a unit."""
    motion = arguments.degrees or arguments.gear_ratio
    return ["position", "velocity"] * bool(motion) + ["effort"] * bool(arguments.effort_scale)


def transmission_of(arguments: argparse.Namespace, arm: Arm) -> Transmission:
    scales = arm.per_joint("--effort-scale", arguments.effort_scale, 1.0)
    gears = arm.per_joint("--gear-ratio", arguments.gear_ratio, 1.0)
    if not (scales.all() and gears.all()):
        raise ArgumentError("--effort-scale and --gear-ratio cannot be 0")
    coupling = np.eye(len(arm.names))
    for *joints, ratio in arguments.coupling:
        for name in {*joints} - {*arm.names}:
            raise ArgumentError(f"--coupling: {unknown_name('joint', name, arm.names)}")
        try:
            coupling[tuple(map(arm.names.index, joints))] = finite_number(ratio)
        except ValueError:
            raise ArgumentError(f"--coupling: the ratio {ratio!r} is not a number") from None
    if np.linalg.cond(coupling) > 1e6:
        raise ArgumentError("with this --coupling, the motors' angles do not determine the joints'")
    units = [math.radians(1) if arguments.degrees and x.joint.periodic else 1.0 for x in arm.bodies]
    offsets = arm.per_joint("--position-offset", arguments.position_offset, 0.0)
    return Transmission(gears[:, None] * coupling, offsets, np.array(units), scales)


def finite_number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value
