"""Show what a robot's file holds, and what is wrong with it."""

import argparse
import json
import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ..codegen import Array
from ..description import Doubt, Examination, Kind, examine
from ..description.doubts import by_kind
from ..description.records import JointRecord
from ..dynamics.forward import require_mass
from ..errors import ArgumentError, ModelError
from ..model import PRISMATIC, REVOLUTE, WORLD, Model, configuration
from ..robot import Robot
from ..robot.compiled import CompiledModel

FORMAT_VERSION = 1

_SEARCH_ROUNDS = 16
_POSES_IN_A_ROUND = 512
_BODIES_IN_A_ROUND = 8_192  # fewer poses for a large robot, so that the time stays bounded
_LONGEST_SLIDE = 100.0  # m; a wider range stands for none


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a URDF or xacro file, or a bundled robot")
    parser.add_argument("--json", action="store_true", help="print one JSON object, for scripts")
    parser.add_argument(
        "--xacro-arg",
        action="append",
        default=[],
        metavar="NAME:=VALUE",
        help="an argument of the xacro file; may be repeated",
    )
    parser.add_argument("--floating-base", action="store_true", help="let the base move freely")


def run(arguments: argparse.Namespace) -> int:
    xacro_args = dict(map(_name_and_value, arguments.xacro_arg))
    found = examine(arguments.file, floating_base=arguments.floating_base, xacro_args=xacro_args)
    doubts = by_kind([*found.doubts, *_singularity(found), *_overloads(found.model)])
    report = _report(found, doubts)
    if arguments.json:
        print(json.dumps(report, indent=2, allow_nan=False))
    else:
        sections = _summary(report), _tree(report), _joints(report), _doubts(doubts)
        page = "\n\n".join(text for lines in sections if (text := "\n".join(lines)))
        encoding = sys.stdout.encoding or "utf-8"  # which may lack the letters of a name
        print(page.encode(encoding, errors="backslashreplace").decode(encoding))
    return 0


def _name_and_value(argument: str) -> tuple[str, str]:
    name, separator, value = argument.partition(":=")
    if not (name and separator):
        raise ArgumentError(f"--xacro-arg takes NAME:=VALUE, not {argument!r}")
    return name, value


# The doubts that only the dynamics can show.


def _singularity(found: Examination) -> Iterator[Doubt]:
    if not any(doubt.kind in (Kind.NO_MASS, Kind.MASSLESS_JOINT) for doubt in found.doubts):
        try:
            require_mass(found.model)
        except ModelError as error:
            yield Doubt(Kind.SINGULAR_MASS_MATRIX, "robot", found.model.name, str(error))


def _overloads(model: Model) -> Iterator[Doubt]:
    if all(body.limits.effort == math.inf for body in model.owners):
        return
    for body, peak in zip(model.owners, _peak_gravity(model), strict=True):
        if body.joint.nv == 1 and peak > body.limits.effort:
            unit = "N" if body.joint == PRISMATIC else "N m"
            detail = f"needs {peak:.4g} {unit}, has {body.limits.effort:.4g} {unit}"
            yield Doubt(Kind.GRAVITY_BEYOND_EFFORT, "joint", body.name, detail)


def _peak_gravity(model: Model) -> Array:
    """The largest holding torque on each coordinate that a seeded search of the range finds.

    Each round tries poses around each coordinate's worst so far, closer than the round before.
    """
    robot, random = Robot(CompiledModel(model)), np.random.default_rng(0)
    lower, upper = _search_range(model)
    count = min(_POSES_IN_A_ROUND, _BODIES_IN_A_ROUND // len(model.bodies))
    worst = np.tile(robot.neutral, (model.nv, 1))
    peaks: Array = np.abs(robot.gravity_torque(robot.neutral))
    for spread in np.geomspace(0.5, 0.01, _SEARCH_ROUNDS):
        steps = random.normal(size=(count, model.nq)) * spread * (upper - lower)
        poses = np.clip(worst[random.integers(model.nv, size=count)] + steps, lower, upper)
        torques = np.abs(robot.gravity_torque(poses))
        higher = torques.max(axis=0) > peaks
        worst[higher] = poses[torques.argmax(axis=0)[higher]]
        peaks[higher] = torques.max(axis=0)[higher]
    return peaks


def _search_range(model: Model) -> tuple[Array, Array]:
    """A free base, a ball joint and an unbounded slide stay in their neutral position."""
    neutral, reach = np.array(configuration.neutral(model)), np.zeros(model.nq)
    for i in model.independent:
        joint, limits = model.bodies[i].joint, model.bodies[i].limits
        if joint == REVOLUTE:
            reach[model.q_indices[i].start] = math.tau
        elif joint == PRISMATIC and limits.upper - limits.lower <= _LONGEST_SLIDE:
            reach[model.q_indices[i].start] = _LONGEST_SLIDE
    lower, upper = configuration.position_limits(model)
    return np.maximum(lower, neutral - reach), np.minimum(upper, neutral + reach)


# The report, which is also the JSON.


def _report(found: Examination, doubts: dict[Kind, list[Doubt]]) -> dict[str, Any]:
    model, links, joints = found.model, found.description.links, found.description.joints
    return {
        "format_version": FORMAT_VERSION,
        "file": found.file,
        "name": model.name,
        "root": found.description.root.name,
        "floating_base": any(not body.name for body in model.bodies),
        "nq": model.nq,
        "nv": model.nv,
        "joint_names": list(model.joint_names),
        "mass": math.fsum(link.mass for link in links.values()),
        "moving_mass": math.fsum(links[k.name].mass for k in model.links if k.body != WORLD),
        "links": [{"name": link.name, "mass": link.mass} for link in links.values()],
        "joints": [_joint_entry(joint) for joint in joints.values()],
        "doubts": [
            {
                "kind": kind.name.lower(),
                "element": doubt.element,
                "name": doubt.name,
                "finding": kind.finding,
                "detail": doubt.detail,
                "consequence": kind.consequence,
            }
            for kind, group in doubts.items()
            for doubt in group
        ],
    }


def _joint_entry(joint: JointRecord) -> dict[str, Any]:
    return {
        "name": joint.name,
        "type": joint.kind,
        "parent": joint.parent,
        "child": joint.child,
        **{name: x if math.isfinite(x) else None for name, x in asdict(joint.limits).items()},
        "damping": joint.damping,
        "friction": joint.friction,
        "mimic": asdict(joint.mimic) if joint.mimic else None,
    }


# The report in words.


def _summary(report: dict[str, Any]) -> Iterator[str]:
    base = ", floating base" if report["floating_base"] else ""
    yield f"{report['name'] or 'A robot without a name'}, from {report['file']}"
    yield f"links: {len(report['links'])}, nq: {report['nq']}, nv: {report['nv']}{base}"
    yield f"mass: {report['mass']:.6g} kg, of which {report['moving_mass']:.6g} kg moves"


def _tree(report: dict[str, Any]) -> Iterator[str]:
    """Only a branch indents, so that a long chain stays narrow."""
    masses = {
        link["name"]: f"{link['mass']:.6g}" if link["mass"] else "-" for link in report["links"]
    }
    children = Counter(joint["parent"] for joint in report["joints"])
    depths = {report["root"]: 0}
    rows = [
        ("Link", "Mass (kg)", "Joint", "Type"),
        (report["root"], masses[report["root"]], "", ""),
    ]
    for joint in report["joints"]:
        branches = children[joint["parent"]] > 1
        depth = depths[joint["child"]] = depths[joint["parent"]] + branches
        indent = "  " * (depth - branches) + "+ " * branches
        rows.append((indent + joint["child"], masses[joint["child"]], joint["name"], joint["type"]))
    return _table(rows)


def _joints(report: dict[str, Any]) -> Iterator[str]:
    columns = ("lower", "upper", "velocity", "effort", "damping", "friction")
    rows = [("Joint (SI units)", *(column.capitalize() for column in columns), "")]
    for joint in report["joints"]:
        if joint["type"] != "fixed":
            values = (
                "-" if joint[column] is None else f"{joint[column]:.6g}" for column in columns
            )
            rule = "= {multiplier:g} * {leader} {offset:+g}"
            rows.append(
                (joint["name"], *values, rule.format(**joint["mimic"]) if joint["mimic"] else "")
            )
    return _table(rows if len(rows) > 1 else [])


def _doubts(doubts: dict[Kind, list[Doubt]]) -> Iterator[str]:
    if not doubts:
        yield "No doubts."
    for kind, group in doubts.items():
        yield f"Doubt: {kind.finding}. {kind.consequence}"
        yield from (f"  {doubt}" for doubt in group)


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()
