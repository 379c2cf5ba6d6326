"""Rotor inertias, as Drake writes them in a <transmission>. The model does not use them."""

from ..errors import DescriptionError
from .attributes import number, numbers
from .document import Element
from .warnings import Doubt, Kind


def read_armature(robot: Element, doubts: list[Doubt]) -> dict[str, float]:
    """By joint: each rotor's inertia times its gear ratio squared."""
    armature: dict[str, float] = {}
    for transmission in robot.children("transmission"):
        joints = [joint.get("name", "") for joint in transmission.children("joint")]
        for actuator in transmission.children("actuator"):
            for rotor in actuator.children("drake:rotor_inertia")[:1]:
                try:
                    if len(joints) != 1:
                        raise rotor.error(f"needs one <joint> beside it, and has {len(joints)}")
                    armature[joints[0]] = _reflected(rotor, actuator) + armature.get(joints[0], 0)
                except DescriptionError as error:  # a fault in a transmission stops nothing
                    doubts.append(Doubt(Kind.NOT_READ, "robot", robot.get("name", ""), str(error)))
    return armature


def _reflected(rotor: Element, actuator: Element) -> float:
    (inertia,) = numbers(rotor, "value", 1)
    if inertia < 0:
        raise rotor.error(f"the inertia is negative: {inertia:g}")
    gear = next(iter(actuator.children("drake:gear_ratio")), None)
    return inertia * number(gear, "value", 1.0) ** 2
