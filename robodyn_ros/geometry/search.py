"""Finds the capsules that are near each other or near an obstacle.

The code is a few loops over tables, so its size does not depend on the cover or on the obstacles.
A part's capsules are looked at only if its hull, one capsule around them all, is near enough.

The cover's table has, in this order:

    the header     where the pairs start, where the exposed parts start, and where they end
    for each part  its hull, and where its capsules start and end
    the capsules   in the frames of their bodies
    the pairs      two numbers of parts
    the exposed    the numbers of the parts that are checked against obstacles
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..kinematics.forward import body_poses
from ..model import WORLD, Model
from ..scalar import Scalar, Scalars, less, when
from ..scalar.memory import Memory, local
from ..spatial import Transform
from . import capsules
from .cover import Cover
from .distances import (
    Capsule,
    Plane,
    Separation,
    are_within,
    ball_is_within,
    between_capsules,
    capsule_to_box,
    capsule_to_plane,
    tangent_at,
)
from .obstacles import Obstacle, each_obstacle

_HEADER, _CAPSULE, _PART = 3, 8, 10
# For each part, a call notes its hull in the world, its body's pose, and its row of the table.
_POSE, _ROW, _PLACED = 8, 20, 30


class Near(NamedTuple):
    """The numbers count the parts, and then the obstacles. The first is always a part."""

    first: Scalar
    second: Scalar
    separation: Separation  # in the world


def table_of(cover: Cover) -> Array:
    heads, rows, at = [], [], _HEADER + _PART * len(cover.parts)
    for part in cover.parts:
        rows.append(capsules.centred(part.capsules).ravel())
        heads.append([*capsules.centred(part.hull), at, at := at + len(rows[-1])])
    pairs = [number for pair in cover.pairs for number in (pair.first, pair.second)]
    # The outer parts are the likeliest to be nearest, which lets the others be passed over.
    exposed = [k for k, part in enumerate(cover.parts) if part.body != WORLD][::-1]
    header = np.cumsum([at, len(pairs), len(exposed)])
    return np.concatenate([header, *heads, *rows, pairs, exposed])


def each_near(
    model: Model,
    q: Scalars,
    bodies: Sequence[int],
    cover: Memory,
    obstacles: Memory,
    limit: Callable[[], Scalar],
) -> Iterator[Near]:
    """A traced loop over each capsule that is nearer than `limit()` to another or to an obstacle.

    `bodies` are those of the parts. The loop's body is traced twice, and may lower the limit.
    """
    poses, placed = body_poses(model, q), local(_PLACED * len(bodies), q)
    for k, body in enumerate(bodies):
        row = _read(cover, _HEADER + _PART * k, _PART)
        hull = Capsule.of(row).moved(poses[body])
        for at, x in enumerate([*hull.numbers(), *poses[body].homogeneous()[:12], *row]):
            placed.write(_PLACED * k + at, x)
    pairs, exposed, end = _read(cover, 0, _HEADER)
    for _ in when(less(pairs, exposed)):
        for pair in cover.rows(pairs, exposed, 2):
            i, j = _read(pair, 0, 2)
            a, b = placed.at(i * _PLACED), placed.at(j * _PLACED)
            for found in _between_parts(cover, a, b, limit):
                yield Near(i, j, found)
    for obstacle in each_obstacle(obstacles):
        for entry in cover.rows(exposed, end, 1):
            i = entry.read(0)
            for found in _to_obstacle(cover, placed.at(i * _PLACED), obstacle, limit):
                yield Near(i, len(bodies) + obstacle.number, found)


def nearest(
    model: Model, q: Scalars, bodies: Sequence[int], cover: Memory, obstacles: Memory
) -> list[Scalar]:
    """The least distance and the two numbers. With nothing to check, infinity and -1."""
    best = local(3, q)

    def keep(*values: Scalar) -> None:
        for at, x in enumerate(values):
            best.write(at, x)

    keep(np.inf, -1.0, -1.0)
    for near in each_near(model, q, bodies, cover, obstacles, lambda: best.read(0)):
        keep(near.separation.distance, near.first, near.second)
    return _read(best, 0, 3)


def _between_parts(
    cover: Memory, a: Memory, b: Memory, limit: Callable[[], Scalar]
) -> Iterator[Separation]:
    for _ in when(are_within(_capsule(a), _capsule(b), limit())):
        X_WB, hull = _pose(b), _capsule(b, _ROW)
        X_BA = X_WB.inverse() @ _pose(a)
        for one in _capsules_of(cover, a):
            one = one.moved(X_BA)
            for _ in when(are_within(one, hull, limit())):
                for other in _capsules_of(cover, b):
                    for _ in when(are_within(one, other, limit())):
                        yield between_capsules(one, other).moved(X_WB)


def _to_obstacle(
    cover: Memory, part: Memory, obstacle: Obstacle, limit: Callable[[], Scalar]
) -> Iterator[Separation]:
    """The obstacle is convex, so any of its tangent planes bounds the distance from below."""

    def may_be_near(capsule: Capsule, plane: Plane) -> Iterator[None]:
        return when(less(capsule_to_plane(capsule, plane), limit()))

    (_, X_OW, box), hull = obstacle, _capsule(part)
    centre = X_OW.point(hull.centre)
    for _ in when(ball_is_within(centre, hull.half_length + hull.radius, box, limit())):
        plane = tangent_at(centre, box).seen_from(X_OW)
        for _ in may_be_near(_capsule(part), plane):
            plane, X_OA = plane.seen_from(_pose(part)), X_OW @ _pose(part)
            for one in _capsules_of(cover, part):
                for _ in may_be_near(one, plane):
                    found = capsule_to_box(one.moved(X_OA), box)
                    for _ in when(less(found.distance, limit())):
                        yield found.moved(X_OW.inverse())


def _capsules_of(cover: Memory, part: Memory) -> Iterator[Capsule]:
    first, end = _read(part, _ROW + _CAPSULE, 2)
    return map(_capsule, cover.rows(first, end, _CAPSULE))


def _capsule(memory: Memory, start: int = 0) -> Capsule:
    return Capsule.of(_read(memory, start, _CAPSULE))


def _pose(part: Memory) -> Transform:
    return Transform.from_homogeneous(_read(part, _POSE, 12))


def _read(memory: Memory, start: int, count: int) -> list[Scalar]:
    return [memory.read(start + k) for k in range(count)]
