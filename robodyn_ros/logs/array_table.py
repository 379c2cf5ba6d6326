"""NumPy's .npz and .npy files as tables: the arrays stand side by side, in the order stored."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from .log import require_few

ZIP, NPY = b"PK\x03\x04", b"\x93NUMPY"
_BATCH, _MOST_COLUMNS = 20_000, 1000
_NAMES = "joint_names", "names", "name", "joints"


class _Stored(NamedTuple):
    shape: tuple[int, ...]
    fortran: bool
    kind: "np.dtype[Any]"  # NumPy 1.21 cannot subscript it

    @property
    def rows(self) -> int:
        """Time runs along the longer axis."""
        return max(self.shape, default=1)

    @property
    def width(self) -> int:
        return min(self.shape) if len(self.shape) == 2 else 1


class ArrayTable:
    """Nothing in the file is run: arrays of objects are passed over."""

    def __init__(self, path: Path) -> None:
        self.path, stored = path, {}
        self.joints: tuple[str, ...] = ()
        for member in self._members():
            with self._opened(member) as (stream, each):
                if each.kind.kind in "fiu" and len(each.shape) in (1, 2) and each.width:
                    stored[member] = each
                elif each.kind.kind == "U" and member.removesuffix(".npy") in _NAMES:
                    text = stream.read(min(each.rows, _MOST_COLUMNS) * min(each.kind.itemsize, 999))
                    self.joints = tuple(np.frombuffer(text, each.kind).tolist())
        longest = max((each.rows for each in stored.values()), default=0)
        require_few(longest, path)
        self._stored = {name: x for name, x in stored.items() if 2 * x.rows > longest}
        if not 0 < (width := sum(each.width for each in self._stored.values())) <= _MOST_COLUMNS:
            raise ArgumentError(
                f"{path}: has {width} columns of numbers, and needs 1 to {_MOST_COLUMNS}; save "
                "plain arrays with a row for each sample"
            )
        self._columns = [(name, k) for name, x in self._stored.items() for k in range(x.width)]
        self.labels = [name.removesuffix(".npy") for name, _ in self._columns]

    def blocks(self, columns: Sequence[int]) -> Iterator[Array]:
        chosen = [self._columns[k] for k in columns]
        lengths = {name: self._stored[name].rows for name, _ in chosen}
        if len({*lengths.values()}) > 1:
            counts = ", ".join(f"{n:,} in {x.removesuffix('.npy')}" for x, n in lengths.items())
            raise ArgumentError(f"{self.path}: its arrays differ in their rows: {counts}")
        for parts in zip(*map(self._blocks_of, lengths), strict=True):
            block = dict(zip(lengths, parts, strict=True))
            yield np.column_stack([block[name][:, k] for name, k in chosen]).astype(float)

    def _blocks_of(self, member: str) -> Iterator[Array]:
        with self._opened(member) as (stream, each):

            def take(rows: int) -> Array:
                raw = stream.read(rows * each.width * each.kind.itemsize)
                return np.frombuffer(raw, each.kind, rows * each.width)

            starts = range(0, each.rows, _BATCH)
            if each.fortran == (each.shape[0] == each.rows):  # stored column by column
                whole = take(each.rows).reshape(each.width, -1).T
                yield from (whole[at : at + _BATCH] for at in starts)
            else:
                yield from (
                    take(min(_BATCH, each.rows - at)).reshape(-1, each.width) for at in starts
                )

    def _members(self) -> list[str]:
        with self.path.open("rb") as stream:
            if stream.read(len(NPY)) == NPY:
                return [""]
        with self._readable(), zipfile.ZipFile(self.path) as archive:
            if members := [name for name in archive.namelist() if name.endswith(".npy")]:
                return members
        raise ArgumentError(
            f"{self.path}: is an archive without NumPy arrays; unpack it, or save a spreadsheet as "
            "CSV"
        )

    @contextmanager
    def _opened(self, member: str) -> Iterator[tuple[IO[bytes], _Stored]]:
        source = zipfile.Path(self.path, member) if member else self.path
        with self._readable(), source.open("rb") as stream:
            form: Any = np.lib.format
            old = form.read_magic(stream) == (1, 0)
            header = (form.read_array_header_1_0 if old else form.read_array_header_2_0)(stream)
            yield stream, _Stored(*header)

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise ArgumentError(f"{self.path}: is no whole NumPy file: {error}") from None
