"""Rigid transforms, and how they carry each spatial quantity from one frame to another."""

from __future__ import annotations

from dataclasses import dataclass

from ..scalar import Scalar, Scalars, is_zero
from .inertia import ArticulatedInertia, Inertia
from .linear import Matrix, Vector
from .screws import Force, Motion


@dataclass(frozen=True, slots=True)
class Transform:
    """X_AB, the pose of B in A. Its methods take a quantity from B to A unless they say so."""

    rotation: Matrix = Matrix.diagonal(1.0)
    translation: Vector = Vector()

    @staticmethod
    def from_homogeneous(entries: Scalars) -> Transform:
        """From a 4x4 matrix, row by row."""
        rotation = Matrix.from_rows(entries[start : start + 3] for start in (0, 4, 8))
        return Transform(rotation, Vector(*entries[3:12:4]))

    def homogeneous(self) -> list[Scalar]:
        """The 4x4 matrix, row by row."""
        R, p = self.rotation, self.translation
        return [*R.x, p.x, *R.y, p.y, *R.z, p.z, 0.0, 0.0, 0.0, 1.0]

    def __matmul__(self, other: Transform) -> Transform:
        rows = map(other.inverse_direction, self.rotation)
        return Transform(Matrix(*rows), self.point(other.translation))

    def inverse(self) -> Transform:
        return Transform(self.rotation.T, -self.inverse_direction(self.translation))

    def direction(self, v: Vector) -> Vector:
        return self.rotation @ v

    def inverse_direction(self, v: Vector) -> Vector:
        """From A to B."""
        return self.rotation.T @ v

    def point(self, p: Vector) -> Vector:
        return self.translation + self.direction(p)

    def motion(self, m: Motion) -> Motion:
        angular = self.direction(m.angular)
        return Motion(self.direction(m.linear) + self.translation.cross(angular), angular)

    def inverse_motion(self, m: Motion) -> Motion:
        """From A to B."""
        linear = m.linear - self.translation.cross(m.angular)
        return Motion(self.inverse_direction(linear), self.inverse_direction(m.angular))

    def force(self, f: Force) -> Force:
        linear = self.direction(f.linear)
        return Force(linear, self.direction(f.angular) + self.translation.cross(linear))

    def turned(self, M: Matrix) -> Matrix:
        """R M R'"""
        return self.rotation @ M @ self.rotation.T

    def inertia(self, I: Inertia) -> Inertia:
        P, turned = Matrix.skew(self.translation), self.direction(I.moment)
        moment = turned + self.translation * I.mass
        rotational = self.turned(I.rotational) - P @ Matrix.skew(turned) - Matrix.skew(moment) @ P
        return Inertia(I.mass, moment, rotational.mirrored())

    def articulated_inertia(self, I: ArticulatedInertia) -> ArticulatedInertia:
        P = Matrix.skew(self.translation)
        linear, turned = self.turned(I.linear).mirrored(), self.turned(I.coupling)
        coupling = turned - linear @ P
        angular = self.turned(I.angular) - turned.T @ P + P @ coupling
        return ArticulatedInertia(linear, coupling, angular.mirrored())


class TurnAboutZ(Transform):
    """Its rotation is about z, which turns a matrix in fewer operations."""

    __slots__ = ()

    def turned(self, M: Matrix) -> Matrix:
        R, c, s = self.rotation, self.rotation.x.x, self.rotation.y.x
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = M
        spread, shear = yy - xx, xy + yx
        t, u = s * s * spread - c * s * shear, c * s * spread + s * s * shear
        column, row = R @ Vector(xz, yz), R @ Vector(zx, zy)
        return Matrix(
            Vector(xx + t, xy - u, column.x),
            Vector(yx - u, yy - t, column.y),
            Vector(row.x, row.y, zz),
        )


@dataclass(frozen=True, slots=True)
class Factored(Transform):
    """A product that carries a quantity through each factor in turn. Where the factors have many
    zeros, that is less work than going through their product."""

    outer: Transform = Transform()
    inner: Transform = Transform()

    @staticmethod
    def of(outer: Transform, inner: Transform) -> Transform:
        X = outer @ inner
        if sum(is_zero(x) for row in outer.rotation for x in row) < 4:  # not about one axis
            return X
        return Factored(X.rotation, X.translation, outer, inner)

    def direction(self, v: Vector) -> Vector:
        return self.outer.direction(self.inner.direction(v))

    def inverse_direction(self, v: Vector) -> Vector:
        return self.inner.inverse_direction(self.outer.inverse_direction(v))

    def turned(self, M: Matrix) -> Matrix:
        return self.outer.turned(self.inner.turned(M))
