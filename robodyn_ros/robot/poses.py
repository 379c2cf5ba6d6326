"""Poses as users give them, 4x4 or xyz and xyzw, and the error between two."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, Kernel, Shape, active_backend, as_floats, trace
from ..errors import ArgumentError
from ..scalar import Scalar, Scalars, dot, less, where
from ..spatial import Transform, Vector, rotation
from .values import finite

SLACK = 1e-2  # passes a rotation that was typed with three decimals
POINT, MATRIX, QUATERNION = (3,), (4, 4), (7,)


def form_of(pose: Array, name: str, *, point: bool = False) -> Shape:
    """The shape of one of its rows. With `point`, a position alone will do."""
    if pose.shape[-2:] == MATRIX:
        return MATRIX
    if pose.shape[-1:] == QUATERNION or (point and pose.shape[-1:] == POINT):
        return pose.shape[-1:]
    forms = "a 4x4 pose, or xyz and xyzw" + ", or xyz alone" * point
    raise ArgumentError(f"{name} must be {forms}, not have shape {pose.shape}")


def read_pose(entries: Scalars) -> tuple[Transform, Scalar]:
    """From any of the forms, with a flag that says that it is no pose."""
    if len(entries) == 3:
        return Transform(translation=Vector(*entries)), 0.0
    if len(entries) == 7:
        zero = less(dot(entries[3:], entries[3:]), 1e-12)
        R = rotation.matrix_of([*entries[3:6], where(zero, 1.0, entries[6])])
        return Transform(R, Vector(*entries[:3])), zero
    X = Transform.from_homogeneous(entries)
    x, y, z = X.rotation
    faults = [x.dot(x) - 1.0, y.dot(y) - 1.0, x.dot(y), *(x.cross(y) - z)]
    faults += [*entries[12:15], entries[15] - 1.0]
    return X, less(SLACK**2, dot(faults, faults))


def no_pose(name: str) -> ArgumentError:
    return ArgumentError(
        f"{name} is not a pose: a 4x4 matrix needs a rotation in its upper left 3x3 and the last "
        "row 0, 0, 0, 1, and a quaternion must not be zero"
    )


def placement(pose: ArrayLike, name: str) -> Transform:
    """One pose or position, with a rotation that is exact."""
    entries = as_floats(pose, name)
    X, faulty = read_pose(
        finite(entries, name, form_of(entries, name, point=True)).ravel().tolist()
    )
    if faulty:
        raise no_pose(name)
    return Transform(rotation.matrix_of(rotation.quaternion_of(X.rotation)), X.translation)


@cache
def _error_kernel(first: Shape, second: Shape) -> Callable[..., tuple[Array, Array]]:
    def error(_: Scalars, pose: Scalars, target: Scalars) -> list[Scalars]:
        (X, one), (Y, other) = read_pose(pose), read_pose(target)
        turn = rotation.log(rotation.quaternion_of(Y.rotation @ X.rotation.T))
        return [[*(Y.translation - X.translation), *turn], [one + 2.0 * other]]

    program = trace(error, {"pose": first, "target": second}, [(6,), ()])
    return Kernel(program, active_backend()).bind()


def pose_error(pose: ArrayLike, target: ArrayLike) -> Array:
    """The translation and the rotation vector that take `pose` to `target`, in the root's axes.

    Each is 4x4, or xyz and xyzw, and may have a leading batch axis.
    """
    if type(pose) is type(target) is np.ndarray and pose.shape == target.shape == MATRIX:
        error, faults = _error_kernel(MATRIX, MATRIX)(pose, target)  # the usual case, sooner
        if not faults:
            return error
    X, Y = as_floats(pose, "pose"), as_floats(target, "target")
    error, faults = _error_kernel(form_of(X, "pose"), form_of(Y, "target"))(X, Y)
    if faults.any():
        raise no_pose("pose" if (faults % 2).any() else "target")
    return error
