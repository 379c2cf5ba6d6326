"""Follows the clearance parameters of a running controller."""

from collections.abc import Iterator
from time import monotonic, sleep
from typing import Any

from rcl_interfaces.msg import Parameter as ParameterMessage
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import Parameter

from ...parameters.clearance import Clearance
from ...parameters.declarations import declarations, parse
from .. import CONTROLLER
from ..transport.running import Process

_PERIOD, _PATIENCE = 0.5, 5.0  # s


def running_clearance(namespace: str) -> tuple[str, Clearance] | None:
    """The controller's tool frame and parameters, or None if none answers."""
    with Process(signals=False) as process:
        answers = changes(process, process.create_listener("robodyn_clearance", namespace))
        end = monotonic() + _PATIENCE
        while not (found := next(answers)) and monotonic() < end:
            sleep(0.01)
        return found


def changes(process: Process, node: Any) -> Iterator[tuple[str, Clearance] | None]:
    """The tool frame and the parameters whenever they are new, and else None. It never waits."""
    client = node.create_client(GetParameters, f"{CONTROLLER}/get_parameters")
    names, last = [name for name, _ in declarations(Clearance)], None
    request = GetParameters.Request(names=["tool_frame", *(f"clearance.{x}" for x in names)])
    while True:
        began, future = monotonic(), client.service_is_ready() and client.call_async(request)
        while future and not future.done() and monotonic() < began + _PATIENCE:
            process.spin(0.0)
            yield None
        if future and not future.done():
            client.remove_pending_request(future)
        elif future and (values := future.result().values):  # none before the node has started
            tool, *given = (
                Parameter.from_parameter_msg(ParameterMessage(value=x)).value for x in values
            )
            if (found := (tool, parse(Clearance, dict(zip(names, given, strict=True))))) != last:
                yield (last := found)
        while monotonic() < began + _PERIOD:
            yield None
