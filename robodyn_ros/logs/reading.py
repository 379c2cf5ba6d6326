"""A log from its path, or from those of its tables."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import ArgumentError
from .array_table import NPY, ZIP, ArrayTable
from .joining import Layout, joined
from .log import EVERYTHING, Log, Needs, Progress, quietly
from .table import TextTable

_BAGS = b"\x89MCAP", b"SQLite format"
_BY_HEADER = Layout()


def read_log(
    paths: Path | Sequence[Path],
    topic: str | None = None,
    progress: Progress = quietly,
    *,
    layout: Layout = _BY_HEADER,
    needs: Needs = EVERYTHING,
    command_topic: str | None = None,
) -> Log:
    """`topic` is that of the joint states, for a bag that has several."""
    paths = [paths] if isinstance(paths, Path) else paths
    try:
        heads = [_head(path) for path in paths]
        if not any(head.startswith(_BAGS) for head in heads):
            tables = [
                ArrayTable(path) if head.startswith((ZIP, NPY)) else TextTable(path, progress)
                for path, head in zip(paths, heads, strict=True)
            ]
            return Log(joined(tables, layout, needs))
        if len(paths) > 1 or layout.columns or layout.period:
            raise ArgumentError("a bag is read alone, and without --columns or --period")
        from .bag import read_bag

        folder = paths[0].parent if paths[0].name == "metadata.yaml" else paths[0]
        return read_bag(folder, topic, command_topic, needs, progress)
    except OSError as error:
        where = error.filename or paths[0]
        raise ArgumentError(f"{where}: cannot be read: {error.strerror or error}") from None


def _head(path: Path) -> bytes:
    if path.is_dir() or path.name == "metadata.yaml":
        return _BAGS[0]
    with path.open("rb") as stream:
        return stream.read(16)
