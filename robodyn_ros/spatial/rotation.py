"""Rotations as matrices, xyzw quaternions and rotation vectors, without branches."""

from collections.abc import Iterable

from ..scalar import (
    Scalar,
    Scalars,
    atan2,
    cos,
    dot,
    less,
    magnitude,
    maximum,
    sin,
    sqrt,
    where,
    where_each,
)
from .linear import Matrix, Vector

_TINY = 1e-30  # a squared angle that keeps divisions finite and is lost in rounding


def about_z(angle: Scalar) -> Matrix:
    c, s = cos(angle), sin(angle)
    return Matrix(Vector(c, -s, 0.0), Vector(s, c, 0.0), Vector(0.0, 0.0, 1.0))


def matrix_of(quaternion: Scalars) -> Matrix:
    """The quaternion may have any length but zero."""
    U = Matrix.skew(Vector(*quaternion[:3]))
    return Matrix.diagonal(1.0) + (U * quaternion[3] + U @ U) * (2.0 / dot(quaternion, quaternion))


def quaternion_products(R: Iterable[Iterable[Scalar]]) -> list[list[Scalar]]:
    """The matrix 4 q q', from the rows of the rotation."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = R
    return [
        [1.0 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, 1.0 - xx + yy - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, 1.0 - xx - yy + zz, yx - xy],
        [zy - yz, xz - zx, yx - xy, 1.0 + xx + yy + zz],
    ]


def quaternion_of(R: Matrix) -> list[Scalar]:
    """Each row of 4 q q' is a multiple of q; the largest is exact to rounding (Shepperd 1978)."""
    rows = quaternion_products(R)
    best, size = rows[3], rows[3][3]
    for i, row in enumerate(rows[:3]):
        best, size = where_each(less(size, row[i]), row, best), maximum(size, row[i])
    return normalised(best)


def normalised(quaternion: Scalars) -> list[Scalar]:
    scale = 1.0 / sqrt(dot(quaternion, quaternion))
    return [x * scale for x in quaternion]


def product(a: Scalars, b: Scalars) -> list[Scalar]:
    u, v = Vector(*a[:3]), Vector(*b[:3])
    return [*(v * a[3] + u * b[3] + u.cross(v)), a[3] * b[3] - u.dot(v)]


def conjugate(quaternion: Scalars) -> list[Scalar]:
    return [*-Vector(*quaternion[:3]), quaternion[3]]


def exp(w: Vector) -> list[Scalar]:
    """The unit quaternion of a rotation vector."""
    angle = sqrt(w.dot(w) + _TINY)
    return [*(w * (sin(0.5 * angle) / angle)), cos(0.5 * angle)]


def log(quaternion: Scalars) -> Vector:
    """The shortest rotation vector of a quaternion."""
    u, w = Vector(*quaternion[:3]), quaternion[3]
    length = sqrt(u.dot(u) + _TINY)
    return u * (where(less(w, 0.0), -2.0, 2.0) * atan2(length, magnitude(w)) / length)


def swept(w: Vector, v: Vector) -> Vector:
    """Where a body arrives that moves for unit time at `v` in its own axes while turning at `w`."""
    square = w.dot(w) + _TINY
    angle = sqrt(square)
    half = sin(0.5 * angle) / angle
    series = 1 / 6 - square * (1 / 120 - square / 5040)
    cubic = where(less(square, 1e-3), series, (angle - sin(angle)) / (square * angle))
    return v + w.cross(v) * (2.0 * half * half) + w.cross(w.cross(v)) * cubic


def unswept(w: Vector, p: Vector) -> Vector:
    """The `v` for which `swept(w, v)` is `p`."""
    square = w.dot(w) + _TINY
    half = 0.5 * sqrt(square)
    series = 1 / 12 + square * (1 / 720 + square / 30240)
    quadratic = where(less(square, 1e-3), series, (1.0 - half * cos(half) / sin(half)) / square)
    return p - w.cross(p) * 0.5 + w.cross(w.cross(p)) * quadratic
