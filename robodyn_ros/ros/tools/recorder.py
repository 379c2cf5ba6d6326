"""Records the topics of a controller and its robot. It publishes nothing."""

from collections.abc import Callable, Sequence
from importlib import import_module
from time import monotonic, time_ns
from typing import Any

from ...logs.bag import TEXT, TYPES
from ...logs.bag_writer import BagWriter
from .. import CONTROLLER
from ..transport import diagnostics, qos
from ..transport.polling import Inbox
from ..transport.running import Process, resolved

# A goal is sent once, so it must not be missed. The loop publishes none of these.
_RELIABLE = (
    "/joint_trajectory",
    "/cartesian_trajectory",
    "/target_pose",
    "/target_wrench",
    "/_action/status",
)
_NAP, _FLUSH_PERIOD = 0.02, 0.2  # s
_DISCOVERY = 5.0  # s, in which DDS finds the running processes one by one


def record(
    bag: BagWriter,
    namespace: str,
    robot_topics: Sequence[str],
    seconds: float,
    announce: Callable[[str], None],
) -> None:
    """Until a signal, or for `seconds` after the first message on the first of `robot_topics`.

    Of the controller's own topics it takes each whose type a bag can describe.
    """
    with Process() as process:
        node = process.create_listener("robodyn_record", namespace)
        names = *robot_topics, diagnostics.TOPIC, "robot_description"
        named, own = [resolved(node, name) for name in names], resolved(node, CONTROLLER) + "/"
        inboxes: dict[str, Inbox] = {}
        heard: set[str] = set()

        def drain() -> None:
            for topic, inbox in inboxes.items():
                while taken := inbox.take_timed():
                    if topic not in heard:
                        heard.add(topic)
                        announce(topic)
                    bag.write(topic, taken[1] or time_ns(), taken[0])

        def subscribe() -> None:
            new = {}
            for topic, (kind, *_) in node.get_topic_names_and_types():
                public = topic.startswith(own) and not topic.startswith(own + "_")
                wanted = public or topic in named
                if wanted and topic not in inboxes and (message := _message_class(kind)):
                    inboxes[topic], new[topic] = _inbox(node, topic, kind, message), kind
            for topic, kind in new.items():  # afterward, since each waits for the disk
                bag.add_topic(topic, kind, latched=_latched(topic, kind))

        flushed, end, settled = 0.0, None, monotonic() + _DISCOVERY
        while not process.stopping and (end is None or monotonic() < end):
            due = monotonic() > flushed + _FLUSH_PERIOD
            if due or monotonic() < settled:
                subscribe()
            if due:
                flushed = monotonic()
                bag.flush()
            process.spin(_NAP)
            drain()
            if end is None and named[0] in heard:
                end = monotonic() + seconds
        drain()


def _message_class(kind: str) -> Any:
    """None for a type that is not standard, or not installed."""
    if kind not in TYPES.types:
        return None
    package, _, name = kind.rpartition("/")
    try:
        return getattr(import_module(package.replace("/", ".")), name, None)
    except ImportError:
        return None


def _latched(topic: str, kind: str) -> bool:
    return kind == TEXT or topic.endswith("/guided_trajectory")


def _inbox(node: Any, topic: str, kind: str, message: Any) -> Inbox:
    queued = qos.RECORDED if topic.endswith(_RELIABLE) else qos.ANY_RECORDED
    return Inbox(node, message, [topic], qos.LATCHED if _latched(topic, kind) else queued)
