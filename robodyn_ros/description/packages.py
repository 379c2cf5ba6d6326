"""Where `$(find package)` leads, with or without ROS."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from ..errors import DescriptionError
from .document import parse
from .text import read_file

_LEVELS_UP = 2  # from a package to its repository, and on to the workspace's sources
_LEVELS_DOWN = 3
_MOST_FOLDERS = 5_000
_GENERATED = ("build", "install", "log")


def find_package(name: str, file: Path) -> Path | None:
    """In the ament index, else in the package that holds `file`, else among its neighbours."""
    if installed := _installed(name):
        return installed
    folders = file.resolve().parents
    packages = {folder: _package_name(folder) for folder in folders}
    for folder in folders:
        if packages[folder] == name:
            return folder
    home = next((folder for folder in folders if packages[folder]), folders[0])
    for top in (home, *home.parents)[: _LEVELS_UP + 1]:
        found = sorted({f.resolve() for f in _folders_below(top) if _package_name(f) == name})
        if len(found) > 1:
            raise DescriptionError(f"package {name!r} is both {found[0]} and {found[1]}")
        if found:
            return found[0]
    # A package that was copied without its manifest.
    return next((folder for folder in folders if folder.name == name), None)


def _installed(name: str) -> Path | None:
    try:
        from ament_index_python.packages import get_package_share_directory

        return Path(get_package_share_directory(name))
    except (ImportError, OSError, KeyError, ValueError):
        return None


def _package_name(folder: Path) -> str | None:
    manifest = folder / "package.xml"
    if not os.path.isfile(manifest):
        return None
    try:
        return parse(read_file(manifest), str(manifest)).findtext("name", "").strip()
    except DescriptionError:
        return None


def _folders_below(top: Path) -> Iterator[Path]:
    """Nearest first, and not into packages, which do not nest."""
    pending = deque([(top, 0)])
    for _ in range(_MOST_FOLDERS):
        if not pending:
            return
        folder, depth = pending.popleft()
        if depth and os.path.exists(folder / "COLCON_IGNORE"):
            continue
        yield folder
        if depth < _LEVELS_DOWN and not (depth and os.path.isfile(folder / "package.xml")):
            pending.extend((folder / name, depth + 1) for name in _subfolders(folder))


def _subfolders(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.is_dir())
    except OSError:
        return []
    return [name for name in names if name not in _GENERATED and not name.startswith(".")]
