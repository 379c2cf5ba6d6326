"""Closed loops, which URDF cannot hold: from Python, or from the element <closures>."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import ArgumentError, unknown_name
from ..model import Closure, Model
from .attributes import numbers, word
from .document import Element, parse
from .frames import with_z_along
from .text import read_file

FORMAT_VERSION = "1"
MAX_CLOSURES = 16
_KINDS = {"point": 0, "revolute": 2, "weld": 3}  # the rotations that each blocks


def with_closure(
    model: Model, kind: str, first: str, second: str, axis: Sequence[float], name: str = ""
) -> Model:
    if kind not in list(_KINDS):
        raise ArgumentError(unknown_name("type of closure", kind, _KINDS))
    if model.link(first).body == model.link(second).body:
        raise ArgumentError(f"no joint lies between the links {first!r} and {second!r}")
    if math.hypot(*axis) < 1e-9:
        raise ArgumentError("the axis is zero")
    if len(model.closures) >= MAX_CLOSURES:
        raise ArgumentError(f"more than the limit of {MAX_CLOSURES} closures")
    x, y, z = with_z_along(axis).rotation.T
    pairs = ((y, z), (z, x), (x, y))[: _KINDS[kind]]
    closure = Closure(name or f"{first}-{second}", first, second, pairs)
    return replace(model, closures=(*model.closures, closure))


def add_sidecar(robot: Element, path: Path) -> None:
    """From arm.closures.xml beside arm.urdf, for a description that is not to be edited."""
    sidecar = path.with_name(path.name.partition(".")[0] + ".closures.xml")
    if sidecar != path and sidecar.is_file():
        robot.append(element := parse(read_file(sidecar), str(sidecar), "<closures>"))
        if element.tag != "closures":
            raise element.error("expected <closures>")


def with_declared_closures(model: Model, robot: Element) -> Model:
    for group in robot.children("closures"):
        if word(group, "version").strip() != FORMAT_VERSION:
            raise group.error(f"this release reads version {FORMAT_VERSION} only")
        for element in group.children():
            try:
                model = _with_element(model, element)
            except ArgumentError as error:
                raise element.error(str(error)) from None
    return model


def _with_element(model: Model, element: Element) -> Model:
    known = {"closure": ("name", "type", "first", "second", "axis"), "actuated": ("joint",)}
    if element.tag not in known:
        raise ArgumentError(unknown_name("element", element.tag, known))
    for name in element.attrib.keys() - known[element.tag]:
        raise ArgumentError(unknown_name("attribute", name, known[element.tag]))
    if element.tag == "actuated":
        joint = model.bodies[model.joint(word(element, "joint"))].name
        return replace(model, actuated=tuple(dict.fromkeys((*model.actuated, joint))))
    axis = numbers(element, "axis", 3) if "axis" in element.attrib else (0.0, 0.0, 1.0)
    kind, first, second = (word(element, name) for name in ("type", "first", "second"))
    return with_closure(model, kind.strip().lower(), first, second, axis, element.get("name", ""))
