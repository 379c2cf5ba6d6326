"""Compliant contact with friction, between the origins of links and planes or boxes.

The normal force is k d (1 + c d') for a depth d (Hunt and Crossley 1975). Along the surface, a
spring of the same stiffness ties the point to an anchor. The anchor slips when that spring would
leave the friction cone, so a point that sticks does not creep.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..description.frames import from_roll_pitch_yaw, plain
from ..errors import ArgumentError
from ..kinematics.forward import link_acceleration, link_pose
from ..model import Model
from ..parameters.arm import Arm
from ..parameters.simulator_settings import Contact
from ..scalar import Scalar, Scalars, less, magnitude, maximum, minimum, sqrt, where, where_each
from ..spatial import Matrix, Vector

MAX_POINTS = MAX_SURFACES = 16


class Layout(NamedTuple):
    """What is compiled in."""

    points: tuple[str, ...] = ()
    planes: int = 0
    boxes: int = 0

    @property
    def settings(self) -> int:
        return 3 + 6 * self.planes + 15 * self.boxes

    @property
    def memory(self) -> int:
        """The force on each point, and then its anchor on each surface."""
        return 3 * len(self.points) * (1 + self.planes + self.boxes)


class Plane(NamedTuple):
    point: Vector
    normal: Vector  # of unit length, and out of the solid

    def depth_and_normal(self, p: Vector) -> tuple[Scalar, Vector]:
        return self.normal.dot(self.point - p), self.normal


class Box(NamedTuple):
    centre: Vector
    half: Vector  # of its size
    axes: Matrix  # as rows

    def depth_and_normal(self, p: Vector) -> tuple[Scalar, Vector]:
        """Of the nearest face."""
        faces = [
            (half - magnitude(x), axis * where(less(x, 0.0), -1.0, 1.0))
            for half, axis, x in zip(
                self.half, self.axes, self.axes @ (p - self.centre), strict=True
            )
        ]
        depth, normal = faces[0]
        for other, direction in faces[1:]:
            normal = Vector(*where_each(less(other, depth), [*direction], [*normal]))
            depth = minimum(depth, other)
        return depth, normal


@dataclass(frozen=True)
class Surroundings:
    points: tuple[str, ...] = ()  # links
    stiffness: Scalar = 0.0
    damping: Scalar = 0.0
    friction: Scalar = 0.0
    planes: tuple[Plane, ...] = ()
    boxes: tuple[Box, ...] = ()

    @property
    def layout(self) -> Layout:
        return Layout(self.points, len(self.planes), len(self.boxes))

    def settings(self) -> list[Scalar]:
        vectors = [vector for plane in self.planes for vector in plane]
        vectors += [vector for box in self.boxes for vector in (box.centre, box.half, *box.axes)]
        return [self.stiffness, self.damping, self.friction, *(x for v in vectors for x in v)]

    @staticmethod
    def from_settings(layout: Layout, values: Scalars) -> "Surroundings":
        rest = _vectors(values[3:])
        planes = tuple(Plane(*islice(rest, 2)) for _ in range(layout.planes))
        boxes = tuple(
            Box(next(rest), next(rest), Matrix(*islice(rest, 3))) for _ in range(layout.boxes)
        )
        return Surroundings(layout.points, values[0], values[1], values[2], planes, boxes)

    def touch(self, model: Model, q: Scalars, v: Scalars, memory: Scalars) -> list[Scalar]:
        """The memory in this state, from that of the step before."""
        anchors = _vectors(memory[3 * len(self.points) :])
        surfaces: list[Plane | Box] = [*self.planes, *self.boxes]
        forces, moved = [], []
        for link, before in zip(map(model.link, self.points), _vectors(memory), strict=False):
            p = link_pose(model, q, link).translation
            velocity = link_acceleration(model, q, [0.0] * model.nv, v, link).linear
            total, held = Vector(), less(0.0, before.dot(before))
            for surface in surfaces:
                anchor = Vector(*where_each(held, [*next(anchors)], [*p]))
                force, anchor = self._force(*surface.depth_and_normal(p), p, velocity, anchor)
                total += force
                moved.append(anchor)
            forces.append(total)
        return [x for vector in forces + moved for x in vector]

    def _force(
        self, depth: Scalar, n: Vector, p: Vector, velocity: Vector, anchor: Vector
    ) -> tuple[Vector, Vector]:
        """And where the anchor is left."""
        elastic = self.stiffness * maximum(depth, 0.0)
        normal = elastic * maximum(1.0 - self.damping * n.dot(velocity), 0.0)

        def in_cone(force: Vector) -> Vector:
            along = force - n * n.dot(force)
            return along * minimum(self.friction * normal / sqrt(along.dot(along) + 1e-30), 1.0)

        spring = (anchor - p) * self.stiffness
        friction = in_cone(spring - velocity * (self.damping * elastic))
        return n * normal + friction, p + in_cone(spring) * (1.0 / self.stiffness)


def _vectors(values: Scalars) -> Iterator[Vector]:
    return (Vector(*values[at : at + 3]) for at in range(0, len(values), 3))


def surroundings_of(arm: Arm, given: Contact) -> Surroundings:
    for name, size in ("planes", 6), ("boxes", 9):
        if len(getattr(given, name)) % size:
            raise ArgumentError(f"contact.{name} must have {size} numbers for each")
    rest = _vectors(given.planes)
    planes = [Plane(point, _unit(next(rest))) for point in rest]
    rest = _vectors(given.boxes)
    boxes = [Box(at, next(rest) * 0.5, from_roll_pitch_yaw(*_floats(next(rest))).T) for at in rest]
    if any(x <= 0 for box in boxes for x in _floats(box.half)):
        raise ArgumentError("contact.boxes has a size that is not positive")
    if not planes and not boxes:
        return Surroundings()
    points = given.points or (arm.require_tool("contact without contact.points"),)
    if len(points) > MAX_POINTS or len(planes) + len(boxes) > MAX_SURFACES:
        raise ArgumentError(
            f"contact takes at most {MAX_POINTS} points and {MAX_SURFACES} surfaces"
        )
    try:
        points = tuple(arm.model.link(name).name for name in points)
    except ArgumentError as error:
        raise ArgumentError(f"contact.points: {error}") from None
    return Surroundings(
        points, given.stiffness, given.damping, given.friction, tuple(planes), tuple(boxes)
    )


def _floats(vector: Vector) -> list[float]:
    return [*map(plain, vector)]


def _unit(normal: Vector) -> Vector:
    length = math.hypot(*_floats(normal))
    if not length:
        raise ArgumentError("contact.planes has a normal of length zero")
    return normal * (1.0 / length)
