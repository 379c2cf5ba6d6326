"""The report of `robodyn check` on a file, as JSON and in words."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..description import Doubt, Examination, Kind
from ..description.records import JointRecord
from ..model import WORLD
from ..robot.warnings import armature_warning
from .check_cover import cover_lines, cover_report
from .tables import print_sections, table


def file_report(found: Examination, doubts: dict[Kind, list[Doubt]]) -> dict[str, Any]:
    model, links, joints = found.model, found.description.links, found.description.joints
    return {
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
        "joints": [
            _joint_entry(joint, found.armature.get(joint.name)) for joint in joints.values()
        ],
        "closures": [
            {"name": loop.name, "first": loop.first, "second": loop.second}
            for loop in model.closures
        ],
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
        "cover": cover_report(model),
        # Apart from the doubts, which a program may expect to be empty for a sound file.
        "warnings": [armature_warning(found)] if model.joint_names else [],
    }


def _joint_entry(joint: JointRecord, armature: float | None) -> dict[str, Any]:
    return {
        "name": joint.name,
        "type": joint.kind,
        "parent": joint.parent,
        "child": joint.child,
        **{name: x if math.isfinite(x) else None for name, x in asdict(joint.limits).items()},
        "damping": joint.damping,
        "friction": joint.friction,
        "armature": armature,
        "mimic": asdict(joint.mimic) if joint.mimic else None,
    }


def print_file_report(report: dict[str, Any], doubts: dict[Kind, list[Doubt]]) -> None:
    warnings = (f"Warning: {words}" for words in report["warnings"])
    parts = _summary(report), _tree(report), _joints(report), cover_lines(report["cover"])
    print_sections(*parts, warnings, _doubts(doubts))


def _summary(report: dict[str, Any]) -> Iterator[str]:
    base = ", floating base" if report["floating_base"] else ""
    yield f"{report['name'] or 'A robot without a name'}, from {report['file']}"
    yield f"links: {len(report['links'])}, nq: {report['nq']}, nv: {report['nv']}{base}"
    yield f"mass: {report['mass']:.6g} kg, of which {report['moving_mass']:.6g} kg moves"
    for loop in report["closures"]:
        yield "closed loop {name}: joins {first} and {second}".format(**loop)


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
    return table(rows)


def _joints(report: dict[str, Any]) -> Iterator[str]:
    columns: tuple[str, ...] = ("lower", "upper", "velocity", "effort", "damping", "friction")
    columns += ("armature",) * any(joint["armature"] is not None for joint in report["joints"])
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
    return table(rows if len(rows) > 1 else [])


def _doubts(doubts: dict[Kind, list[Doubt]]) -> Iterator[str]:
    if not doubts:
        yield "No doubts."
    for kind, group in doubts.items():
        yield f"Doubt: {kind.finding}. {kind.consequence}"
        yield from (f"  {doubt}" for doubt in group)
