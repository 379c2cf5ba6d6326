"""Planes, boxes and spheres, as the table that the search reads: their count, then a row each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..codegen import Array, as_floats
from ..description.frames import from_roll_pitch_yaw, with_z_along
from ..errors import ArgumentError
from ..scalar import Scalar, when
from ..scalar.memory import Memory
from ..spatial import Matrix, Transform, Vector
from .distances import Box

MAX_ROWS = 10_000  # of each kind
WIDTH = 20
_LARGEST = 1e4  # m
_ENDLESS = 1e6  # m
_PLANE = 6, "a point and the outward normal"
_BOX = 9, "the centre, the size, and roll, pitch and yaw"
SPHERE = 4, "the centre and the radius"


class Obstacle(NamedTuple):
    number: Scalar
    from_world: Transform
    box: Box


class Obstacles(NamedTuple):
    names: tuple[str, ...]
    table: Array


def obstacles_of(planes: object, boxes: object, spheres: object) -> Obstacles:
    """Each is a list of rows, or one flat list."""
    shapes = {
        **{name: _plane(name, x) for name, x in rows_of(planes, "planes", *_PLANE)},
        **{name: _box(name, x) for name, x in rows_of(boxes, "boxes", *_BOX)},
        **{name: sphere_of(name, x) for name, x in rows_of(spheres, "spheres", *SPHERE)},
    }
    table: list[Scalar] = [len(shapes)]
    for number, (X, box) in enumerate(shapes.values()):
        table += [number, *X.inverse().homogeneous()[:12], *box.lower, *box.upper, box.radius]
    return Obstacles(tuple(shapes), np.array(table, dtype=float))


def each_obstacle(table: Memory) -> Iterator[Obstacle]:
    """A traced loop."""
    for _ in when(count := table.read(0)):
        for row in table.rows(1.0, 1.0 + count * WIDTH, WIDTH):
            number, *x = map(row.read, range(WIDTH))
            box = Box(Vector(*x[12:15]), Vector(*x[15:18]), x[18])
            yield Obstacle(number, Transform.from_homogeneous(x[:12]), box)


def rows_of(value: Any, name: str, width: int, words: str) -> Iterator[tuple[str, list[float]]]:
    """With their names. A row may be grouped, as in ((x, y, z), radius)."""
    needs = f"{width} numbers ({words})"
    if not _is_list(value):
        raise ArgumentError(f"{name} must be a list with {needs} for each, not {value!r:.60}")
    if not any(map(_is_list, value)):
        value = [value[at : at + width] for at in range(0, len(value), width)]
    if len(value) > MAX_ROWS:
        raise ArgumentError(f"{len(value):,} {name} exceed the limit of {MAX_ROWS:,}")
    for k, row in enumerate(value):
        own, groups = f"{name}[{k}]", row if _is_list(row) else [row]
        numbers = [x for group in groups for x in as_floats(group, own).ravel().tolist()]
        if len(numbers) != width:
            raise ArgumentError(f"{own} needs {needs}, and has {len(numbers)}")
        if not all(abs(x) <= _LARGEST for x in numbers):
            raise ArgumentError(f"{own} is {numbers}; each must be finite and within {_LARGEST:g}")
        yield own, numbers


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or np.ndim(value) > 0  # type: ignore[arg-type]


def _plane(name: str, x: list[float]) -> tuple[Transform, Box]:
    if max(map(abs, x[3:])) < 1e-9:
        raise ArgumentError(f"the normal of {name} is zero; give the direction of the free side")
    below = Box(Vector(*[-_ENDLESS] * 3), Vector(_ENDLESS, _ENDLESS, 0.0), 0.0)
    return Transform(with_z_along(x[3:]).rotation, Vector(*x[:3])), below


def _box(name: str, x: list[float]) -> tuple[Transform, Box]:
    if min(x[3:6]) < 0:
        raise ArgumentError(f"the size of {name} is {x[3:6]}, and must not be negative")
    half = Vector(*x[3:6]) * 0.5
    return Transform(from_roll_pitch_yaw(*x[6:]), Vector(*x[:3])), Box(-half, half, 0.0)


def sphere_of(name: str, x: list[float]) -> tuple[Transform, Box]:
    if x[3] < 0:
        raise ArgumentError(f"the radius of {name} is {x[3]:g}, and must not be negative")
    return Transform(Matrix.diagonal(1.0), Vector(*x[:3])), Box(Vector(), Vector(), x[3])
