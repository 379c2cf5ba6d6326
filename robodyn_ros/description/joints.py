"""Read a <joint>."""

import math
from dataclasses import replace

from ..errors import unknown_name
from ..model import FLOATING, PLANAR, PRISMATIC, REVOLUTE, SPHERICAL, JointType, Limits
from ..spatial import Transform
from .attributes import number, numbers, word
from .document import Element
from .frames import with_z_along
from .parts import Owner, read_origin
from .records import Coupling, JointRecord
from .units import doubt_angles, doubt_origin
from .warnings import Doubt, Kind

_MOTIONS: dict[str, JointType | None] = {
    "revolute": REVOLUTE,
    "continuous": REVOLUTE,
    "prismatic": PRISMATIC,
    "fixed": None,
    "floating": FLOATING,
    "planar": PLANAR,
    "spherical": SPHERICAL,
}
_PARTS = ("parent", "child", "origin", "axis", "limit", "dynamics", "mimic")
_SHORTEST_AXIS = 1e-12  # anything shorter is a zero with rounding noise


def read_joint(element: Element, doubts: list[Doubt]) -> JointRecord:
    joint = Owner("joint", word(element, "name"), doubts)
    kind = word(element, "type").strip().lower()
    if kind not in _MOTIONS:
        raise element.error(unknown_name("joint type", kind, _MOTIONS))
    motion = _MOTIONS[kind]
    parts = joint.parts(element, _PARTS if motion else _PARTS[:3])
    for tag in ("parent", "child"):
        if tag not in parts:
            raise element.error(f"has no <{tag}>")
    parent, child = word(parts["parent"], "link"), word(parts["child"], "link")
    origin = read_origin(parts.get("origin"))
    doubt_origin(joint, parts.get("origin"), in_world=parent == "world")
    record = JointRecord(joint.name, element, kind, motion, parent, child, origin)
    if motion is None:
        return record

    mimic = _coupling(parts.get("mimic"))
    if mimic and motion.nv > 1:
        raise parts["mimic"].error(f"a {kind} joint cannot mimic another")
    if kind == "revolute":
        doubt_angles(joint, parts.get("limit"), parts.get("mimic"))
    # Only a joint that is driven on its own needs limits.
    limited = joint if motion.nv == 1 and not mimic else replace(joint, doubts=[])
    return replace(
        record,
        turn=Transform() if motion in (FLOATING, SPHERICAL) else _turn(parts.get("axis")),
        limits=_limits(limited, parts.get("limit"), ranged=kind in ("revolute", "prismatic")),
        damping=_dissipation(joint, parts.get("dynamics"), "damping"),
        friction=_dissipation(joint, parts.get("dynamics"), "friction"),
        mimic=mimic,
    )


def _turn(axis: Element | None) -> Transform:
    if axis is None or not axis.attrib:
        return with_z_along((1.0, 0.0, 0.0))
    direction = numbers(axis, "xyz", 3)
    if math.hypot(*direction) < _SHORTEST_AXIS:
        raise axis.error("the axis of a moving joint is zero")
    return with_z_along(direction)


def _limits(joint: Owner, limit: Element | None, *, ranged: bool) -> Limits:
    lower, upper = _range(joint, limit) if ranged else (-math.inf, math.inf)
    velocity = _bound(joint, limit, "velocity", Kind.NO_VELOCITY_LIMIT)
    return Limits(lower, upper, velocity, _bound(joint, limit, "effort", Kind.NO_EFFORT_LIMIT))


def _range(joint: Owner, limit: Element | None) -> tuple[float, float]:
    lower, upper = (number(limit, end, 0.0, math.inf) for end in ("lower", "upper"))
    given = [end for end in ("lower", "upper") if limit is not None and end in limit.attrib]
    if lower > upper or (lower == upper and abs(lower) in (0.0, math.inf)):
        joint.doubt(Kind.NO_POSITION_LIMITS, f"from {lower:g} to {upper:g}" if given else "")
        return -math.inf, math.inf
    if len(given) == 1:
        joint.doubt(Kind.ONE_POSITION_LIMIT, given[0])
    if lower == upper:
        joint.doubt(Kind.NO_RANGE, f"{lower:g}")
    return lower, upper


def _bound(joint: Owner, limit: Element | None, attribute: str, absence: Kind) -> float:
    """Exporters write 0 or -1 for a bound that they were not told."""
    value = number(limit, attribute, math.inf, math.inf)
    if 0 < value < math.inf:
        return value
    joint.doubt(absence)
    return math.inf


def _dissipation(joint: Owner, dynamics: Element | None, attribute: str) -> float:
    value = number(dynamics, attribute, 0.0)
    if value < 0:
        joint.doubt(Kind.NEGATIVE_DISSIPATION, f"{attribute} {value:g}")
    return max(value, 0.0)


def _coupling(mimic: Element | None) -> Coupling | None:
    if mimic is None:
        return None
    multiplier, offset = number(mimic, "multiplier", 1.0), number(mimic, "offset", 0.0)
    return Coupling(word(mimic, "joint"), multiplier, offset)
