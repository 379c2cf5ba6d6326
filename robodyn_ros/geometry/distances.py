"""The distance from a capsule to another, and to a box. It is negative where they overlap."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from ..scalar import Scalar, Scalars, clip, less, magnitude, maximum, minimum, only_if, sqrt, where
from ..spatial import Transform, Vector

_PARALLEL = 1e-12  # the squared sine of an angle
_LEVEL = 1e-10  # m; a slope of half the squared distance that counts as none
_TINY = 1e-9  # m


class Capsule(NamedTuple):
    """All that is within `radius` of a segment. A sphere has no length, and any axis."""

    centre: Vector
    axis: Vector  # of unit length
    half_length: Scalar
    radius: Scalar

    @staticmethod
    def of(x: Scalars) -> Capsule:
        return Capsule(Vector(*x[:3]), Vector(*x[3:6]), x[6], x[7])

    def numbers(self) -> list[Scalar]:
        return [*self.centre, *self.axis, self.half_length, self.radius]

    def moved(self, X: Transform) -> Capsule:
        return self._replace(centre=X.point(self.centre), axis=X.rotation @ self.axis)

    def point(self, along: Scalar) -> Vector:
        return self.centre + self.axis * along


class Box(NamedTuple):
    """All that is within `radius` of a box along the axes. Planes and spheres are such too."""

    lower: Vector
    upper: Vector
    radius: Scalar


class Plane(NamedTuple):
    normal: Vector
    offset: Scalar  # from the origin, along the normal

    def seen_from(self, X: Transform) -> Plane:
        """In the frame that has the pose X."""
        return Plane(X.rotation.T @ self.normal, self.offset - self.normal.dot(X.translation))


class Separation(NamedTuple):
    """The distance grows at `normal` times the velocity of `point`, relative to the other shape."""

    distance: Scalar
    point: Vector  # on the segment of the first shape
    normal: Vector

    def moved(self, X: Transform) -> Separation:
        return Separation(self.distance, X.point(self.point), X.rotation @ self.normal)


def between_capsules(a: Capsule, b: Capsule) -> Separation:
    """The normal is zero where the segments cross."""
    along, apart = _between_segments(a, b)
    length = sqrt(apart.dot(apart))
    normal = apart * (1.0 / maximum(length, _TINY))
    return Separation(length - (a.radius + b.radius), a.point(along), normal)


def are_within(a: Capsule, b: Capsule, distance: Scalar) -> Scalar:
    """A flag, which takes no root."""
    _, apart = _between_segments(a, b)
    reach = maximum(distance + a.radius + b.radius, 0.0)
    return less(apart.dot(apart), reach * reach)


def _between_segments(a: Capsule, b: Capsule) -> tuple[Scalar, Vector]:
    """Takes the nearest point of a's line, and then the nearest on either segment in turn."""
    offset, cosine = b.centre - a.centre, a.axis.dot(b.axis)
    along_a, along_b = offset.dot(a.axis), offset.dot(b.axis)
    s = (along_a - cosine * along_b) / maximum(1.0 - cosine * cosine, _PARALLEL)
    s = clip(s, -a.half_length, a.half_length)
    t = clip(cosine * s - along_b, -b.half_length, b.half_length)
    s = clip(cosine * t + along_a, -a.half_length, a.half_length)
    return s, a.axis * s - b.axis * t - offset


def point_to_box(p: Vector, box: Box) -> Separation:
    sides = [*zip(p, box.lower, box.upper, strict=True)]
    beyond = reduce(maximum, (maximum(x - upper, lower - x) for x, lower, upper in sides))
    # For a point inside, the box shrinks until its nearest face has just passed that point.
    inset = where(less(beyond, _TINY), 2.0 * _TINY - beyond, 0.0)
    apart = Vector(*(x - clip(x, lower + inset, upper - inset) for x, lower, upper in sides))
    length = sqrt(apart.dot(apart))
    return Separation(length - inset - box.radius, p, apart * (1.0 / length))


def ball_is_within(centre: Vector, radius: Scalar, box: Box, distance: Scalar) -> Scalar:
    """A flag, which takes no root. It is also set for any centre inside the box."""
    apart = centre - Vector(*map(clip, centre, box.lower, box.upper))
    reach = maximum(distance + radius + box.radius, _TINY)
    return less(apart.dot(apart), reach * reach)


def tangent_at(p: Vector, box: Box) -> Plane:
    """A plane that has the box behind it, and touches it where it is nearest to the point."""
    distance, _, normal = point_to_box(p, box)
    return Plane(normal, normal.dot(p) - distance)


def capsule_to_plane(capsule: Capsule, plane: Plane) -> Scalar:
    tilt = magnitude(plane.normal.dot(capsule.axis)) * capsule.half_length
    return plane.normal.dot(capsule.centre) - tilt - (plane.offset + capsule.radius)


def capsule_to_box(capsule: Capsule, box: Box) -> Separation:
    """Exact, unless the segment itself passes through the box: the depth is then that of the middle
    of the part inside. The distance is convex along the segment, so an end is nearest if the
    distance still falls there."""

    def at(along: Scalar) -> list[Scalar]:
        distance, point, normal = point_to_box(capsule.point(along), box)
        return [distance - capsule.radius, *point, *normal]

    slope = tangent_at(capsule.centre, box).normal.dot(capsule.axis)
    downhill = where(less(slope, 0.0), capsule.half_length, -capsule.half_length)
    end = at(downhill)
    turns = less(_LEVEL, downhill * Vector(*end[4:]).dot(capsule.axis))
    found = only_if(turns, lambda: at(_nearest_along(capsule, box)), end)
    return Separation(found[0], Vector(*found[1:4]), Vector(*found[4:]))


def _nearest_along(capsule: Capsule, box: Box) -> Scalar:
    """The slope of the squared distance rises along the segment, and is linear between the places
    where that crosses the plane of a face. Those places bracket its zero."""
    h = capsule.half_length
    sides = [*zip(capsule.centre, capsule.axis, box.lower, box.upper, strict=True)]

    def slope_at(t: Scalar) -> Scalar:
        return sum(u * (x - clip(x, *faces)) for c, u, *faces in sides for x in [c + u * t])

    low, high, at_low, at_high = -h, h, slope_at(-h), slope_at(h)
    places = [(low, at_low), (high, at_high)]
    for c, u, *faces in sides:
        inverse = u / (u * u + 1e-30)
        places += [(t, slope_at(t)) for x in faces for t in [clip((x - c) * inverse, -h, h)]]
    for t, slope in places:
        before, after = less(slope, _LEVEL), less(-_LEVEL, slope)
        low, high = maximum(low, where(before, t, -h)), minimum(high, where(after, t, h))
        at_low = maximum(at_low, where(before, slope, at_low))
        at_high = minimum(at_high, where(after, slope, at_high))
    share = where(less(low, high), -at_low / maximum(at_high - at_low, _LEVEL), 0.5)
    return low + (high - low) * share
