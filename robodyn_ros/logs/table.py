"""Tables of numbers as text, also as a spreadsheet saves them."""

import csv
import io
import math
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from ..codegen import Array
from ..description.text import decoded
from ..errors import ArgumentError
from .columns import is_header
from .log import MAX_SAMPLES, QUANTITIES, Progress, Series, require_few

_HEADER_LINES, _LONGEST_LINE, _BATCH = 100, 2**20, 20_000
_DELIMITERS = ";\t|, "  # a comma comes late, since it may be a decimal mark
_NUMBER = re.compile(r"'?[-+\u2212]?(\d[\d.,]*|[.,]\d+)(e[-+\u2212]?\d+)?", re.I)
_ROW = re.compile(r"\n[^\n#\d]*\d")
_ERRORS = "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?"  # a spreadsheet's: no comments
_EMPTY = {"", "nan", "na", "n/a", "null", "none", "-", *_ERRORS}
_HEAD = 2**16  # bytes that tell the encoding
_FORMULA = ("=", "+", "-", "@")  # a spreadsheet would run a cell that starts so


class _Header(NamedTuple):
    line: int  # the last one above the rows
    delimiter: str
    width: int
    labels: list[str]  # empty strings for a table without a header


def table_of(series: Series) -> bytes:
    names = ["'" * name.startswith(_FORMULA) + name for name in series.names]
    stream = io.StringIO()
    head = ["time", *(f"{name}.{quantity}" for name in names for quantity in QUANTITIES)]
    csv.writer(stream, lineterminator="\n").writerow(head)
    cells = np.stack([getattr(series, name) for name in QUANTITIES], axis=2)
    np.savetxt(stream, np.c_[series.times, cells.reshape(len(cells), -1)], "%.12g", ",")
    return stream.getvalue().encode()


class TextTable:
    def __init__(self, path: Path, progress: Progress) -> None:
        self.path, self._progress = path, progress
        with self._opened() as stream:
            lines = list(islice(_lines_after(0, stream), _HEADER_LINES))
        header = _named_header(lines) or _header_by_numbers(lines)
        if not header:
            raise ArgumentError(
                f"{path}: is no ROS 2 bag, no NumPy file, no table of numbers, and no CSV with a "
                "header of the columns time, <joint>.position, <joint>.velocity and <joint>.effort"
            )
        self._header, self.labels = header, header.labels
        self.joints: tuple[str, ...] = ()

    def blocks(self, columns: Sequence[int]) -> Iterator[Array]:
        path, header, count = self.path, self._header, 0
        size = max(path.stat().st_size, 1)
        with self._opened() as stream:
            if size > MAX_SAMPLES * len(columns):  # each cell ends with a character
                _require_few_rows(path, stream, header)
            lines, number = _lines_after(header.line, stream), header.line + 1
            lines = map(_singly_spaced, lines) if header.delimiter == " " else lines
            while batch := list(islice(lines, _BATCH)):
                if (block := _plain_numbers(header, columns, batch)) is None:
                    block, number = _numbers(path, header, columns, batch, lines, number)
                else:
                    number += len(batch)
                require_few(count := count + len(block), path)
                self._progress("reading", os.lseek(stream.fileno(), 0, os.SEEK_CUR) / size)
                yield block
        if not count:
            raise ArgumentError(f"{path}: has no rows under its header")

    def _opened(self) -> io.TextIOWrapper:
        with self.path.open("rb") as raw:
            return self.path.open(encoding=_encoding(raw.read(_HEAD)), errors="replace")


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


def _named_header(lines: Sequence[str]) -> _Header | None:
    """The line that names the time and a joint's quantity, whatever stands around it."""
    for number, line in enumerate(lines, 1):
        likely = '"' in line or any(word in line.lower() for word in QUANTITIES)
        for delimiter in _DELIMITERS.strip(" ") * likely:
            try:
                cells, length = _row(line.lstrip("\ufeff"), iter(lines[number:]), delimiter)
            except csv.Error:  # as in a title, or with another delimiter than the file's
                continue
            if is_header(labels := _labels(cells)):
                return _Header(number + length - 1, delimiter, len(cells), _trimmed(labels, labels))
    return None


def _header_by_numbers(lines: Sequence[str]) -> _Header | None:
    """The rows start with the first line of numbers in the commonest form. A header is optional."""
    forms = [_form(line) for line in lines]
    if not (counts := Counter(form for form in reversed(forms) if form)):
        return None
    delimiter, width = form = counts.most_common(1)[0][0]
    first, rows = forms.index(form), [_cells(line, delimiter) for line in lines]
    counting = [[str(k) for k in range(start, start + width)] for start in (0, 1)]
    first += width > 2 and rows[first] in (*counting, ["", *counting[0][:-1]])  # pandas's header
    below = ["".join(column) for column in zip_longest(*rows[first:], fillvalue="")]
    blank = _trimmed([""] * width, below[:width])
    above = [_labels(_cells(line.lstrip("\ufeff#% "), delimiter)) for line in lines[:first]]
    fitting = [row[: len(blank)] for row in above if len(blank) <= len(row) <= width]
    labels = max(fitting, key=lambda row: len({*row} - {""}), default=blank)
    return _Header(first, delimiter, width, labels)


def _form(line: str) -> tuple[str, int] | None:
    """The delimiter and the count of cells, if most of the filled ones are numbers."""

    def share(delimiter: str) -> tuple[float, int]:
        cells = _cells(line, delimiter)
        filled = [cell for cell in cells if cell.lower() not in _EMPTY]
        numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in filled)
        return numbers / max(len(filled), 1), len(cells) > 1

    delimiter = max(_DELIMITERS, key=share)
    return (delimiter, len(_cells(line, delimiter))) if share(delimiter)[0] > 0.5 else None


def _cells(line: str, delimiter: str) -> list[str]:
    line = _singly_spaced(line) if delimiter == " " else line.lstrip("\ufeff")
    try:
        return [cell.strip() for cell in _row(line, iter(()), delimiter)[0]]
    except csv.Error:
        return []


def _singly_spaced(line: str) -> str:
    return " ".join(line.lstrip("\ufeff").split()) + "\n" * line.endswith("\n")


def _labels(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lstrip("#' ") for cell in cells]


def _trimmed(labels: list[str], contents: Sequence[str]) -> list[str]:
    """A delimiter at the end of each line makes no column."""
    return labels[: max((k + 1 for k, text in enumerate(contents) if text), default=0)]


def _row(line: str, rest: Iterator[str], delimiter: str) -> tuple[list[str], int]:
    """The cells and the count of lines. A quoted cell may go on in the `rest` of the file."""
    options: dict[str, Any] = {"delimiter": delimiter, "skipinitialspace": True}
    cells = next(csv.reader([line], **options), [])
    if not cells or not cells[-1].endswith("\n"):
        return cells, 1
    # Strict, or a stray quote would swallow rows in silence.
    reader = csv.reader(chain([line], rest), strict=True, **options)
    return next(reader), reader.line_num


def _plain_numbers(header: _Header, columns: Sequence[int], lines: Sequence[str]) -> Array | None:
    """At once, or None if these lines must be read cell by cell."""
    delimiter, text = header.delimiter, "".join(lines)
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
    path: Path,
    header: _Header,
    columns: Sequence[int],
    batch: Sequence[str],
    rest: Iterator[str],
    first: int,
) -> tuple[Array, int]:
    """With the number of the next line, since the last row may reach into the `rest`."""
    rows, used = [], set[str]()
    lines, following = iter(batch), first
    for line in lines:
        number, following = following, following + 1
        if line.lstrip().startswith("#") and not line.lstrip().lower().startswith(_ERRORS):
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
    text = cell.strip().lstrip("\ufeff'").replace("\u2212", "-")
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
