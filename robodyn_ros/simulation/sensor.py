"""The simulated force-torque sensor. It feels no force of inertia."""

from collections.abc import Mapping

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..kinematics.forward import link_pose
from ..model import Model
from ..parameters.arm import Arm
from ..parameters.simulator_settings import SimulatorSettings
from ..robot.kernels import Recipe
from ..robot.recipes import state_shapes, wrench_shapes
from ..scalar import Scalars
from ..spatial import Force, Inertia, Motion, Transform, Vector


def _felt(model: Model, sensor: str, link: str) -> Recipe:
    """A wrench at a link in the root's axes, as it is at and in the sensor's frame."""

    def carried(m: Model, q: Scalars, wrench: Scalars) -> list[Scalars]:
        at = Transform(translation=link_pose(m, q, m.link(link)).translation)
        return [[*(link_pose(m, q, m.link(sensor)).inverse() @ at).force(Force.of(wrench))]]

    return Recipe(carried, state_shapes(model) | wrench_shapes([link]), [(6,)])


class Sensor:
    def __init__(self, arm: Arm, settings: SimulatorSettings) -> None:
        self.frame, model = settings.sensor.frame or arm.require_tool("a sensor"), arm.model
        self._compiled, self._pose = arm.robot._compiled, arm.robot.frame(self._link(arm)).pose
        link = model.link(self.frame)
        self._carried = {each.name for each in model.links if link.body in model.lineage(each.body)}
        self._weight = None  # at and in its frame, for gravity along each of its axes
        if settings.sensor.weighs:
            load, payload = link.beyond, settings.payload
            if arm.tool in self._carried:
                tool = link.placement.inverse() @ model.link(arm.tool).placement
                load += tool.inertia(Inertia(payload.mass, Vector(*payload.com) * payload.mass))
            self._weight = np.array([[*load @ Motion(Vector(*g))] for g in np.eye(3).tolist()])
        self._gravity = np.array(settings.gravity)

    def wrench(self, q: Array, wrenches: Mapping[str, Array]) -> Array:
        """Without noise and bias."""
        felt = np.zeros(6)
        for link in filter(self._carried.__contains__, wrenches):
            felt += self._compiled.function(_felt, self.frame, link)(q, wrenches[link])
        if self._weight is not None:
            felt += self._gravity @ self._pose(q)[:3, :3] @ self._weight
        return felt

    def _link(self, arm: Arm) -> str:
        try:
            return arm.model.link(self.frame).name
        except ArgumentError as error:
            raise ArgumentError(f"sensor.frame: {error}") from None
