"""Rotations from a file's numbers, free of the noise that would keep a kernel from folding."""

import math
from collections.abc import Sequence
from typing import cast

from ..scalar import Scalar
from ..spatial import Matrix, Transform, Vector, rotation

_ROTATION_NOISE = 1e-11
_TRANSLATION_NOISE = 1e-14


def plain(x: Scalar) -> float:
    """A model that is being read holds no symbols."""
    return cast(float, x)


def from_roll_pitch_yaw(roll: float, pitch: float, yaw: float) -> Matrix:
    """About the fixed x, y and z axes, in that order."""
    cr, sr, cp, sp = math.cos(roll), math.sin(roll), math.cos(pitch), math.sin(pitch)
    about_x = Matrix(Vector(x=1.0), Vector(0.0, cr, -sr), Vector(0.0, sr, cr))
    about_y = Matrix(Vector(cp, 0.0, sp), Vector(y=1.0), Vector(-sp, 0.0, cp))
    return rotation.about_z(yaw) @ about_y @ about_x


def with_z_along(axis: Sequence[float]) -> Transform:
    """A frame whose z is `axis`: the identity for +z, and a signed permutation for its like."""
    z = _unit(axis)
    nearest = max(range(3), key=lambda i: abs(axis[i]))
    following = Vector(*(float(i == (nearest + 1) % 3) for i in range(3)))
    x = _unit([plain(entry) for entry in following - z * following.dot(z)])
    return snapped(Transform(Matrix(x, z.cross(x), z).T))


def snapped(X: Transform) -> Transform:
    R = Matrix.from_rows([_snapped(plain(x)) for x in row] for row in X.rotation)
    p = (0.0 if abs(plain(x)) < _TRANSLATION_NOISE else x for x in X.translation)
    return Transform(R, Vector(*p))


def _snapped(x: float) -> float:
    return float(round(x)) if abs(x - round(x)) <= _ROTATION_NOISE else x


def _unit(v: Sequence[float]) -> Vector:
    length = math.hypot(*v)
    return Vector(*(x / length for x in v))
