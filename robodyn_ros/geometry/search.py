"""Finds the capsules that are near each other or near an obstacle.

The code is a few loops over the table of table.py, so its size does not depend on the cover or on
the obstacles. A part's capsules are looked at only if its hull, one capsule around them all, is
near enough.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from ..kinematics.forward import body_poses, body_velocities, joint_transforms
from ..model import Model
from ..scalar import Scalar, Scalars, dot, less, minimum, sqrt, when
from ..scalar.memory import Memory, local
from ..spatial import Force, Motion, Transform, Vector
from .distances import (
    Box,
    Capsule,
    Plane,
    Separation,
    are_within,
    ball_is_within,
    between_capsules,
    capsule_to_box,
    capsule_to_plane,
    point_to_box,
    tangent_at,
)
from .obstacles import Obstacle, each_obstacle
from .table import CAPSULE, HEADER, PART, Header

# For each part, a call notes its hull in the world, its body's pose, and its row of the table.
_POSE, _ROW, _PLACED = 8, 20, 30
_MOVING = 7  # a part's greatest speed, and its velocity
_ROUNDING = 1e-7  # m

Limit = Callable[[], Scalar]
Within = Callable[[Limit], Iterator[Separation]]


class Pair(NamedTuple):
    """A part, and another or an obstacle. All obstacles count as the part after the last."""

    number: Scalar
    first: Scalar
    second: Scalar
    margin: Scalar
    # A traced loop over the capsules that are nearer than a limit, which its body may lower.
    within: Within


class Search:
    """At one configuration. `bodies` are those of the parts."""

    def __init__(self, model: Model, q: Scalars, bodies: Sequence[int], table: Memory) -> None:
        self._model, self._q, self._table, self._world = model, q, table, len(bodies)
        self._poses, self._placed = body_poses(model, q), local(_PLACED * len(bodies), q)
        self._bodies, self._header = bodies, Header(*_read(table, 0, HEADER))
        for k, body in enumerate(bodies):
            row, X = _read(table, HEADER + PART * k, PART), self._poses[body]
            hull = Capsule.of(row).moved(X)
            _write(self._placed, _PLACED * k, [*hull.numbers(), *X.homogeneous()[:12], *row])

    def pairs(self, *, ends: bool = False) -> Iterator[Pair]:
        """A traced loop, whose body is traced twice. With `ends`, both ends of a capsule count
        against an obstacle, so that one which lies flat on it has no jumping nearest point."""
        table, placed, at = self._table, self._placed, self._header

        def pair(number: Scalar, i: Scalar, j: Scalar, within: Within) -> Pair:
            return Pair(number, i, j, table.at(at.margins + number).read(0), within)

        for _ in when(less(at.pairs, at.exposed)):
            for row in table.rows(at.pairs, at.exposed, 3):
                i, j, number = _read(row, 0, 3)
                a, b = placed.at(i * _PLACED), placed.at(j * _PLACED)
                yield pair(number, i, j, partial(_between_parts, table, a, b))
        for obstacle in each_obstacle(table.at(at.obstacles)):
            for row in table.rows(at.exposed, at.carriers, 2):
                i, number = _read(row, 0, 2)
                within = partial(_to_obstacle, table, placed.at(i * _PLACED), obstacle, ends)
                yield pair(number + obstacle.number * at.per_obstacle, i, self._world, within)

    def least_room(self) -> list[Scalar]:
        """The least distance beyond a margin, and that pair. Without any, infinity and -1."""
        best = local(2, self._q)
        _write(best, 0, [inf, -1.0])
        for pair in self.pairs():
            for found in pair.within(lambda: best.read(0) + pair.margin):  # noqa: B023
                _write(best, 0, [found.distance - pair.margin, pair.number])
        return _read(best, 0, 2)

    def nearest(self, pair: Pair, limit: Scalar) -> Iterator[Separation]:
        """A traced branch, for a pair that is nearer than `limit`."""
        best = local(7, self._q)
        best.write(0, limit)
        for distance, point, normal in pair.within(lambda: best.read(0)):
            _write(best, 0, [distance, *point, *normal])
        for _ in when(less(best.read(0), limit)):
            yield Separation(best.read(0), Vector(*_read(best, 1, 3)), Vector(*_read(best, 4, 3)))

    def speeds(self, v: Scalars) -> Callable[[Pair], Scalar]:
        """Gives a pair the most that its distance can change in a second."""
        own = body_velocities(self._model, joint_transforms(self._model, self._q), v)
        moving = local(_MOVING * len(self._bodies), v)
        for k, body in enumerate(self._bodies):
            V = self._poses[body].motion(own[body])
            _write(moving, _MOVING * k, [_fastest(_capsule(self._placed, _PLACED * k), V), *V])

        def speed(pair: Pair) -> Scalar:
            first = moving.at(pair.first * _MOVING)
            if pair.second is self._world:
                return first.read(0)
            a, b = (Motion.of(_read(x, 1, 6)) for x in (first, moving.at(pair.second * _MOVING)))
            return _fastest(_capsule(self._placed.at(pair.first * _PLACED)), a - b)

        return speed

    def gradient(self, pair: Pair, found: Separation) -> list[Scalar]:
        """Of that distance, for each entry of v: the torque of a unit force along the normal."""
        bodies, start = self._model.bodies, self._header.carriers
        a, b = (self._table.at(start + k * len(bodies)) for k in (pair.first, pair.second))
        force = [*Force(found.normal, found.point.cross(found.normal))]
        return self._model.generalised(
            [
                [(a.read(i) - b.read(i)) * dot([*X.motion(S)], force) for S in body.joint.subspace]
                for i, (body, X) in enumerate(zip(bodies, self._poses, strict=False))
            ]
        )


def _fastest(hull: Capsule, V: Motion) -> Scalar:
    """A bound on the speed of its points."""
    linear, w = V.linear + V.angular.cross(hull.centre), V.angular
    reach = hull.half_length + hull.radius
    return sqrt(linear.dot(linear) + 1e-30) + reach * sqrt(w.dot(w) + 1e-30)


def _between_parts(table: Memory, a: Memory, b: Memory, limit: Limit) -> Iterator[Separation]:
    for _ in when(are_within(_capsule(a), _capsule(b), limit())):
        X_WB, hull = _pose(b), _capsule(b, _ROW)
        X_BA = X_WB.inverse() @ _pose(a)
        for one in _capsules_of(table, a):
            one = one.moved(X_BA)
            for _ in when(are_within(one, hull, limit())):
                for other in _capsules_of(table, b):
                    for _ in when(are_within(one, other, limit())):
                        yield between_capsules(one, other).moved(X_WB)


def _to_obstacle(
    table: Memory, part: Memory, obstacle: Obstacle, ends: bool, limit: Limit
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
            for one in _capsules_of(table, part):
                for _ in may_be_near(one, plane):
                    for found in _to_box(one.moved(X_OA), box, ends, limit):
                        yield found.moved(X_OW.inverse())


def _to_box(capsule: Capsule, box: Box, ends: bool, limit: Limit) -> Iterator[Separation]:
    nearest, bound = capsule_to_box(capsule, box), limit()
    for along in (-capsule.half_length, capsule.half_length) if ends else ():
        distance, point, normal = point_to_box(capsule.point(along), box)
        for _ in when(less(distance - capsule.radius, limit())):
            yield Separation(distance - capsule.radius, point, normal)
        bound = minimum(bound, distance - capsule.radius - _ROUNDING)
    for _ in when(less(nearest.distance, bound)):
        yield nearest


def _capsules_of(table: Memory, part: Memory) -> Iterator[Capsule]:
    first, end = _read(part, _ROW + CAPSULE, 2)
    return map(_capsule, table.rows(first, end, CAPSULE))


def _capsule(memory: Memory, start: int = 0) -> Capsule:
    return Capsule.of(_read(memory, start, CAPSULE))


def _pose(part: Memory) -> Transform:
    return Transform.from_homogeneous(_read(part, _POSE, 12))


def _read(memory: Memory, start: int, count: int) -> list[Scalar]:
    return [memory.read(start + k) for k in range(count)]


def _write(memory: Memory, start: int, values: Scalars) -> None:
    for at, x in enumerate(values, start):
        memory.write(at, x)
