"""What the nodes say on /diagnostics."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from ...control.status import Status
from . import qos

TOPIC = "/diagnostics"
OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


class Diagnostics:
    """One status, which has the node's full name without the leading slash."""

    def __init__(self, node: Any, name: str, topic: str = TOPIC) -> None:
        self._node, self._name = node, name.lstrip("/")
        self._publisher = node.create_publisher(DiagnosticArray, topic, qos.QUEUED)

    def publish(self, level: bytes, message: str, values: Mapping[str, object]) -> None:
        pairs = [KeyValue(key=key, value=_as_text(value)) for key, value in values.items()]
        status = DiagnosticStatus(
            level=level, name=self._name, message=message, hardware_id=self._name, values=pairs
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)


def reports_in(message: Any) -> dict[str, dict[str, str]]:
    """The values of each status of a DiagnosticArray, with its message, by its name."""
    return {
        status.name: {pair.key: pair.value for pair in status.values} | {"message": status.message}
        for status in message.status
    }


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def level_and_message(status: Status, warnings: Sequence[str]) -> tuple[bytes, str]:
    if status.fault:
        return ERROR, f"fault: {status.fault}"
    return (WARN, f"{status.phase}: {'; '.join(warnings)}") if warnings else (OK, status.phase)


def loop_values(status: Status, step_times: Collection[float]) -> dict[str, object]:
    times = 1e6 * np.fromiter(step_times, float) if step_times else np.zeros(1)
    median, high, worst = np.percentile(times, [50, 99, 100]).tolist()
    return {
        "state": status.phase,
        "fault": status.fault,
        "moving": status.moving,
        "rate_hz": 1 / status.period if status.states > 1 else 0.0,
        "bandwidth": status.bandwidth,
        "step_median_us": median,
        "step_p99_us": high,
        "step_max_us": worst,
        "states": status.states,
        "missed_cycles": status.missed,
        "states_left_out": status.left_out,
        "velocity_estimated": status.estimated,
        "saturated_joints": status.saturated,
    }
