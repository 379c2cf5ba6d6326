"""Spatial motion and force vectors (Featherstone 2008, chapter 2), linear part first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

from ..scalar import Scalar, Scalars
from .linear import Vector

Screw = TypeVar("Screw", bound="_Screw")


@dataclass(frozen=True, slots=True)
class _Screw:
    linear: Vector = Vector()
    angular: Vector = Vector()

    @classmethod
    def of(cls: type[Screw], six: Scalars) -> Screw:
        return cls(Vector(*six[:3]), Vector(*six[3:]))

    def __iter__(self) -> Iterator[Scalar]:
        return iter((*self.linear, *self.angular))

    def __add__(self: Screw, other: Screw) -> Screw:
        return type(self)(self.linear + other.linear, self.angular + other.angular)

    def __sub__(self: Screw, other: Screw) -> Screw:
        return type(self)(self.linear - other.linear, self.angular - other.angular)

    def __mul__(self: Screw, factor: Scalar) -> Screw:
        return type(self)(self.linear * factor, self.angular * factor)


class Force(_Screw):
    """A force, and its moment about the frame's origin."""

    __slots__ = ()


class Motion(_Screw):
    """The velocity of the point at the frame's origin, and the angular velocity."""

    __slots__ = ()

    def dot(self, force: Force) -> Scalar:
        """Power."""
        return self.linear.dot(force.linear) + self.angular.dot(force.angular)

    def cross(self, m: Motion) -> Motion:
        """The rate of change of a motion that is carried along at this velocity."""
        v, w = self.linear, self.angular
        return Motion(w.cross(m.linear) + v.cross(m.angular), w.cross(m.angular))

    def cross_force(self, f: Force) -> Force:
        """The rate of change of a force that is carried along at this velocity."""
        v, w = self.linear, self.angular
        return Force(w.cross(f.linear), w.cross(f.angular) + v.cross(f.linear))
