"""Traces and machine code on disk, shared by the processes that name one folder in ROBODYN_CACHE.

An entry is named by all that went into it, with this package's source, so none is ever stale.
"""

import dataclasses
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FunctionType

import numpy as np

VARIABLE = "ROBODYN_CACHE"
_PACKAGE = Path(__file__).parents[1]
_IMPORTED = time.time()
_SEAL = hashlib.sha256().digest_size


def enabled() -> bool:
    """Not once the source is edited, since it may then differ from the code that runs."""
    if not os.environ.get(VARIABLE) or os.name != "posix":
        return False
    try:
        return max((file.stat().st_mtime for file in _sources()), default=_IMPORTED) < _IMPORTED
    except OSError:
        return False


def remembered(key: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gave for this key in any process. Call it only if `enabled()`."""
    name = hashlib.sha256(_version() + key.encode()).hexdigest()
    path = Path(os.environ[VARIABLE], name)
    with _locked(path):
        with suppress(OSError):
            stored = path.read_bytes()
            if stored[:_SEAL] == _seal(path, stored[_SEAL:]):
                return stored[_SEAL:]
        content = make()
        with suppress(OSError):  # a full disk only costs time
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(_seal(path, content) + content)
            os.replace(file.name, path)
        return content


def key_of(value: object) -> str | None:
    """Text that means this value in every process. None if it holds the user's code or objects."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str, np.float64):
        return repr(value)
    if isinstance(value, FunctionType):
        return _own_name(value)
    if isinstance(value, tuple):
        name, parts = "" if kind is tuple else _own_name(kind), [*value]
    elif dataclasses.is_dataclass(value):
        name = _own_name(kind)
        parts = [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    else:
        return None
    keys = [*map(key_of, parts)]
    return None if name is None or None in keys else f"{name}({','.join(map(str, keys))})"


def _own_name(code: type | FunctionType) -> str | None:
    """A lambda or a local function has no name that says what it does."""
    name = f"{code.__module__}.{code.__qualname__}"
    return name if name.startswith(f"{_PACKAGE.name}.") and "<" not in name else None


@cache
def _sources() -> list[Path]:
    return sorted(_PACKAGE.rglob("*.py"))


@cache
def _version() -> bytes:
    digest = hashlib.sha256(f"{sys.version} {np.__version__}".encode())
    for file in _sources():
        digest.update(file.read_bytes())
    return digest.digest()


def _seal(path: Path, content: bytes) -> bytes:
    """Tells an entry from one that was damaged or renamed."""
    return hashlib.sha256(path.name.encode() + content).digest()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """A node and its loop want the same entry at the same time. One waits for the other's."""
    import fcntl

    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Unlike flock's, this lock does not pass to a child that is forked meanwhile.
            fcntl.lockf(stack.enter_context(path.with_suffix(".lock").open("wb")), fcntl.LOCK_EX)
        yield
