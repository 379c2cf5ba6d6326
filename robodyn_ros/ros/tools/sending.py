"""Sends one goal to a running controller, and learns what became of it."""

from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSCompatibility, qos_check_compatible

from ...control.planning.goals import Goal
from ...errors import ArgumentError, RobodynError
from .. import CONTROLLER, full_name
from ..transport import diagnostics, qos
from ..transport.messages import GOAL_TOPICS, message_of
from ..transport.running import Process

_PATIENCE = 20.0  # s


def reaches(node: Any, publisher: Any, receiver: str) -> bool:
    """Whether the node of this full name would get a message now. Others may subscribe too."""
    # ROS tells how many subscriptions are connected, but not which. So all that can be must be.
    connected, topic = publisher.get_subscription_count(), publisher.topic_name
    # As the graph has it: the publisher's own profile leaves defaults open, and then never fits.
    offers = [x for x in node.get_publishers_info_by_topic(topic) if x.node_name == node.get_name()]
    names = [
        full_name(wish.node_namespace, wish.node_name)
        for wish in node.get_subscriptions_info_by_topic(topic)
        if any(_fit(offer, wish) for offer in offers)
    ]
    return receiver in names and connected >= len(names)


def _fit(offer: Any, wish: Any) -> bool:
    verdict, _ = qos_check_compatible(offer.qos_profile, wish.qos_profile)
    return bool(offer.topic_type == wish.topic_type and verdict != QoSCompatibility.ERROR)


def send(goal: Goal, namespace: str) -> None:
    """Raises ArgumentError if the controller refuses it."""
    name, (topic, kind, _) = full_name(namespace, CONTROLLER), GOAL_TOPICS[type(goal)]
    with Process(signals=False) as process:
        node, report = process.create_listener("robodyn_send", namespace), dict[str, str]()

        def on_diagnostics(message: Any) -> None:
            report.update(diagnostics.reports_in(message).get(name[1:], {}))

        def counts() -> tuple[str | None, str | None]:
            return report.get("goals_accepted"), report.get("goals_refused")

        node.create_subscription(DiagnosticArray, diagnostics.TOPIC, on_diagnostics, qos.QUEUED)
        publisher, before = node.create_publisher(kind, f"{name}/{topic}", qos.QUEUED), None
        deadline = monotonic() + _PATIENCE
        while before in (None, counts()):
            if monotonic() > deadline:
                sent = "has not answered, and may yet move" if before else "is not running"
                raise RobodynError(f"{name} {sent}")
            if not before and all(counts()) and reaches(node, publisher, name):
                before = counts()
                publisher.publish(message_of(goal))
            process.spin(0.05)
        if before and before[1] != counts()[1]:
            raise ArgumentError(f"{name} refused {report['last_refusal']}")
