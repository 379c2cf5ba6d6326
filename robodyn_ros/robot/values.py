"""Checks on the numbers that users give for a model's parameters."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, Shape, as_floats
from ..codegen.arguments import conform, require_finite
from ..errors import ArgumentError
from ..model import Model
from ..spatial import Inertia, Matrix, Vector


def finite(value: object, name: str, shape: Shape) -> Array:
    array = as_floats(value, name)
    if array.shape != shape:
        wanted = f"have shape {shape}" if shape else "be one number"
        raise ArgumentError(f"{name} must {wanted}, not have shape {array.shape}")
    require_finite([name], [array])
    return array


def positive(value: object, name: str) -> float:
    number = float(finite(value, name, ()))
    if number <= 0:
        raise ArgumentError(f"{name} must be positive, not {number:g}")
    return number


def joined(shapes: Mapping[str, Shape], values: Sequence[object]) -> Array:
    """As one vector, or as one for each row of a batch."""
    arrays, rows = conform(shapes, values)
    if rows is None:
        whole = np.concatenate(arrays, axis=None)
    else:
        pairs = zip(arrays, shapes.values(), strict=True)
        parts = [np.broadcast_to(x, (rows, *s)).reshape(rows, math.prod(s)) for x, s in pairs]
        whole = np.hstack(parts)
    if not np.isfinite(whole).all():
        require_finite(shapes, arrays)
    return whole


def per_velocity(
    model: Model, value: ArrayLike | Mapping[str, float], name: str, present: ArrayLike
) -> Array:
    """One number for all, one for each, or some by joint name with the rest left as `present`."""
    if isinstance(value, Mapping):
        array = np.array(present, dtype=float)
        for joint, number in value.items():
            array[model.v_indices[model.joint(joint)]] = finite(number, f"{name}[{joint!r}]", ())
    elif as_floats(value, name).ndim == 0:
        joints = [bool(body.name) for body in model.owners]  # a floating base is no joint
        array = finite(value, name, ()) * np.array(joints, dtype=float)
    else:
        array = finite(value, name, (model.nv,)).copy()
    if (array < 0).any():
        raise ArgumentError(f"{name} must not be negative")
    return array


def payload_inertia(mass: float, com: ArrayLike, inertia: ArrayLike | None) -> Inertia:
    kilograms = float(finite(mass, "mass", ()))
    tensor = np.zeros((3, 3)) if inertia is None else finite(inertia, "inertia", (3, 3))
    slack = 1e-9 * np.abs(tensor).max()
    if kilograms < 0:
        raise ArgumentError(f"mass must not be negative, and is {kilograms:g}")
    if np.abs(tensor - tensor.T).max() > slack or np.linalg.eigvalsh(tensor)[0] < -slack:
        raise ArgumentError("inertia must be symmetric, with no negative eigenvalue")
    centre = Vector(*finite(com, "com", (3,)).tolist())
    return Inertia.about_centre(kilograms, centre, Matrix.from_rows(tensor.tolist()))


def named_wrenches(wrenches: Mapping[str, ArrayLike]) -> tuple[list[str], list[ArrayLike]]:
    """In one order, so that each set of links needs one kernel."""
    if not isinstance(wrenches, Mapping):
        raise ArgumentError("wrenches must map the names of links to 6-vectors")
    links = sorted(wrenches, key=str)
    return links, [wrenches[link] for link in links]
