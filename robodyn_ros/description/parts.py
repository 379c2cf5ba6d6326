"""What links and joints share: origins, and child elements of which there should be one."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from ..spatial import Matrix, Transform, Vector, rotation
from .attributes import numbers
from .document import Element
from .frames import from_roll_pitch_yaw
from .warnings import Doubt, Kind

_ATTRIBUTES = {
    "origin": ("xyz", "rpy", "quat_xyzw"),
    "axis": ("xyz",),
    "mass": ("value",),
    "inertial": (),
    "inertia": ("ixx", "ixy", "ixz", "iyy", "iyz", "izz"),
    "mimic": ("joint", "multiplier", "offset"),
}
# Simulators add attributes of their own to these, so only a near miss is a doubt.
_OPEN_ATTRIBUTES = {
    "limit": ("lower", "upper", "effort", "velocity"),
    "dynamics": ("damping", "friction"),
}
_MISPLACED = ("mass", "inertia", "inertial", "link", "joint")
_STANDARD = ("axis", "limit", "dynamics", "mimic", "calibration", "safety_controller")
_ALIKE_TAGS, _ALIKE_ATTRIBUTES = 0.7, 0.8  # one wrong letter of four scores 0.75


@dataclass(frozen=True)
class Owner:
    """The link or joint that is being read, and where the doubts about it go."""

    tag: str
    name: str
    doubts: list[Doubt]

    def doubt(self, kind: Kind, detail: str = "") -> None:
        self.doubts.append(Doubt(kind, self.tag, self.name, detail))

    def parts(self, element: Element, tags: tuple[str, ...]) -> dict[str, Element]:
        """The first child with each tag, as in ROS. A slip of the pen does not pass in silence."""
        found: dict[str, Element] = {}
        for child in element.children():
            if child.tag not in tags:
                if child.tag in _MISPLACED or _stands_for(child, element, tags):
                    self.doubt(Kind.NOT_READ, f"<{child.tag}> on {child.place}")
            elif child.tag not in found:
                found[child.tag] = child
                for name in _stray_attributes(child):
                    self.doubt(Kind.NOT_READ, f"{name!r} of <{child.tag}> on {child.place}")
                if _has_stray_content(child):
                    self.doubt(Kind.NOT_READ, f"what is inside <{child.tag}> on {child.place}")
            elif _content(child) != _content(found[child.tag]):
                self.doubt(Kind.NOT_READ, f"a second <{child.tag}> on {child.place}")
        return found


def read_origin(origin: Element | None) -> Transform:
    if origin is None:
        return Transform()
    R, p = Matrix.diagonal(1.0), Vector()
    if "xyz" in origin.attrib:
        p = Vector(*numbers(origin, "xyz", 3))
    if "rpy" in origin.attrib:
        R = from_roll_pitch_yaw(*numbers(origin, "rpy", 3))
    if "quat_xyzw" in origin.attrib:
        quaternion = numbers(origin, "quat_xyzw", 4)
        if "rpy" in origin.attrib:
            raise origin.error("has both 'rpy' and 'quat_xyzw'; keep one")
        if math.hypot(*quaternion) < 1e-6:
            raise origin.error("'quat_xyzw' is zero, which is no rotation")
        R = rotation.matrix_of(quaternion)
    return Transform(R, p)


@lru_cache(maxsize=256)
def resembles(name: str, known: tuple[str, ...], cutoff: float = _ALIKE_TAGS) -> bool:
    return len(name) < 20 and bool(get_close_matches(name.lower(), known, n=1, cutoff=cutoff))


def _stands_for(unknown: Element, parent: Element, tags: tuple[str, ...]) -> bool:
    """It is spelt nearly as one of `tags`, or has the attributes of one that is missing."""
    if unknown.tag in _STANDARD:  # as on a fixed joint, which has no use for it
        return False
    missing = (tag for tag in tags if parent.find(tag) is None)
    expected = {name for tag in missing for name in (_ATTRIBUTES | _OPEN_ATTRIBUTES).get(tag, ())}
    fits = bool(unknown.attrib) and unknown.attrib.keys() <= expected and ":" not in unknown.tag
    return fits or resembles(unknown.tag, tags)


def _has_stray_content(part: Element) -> bool:
    """Numbers written as SDF has them, or a part that a late end tag has swallowed."""
    has_numbers = any(letter.isdigit() for letter in part.text or "")
    inside = [child for child in part.children() if ":" not in child.tag]
    return part.tag != "inertial" and (has_numbers or bool(inside))


def _stray_attributes(element: Element) -> Collection[str]:
    own = [name for name in element.attrib if ":" not in name and name != "xmlns"]
    if element.tag in _ATTRIBUTES:
        return [name for name in own if name not in _ATTRIBUTES[element.tag]]
    known = _OPEN_ATTRIBUTES.get(element.tag, ())
    return [name for name in own if name not in known and resembles(name, known, _ALIKE_ATTRIBUTES)]


def _content(element: Element) -> list[tuple[str, dict[str, str]]]:
    return [(part.tag, part.attrib) for part in element.iter()]
