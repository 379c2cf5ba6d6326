"""Vectors and matrices in three dimensions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import overload

from ..scalar import Scalar


@dataclass(frozen=True, slots=True)
class Vector:
    x: Scalar = 0.0
    y: Scalar = 0.0
    z: Scalar = 0.0

    def __iter__(self) -> Iterator[Scalar]:
        return iter((self.x, self.y, self.z))

    def __add__(self, other: Vector) -> Vector:
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Vector) -> Vector:
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __neg__(self) -> Vector:
        return Vector(-self.x, -self.y, -self.z)

    def __mul__(self, factor: Scalar) -> Vector:
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other: Vector) -> Scalar:
        return self.x * other.x + self.y * other.y + self.z * other.z

    def cross(self, other: Vector) -> Vector:
        return Vector(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )


@dataclass(frozen=True, slots=True)
class Matrix:
    """A 3x3 matrix, as its rows."""

    x: Vector = Vector()
    y: Vector = Vector()
    z: Vector = Vector()

    @staticmethod
    def from_rows(rows: Iterable[Iterable[Scalar]]) -> Matrix:
        return Matrix(*(Vector(*row) for row in rows))

    @staticmethod
    def diagonal(value: Scalar) -> Matrix:
        return Matrix(Vector(x=value), Vector(y=value), Vector(z=value))

    @staticmethod
    def symmetric(xx: Scalar, xy: Scalar, xz: Scalar, yy: Scalar, yz: Scalar, zz: Scalar) -> Matrix:
        return Matrix(Vector(xx, xy, xz), Vector(xy, yy, yz), Vector(xz, yz, zz))

    @staticmethod
    def skew(v: Vector) -> Matrix:
        """The matrix of `v.cross`."""
        return Matrix(Vector(0.0, -v.z, v.y), Vector(v.z, 0.0, -v.x), Vector(-v.y, v.x, 0.0))

    @staticmethod
    def outer(a: Vector, b: Vector) -> Matrix:
        return Matrix(b * a.x, b * a.y, b * a.z)

    def __iter__(self) -> Iterator[Vector]:
        return iter((self.x, self.y, self.z))

    def upper(self) -> tuple[Scalar, Scalar, Scalar, Scalar, Scalar, Scalar]:
        return self.x.x, self.x.y, self.x.z, self.y.y, self.y.z, self.z.z

    def mirrored(self) -> Matrix:
        """For a result known to be symmetric: a kernel then computes the upper triangle only."""
        return Matrix.symmetric(*self.upper())

    @property
    def T(self) -> Matrix:
        x, y, z = self.x, self.y, self.z
        return Matrix(Vector(x.x, y.x, z.x), Vector(x.y, y.y, z.y), Vector(x.z, y.z, z.z))

    def __add__(self, other: Matrix) -> Matrix:
        return Matrix(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: Matrix) -> Matrix:
        return Matrix(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: Scalar) -> Matrix:
        return Matrix(self.x * factor, self.y * factor, self.z * factor)

    @overload
    def __matmul__(self, other: Vector) -> Vector: ...
    @overload
    def __matmul__(self, other: Matrix) -> Matrix: ...
    def __matmul__(self, other: Vector | Matrix) -> Vector | Matrix:
        if isinstance(other, Vector):
            return Vector(self.x.dot(other), self.y.dot(other), self.z.dot(other))
        columns = other.T
        return Matrix(columns @ self.x, columns @ self.y, columns @ self.z)
