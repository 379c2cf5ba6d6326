"""A gripper for any arm: its own, or else two simple fingers at its tool."""

from typing import NamedTuple
from xml.etree import ElementTree

from ..description.bundled import bundled_path
from ..parameters.arm import Arm
from ..rig import Values

_PREFIX = "demo_"  # keeps the fingers' names apart from the robot's
_STROKE = 0.04  # m, as in fingers.urdf
_FORCE, _TORQUE = 20.0, 2.0  # N and N·m


class Hand(NamedTuple):
    parameters: Values  # for both nodes
    closed: float
    open: float
    effort: float
    units: tuple[str, str] = "m", "N"


def hand_of(arm: Arm) -> Hand:
    """No file says which way a gripper closes, so that is taken to be toward its lower limit."""
    model = arm.model
    for i in model.independent:
        body, limits = model.bodies[i], model.bodies[i].limits
        beyond = i not in arm.joints and arm.joints[-1] in model.lineage(i)
        if beyond and body.joint.nq == 1 and 0 < limits.upper - limits.lower < float("inf"):
            effort, units = (
                (_TORQUE, ("rad", "N·m")) if body.joint.periodic else (_FORCE, ("m", "N"))
            )
            given = {"gripper.joint": body.name}
            return Hand(given, limits.lower, limits.upper, min(effort, limits.effort), units)
    added = {"urdf": "", "robot_description": _with_fingers(arm)}
    return Hand({**added, "gripper.joint": f"{_PREFIX}finger"}, 0.0, _STROKE, _FORCE)


def _with_fingers(arm: Arm) -> str:
    robot = ElementTree.fromstring(arm.description)
    fingers = ElementTree.parse(bundled_path("fingers")).getroot()
    for element in fingers.iter():
        for key in element.attrib.keys() & {"name", "link", "joint"}:
            element.attrib[key] = _PREFIX + element.attrib[key]
    mount = ElementTree.SubElement(robot, "joint", name=f"{_PREFIX}mount", type="fixed")
    ElementTree.SubElement(mount, "parent", link=arm.require_tool("a demo"))
    ElementTree.SubElement(mount, "child", link=f"{_PREFIX}grasp")
    robot.extend(fingers)
    return ElementTree.tostring(robot, encoding="unicode")
