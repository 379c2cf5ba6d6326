"""Writes results between their markers in a page of the docs."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from robodyn_ros.files import write_new

DOCS = Path(__file__).parents[1] / "docs"


def table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _ticks() -> tuple[int, int]:
    """Those that a virtual machine's host took away, and all."""
    ticks = [*map(int, Path("/proc/stat").read_text().split()[1:9])]
    return ticks[7], sum(ticks)


_AT_START = _ticks()


def machine(*packages: str) -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    stolen, passed = (now - then for now, then in zip(_ticks(), _AT_START, strict=True))
    return (
        f"Measured on {len(os.sched_getaffinity(0))} cores of {found[1] if found else 'unknown'} "
        f"({platform.machine()}), with Python {platform.python_version()}, {versions}. "
        f"The host took away {stolen / max(passed, 1):.1%} of the cores' time."
    )


def report(section: str, text: str, *, write: bool = True, page: str = "performance.md") -> None:
    print(f"\n{text}\n", flush=True)
    if write:
        path, start, end = DOCS / page, f"<!-- {section} -->", "<!-- end -->"
        before, rest = path.read_text().split(start)
        whole = f"{before}{start}\n{text}\n{rest[rest.index(end) :]}"
        write_new(path, whole.encode(), overwrite=True)
