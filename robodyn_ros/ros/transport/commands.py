"""The forms of a command, as the controller sends them and as the simulator takes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.duration import Duration
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64, Float64MultiArray

from ...codegen import Array
from ...errors import ArgumentError
from ...logs.cdr import JointStateReader, Reading
from .. import joint_topic
from . import qos
from .polling import Inbox
from .wire import BLANK, Template

_TYPES = {
    "float64_array": Float64MultiArray,
    "position_array": Float64MultiArray,
    "float64_per_joint": Float64,
}
_DELIVERY = Duration(seconds=0.2)


@dataclass(frozen=True)
class Route:
    form: str
    names: tuple[str, ...]
    topics: tuple[str, ...]  # with the node's remappings applied

    @staticmethod
    def of(node: Any, form: str, names: tuple[str, ...], given: Sequence[str]) -> "Route":
        base = node.resolve_topic_name("joint_commands")
        if form != "float64_per_joint":
            if given:
                raise ArgumentError(f"command_topics is for float64_per_joint, not {form}")
            return Route(form, names, (base,))
        topics = given or [joint_topic(base, name) for name in names]
        if len(set(topics)) != len(names):
            raise ArgumentError(f"command_topics must name one for each of {', '.join(names)}")
        try:
            return Route(form, names, tuple(map(node.resolve_topic_name, topics)))
        except (RuntimeError, ValueError):
            raise ArgumentError(
                f"command_topics has an invalid name: {', '.join(topics)}"
            ) from None

    @property
    def kind(self) -> Any:
        return _TYPES.get(self.form, JointState)


class Sender:
    def __init__(self, node: Any, route: Route) -> None:
        self._form, blanks, names = route.form, [BLANK] * len(route.names), list(route.names)
        self._publishers = [
            node.create_publisher(route.kind, topic, qos.COMMANDS) for topic in route.topics
        ]
        self._sends = [publisher.handle.publish_raw for publisher in self._publishers]
        self._row = 0 if route.form == "position_array" else 2
        message = {
            "joint_state": JointState(name=names, effort=blanks),
            "drive_setpoints": JointState(
                name=names, position=blanks, velocity=blanks, effort=blanks
            ),
            "float64_array": Float64MultiArray(data=blanks),
            "position_array": Float64MultiArray(data=blanks),
            "float64_per_joint": Float64(data=BLANK),
        }[route.form]
        self._filled = Template(message, stamped=route.kind is JointState).filled

    def send(self, stamp: int, command: Array) -> bytes:
        """`command` has rows of position, velocity and effort. Returns the last message."""
        if self._form == "drive_setpoints":
            self._sends[0](raw := self._filled(stamp, *command))
        elif self._form == "float64_per_joint":
            for k, send in enumerate(self._sends):
                send(raw := self._filled(stamp, command[2, k : k + 1]))
        else:
            self._sends[0](raw := self._filled(stamp, command[self._row]))
        return raw

    def flush(self) -> None:
        """Before the process ends, which would lose what is still on its way."""
        self._publishers[-1].wait_for_all_acked(_DELIVERY)


class Receiver:
    """Gives every form as a Reading; one without a stamp gets -1."""

    def __init__(self, node: Any, route: Route) -> None:
        self._route, self._reader = route, JointStateReader()
        # Best effort takes any publisher, and the queue lets two controllers share a topic.
        self._inbox = Inbox(node, route.kind, route.topics, qos.ANY_QUEUED)

    def messages(self, timeout: float) -> Iterator[Reading]:
        route = self._route
        self._inbox.wait(timeout)
        for k in range(len(route.topics)):
            while (raw := self._inbox.take(k)) is not None:
                if route.kind is JointState:
                    yield self._reader.read(raw) or Reading(-1, (), (), (), ())
                elif route.kind is Float64:
                    effort = deserialize_message(raw, Float64).data
                    yield Reading(-1, route.names[k : k + 1], (), (), (effort,))
                else:
                    data = deserialize_message(raw, Float64MultiArray).data
                    q, tau = (data, ()) if route.form == "position_array" else ((), data)
                    yield Reading(-1, route.names, q, (), tau)
