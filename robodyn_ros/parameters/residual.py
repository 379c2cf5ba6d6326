"""A small network for each joint, for the torque that the fitted model misses.

It sees the joint's velocity, position and load of gravity. Its result is bounded, and fades to zero
when one of those leaves the range that it was trained on.
"""

import io
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..codegen import Array, Kernel, Shape, active_backend, trace
from ..errors import ArgumentError
from ..scalar import Scalar, Scalars, clip, dot, magnitude, maximum

FORMAT_VERSION = 1
MOST_TORQUE = 0.2  # of the effort limit
HIDDEN = 12
_STEEP = 0.02, 0.2  # rad/s: the scales on which friction changes near rest
FEATURES = 3 + len(_STEEP)
_FADE = 0.25  # of half the trained range
_MOST_BYTES = 2**20

# The shape of each array, after its leading axis of joints.
_SHAPES = {
    "centre": (3,),
    "reach": (3,),
    "bound": (),
    "hidden_weights": (HIDDEN, FEATURES),
    "hidden_biases": (HIDDEN,),
    "weights": (HIDDEN,),
    "bias": (),
}
SIZE = sum(int(np.prod(shape)) for shape in _SHAPES.values())


def features(inputs: Scalars, centre: Scalars, reach: Scalars) -> list[Scalar]:
    """Of the velocity, the position and the load."""
    scaled = [(x - c) / r for x, c, r in zip(inputs, centre, reach, strict=True)]
    return scaled + [inputs[0] / (magnitude(inputs[0]) + width) for width in _STEEP]


def network(numbers: Scalars, inputs: Scalars) -> Scalar:
    """`numbers` are one joint's arrays, flat and in the order of _SHAPES."""
    centre, reach, bound, rest = numbers[:3], numbers[3:6], numbers[6], numbers[7:]
    x, biases = features(inputs, centre, reach), rest[HIDDEN * FEATURES :]
    hidden = [
        maximum(dot(rest[FEATURES * k :][:FEATURES], x) + biases[k], 0.0) for k in range(HIDDEN)
    ]
    torque = clip(dot(biases[HIDDEN:-1], hidden) + biases[-1], -bound, bound)
    for scaled in x[:3]:
        torque = torque * clip(1.0 + (1.0 - magnitude(scaled)) / _FADE, 0.0, 1.0)
    return torque


@dataclass(frozen=True)
class Residual:
    joints: tuple[str, ...]
    numbers: Array  # a row for each joint

    @staticmethod
    def of(joints: Sequence[str], arrays: dict[str, Array]) -> "Residual":
        rows = [arrays[name].reshape(len(joints), -1) for name in _SHAPES]
        return Residual(tuple(joints), np.hstack(rows))

    def torques(self, v: Array, q: Array, load: Array) -> Array:
        inputs = np.stack(np.broadcast_arrays(v, q, load), axis=-1)
        rows = np.broadcast_to(self.numbers, (*inputs.shape[:-1], SIZE)).reshape(-1, SIZE)
        torques: Array = _compiled()(rows, inputs.reshape(-1, 3)).reshape(inputs.shape[:-1])
        return torques

    def to_bytes(self) -> bytes:
        edges = np.cumsum([int(np.prod(shape)) for shape in _SHAPES.values()])[:-1]
        parts = zip(_SHAPES.items(), np.split(self.numbers, edges, axis=1), strict=True)
        arrays: dict[str, Any] = {name: x.reshape(-1, *shape) for (name, shape), x in parts}
        stream = io.BytesIO()
        np.savez(stream, format_version=FORMAT_VERSION, joints=self.joints, **arrays)
        return stream.getvalue()


@cache
def _compiled() -> Callable[..., Array]:
    shapes: dict[str, Shape] = {"numbers": (SIZE,), "inputs": (3,)}
    program = trace(lambda _, numbers, inputs: [[network(numbers, inputs)]], shapes, [()])
    return Kernel(program, active_backend()).bind()


def read_residual(path: str, joints: Sequence[str]) -> Residual:
    """Plain arrays: nothing in the file is run."""
    try:
        with zipfile.ZipFile(file := Path(path).expanduser()) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > _MOST_BYTES:
                raise ValueError("it is too large")
        with np.load(file, allow_pickle=False) as stored:
            if (version := stored["format_version"].item()) != FORMAT_VERSION:
                raise ValueError(
                    f"it has version {version}, and this release reads {FORMAT_VERSION}"
                )
            names = [*map(str, stored["joints"])]
            arrays = {name: stored[name].astype(float) for name in _SHAPES}
        if sorted(names) != sorted(joints):
            raise ValueError(f"it was trained for the joints {', '.join(names)}")
        for name, x in arrays.items():
            if x.shape != (len(names), *_SHAPES[name]) or not (np.abs(x) < 1e9).all():
                raise ValueError(f"its array {name} is malformed")
        if arrays["reach"].min() < 1e-9 or arrays["bound"].min() < 0:
            raise ValueError("its ranges are malformed")
    except (OSError, ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise ArgumentError(f"residual: cannot use {path}: {cause}") from None
    order = [names.index(name) for name in joints]
    return Residual.of(joints, {name: x[order] for name, x in arrays.items()})
