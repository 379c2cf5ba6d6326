"""Subscriptions that a loop reads itself, as bytes, without the cost of an executor."""

from collections.abc import Sequence
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.impl.implementation_singleton import rclpy_implementation
from rosgraph_msgs.msg import Clock


class Unserved(CallbackGroup):  # type: ignore[misc]
    def can_execute(self, entity: object) -> bool:
        return False

    def beginning_execution(self, entity: object) -> bool:
        return False

    def ending_execution(self, entity: object) -> None:
        pass


class Inbox:
    """Subscribes to topics on a node, whose executor leaves them alone. `kind` is the type of all,
    or a list with that of each."""

    def __init__(self, node: Any, kind: Any, topics: Sequence[str], profile: Any) -> None:
        self._node, self._depth, group = node, profile.depth, Unserved()
        self._kinds = kind if isinstance(kind, list) else [kind] * len(topics)
        self._subscriptions = [
            node.create_subscription(
                each, topic, lambda _: None, profile, callback_group=group, raw=True
            )
            for each, topic in zip(self._kinds, topics, strict=True)
        ]
        self._handles = [subscription.handle for subscription in self._subscriptions]
        self._waiting = rclpy_implementation.WaitSet(
            len(topics), 0, 0, 0, 0, 0, node.context.handle
        )

    def wait(self, timeout: float) -> None:
        """Until some topic has a message."""
        waiting = self._waiting
        waiting.clear_entities()
        for handle in self._handles:
            waiting.add_subscription(handle)
        waiting.wait(int(timeout * 1e9))

    def take(self, topic: int = 0) -> bytes | None:
        taken = self._handles[topic].take_message(self._kinds[topic], True)
        return taken[0] if taken else None

    def waiting(self) -> list[tuple[int, bytes]]:
        """The messages that have come, each with its topic's index, as they were sent."""
        found: list[tuple[int, int, int, bytes]] = []
        for topic in range(len(self._handles)):
            for _ in range(self._depth):
                if not (taken := self.take_timed(topic)):
                    break
                found.append((taken[1], len(found), topic, taken[0]))
        return [x[2:] for x in sorted(found)]

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)

    def take_timed(self, topic: int = 0, which: str = "source") -> tuple[bytes, int] | None:
        """With the system time at which it was sent or "received", in ns, or 0 if not known."""
        taken = self._handles[topic].take_message(self._kinds[topic], True)
        return (taken[0], taken[1].get(f"{which}_timestamp") or 0) if taken else None


class LazyClock:
    """A node's clock that reads /clock when it is asked. To serve each tick takes half a core."""

    def __init__(self, node: Any) -> None:
        self._clock = node.get_clock()
        self._ticks = [each for each in node.subscriptions if each.msg_type is Clock]
        for subscription in self._ticks:
            # With Fast DDS, a tick that waits unread also wakes whoever waits for these events.
            for entity in subscription, *subscription.event_handlers:
                entity.callback_group = Unserved()

    def __call__(self) -> int:
        """In ns."""
        for subscription in self._ticks:
            if taken := subscription.handle.take_message(Clock, False):
                subscription.callback(taken[0])
        return int(self._clock.now().nanoseconds)
