"""Records the topics of a controller and its robot. It publishes nothing."""

from collections.abc import Callable, Sequence
from time import monotonic, time_ns
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String

from ..recording.bag_writer import BagWriter
from . import CONTROLLER, diagnostics, qos
from .polling import Inbox
from .running import Process, resolved

_OWN = "reference", "external_wrench", "target_wrench", "target_pose"
_KINDS = {
    f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}": kind
    for kind in (JointState, WrenchStamped, PoseStamped, Float64MultiArray, String, DiagnosticArray)
}
_NAP, _FLUSH_PERIOD = 0.02, 0.2  # s


def record(
    bag: BagWriter,
    namespace: str,
    robot_topics: Sequence[str],
    seconds: float,
    announce: Callable[[str], None],
) -> None:
    """Until a signal, or for `seconds` after the first message on the first of `robot_topics`."""
    with Process() as process:
        node = process.create_listener("robodyn_record", namespace)
        names = [*robot_topics, *(f"{CONTROLLER}/{name}" for name in _OWN), diagnostics.TOPIC]
        wanted = [resolved(node, name) for name in (*names, "robot_description")]
        inboxes: dict[str, Inbox] = {}
        flushed, end = 0.0, None
        while not process.stopping and (end is None or monotonic() < end):
            if monotonic() > flushed + _FLUSH_PERIOD:
                flushed = monotonic()
                bag.flush()
                for topic, kinds in node.get_topic_names_and_types():
                    if topic in wanted and topic not in inboxes and kinds[0] in _KINDS:
                        inboxes[topic] = _subscribe(node, bag, topic, kinds[0])
            process.spin(_NAP)
            for topic, inbox in inboxes.items():
                while taken := inbox.take_timed():
                    if not bag.counts[topic]:
                        announce(topic)
                    bag.write(topic, taken[1] or time_ns(), taken[0])
            if end is None and bag.counts[wanted[0]]:
                end = monotonic() + seconds


def _subscribe(node: Any, bag: BagWriter, topic: str, kind: str) -> Inbox:
    latched = _KINDS[kind] is String
    bag.add_topic(topic, kind, latched=latched)
    return Inbox(node, _KINDS[kind], [topic], qos.LATCHED if latched else qos.ANY_RECORDED)
