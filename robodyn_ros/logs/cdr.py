"""The messages that come at a high rate, read from their bytes without ROS.

rclpy takes ten times as long as the control step to convert one.
"""

import struct
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

_MOST_LAYOUTS = 64


class Reading(NamedTuple):
    """A JointState message."""

    stamp: int  # ns
    names: tuple[str, ...]
    positions: Sequence[float]
    velocities: Sequence[float]
    efforts: Sequence[float] = ()


class _Layout(NamedTuple):
    unpack: Callable[[bytes], tuple[Any, ...]]
    frame: Callable[[tuple[Any, ...]], tuple[Any, ...]]  # picks the strings and the lengths
    expected: tuple[Any, ...]
    names: tuple[str, ...]
    arrays: tuple[slice, ...]


class JointStateReader:
    """Learns each layout that it meets, and from then on reads it with one call to struct."""

    def __init__(self) -> None:
        self._layouts: dict[int, list[_Layout]] = {}

    def read(self, raw: bytes) -> Reading | None:
        """None for bytes that are no JointState."""
        for unpack, frame, expected, names, (p, v, e) in self._layouts.get(len(raw), ()):
            x = unpack(raw)
            if frame(x) == expected:
                return Reading(x[1] * 1_000_000_000 + x[2], names, x[p], x[v], x[e])
        try:
            layout = _layout_of(raw)
        except struct.error:
            return None
        if sum(map(len, self._layouts.values())) >= _MOST_LAYOUTS:
            self._layouts.clear()
        self._layouts.setdefault(len(raw), []).append(layout)
        return self.read(raw)


def _layout_of(raw: bytes) -> _Layout:
    """By the rules of CDR: a length comes before each string and list, and a number is aligned
    to its own size, counted from the end of the four bytes that name the encoding."""
    order = _byte_order(raw)
    codes, fixed, offset, fields = [order + "2s2xiI"], [0], 12, 3

    def take(count: int, code: str, size: int) -> int:
        nonlocal offset, fields
        padding = -(offset - 4) % size if count else 0
        codes.append(f"{padding}x{count}{code}")
        start, offset = offset + padding, offset + padding + count * size
        if code != "d":
            fixed.append(fields)
        fields += count if code == "d" else 1
        return start

    def length() -> int:
        return int(struct.unpack_from(order + "I", raw, take(1, "I", 4))[0])

    def text() -> str:
        start = take(length(), "s", 1)
        return raw[start:offset].rstrip(b"\0").decode(errors="replace")

    def numbers() -> slice:
        count = length()
        take(count, "d", 8)
        return slice(fields - count, fields)

    text()  # frame_id
    names = tuple(text() for _ in range(length()))
    arrays = numbers(), numbers(), numbers()
    unpack, frame = struct.Struct("".join(codes)).unpack_from, itemgetter(*fixed)
    return _Layout(unpack, frame, frame(unpack(raw)), names, arrays)


class Cursor:
    """Reads the fields of any message in their order. Bytes that do not fit raise struct.error."""

    def __init__(self, raw: bytes) -> None:
        self._raw, self._order, self._at = raw, _byte_order(raw), 4

    def length(self) -> int:
        return int(self._take("I", 4, 4)[0])

    def time(self) -> int:
        """Or a duration, in ns."""
        seconds, nanoseconds = self._take("iI", 4, 8)
        return int(seconds * 1_000_000_000 + nanoseconds)

    def text(self) -> str:
        size = self.length()
        return str(self._take(f"{size}s", 1, size)[0].rstrip(b"\0").decode(errors="replace"))

    def header(self) -> tuple[int, str]:
        return self.time(), self.text()

    def names(self) -> tuple[str, ...]:
        return tuple(self.text() for _ in range(self.length()))

    def numbers(self, count: int) -> tuple[float, ...]:
        return self._take(f"{count}d", 8, 8 * count) if count else ()

    def sequence(self, width: int = 1) -> tuple[float, ...]:
        """All the numbers of a list whose items have `width` each."""
        return self.numbers(width * self.length())

    def _take(self, code: str, alignment: int, size: int) -> tuple[Any, ...]:
        start = self._at + (4 - self._at) % alignment
        self._at = start + size
        return struct.unpack_from(self._order + code, self._raw, start)


def read_wrench(raw: bytes) -> tuple[int, str, tuple[float, ...]] | None:
    """The stamp, frame_id and numbers of a WrenchStamped, or None for other bytes."""
    try:
        order = _byte_order(raw)
        seconds, nanoseconds, length = struct.unpack_from(order + "iII", raw, 4)
        numbers = struct.unpack_from(order + "6d", raw, 16 + length + -(12 + length) % 8)
    except struct.error:
        return None
    frame_id = raw[16 : 15 + length].decode(errors="replace")
    return seconds * 1_000_000_000 + nanoseconds, frame_id, numbers


def _byte_order(raw: bytes) -> str:
    if raw[:2] not in (b"\0\0", b"\0\1"):
        raise struct.error("not plain CDR")
    return "<" if raw[1] else ">"
