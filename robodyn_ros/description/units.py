"""Numbers that are valid in radians and metres, and far likelier in degrees or millimetres."""

import math

from .attributes import number, numbers
from .document import Element
from .parts import Owner
from .warnings import Kind

_ONE_TURN, _TWO_TURNS = math.tau + 0.1, 2 * math.tau + 0.1  # a wrist may turn twice each way
_WIDEST_RANGE = 1080.0  # degrees; a larger limit stands for none
_LONGEST_OFFSET = 20.0  # m


def doubt_origin(owner: Owner, origin: Element | None, *, in_world: bool = False) -> None:
    """A robot may stand anywhere in the world."""
    if origin is None:
        return
    rpy, xyz = (numbers(origin, x, 3) if x in origin.attrib else [] for x in ("rpy", "xyz"))
    if any(_like_degrees(angle, _ONE_TURN) for angle in rpy):
        owner.doubt(Kind.DEGREES, _quoted(origin, "rpy"))
    if math.hypot(*xyz) > _LONGEST_OFFSET and not in_world:
        owner.doubt(Kind.MILLIMETRES, _quoted(origin, "xyz"))


def doubt_angles(joint: Owner, limit: Element | None, mimic: Element | None) -> None:
    """Of a revolute joint."""
    ends = [number(limit, end, 0.0, math.inf) for end in ("lower", "upper")]
    bounded = max(map(abs, ends)) <= _WIDEST_RANGE
    if limit is not None and bounded and any(_like_degrees(end, _TWO_TURNS) for end in ends):
        joint.doubt(Kind.DEGREES, _quoted(limit, "lower", "upper"))
    if mimic is not None and _like_degrees(number(mimic, "offset", 0.0), _ONE_TURN):
        joint.doubt(Kind.DEGREES, _quoted(mimic, "offset"))


def _like_degrees(angle: float, usual: float) -> bool:
    """A multiple of a right angle, such as 7.854 or 31.4, is meant as radians."""
    square = not angle.is_integer() and abs(math.remainder(angle, math.pi / 2)) < 0.02
    return abs(angle) > usual and not square


def _quoted(element: Element, *names: str) -> str:
    given = (f'{x}="{" ".join(element.attrib[x].split())}"' for x in names if x in element.attrib)
    return f"{' '.join(given)} on {element.place}"
