"""A log from its path."""

from pathlib import Path

from ..errors import ArgumentError
from .log import Log, Progress, quietly
from .table import read_table

_BAGS = b"\x89MCAP", b"SQLite format"


def read_log(path: Path, topic: str | None = None, progress: Progress = quietly) -> Log:
    """`topic` is that of the joint states, for a bag that has several."""
    try:
        if not path.is_dir() and path.name != "metadata.yaml":
            with path.open("rb") as stream:
                if not stream.read(16).startswith(_BAGS):
                    return Log(read_table(path, progress))
        from .bag import read_bag

        return read_bag(path.parent if path.name == "metadata.yaml" else path, topic, progress)
    except OSError as error:
        raise ArgumentError(f"{path}: cannot be read: {error.strerror or error}") from None
