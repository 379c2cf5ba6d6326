"""Messages written as bytes, which is ten times as fast as rclpy converts one."""

import struct
from collections.abc import Sequence
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState

from ...codegen import Array

_STAMP = struct.Struct("=iI")
_NUMBER = struct.Struct("=d")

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


def full_template(names: Sequence[str]) -> Template:
    """Of a JointState with positions, velocities and efforts."""
    blanks = [BLANK] * len(names)
    state = JointState(name=list(names), position=blanks, velocity=blanks, effort=blanks)
    return Template(state, stamped=True)
