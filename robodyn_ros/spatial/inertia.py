"""Inertias of rigid and of articulated bodies: maps from motion to force."""

from __future__ import annotations

from dataclasses import dataclass

from ..scalar import Scalar
from .linear import Matrix, Vector
from .screws import Force, Motion


@dataclass(frozen=True, slots=True)
class Inertia:
    """A rigid body's ten parameters, about the frame's origin."""

    mass: Scalar = 0.0
    moment: Vector = Vector()  # mass times the centre of mass
    rotational: Matrix = Matrix()

    @staticmethod
    def about_centre(mass: Scalar, centre: Vector, tensor: Matrix) -> Inertia:
        """From a tensor about the centre of mass, by the parallel-axis theorem."""
        C = Matrix.skew(centre)
        return Inertia(mass, centre * mass, (tensor - C @ C * mass).mirrored())

    def __add__(self, other: Inertia) -> Inertia:
        return Inertia(
            self.mass + other.mass, self.moment + other.moment, self.rotational + other.rotational
        )

    def __matmul__(self, m: Motion) -> Force:
        return Force(
            m.linear * self.mass - self.moment.cross(m.angular),
            self.rotational @ m.angular + self.moment.cross(m.linear),
        )

    def articulated(self) -> ArticulatedInertia:
        return ArticulatedInertia(
            Matrix.diagonal(self.mass), Matrix.skew(-self.moment), self.rotational
        )


@dataclass(frozen=True, slots=True)
class ArticulatedInertia:
    """The symmetric 6x6 matrix [[linear, coupling], [coupling', angular]]."""

    linear: Matrix
    coupling: Matrix
    angular: Matrix

    def __add__(self, other: ArticulatedInertia) -> ArticulatedInertia:
        return ArticulatedInertia(
            self.linear + other.linear, self.coupling + other.coupling, self.angular + other.angular
        )

    def __matmul__(self, m: Motion) -> Force:
        return Force(
            self.linear @ m.linear + self.coupling @ m.angular,
            self.coupling.T @ m.linear + self.angular @ m.angular,
        )

    def minus_outer(self, a: Force, b: Force) -> ArticulatedInertia:
        """Subtract a b', as one term of a sum that is symmetric."""
        return ArticulatedInertia(
            (self.linear - Matrix.outer(a.linear, b.linear)).mirrored(),
            self.coupling - Matrix.outer(a.linear, b.angular),
            (self.angular - Matrix.outer(a.angular, b.angular)).mirrored(),
        )
