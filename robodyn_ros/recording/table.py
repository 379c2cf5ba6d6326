"""Logs as CSV, also as a spreadsheet saves them."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from .log import QUANTITIES, Progress, Series, require_few

_HEADER_LINES, _LONGEST_LINE, _BATCH = 100, 2**20, 20_000
_COLUMN = re.compile(
    r"(?:(.+?)\s*\.\s*(position|velocity|effort)|time)\s*(?:[(\[](.*)[)\]])?", re.I
)
_SI = {"", "s", "sec", "rad", "m", "rad/s", "m/s", "n", "nm"}
_EMPTY = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_FORMULA = ("=", "+", "-", "@")  # a spreadsheet would run a cell that starts so


class _Header(NamedTuple):
    line: int
    delimiter: str
    width: int
    columns: dict[tuple[str, str], int]  # by joint and quantity; the time's are empty


def table_of(series: Series) -> bytes:
    names = ["'" * name.startswith(_FORMULA) + name for name in series.names]
    stream = io.StringIO()
    head = ["time", *(f"{name}.{quantity}" for name in names for quantity in QUANTITIES)]
    csv.writer(stream, lineterminator="\n").writerow(head)
    cells = np.stack([getattr(series, name) for name in QUANTITIES], axis=2)
    np.savetxt(stream, np.c_[series.times, cells.reshape(len(cells), -1)], "%.12g", ",")
    return stream.getvalue().encode()


def read_table(path: Path, progress: Progress) -> Series:
    size, blocks, count = max(path.stat().st_size, 1), [], 0
    with path.open("rb") as raw, io.TextIOWrapper(raw, _encoding(raw), "replace") as stream:
        lines = iter(lambda: stream.readline(_LONGEST_LINE), "")
        header = _header(path, lines)
        number = header.line + 1
        while batch := list(islice(lines, _BATCH)):
            blocks.append(_numbers(path, header, batch, number))
            number, count = number + len(batch), count + len(blocks[-1])
            require_few(count, path)
            progress("reading", raw.tell() / size)
    if not count:
        raise ArgumentError(f"{path}: has no rows under its header")
    table = dict(zip(header.columns, np.vstack(blocks).T, strict=True))
    times, absent = table["", ""], np.full(count, np.nan)
    rows = np.flatnonzero(np.isfinite(times))
    if (np.diff(times[rows]) < 0).sum() > 0.1 * len(rows):  # sorted by another column, or backward
        rows = rows[np.argsort(times[rows], kind="stable")]
    names = tuple(joint for joint, quantity in header.columns if quantity == "position")
    q, v, tau = (np.transpose([table.get((j, x), absent)[rows] for j in names]) for x in QUANTITIES)
    return Series(names, times[rows], q, v, tau)


def _encoding(raw: io.BufferedReader) -> str:
    head = raw.peek(4096)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "cp1252" if "\ufffd" in head.decode(errors="replace")[:-1] else "utf-8-sig"


def _header(path: Path, lines: Iterator[str]) -> _Header:
    for number, line in enumerate(islice(lines, _HEADER_LINES), 1):
        for delimiter in ",;\t|" if ".position" in line.lower().replace(" ", "") else "":
            cells = [cell.strip().lstrip("#' ") for cell in _cells(path, number, line, delimiter)]
            found = {k: match for k, cell in enumerate(cells) if (match := _COLUMN.fullmatch(cell))}
            if not any(match[1] is None for match in found.values()):
                continue
            columns: dict[tuple[str, str], int] = {}
            for k, match in found.items():
                if re.sub(r"[ *·.]", "", match[3] or "").lower() not in _SI:
                    raise ArgumentError(
                        f"{path}: column {cells[k]!r} must be in s, rad, m, N or N·m"
                    )
                if columns.setdefault((match[1] or "", (match[2] or "").lower()), k) != k:
                    raise ArgumentError(f"{path}, line {number}: has two columns {cells[k]!r}")
            return _Header(number, delimiter, len(cells), columns)
    raise ArgumentError(
        f"{path}: is no ROS 2 bag, and no CSV with a header of the columns time, <joint>.position, "
        "<joint>.velocity and <joint>.effort"
    )


def _cells(path: Path, number: int, line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error as error:
        raise ArgumentError(f"{path}, line {number}: {error}") from None


def _numbers(path: Path, header: _Header, lines: Sequence[str], first: int) -> Array:
    """Plain lines are read at once. Any others go cell by cell."""
    delimiter, columns, text = header.delimiter, [*header.columns.values()], "".join(lines)
    marks = {mark for mark in ".," if mark != delimiter and mark in text}
    if len(marks) < 2 and text.count(delimiter) == len(lines) * (header.width - 1):
        plain = text.replace(",", ".") if "," in marks else text
        try:
            return np.loadtxt(plain.splitlines(), float, None, delimiter, usecols=columns, ndmin=2)
        except ValueError:
            pass
    rows, used = [], set[str]()
    for number, line in enumerate(lines, first):
        cells = _cells(path, number, line, delimiter)
        if not "".join(cells).strip() or line.lstrip().startswith("#"):
            continue
        if any(cells[header.width :]) or len(cells) <= max(columns):
            if not line.endswith("\n") and len(cells) < header.width:
                break  # the last line of a file that was still being written
            hint = "; are decimal commas mixed with commas between them?" * (
                len(cells) > header.width
            )
            raise ArgumentError(
                f"{path}, line {number}: has {len(cells)} cells, and not {header.width}{hint}"
            )
        rows.append([_number(f"{path}, line {number}", cells[k], used) for k in columns])
    return np.array(rows, dtype=float).reshape(len(rows), len(columns))


def _number(where: str, cell: str, marks: set[str]) -> float:
    """`marks` gathers the decimal marks that have been met."""
    text = cell.strip().lstrip("'").replace("\u2212", "-")
    marks.update(mark for mark in ".," if mark in text)
    if len(marks) > 1:
        raise ArgumentError(
            f"{where}: {cell!r} is ambiguous, since numbers have both points and commas; save them "
            "with one decimal mark and no thousands separator"
        )
    try:
        return math.nan if text.lower() in _EMPTY else float(text.replace(",", "."))
    except ValueError:
        raise ArgumentError(f"{where}: {cell[:40]!r} is not a number") from None
