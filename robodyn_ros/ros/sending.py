"""Sends one goal to a running controller, and learns what became of it."""

from time import monotonic
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from ..control.goals import Goal
from ..errors import ArgumentError, RobodynError
from . import CONTROLLER, diagnostics, full_name, qos
from .messages import GOAL_TOPICS, message_of
from .running import Process

_PATIENCE = 20.0  # s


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
            if not before and all(counts()) and publisher.get_subscription_count():
                before = counts()
                publisher.publish(message_of(goal))
            process.spin(0.05)
        if before and before[1] != counts()[1]:
            raise ArgumentError(f"{name} refused {report['last_refusal']}")
