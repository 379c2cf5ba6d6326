"""Messages as bytes. rclpy takes ten times as long as the control step to convert one."""

import struct
from collections.abc import Callable
from operator import itemgetter
from typing import Any, NamedTuple

from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState

from ..codegen import Array
from ..control.joint_states import Reading

_STAMP = struct.Struct("=iI")
_NUMBER = struct.Struct("=d")
_PLAIN_LITTLE_ENDIAN = b"\x00\x01"
_MOST_LAYOUTS = 64

# Stands for a number that changes. Its bytes are not UTF-8, so that no name can hold them.
BLANK: float = _NUMBER.unpack(b"\xff\xfe\xfd\xfc\xfb\xfa\xf9\x7e")[0]


def time_message(stamp: int) -> Any:
    seconds, nanoseconds = divmod(stamp, 1_000_000_000)
    return Time(sec=seconds, nanosec=nanoseconds)


def nanoseconds(time: Any) -> int:
    """Of a Time or a Duration."""
    return int(time.sec) * 1_000_000_000 + int(time.nanosec)


class Template:
    """A message that rclpy has serialised once, with a gap for each run of BLANK numbers.

    With `stamped`, the message starts with a time, which changes too.
    """

    def __init__(self, message: Any, *, stamped: bool) -> None:
        raw, self._stamped = serialize_message(message), stamped
        self._head = raw[:4]
        first, *pieces = raw[4 + _STAMP.size * stamped :].split(_NUMBER.pack(BLANK))
        self._first, self._after = first, [*filter(None, pieces[:-1]), *pieces[-1:]]

    def filled(self, stamp: int, *runs: Array) -> bytes:
        time = _STAMP.pack(*divmod(stamp, 1_000_000_000)) if self._stamped else b""
        parts = [self._head, time, self._first]
        for run, after in zip(runs, self._after, strict=True):
            parts += run.tobytes(), after
        return b"".join(parts)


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
        if not raw.startswith(_PLAIN_LITTLE_ENDIAN):
            return _read_by_rclpy(raw)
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
    codes, fixed, offset, fields = ["<2s2xiI"], [0], 12, 3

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
        return int(struct.unpack_from("<I", raw, take(1, "I", 4))[0])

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


def _read_by_rclpy(raw: bytes) -> Reading | None:
    try:
        state = deserialize_message(raw, JointState)
    except (RuntimeError, UnicodeError):
        return None
    stamp = nanoseconds(state.header.stamp)
    return Reading(stamp, tuple(state.name), state.position, state.velocity, state.effort)


def read_wrench(raw: bytes) -> tuple[int, str, tuple[float, ...]] | None:
    """The stamp, frame_id and numbers of a WrenchStamped, or None for other bytes."""
    order = "<" if raw.startswith(_PLAIN_LITTLE_ENDIAN) else ">"
    try:
        seconds, nanoseconds, length = struct.unpack_from(order + "iII", raw, 4)
        numbers = struct.unpack_from(order + "6d", raw, 16 + length + -(12 + length) % 8)
    except struct.error:
        return None
    frame_id = raw[16 : 15 + length].decode(errors="replace")
    return seconds * 1_000_000_000 + nanoseconds, frame_id, numbers
