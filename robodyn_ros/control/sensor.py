"""The force-torque sensor as the loop keeps it: its last reading, its mounting and its tare."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..model import WORLD
from ..robot.settings import Payload
from ..robot.setup import Arm
from ..spatial import Inertia, Transform, Vector
from . import contact_settings
from .laws.terms import MOUNTING, MOUNTING_SIZE, SENSING

_LARGEST = 1e6  # N or N·m
_UR_FLANGE, _UR_TCP = "tool0", "tool0_controller"


def attachment(arm: Arm, name: str) -> tuple[Transform, bool]:
    """A link's pose in the tool frame if it is fixed to the tool (True), or else in the root's."""
    tool = arm.model.link(arm.require_tool("a force-torque sensor"))
    link = arm.model.link(name.removeprefix("/"))
    if link.body == tool.body:
        return tool.placement.inverse() @ link.placement, True
    if link.body != WORLD:
        raise ArgumentError(f"link {name!r} is fixed neither to the tool nor to the root")
    return link.placement, False


def _link_for(arm: Arm, frame_id: str) -> str:
    """UR's driver names the pendant's TCP, which no URDF has. It is the flange until one is set."""
    links, name = arm.robot.link_names, frame_id.removeprefix("/")
    if name.endswith(_UR_TCP) and name not in links:
        flange = name.removesuffix(_UR_TCP) + _UR_FLANGE
        return flange if flange in links else frame_id
    return frame_id


class Sensor:
    def __init__(self, arm: Arm, settings: contact_settings.Sensor, payload: Payload) -> None:
        self._arm, self._frame_id, self._heard = arm, "", -math.inf
        self._sign = 1.0 if settings.sign == "world_on_tool" else -1.0
        self.mounting: Array = np.zeros(MOUNTING_SIZE)  # as the law takes it
        self.configure(settings, payload)

    def configure(self, settings: contact_settings.Sensor, payload: Payload) -> None:
        self._settings, self._payload = settings, payload
        self._mount()

    def hear(self, frame_id: str, wrench: Sequence[float], time: float) -> None:
        """A reading that is not finite is passed over, and so goes stale."""
        if math.hypot(*wrench) < _LARGEST:
            if frame_id != self._frame_id:
                self._frame_id = frame_id
                self._mount()
            self.mounting[MOUNTING.reading] = [self._sign * x for x in wrench]
            self._heard = time

    def update(self, time: float) -> str | None:
        """Why a sensor that should be in use is not. The observer then stands in for it."""
        if self._heard == -math.inf:
            return None
        stale = time - self._heard > self._settings.timeout
        trouble = f"no wrench for {self._settings.timeout:g} s" if stale else self._unmounted
        self.mounting[MOUNTING.in_use] = self._settings.use and not trouble
        return trouble if self._settings.use else None

    @property
    def in_use(self) -> bool:
        return bool(self.mounting[MOUNTING.in_use])

    def tare(self, memory: Array) -> str | None:
        """Take the present wrench as none. Returns the cause if that cannot be done."""
        mounting, heard, observed = self.mounting, memory[SENSING.heard], memory[SENSING.observed]
        if not (heard if self.in_use else observed):
            return "no wrench is heard, and the estimate needs an enabled arm with a tool_frame"
        if self.in_use:
            mounting[MOUNTING.bias] = memory[SENSING.mean_reading] / heard
            mounting[MOUNTING.tared] = 1.0
        if observed:
            mounting[MOUNTING.estimate_bias] = memory[SENSING.mean_estimate] / observed
        return None

    def _mount(self) -> None:
        given = self._settings
        mounting: Any = self.mounting  # the model's scalars are floats here
        frame = given.frame or _link_for(self._arm, self._frame_id) or self._arm.tool or ""
        point = given.point or frame
        try:
            axes, mounting[MOUNTING.turns] = attachment(self._arm, frame)
            place, moves = attachment(self._arm, point)
        except ArgumentError as error:
            self._unmounted: str | None = (
                f"the wrench's frame_id: {error}; set sensor.frame to the link that it is in"
            )
            return
        self._unmounted, carried = None, Inertia()
        if given.mass is not None:
            carried = Inertia(given.mass, Vector(*given.com) * given.mass)
        elif moves:
            carried = place.inertia(self._arm.model.link(point.removeprefix("/")).beyond)
            carried += Inertia(self._payload.mass, Vector(*self._payload.com) * self._payload.mass)
        mounting[MOUNTING.rotation] = [x for row in axes.rotation for x in row]
        mounting[MOUNTING.point], mounting[MOUNTING.moves] = [*place.translation], moves
        mounting[MOUNTING.mass], mounting[MOUNTING.moment] = carried.mass, [*carried.moment]
