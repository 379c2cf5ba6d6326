"""Traces and machine code on disk, shared by the processes that name one folder in ROBODYN_CACHE.

An entry is named by all that went into it, with this package's source, so none is ever stale.
"""

import dataclasses
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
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
    return remembered_parts(key, lambda _: make(), 1)[0]


def remembered_parts(key: str, make: Callable[[int], bytes], count: int) -> list[bytes]:
    """As `remembered`, for `make(0)`, `make(1)` and so on. Processes share the work.

    Each passes over the parts that another is making, and waits for those at the end.
    """
    name, parts = hashlib.sha256(_version() + key.encode()).hexdigest(), dict[int, bytes]()
    for wait in False, True:
        for number in sorted({*range(count)} - parts.keys()):
            path = Path(os.environ[VARIABLE], f"{name}-{number}")
            with _turn_at(path, wait=wait) as ours:
                if ours:
                    parts[number] = _entry(path, partial(make, number))
    return [parts[number] for number in range(count)]


def _entry(path: Path, make: Callable[[], bytes]) -> bytes:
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


class Interim:
    """A cache for this process and those that it forks, unless the user has named one."""

    def __init__(self) -> None:
        self._folder: str | None = None
        if not os.environ.get(VARIABLE):
            with suppress(OSError):  # then each compiles for itself
                self._folder = os.environ[VARIABLE] = tempfile.mkdtemp(prefix="robodyn-kernels-")

    def leave(self) -> None:
        """This process goes on without it."""
        if self._folder:
            os.environ.pop(VARIABLE, None)

    def remove(self) -> None:
        """When the others have left."""
        self.leave()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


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
def source_digest() -> bytes:
    """Of this package's Python files."""
    digest = hashlib.sha256()
    for file in _sources():
        digest.update(file.read_bytes())
    return digest.digest()


def _version() -> bytes:
    return f"{sys.version} {np.__version__}".encode() + source_digest()


def _seal(path: Path, content: bytes) -> bytes:
    """Tells an entry from one that was damaged or renamed."""
    return hashlib.sha256(path.name.encode() + content).digest()


@contextmanager
def _turn_at(path: Path, *, wait: bool) -> Iterator[bool]:
    """False if another process is at this entry. Where there are no locks, each has its turn."""
    import fcntl

    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = stack.enter_context(path.with_suffix(".lock").open("wb"))
            # Unlike flock's, this lock does not pass to a child that is forked meanwhile.
            fcntl.lockf(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            ours = True
        except OSError:
            ours = wait
        yield ours
