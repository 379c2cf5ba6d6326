"""The force-torque sensor on the arm: where it is, and what it carries."""

from typing import Any

from ..errors import ArgumentError
from ..model import WORLD
from ..parameters.arm import Arm
from ..parameters.robot_settings import Payload
from ..spatial import Inertia, Transform, Vector
from .contact_settings import Sensor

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


def mount(mounting: Any, arm: Arm, given: Sensor, payload: Payload, frame_id: str) -> str:
    """Fills the step's record for a sensor that names `frame_id`. Returns why it cannot."""
    frame = given.frame or _link_for(arm, frame_id) or arm.tool or ""
    point, mounting["sign"] = given.point or frame, 1.0 if given.sign == "world_on_tool" else -1.0
    try:
        (axes, mounting["turns"]), (place, moves) = attachment(arm, frame), attachment(arm, point)
    except ArgumentError as error:
        mounting["known"] = False
        return f"the wrench's frame_id: {error}; set sensor.frame to the link that it is in"
    carried = Inertia()
    if given.mass is not None:
        carried = Inertia(given.mass, Vector(*given.com) * given.mass)
    elif moves:
        carried = place.inertia(arm.model.link(point.removeprefix("/")).beyond)
        carried += Inertia(payload.mass, Vector(*payload.com) * payload.mass)
    mounting["rotation"], mounting["known"] = [x for row in axes.rotation for x in row], True
    mounting["point"], mounting["moves"] = [*place.translation], moves
    mounting["mass"], mounting["moment"] = carried.mass, [*carried.moment]
    return ""
