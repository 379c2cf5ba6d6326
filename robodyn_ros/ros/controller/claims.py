"""Keeps two controllers from commanding the same joints.

A controller that commands says so on a hidden topic, again and again. So does one that was refused
for that reason, so that both can report it. A loop that has lost its node gives up the claim.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import monotonic, time
from typing import Any, NamedTuple

from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from ..transport import qos
from ..transport.commands import Route
from ..transport.polling import Inbox

_TOPIC, _VERSION = "/_robodyn_claims", 1
_PERIOD, _EXPIRY = 0.25, 1.5  # s


class _Claim(NamedTuple):
    identity: str
    node: str
    commands: list[str]  # each topic, with the joint where its messages name them
    since: float | None  # when it began to command, by the system's clock


def _message(claim: _Claim) -> Any:
    return String(data=json.dumps({"version": _VERSION, "claim": claim}))


def releaser(node: Any, identity: str) -> Callable[[], None]:
    """Gives up a claim without any work at that time."""
    publisher = node.create_publisher(String, _TOPIC, qos.QUEUED)
    release = serialize_message(_message(_Claim(identity, "", [], None)))
    return partial(publisher.publish, release)


class Claims:
    def __init__(self, node: Any, route: Route, identity: str) -> None:
        self._topic = route.topics[0]
        named = [f"{route.topics[0]} {name}" for name in route.names]
        commands = named if route.kind is JointState else [*route.topics]
        self._own = _Claim(identity, node.get_fully_qualified_name(), commands, None)
        self._publisher = node.create_publisher(String, _TOPIC, qos.QUEUED)
        self._inbox = Inbox(node, String, [_TOPIC], qos.RECORDED)
        self._heard: dict[str, tuple[_Claim, float]] = {}
        self._refused, self._published = False, 0.0

    def refusal(self) -> str | None:
        """Why this controller may not begin to command."""
        self._refused = self._own.since is None and bool(self._rivals(commanding=True))
        return self.warning if self._refused else None

    def must_yield(self, commanding: bool) -> bool:
        """Call it often. True if two have begun before they heard of each other, and this is the
        later one."""
        since = (self._own.since or time()) if commanding else None
        rivals = self._rivals(commanding=True)
        later = since is not None and any(
            (rival.since or 0.0, rival.identity) < (since, self._own.identity) for rival in rivals
        )
        self._refused = bool(rivals) and (later or (self._refused and not commanding))
        own, self._own = self._own, self._own._replace(since=None if later else since)
        due = (commanding or self._refused) and monotonic() - self._published > _PERIOD
        if due or own != self._own:
            self._publisher.publish(_message(self._own))
            self._published = monotonic()
        return later

    @property
    def warning(self) -> str | None:
        if self._refused and (rivals := self._rivals(commanding=True)):
            return (
                f"another controller, {rivals[0].node}, already commands {self._topic}, so this "
                "one sends nothing: end that one first"
            )
        if self._own.since and (rivals := self._rivals(commanding=False)):
            return f"a second controller, {rivals[0].node}, was refused {self._topic}"
        return None

    def _rivals(self, *, commanding: bool) -> list[_Claim]:
        now = monotonic()
        while raw := self._inbox.take():
            with suppress(ValueError, KeyError, TypeError):  # not one of ours
                content = json.loads(deserialize_message(raw, String).data)
                if content["version"] == _VERSION:
                    claim = _Claim(*content["claim"])
                    self._heard[claim.identity] = claim, now
        self._heard = {k: each for k, each in self._heard.items() if now - each[1] < _EXPIRY}
        return [
            claim
            for claim, _ in self._heard.values()
            if claim.identity != self._own.identity
            and (claim.since is not None) == commanding
            and not set(claim.commands).isdisjoint(self._own.commands)
        ]
