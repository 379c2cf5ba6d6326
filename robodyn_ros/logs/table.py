"""Logs as CSV, also as a spreadsheet saves them."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from ..codegen import Array
from ..description.text import decoded
from ..errors import ArgumentError
from .log import MAX_SAMPLES, QUANTITIES, Progress, Series, require_few

_HEADER_LINES, _LONGEST_LINE, _BATCH = 100, 2**20, 20_000
_COLUMN = re.compile(
    r"(?:(.+?)\s*\.\s*(position|velocity|effort)|time)\s*(?:[(\[](.*)[)\]])?", re.I
)
_ROW = re.compile(r"\n[^\n#\d]*\d")
_SI = {"", "s", "sec", "rad", "m", "rad/s", "m/s", "n", "nm"}
_EMPTY = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_HEAD = 2**16  # bytes that tell the encoding
_FORMULA = ("=", "+", "-", "@")  # a spreadsheet would run a cell that starts so


class _Header(NamedTuple):
    line: int  # its last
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
    with (
        path.open("rb") as raw,
        io.TextIOWrapper(raw, _encoding(raw.read(_HEAD)), "replace") as stream,
    ):
        header = _header(path, list(islice(_lines_after(0, stream), _HEADER_LINES)))
        if size > MAX_SAMPLES * len(header.columns):  # each cell ends with a character
            _require_few_rows(path, stream, header)
        lines, number = _lines_after(header.line, stream), header.line + 1
        while batch := list(islice(lines, _BATCH)):
            if (block := _plain_numbers(header, batch)) is None:
                block, number = _numbers(path, header, batch, lines, number)
            else:
                number += len(batch)
            blocks.append(block)
            count += len(block)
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


def _encoding(head: bytes) -> str | None:
    """Whole lines, in whole units of any encoding."""
    return decoded(head[: head.rfind(b"\n") & ~3]).original_encoding


def _lines_after(count: int, stream: TextIO) -> Iterator[str]:
    stream.seek(0)
    return islice(iter(lambda: stream.readline(_LONGEST_LINE), ""), count, None)


def _require_few_rows(path: Path, stream: TextIO, header: _Header) -> None:
    """Counts the lines that hold a number, which is many times as fast as reading them."""
    lines = _lines_after(header.line, stream)
    text, count, quoted = next(lines, ""), 0, False
    while text:
        pieces = text.split('"') if '"' in text else [text]  # the search is far faster
        outside = "0".join(pieces[quoted::2])  # a quoted cell may have line breaks
        count += len(_ROW.findall("\n" * (not quoted) + outside))
        quoted ^= len(pieces) % 2 == 0
        require_few(count, path)
        text = stream.read(_LONGEST_LINE) + stream.readline(_LONGEST_LINE)


def _header(path: Path, lines: Sequence[str]) -> _Header:
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|" if '"' in line or "position" in line.lower() else "":
            try:
                cells, length = _row(line.lstrip("\ufeff"), iter(lines[number:]), delimiter)
            except csv.Error:  # as in a title, or with another delimiter than the file's
                continue
            cells = [cell.strip().lstrip("#' ") for cell in cells]
            found = {k: match for k, cell in enumerate(cells) if (match := _COLUMN.fullmatch(cell))}
            if not {"", "position"} <= {(match[2] or "").lower() for match in found.values()}:
                continue
            columns: dict[tuple[str, str], int] = {}
            for k, match in found.items():
                if re.sub(r"[ *·.]", "", match[3] or "").lower() not in _SI:
                    raise ArgumentError(
                        f"{path}: column {cells[k]!r} must be in s, rad, m, N or N·m"
                    )
                if columns.setdefault((match[1] or "", (match[2] or "").lower()), k) != k:
                    raise ArgumentError(f"{path}, line {number}: has two columns {cells[k]!r}")
            return _Header(number + length - 1, delimiter, len(cells), columns)
    raise ArgumentError(
        f"{path}: is no ROS 2 bag, and no CSV with a header of the columns time, <joint>.position, "
        "<joint>.velocity and <joint>.effort"
    )


def _row(line: str, rest: Iterator[str], delimiter: str) -> tuple[list[str], int]:
    """The cells and the count of lines. A quoted cell may go on in the `rest` of the file."""
    options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    cells = next(csv.reader([line], **options), [])
    if not cells or not cells[-1].endswith("\n"):
        return cells, 1
    # Strict, or a stray quote would swallow rows in silence.
    reader = csv.reader(chain([line], rest), strict=True, **options)
    return next(reader), reader.line_num


def _plain_numbers(header: _Header, lines: Sequence[str]) -> Array | None:
    """At once, or None if these lines must be read cell by cell."""
    delimiter, columns, text = header.delimiter, [*header.columns.values()], "".join(lines)
    marks = {mark for mark in ".," if mark != delimiter and mark in text}
    if len(marks) > 1 or text.count(delimiter) != len(lines) * (header.width - 1):
        return None
    if '"' in text and any(line.count('"') % 2 for line in lines):
        return None
    plain = text.replace(",", ".") if "," in marks else text
    try:
        return np.loadtxt(plain.splitlines(), float, None, delimiter, usecols=columns, ndmin=2)
    except ValueError:
        return None


def _numbers(
    path: Path, header: _Header, batch: Sequence[str], rest: Iterator[str], first: int
) -> tuple[Array, int]:
    """With the number of the next line, since the last row may reach into the `rest`."""
    rows, used, columns = [], set[str](), [*header.columns.values()]
    lines, following = iter(batch), first
    for line in lines:
        number, following = following, following + 1
        if line.lstrip().startswith("#"):
            continue
        try:
            cells, length = _row(line, chain(lines, rest), header.delimiter)
        except csv.Error as error:
            raise ArgumentError(
                f"{path}, line {number}: a quoted cell does not end properly ({error}); close it, "
                "and write a quote inside it twice"
            ) from None
        following = number + length
        if not "".join(cells).strip():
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
    return np.array(rows, dtype=float).reshape(len(rows), len(columns)), following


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
