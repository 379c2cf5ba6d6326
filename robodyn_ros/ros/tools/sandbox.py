"""A private ROS domain, the programs started in it, and a node that watches and calls them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from time import monotonic
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter

from ...errors import ArgumentError, RobodynError
from ...parameters.declarations import plain_value
from ..transport import diagnostics, qos
from ..transport.isolation import PrivateDomain
from ..transport.running import Process
from .child import Child

Result = TypeVar("Result")
_PATIENCE = 60.0  # s


class Sandbox:
    """A context manager. `reports` holds the values of each node's last diagnostics."""

    def __init__(self, domain: PrivateDomain | None = None) -> None:
        with ExitStack() as stack:
            self.domain = domain or PrivateDomain()
            stack.callback(self.domain.close)
            with self.domain.entered():
                words = ["--ros-args", "--disable-external-lib-logs"]
                self.process = stack.enter_context(Process(words, signals=False))
                self.node = self.process.create_node("robodyn_sandbox")
            self._stack = stack.pop_all()
        self.started: list[Child] = []
        self.children: list[Child] = []  # whose death ends a wait
        self.reports: dict[str, dict[str, str]] = {}
        self._services: dict[str, Any] = {}
        self.node.create_subscription(
            DiagnosticArray, diagnostics.TOPIC, self._on_diagnostics, qos.QUEUED
        )

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start(
        self, program: str, values: Mapping[str, object], arguments: Sequence[str] = ()
    ) -> Child:
        child = Child(program, values, self.domain.environment, arguments)
        self._stack.callback(child.close)
        self.started.append(child)
        self.children.append(child)
        return child

    def until(
        self, condition: Callable[[], Result | None], what: str, timeout: float = _PATIENCE
    ) -> Result:
        """Serve callbacks until the condition gives something true."""
        deadline = monotonic() + timeout
        while not (result := condition()):
            for child in self.children:
                if child.process.poll() is not None:
                    last_words = child.log.strip()[-2000:]
                    raise RobodynError(f"the {child.program} has ended: {last_words}")
            if monotonic() > deadline:
                logs = "\n".join(child.log[-2000:] for child in self.children)
                raise RobodynError(f"waited {timeout:g} s for {what}\n{logs}")
            self.process.spin(0.02)
        return result

    def call(self, kind: Any, service: str, **request: object) -> Any:
        if service not in self._services:
            self._services[service] = self.node.create_client(kind, service)
        client = self._services[service]
        self.until(client.service_is_ready, f"the service {service}")
        answer = client.call_async(kind.Request(**request))
        self.until(answer.done, f"an answer from {service}")
        return answer.result()

    def set_parameters(self, node: str, values: Mapping[str, object]) -> None:
        parameters = [
            Parameter(k, value=plain_value(v)).to_parameter_msg() for k, v in values.items()
        ]
        service = f"{node}/set_parameters_atomically"
        result = self.call(SetParametersAtomically, service, parameters=parameters).result
        if not result.successful:
            raise ArgumentError(result.reason)

    def report(self, node: str, timeout: float = _PATIENCE, **wanted: str) -> dict[str, str]:
        """The first report of this node that has the wanted values."""

        def matching() -> dict[str, str] | None:
            report = self.reports.get(node, {})
            return report if wanted.items() <= report.items() else None

        return self.until(matching, f"{node} to report {wanted or 'anything'}", timeout)

    def _on_diagnostics(self, message: Any) -> None:
        self.reports.update(diagnostics.reports_in(message))
