"""Typed records of doubles. One declaration gives the traced view and NumPy's, in C's layout.

A field is a `Scalar`, another record, or `Annotated[Sequence[...], size]` of either. A size is a
number, or a name whose value is given with the robot.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

from ..scalar import Scalar
from ..scalar.memory import Memory

Sizes = Mapping[str, int]


@cache
def fields_of(kind: Any) -> dict[str, tuple["type[Record] | None", int | str | None]]:
    """For each name, its class if that is a record's, and its size if it is a sequence."""
    fields = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        size = None
        if get_origin(hint) is Annotated:
            sequence, size = get_args(hint)
            (hint,) = get_args(sequence)
        fields[name] = hint if isinstance(hint, type) and issubclass(hint, Record) else None, size
    return fields


def dtype_of(kind: Any, sizes: Sizes) -> "np.dtype[Any]":
    return np.dtype(
        [
            (
                name,
                dtype_of(inner, sizes) if inner else np.float64,
                () if size is None else (sizes[size] if isinstance(size, str) else size,),
            )
            for name, (inner, size) in fields_of(kind).items()
        ]
    )


class Record:
    """Each attribute is read from the memory when it is used, and written when it is set."""

    def __init__(self, memory: Memory, dtype: "np.dtype[Any]", start: int = 0) -> None:
        vars(self).update(_memory=memory, _dtype=dtype, _start=start)

    if not TYPE_CHECKING:  # which is to see the declared fields alone

        def __getattr__(self, name):
            (dtype, offset), (inner, size) = self._dtype.fields[name], fields_of(type(self))[name]
            memory, start, step = self._memory, self._start + offset // 8, dtype.base.itemsize // 8
            places = [start] if size is None else [start + step * k for k in range(dtype.shape[0])]
            values = [inner(memory, dtype.base, at) if inner else memory.read(at) for at in places]
            return values[0] if size is None else values

        def __setattr__(self, name, value):
            dtype, offset = self._dtype.fields[name]
            values = value if dtype.shape else [value]
            for k, x in zip(range(dtype.itemsize // 8), values, strict=True):
                self._memory.write(self._start + offset // 8 + k, x)


def clear(*records: Record) -> None:
    for own in map(vars, records):
        for k in range(own["_dtype"].itemsize // 8):
            own["_memory"].write(own["_start"] + k, 0.0)


def copy(source: Record, target: Record) -> None:
    given, own = vars(source), vars(target)
    for k in range(own["_dtype"].itemsize // 8):
        own["_memory"].write(own["_start"] + k, given["_memory"].read(given["_start"] + k))


def memory_of(record: Record, name: str) -> Memory:
    """From that field on."""
    own = vars(record)
    memory: Memory = own["_memory"].at(float(own["_start"] + place_of(own["_dtype"], [name])))
    return memory


def item(record: Record, name: str, index: Scalar) -> Any:
    """Of a sequence of records, at a computed index."""
    kind, dtype = _sequence(record, name)
    return kind(memory_of(record, name).at(index * (dtype.base.itemsize // 8)), dtype.base)


def items(record: Record, name: str) -> Iterator[Any]:
    """A traced loop that reads a sequence of records."""
    kind, dtype = _sequence(record, name)
    for row in memory_of(record, name).rows(0.0, dtype.itemsize // 8, dtype.base.itemsize // 8):
        yield kind(row, dtype.base)


def _sequence(record: Any, name: str) -> tuple[Any, "np.dtype[Any]"]:
    return fields_of(record.__class__)[name][0], vars(record)["_dtype"][name]


def blank(kind: "type[Record]", sizes: Sizes) -> tuple[Any, Any]:
    """Zeros as a flat array, and NumPy's view of them by name."""
    dtype = dtype_of(kind, sizes)
    flat = np.zeros(dtype.itemsize // 8)
    return flat, flat.view(dtype)[0]


def fill(view: Any, **values: object) -> None:
    for name, value in values.items():
        view[name] = value


def place_of(dtype: "np.dtype[Any]", path: Sequence[str]) -> int:
    """The index of a field in the flat array."""
    return int(span_of(dtype, path).start)


def span_of(dtype: "np.dtype[Any]", path: Sequence[str]) -> slice:
    offset = 0
    for name in path:
        assert dtype.fields
        dtype, at = dtype.fields[name][:2]
        offset += at
    return slice(offset // 8, (offset + dtype.itemsize) // 8)
