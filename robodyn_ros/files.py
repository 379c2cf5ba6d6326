"""Write files whole or not at all."""

import os
import uuid
from itertools import chain, count
from pathlib import Path

from .errors import ArgumentError


def require_new(*paths: Path, overwrite: bool = False) -> None:
    for path in paths:
        if os.path.lexists(path) and not overwrite:
            raise ArgumentError(f"{path} exists; choose another name, or pass --force")


def unused(path: Path) -> Path:
    """This path, or else the first of name-2, name-3 and so on that is free."""
    numbered = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    return next(each for each in chain([path], numbered) if not os.path.lexists(each))


def write_new(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    """An existing file is replaced only with `overwrite`."""
    partial = path.parent / f".{uuid.uuid4().hex}.partial"
    try:
        require_new(path, overwrite=overwrite)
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
