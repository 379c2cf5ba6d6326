"""Sends targets, which go straight to the controller's loop and have no answer."""

import struct
from functools import lru_cache
from time import monotonic, sleep
from typing import Any

import numpy as np

from ...control.step.servo.records import Kind
from ...control.targets import Target
from ..transport import qos
from ..transport.targets import TARGET_TOPICS
from .connection import Connection

_ON_ITS_WAY = 0.2  # s after which a target that has not arrived is lost
_RESENDINGS = 20
_POLL = 1e-3  # s


class Streamer:
    def __init__(self, node: Any, connection: Connection) -> None:
        self._connection, self._gate = connection, connection.gate
        self._publishers = {
            topic: node.create_publisher(kind, f"{connection.name}/{topic}", qos.ANY_QUEUED)
            for topic, (kind, _) in TARGET_TOPICS.items()
        }
        self._last: tuple[str, bytes] | None = None
        self._before, self._sent, self._when = 0, 0, 0.0

    @property
    def found(self) -> bool:
        return all(x.get_subscription_count() for x in self._publishers.values())

    def send(self, target: Target) -> None:
        if not self._last:
            self._before, self._sent = self._connection.report().targets, 0
        self._gate.let(self._publish_new, serialised(target))

    def settle(self, *, insist: bool = False) -> bool:
        """Waits until the loop has the targets, so that no call overtakes them. True if there were
        any. With `insist`, the last is sent again if none has arrived."""
        if not (last := self._last):
            return False
        connection, resendings = self._connection, _RESENDINGS * insist
        before, sent, when = self._before, self._sent, self._when  # another thread may stream on
        while (arrived := connection.last_report.targets - before) < sent:
            if monotonic() - when > _ON_ITS_WAY:
                connection.call("report", repeatable=True)
                if not resendings or connection.last_report.targets > before:
                    break
                self._gate.let(self._publish, *last)
                when, resendings = self._when, resendings - 1
            elif not arrived:
                sleep(_POLL)
            connection.call("report", repeatable=True)
        if self._last is last:
            self._last = None
        return True

    def _publish_new(self, message: tuple[str, bytes]) -> None:
        self._last = message
        self._publish(*message)
        self._sent += 1

    def _publish(self, topic: str, raw: bytes) -> None:
        self._publishers[topic].handle.publish_raw(raw)
        self._when = monotonic()


def serialised(target: Target) -> tuple[str, bytes]:
    """The private topic, and the message in CDR. rclpy would take most of the caller's time."""
    kind, values, count = target.kind, target.values.astype("<f8", copy=False), len(target.values)
    names, width = target.names if kind < Kind.POSE else (), values.shape[1]
    if target.times is None:
        if kind >= Kind.POSE:
            topic = "servo_pose" if kind is Kind.POSE else "servo_twist"
            return topic, _head(None, ()) + values.tobytes()
        lengths = (width,) if kind is Kind.JOINTS else (0, width)
        empty_lists = bytes(4 * (3 - len(lengths)))
        return "servo_joints", _head(names, lengths) + values.tobytes() + empty_lists
    # After a point's numbers come its empty lists, its time, and the length of the next one's.
    topic, empty, length = (
        ("servo_joint_chunk", 3, width) if kind is Kind.JOINTS else ("servo_pose_chunk", 2, 1)
    )
    tails = np.zeros((count, 6), "<i4")
    tails[:, empty], tails[:, empty + 1] = np.divmod(np.rint(1e9 * target.times), 1e9)
    tails[:-1, empty + 2] = length
    points = np.hstack([values.view("<i4"), tails]).tobytes()
    return topic, _head(names, (count, length)) + points[: -4 * (4 - empty)]


@lru_cache(maxsize=64)
def _head(names: tuple[str, ...] | None, lengths: tuple[int, ...]) -> bytes:
    """An empty header, the names if the message has such a list, and the lengths before the
    first double."""
    body = bytearray(8)

    def length(count: int) -> None:
        body.extend(bytes(-len(body) % 4) + struct.pack("<I", count))

    def text(words: str) -> None:
        length(len(encoded := words.encode() + b"\0"))
        body.extend(encoded)

    text("")
    if names is not None:
        length(len(names))
        for name in names:
            text(name)
    for count in lengths:
        length(count)
    return b"\0\1\0\0" + body + bytes(-len(body) % 8)
