"""Finds what is in a stream's way, as planes in the space of the joints.

Each round looks at one place between the reference and where it would come to rest, and notes a
plane for each pair that is near its margin there. Planes are kept while they are about right, so
a link that lies flat on a table gathers one for each of its ends.

A long way to rest could hide a small obstacle between fixed places. So beside its two ends, one
place scans the way, and another stays where the arm would first meet what has been found.
"""

from collections.abc import Iterator

from ....codegen.records import item, items
from ....scalar import (
    Scalar,
    Scalars,
    dot,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    sqrt,
    when,
    where,
)
from ..context import Context
from ..servo.weights import Weights
from .records import MOST_ACTING, PLANES, Plane
from .search import ArmSearch

CUSHION = 0.002  # m beyond the margin, for what the filter overshoots
_SCAN = 0.381966  # of the way to rest: the golden section, whose multiples spread most evenly
_BAND, _JOINT_BAND = 0.05, 0.15  # m and rad: a pair that is farther from its margin is not noted
_LIFE, _RANGE = 0.25, 0.05  # s and rad, either of which wears a plane out
_STILL = 1e-6  # m for a rad: a distance that changes less is constant


def note_planes(c: Context, weights: Weights, coming: Scalars, stop: Scalar, h: Scalar) -> None:
    """`stop` is the way to rest, in s at the velocity `coming`."""
    servo, memory = c.state.servo, c.state.clearance
    # Planes outlast a change of the obstacles, since it takes several rounds to find them again.
    broken = less(1e-6, magnitude(memory.time + h - servo.time))
    wear = memory.wear + broken + h * (1.0 / _LIFE + sqrt(dot(servo.v, servo.v) + 1e-30) / _RANGE)
    memory.time, memory.wear = servo.time, wear
    ahead = _next_probe(c, stop)
    place = [q + ahead * v for q, v in zip(servo.q, coming, strict=True)]
    search = ArmSearch(c, place)
    for pair in search.pairs():
        for found in search.nearest(pair, pair.margin + _BAND):
            row, room = search.row(pair, found), found.distance - pair.margin - CUSHION
            size, closing = weights.size(row), -dot(row, coming)
            here = room + ahead * closing
            # From behind an obstacle, a plane would pull the arm through it.
            behind = less(here, minimum(room, -CUSHION))
            for _ in when(less(_STILL, size) * less(room, _JOINT_BAND * size) * (1.0 - behind)):
                far = less(0.5 * minimum(_BAND, _JOINT_BAND * size), here)
                memory.urgency = maximum(memory.urgency, far * closing / maximum(here, _STILL))
                memory.newest = _next(memory.newest, PLANES)
                plane = item(memory, "planes", MOST_ACTING + memory.newest)
                plane.row, plane.offset = row, room - dot(row, place)
                plane.size, plane.expires = size, wear + 1.0


def each_plane(c: Context) -> Iterator[Plane]:
    """A traced loop over those that still hold."""
    memory = c.state.clearance
    for plane in items(memory, "planes"):
        for _ in when(less(memory.wear, plane.expires)):
            yield plane


def _next_probe(c: Context, stop: Scalar) -> Scalar:
    """How far to look ahead in this round, in s."""
    memory = c.state.clearance
    to_rest, _, watches, scans = (equals(memory.probe, k) for k in range(4))
    meets = watches * less(1.0, memory.urgency * stop)
    scans += watches - meets
    scan = memory.scan + scans * _SCAN
    memory.scan = scan - less(1.0, scan)
    share = to_rest + scans * memory.scan + meets / maximum(memory.urgency * stop, 1.0)
    memory.urgency *= 1.0 - watches
    memory.probe = _next(memory.probe, 4)
    return share * stop


def _next(index: Scalar, count: int) -> Scalar:
    return where(less(index, count - 1.5), index + 1.0, 0.0)
