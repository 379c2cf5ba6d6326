"""Write files whole or not at all."""

import os
import uuid
from pathlib import Path

from .errors import ArgumentError


def write_new(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    """An existing file is replaced only with `overwrite`."""
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        if os.path.lexists(path) and not overwrite:
            raise ArgumentError(f"{path} exists; choose another name, or pass --force")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise ArgumentError(f"cannot write {path}: {error.strerror}") from None
