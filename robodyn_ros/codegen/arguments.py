"""The slow way in: convert any array-like to what a kernel reads, or say what is wrong with it."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import ArgumentError
from .program import Shape

Array: TypeAlias = NDArray[np.float64]

_DOUBLE = np.dtype(np.float64)
LARGEST = 1e15  # beyond it a double no longer resolves an angle


def as_floats(value: object, name: str) -> Array:
    """`value` as a C-contiguous array of native doubles, not copied if it is one."""
    if type(value) is np.ndarray and value.dtype is _DOUBLE and value.flags.c_contiguous:
        return value
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.any(value.mask):
        raise ArgumentError(f"{name} has masked entries")
    try:
        array = np.asarray(value)
        if array.dtype.kind in "fiub" or (array.dtype.kind == "O" and value is not None):
            return np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        pass
    raise ArgumentError(f"{name} must be a regular array of real numbers, not {value!r:.60}")


def conform(
    shapes: Mapping[str, Shape], values: Sequence[object]
) -> tuple[list[Array], int | None]:
    """The arguments as arrays, and the length of their batch axis if any has one."""
    if len(values) != len(shapes):
        raise ArgumentError(f"expected the arguments {', '.join(shapes)}; got {len(values)}")
    arrays, rows, batched = [], None, ""
    for (name, shape), value in zip(shapes.items(), values, strict=True):
        array = as_floats(value, name)
        if array.shape != shape:
            if array.shape[1:] != shape or not array.ndim:
                batch = ", ".join(map(str, ("N", *shape)))
                raise ArgumentError(
                    f"{name} must have shape {shape}, or ({batch}) for a batch, not {array.shape}"
                )
            if rows not in (None, len(array)):
                raise ArgumentError(f"{name} has {len(array)} rows, but {batched} has {rows}")
            rows, batched = len(array), name
        arrays.append(array)
    return arrays, rows


def require_finite(names: Sequence[str] | Mapping[str, Shape], arrays: Sequence[Array]) -> None:
    """Folding drops some NaNs, so a bad input could otherwise give a plausible result."""
    for name, array in zip(names, arrays, strict=True):
        sound = np.abs(array) < LARGEST
        if not sound.all():
            at = tuple(int(i) for i in np.argwhere(~sound)[0])
            entry = f"{name}{list(at)}" if at else name
            raise ArgumentError(f"{entry} is {array[at]}; it must be finite and under {LARGEST:g}")
