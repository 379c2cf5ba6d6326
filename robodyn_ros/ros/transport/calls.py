"""What rd.Client and the controller say to each other, on a hidden service and a hidden topic.

A topic cannot tell the sender why its goal was refused, and control_msgs may be missing. So a call
borrows the type of a parameter service: a JSON header, and an array of doubles for each table.
"""

import json
from array import array
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import SetParametersAtomically
from std_msgs.msg import String

from ...control.planning.goals import JointGoal, PathGoal, PoseGoal, WrenchGoal
from ...errors import ArgumentError
from ...motion import Waypoints

SERVICE, CALL = "_client", SetParametersAtomically
TOPIC, REPORT = "_report", String
_VERSION = 1
_CLASSES: dict[str, Any] = {
    x.__name__: x for x in (JointGoal, PathGoal, PoseGoal, WrenchGoal, Waypoints)
}


class Call(NamedTuple):
    verb: str
    arguments: list[Any]
    identity: str  # of the controller that is meant, or empty for any


class Report(NamedTuple):
    """The controller's state. Each answer has one too, made after the call took effect."""

    identity: str
    number: int  # counts the reports
    stamp: int  # of the joint state, in ns
    positions: list[float]  # empty before the first state
    velocities: list[float]
    posture: list[float]  # of the whole robot
    reference: list[float]  # empty unless it commands
    wrench: list[float]
    fault: str | None
    unready: str | None  # why no goal would be taken
    lacking: str  # why there is no state
    in_control: bool
    moving: bool
    paused_goal: bool  # a goal waits for the pause to end
    servo_limits: list[str]
    targets: int  # that have come, from anyone
    breaks: int  # counts what ends a motion early
    broken_by: str
    gripper: list[Any] | None  # a GripperState
    grips: int  # counts its targets and halts


def request_of(call: Call) -> Any:
    tables: list[Any] = []

    def plain(value: Any) -> object:
        if isinstance(value, np.ndarray):
            numbers = array("d", np.asarray(value, float).tobytes())
            kind = ParameterType.PARAMETER_DOUBLE_ARRAY
            tables.append(Parameter(value=ParameterValue(type=kind, double_array_value=numbers)))
            return {"table": len(tables), "shape": value.shape}
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return {"class": type(value).__name__, "parts": parts}

    header = json.dumps([_VERSION, *call], default=plain)
    return CALL.Request(parameters=[Parameter(name=header), *tables])


def call_of(request: Any) -> Call:
    def built(content: dict[str, Any]) -> object:
        if content.keys() == {"table", "shape"}:
            numbers = request.parameters[content["table"]].value.double_array_value
            return np.array(numbers).reshape(content["shape"])
        if content.keys() == {"class", "parts"}:
            parts = {k: tuple(x) if isinstance(x, list) else x for k, x in content["parts"].items()}
            return _CLASSES[content["class"]](**parts)
        return content

    try:
        version, *call = json.loads(request.parameters[0].name, object_hook=built)
        if version == _VERSION:
            return Call(*call)
    except (ValueError, LookupError, TypeError):
        pass
    raise ArgumentError("the client and the controller must be of one version of robodyn_ros")
