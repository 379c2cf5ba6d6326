"""The joint types. No other module knows them apart.

Each body's frame is turned at load so that its joint's axis, or its plane's normal, is z.
Velocities are in the child's frame, where every type's motion subspace is constant.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from ..scalar import Scalar, Scalars, nearest_integer
from ..spatial import Force, Motion, Transform, Vector, rotation
from ..spatial.transform import TurnAboutZ

_AXES = (Vector(x=1.0), Vector(y=1.0), Vector(z=1.0))
_SLIDES = tuple(Motion(linear=axis) for axis in _AXES)
_TURNS = tuple(Motion(angular=axis) for axis in _AXES)


def wrapped(angle: Scalar) -> Scalar:
    """The same angle between -pi and pi."""
    return angle - math.tau * nearest_integer(angle / math.tau)


@dataclass(frozen=True)
class JointType(ABC):
    """The defaults suit a joint whose velocity is the plain derivative of its position."""

    name: ClassVar[str]
    subspace: ClassVar[tuple[Motion, ...]]
    neutral: ClassVar[tuple[float, ...]] = (0.0,)
    periodic: ClassVar[bool] = False  # whether q is one angle
    quaternion_at: ClassVar[int | None] = None  # where in q one starts

    @property
    def nq(self) -> int:
        return len(self.neutral)

    @property
    def nv(self) -> int:
        return len(self.subspace)

    def motion(self, v: Scalars) -> Motion:
        """S v"""
        return sum((s * x for s, x in zip(self.subspace, v, strict=True)), Motion())

    def effort(self, f: Force) -> list[Scalar]:
        """S' f"""
        return [s.dot(f) for s in self.subspace]

    @abstractmethod
    def transform(self, q: Scalars) -> Transform:
        """The pose of the child in the joint's frame."""

    def rate(self, q: Scalars, v: Scalars) -> Scalars:
        """dq/dt"""
        return v

    def normalised(self, q: Scalars) -> Scalars:
        return q

    def integrate(self, q: Scalars, v: Scalars) -> Scalars:
        """Where the joint is after unit time at the constant velocity `v`."""
        return [q[0] + v[0]]

    def difference(self, start: Scalars, end: Scalars) -> Scalars:
        """The `v` for which `integrate(start, v)` is `end`."""
        return [end[0] - start[0]]


class Revolute(JointType):
    name = "revolute"
    subspace = (_TURNS[2],)
    periodic = True

    def transform(self, q: Scalars) -> Transform:
        return TurnAboutZ(rotation.about_z(q[0]))


class Prismatic(JointType):
    name = "prismatic"
    subspace = (_SLIDES[2],)

    def transform(self, q: Scalars) -> Transform:
        return Transform(translation=Vector(z=q[0]))


class Planar(JointType):
    """q is x, y and the angle about z."""

    name = "planar"
    subspace = (*_SLIDES[:2], _TURNS[2])
    neutral = (0.0, 0.0, 0.0)

    def transform(self, q: Scalars) -> Transform:
        return Transform(rotation.about_z(q[2]), Vector(q[0], q[1]))

    def rate(self, q: Scalars, v: Scalars) -> Scalars:
        x, y, _ = rotation.about_z(q[2]) @ Vector(v[0], v[1])
        return [x, y, v[2]]

    def integrate(self, q: Scalars, v: Scalars) -> Scalars:
        x, y, _ = self.transform(q).point(rotation.swept(Vector(z=v[2]), Vector(v[0], v[1])))
        return [x, y, q[2] + v[2]]

    def difference(self, start: Scalars, end: Scalars) -> Scalars:
        angle = wrapped(end[2] - start[2])
        shift = self.transform(start).inverse().point(Vector(end[0], end[1]))
        x, y, _ = rotation.unswept(Vector(z=angle), shift)
        return [x, y, angle]


class Spherical(JointType):
    """q is an xyzw quaternion."""

    name = "spherical"
    subspace = _TURNS
    neutral = (0.0, 0.0, 0.0, 1.0)
    quaternion_at = 0

    def transform(self, q: Scalars) -> Transform:
        return Transform(rotation.matrix_of(q))

    def rate(self, q: Scalars, v: Scalars) -> Scalars:
        return rotation.product(q, [*(Vector(*v) * 0.5), 0.0])

    def normalised(self, q: Scalars) -> Scalars:
        return rotation.normalised(q)

    def integrate(self, q: Scalars, v: Scalars) -> Scalars:
        return rotation.normalised(rotation.product(q, rotation.exp(Vector(*v))))

    def difference(self, start: Scalars, end: Scalars) -> Scalars:
        return [*rotation.log(rotation.product(rotation.conjugate(start), end))]


class Floating(JointType):
    """q is xyz and an xyzw quaternion."""

    name = "floating"
    subspace = _SLIDES + _TURNS
    neutral = (0.0, 0.0, 0.0, *Spherical.neutral)
    quaternion_at = 3

    def transform(self, q: Scalars) -> Transform:
        return Transform(rotation.matrix_of(q[3:]), Vector(*q[:3]))

    def rate(self, q: Scalars, v: Scalars) -> Scalars:
        return [*(rotation.matrix_of(q[3:]) @ Vector(*v[:3])), *SPHERICAL.rate(q[3:], v[3:])]

    def normalised(self, q: Scalars) -> Scalars:
        return [*q[:3], *rotation.normalised(q[3:])]

    def integrate(self, q: Scalars, v: Scalars) -> Scalars:
        position = self.transform(q).point(rotation.swept(Vector(*v[3:]), Vector(*v[:3])))
        return [*position, *SPHERICAL.integrate(q[3:], v[3:])]

    def difference(self, start: Scalars, end: Scalars) -> Scalars:
        turn = SPHERICAL.difference(start[3:], end[3:])
        shift = self.transform(start).inverse().point(Vector(*end[:3]))
        return [*rotation.unswept(Vector(*turn), shift), *turn]


REVOLUTE, PRISMATIC, PLANAR = Revolute(), Prismatic(), Planar()
SPHERICAL, FLOATING = Spherical(), Floating()
