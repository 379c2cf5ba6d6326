"""What the fixture gives: a way to start arms, and for each the goals in plain arrays."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..control.goals import JointGoal, PoseGoal, WrenchGoal
from ..errors import ArgumentError
from ..motion import Waypoints
from ..motion.poses import pose_of
from ..robot.values import finite, positive
from ..ros.client import Client
from ..ros.rig import RosRig
from ..simulation.rig import Values


class SimulatedArm(RosRig):
    """A goal returns once the controller has taken it, and raises ArgumentError if it refuses."""

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self.arm.names

    @property
    def node(self) -> Any:
        """An rclpy node in the private domain, whose callbacks run while this object waits."""
        return self.client.node

    def move(self, positions: ArrayLike, duration: float) -> None:
        goal = finite(positions, "positions", (len(self.joint_names),))[None]
        times = np.array([positive(duration, "duration")])
        self.send(JointGoal(self.joint_names, Waypoints(times, goal, 0 * goal, 0 * goal)))

    def reach(self, pose: ArrayLike) -> None:
        """4x4, or xyz and an xyzw quaternion."""
        target = as_floats(pose, "pose")
        if target.shape not in ((4, 4), (7,)):
            raise ArgumentError(f"pose must be 4x4 or have 7 numbers, not {target.shape}")
        self.send(PoseGoal(pose_of(target) if target.ndim == 2 else target))

    def apply(self, wrench: ArrayLike) -> None:
        """What the tool shall apply, in the root's axes."""
        self.send(WrenchGoal(finite(wrench, "wrench", (6,))))

    def tool_poses(self, positions: ArrayLike) -> Array:
        arm = self.arm
        tool = arm.robot.frame(arm.require_tool("tool_poses"))
        return tool.pose(arm.whole(as_floats(positions, "positions")))


class Stand:
    def __init__(self, client: Client) -> None:
        self.client = client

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
