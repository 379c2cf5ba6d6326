"""A Float64MultiArray has no names, so its order is checked against its receivers' parameter."""

import time
from typing import Any

from rcl_interfaces.srv import GetParameters

from ...errors import ArgumentError
from .. import full_name
from ..transport.commands import Route

_PATIENCE = 3.0  # s for a receiver to answer


class JointOrder:
    """Call `poll` often. It raises ArgumentError if a receiver expects another order."""

    def __init__(self, node: Any, route: Route) -> None:
        self._node, self._route = node, route
        self._asking: dict[str, tuple[Any, Any, float]] = {}  # client, future, deadline
        self._settled: set[str] = set()

    @property
    def unsettled(self) -> str | None:
        """Why commands should wait."""
        if self._asking:
            return f"the order of the joints of {', '.join(self._asking)} is still being checked"
        if self._settled:
            return None
        return (
            f"nothing subscribes to {self._route.topics[0]} yet; with ros2_control, start the "
            "forward controller with `spawner --inactive`, enable, and then activate it"
        )

    def poll(self) -> None:
        node, now = self._node, time.monotonic()
        receivers = {
            full_name(info.node_namespace, info.node_name)
            for info in node.get_subscriptions_info_by_topic(self._route.topics[0])
            if not info.node_name.startswith("_")  # hidden, or not yet named by discovery
        }
        self._settled &= receivers  # one that comes back may have been configured anew
        for name in receivers - self._settled - self._asking.keys():
            client = node.create_client(GetParameters, f"{name}/get_parameters")
            self._asking[name] = client, None, now + _PATIENCE
        for name, (client, future, deadline) in list(self._asking.items()):
            if future is None and client.service_is_ready():
                request = GetParameters.Request(names=["joints"])
                self._asking[name] = client, client.call_async(request), deadline
            elif (answered := future is not None and future.done()) or now > deadline:
                values = future.result().values if answered else []
                del self._asking[name]
                node.destroy_client(client)
                self._compare(name, tuple(values[0].string_array_value) if values else ())
                self._settled.add(name)

    def _compare(self, receiver: str, theirs: tuple[str, ...]) -> None:
        ours = self._route.names
        if not theirs:
            self._node.get_logger().warning(
                f"{receiver} has no readable parameter joints; make sure that it expects the order "
                f"{', '.join(ours)}"
            )
        elif theirs != ours:
            raise ArgumentError(
                f"{receiver} expects the joints {', '.join(theirs)}, and the commands have the "
                f"order {', '.join(ours)}; make the two parameters named joints equal"
            )
