"""What the fixture gives: a way to start arms, and for each the goals in plain arrays."""

import os
from typing import Any

from ..control.planning.goals import Goal
from ..rig import Values
from ..ros.tools.rig import RosRig
from ..ros.tools.sandbox import Sandbox
from ..ros.transport.messages import message_of


class SimulatedArm(RosRig):
    """A goal returns once the controller has taken it, and raises ArgumentError if it refuses."""

    def send(self, goal: Goal) -> None:
        """On its topic, as a user's nodes send it."""
        self.publish(message_of(goal))

    @property
    def node(self) -> Any:
        """An rclpy node in the private domain, whose callbacks run while this object waits."""
        return self.client.node

    @property
    def moving(self) -> bool:
        return self._fresh_report()["moving"] == "true"

    @property
    def servo_limits(self) -> tuple[str, ...]:
        return tuple(filter(None, self._fresh_report()["servo_limits"].split(", ")))

    def stop(self) -> None:
        self._trigger(f"{self._controller}/stop")

    def reset_fault(self) -> None:
        self._trigger(f"{self._controller}/reset_fault")


class Stand:
    def __init__(self, sandbox: Sandbox) -> None:
        self.client = sandbox

    def __call__(
        self,
        urdf: str | os.PathLike[str] = "panda",
        *,
        controller: Values | None = None,
        simulator: Values | None = None,
        namespace: str = "",
        **shared: object,
    ) -> SimulatedArm:
        """`controller` and `simulator` are those nodes' parameters, and the rest go to both."""
        robot = shared if "robot_description" in shared else {"urdf": os.fspath(urdf), **shared}
        return SimulatedArm(self.client, robot, controller, simulator, namespace)
