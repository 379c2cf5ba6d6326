"""From the arguments of the launch files to the command lines of the nodes."""

import json
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..control.settings import ControllerSettings
from ..control.setup import require_complete
from ..description import load_model_from_text
from ..errors import ArgumentError, unknown_name
from ..parameters.arm import described_arm, description_of
from ..parameters.declarations import declarations, parse
from ..parameters.files import named_files, values_for
from ..parameters.robot_settings import RobotSettings
from ..rig import SIMULATED, Values
from . import CONTROLLER, SIMULATOR, full_name, joint_topic
from .transport.arguments import Arguments
from .transport.isolation import local_environment

Given = Mapping[str, str]  # launch arguments; an empty one is not set

# The meaning of each argument that the launch files take.
ARGUMENTS = {
    "urdf": "A URDF, xacro or MJCF file, or the name of a bundled robot",
    "xacro_args": "For a xacro file, as 'name:=value other:=value'",
    "tool_frame": "The link that poses, wrenches and the payload refer to",
    "config": "Parameter files, or names of those in this package's config folder, with commas",
    "namespace": "Of the nodes",
    "joint_states": "The topic of the states",
    "joint_commands": "The topic of the commands",
    "wrench": "The topic of the force-torque sensor",
    "clock": "The topic of simulated time, in place of /clock: for two simulators side by side",
    "rviz": "true: start RViz, and robot_state_publisher for a robot that is given here",
}

# What the simulator takes from the controller's parameters unless it has its own, and as what.
_MIRRORED = {name: name for name, _ in declarations(RobotSettings)} | {
    "robot_adds_gravity": "robot_adds_gravity",
    "command_topics": "command_topics",
    "output": "input",
}
# The simulator's sensor has one sign, and names its frame truly, whatever the real one does.
_SIMULATED_SENSOR = {"sensor.sign": "world_on_tool", "sensor.frame": "", "sensor.point": ""}
FORWARD_CONTROLLER = "effort_controller"  # as in config/gazebo/controllers.yaml
_GAZEBO_OUTPUTS = {"bridge": "float64_per_joint", "ros2_control": "float64_array"}
_BRIDGE_KEYS = "ros_topic_name", "gz_topic_name", "ros_type_name", "gz_type_name", "direction"


def hardware_arguments(given: Given, configs: Path) -> list[str]:
    """The controller's."""
    config, values = _config(given, configs), _values(given, "robot_adds_gravity", "use_sim_time")
    values |= {"host": given["host"]} if given.get("host") else {}
    stated = _for_node(CONTROLLER, config, given) | values
    if stated.get("robot_adds_gravity") is None:
        require_complete(ControllerSettings())
    return _command_line(given, {}, config, values | {"start_enabled": False})


def simulation_arguments(given: Given, configs: Path) -> tuple[list[str], list[str]]:
    """The controller's and the simulator's."""
    config, values = _config(given, configs), _values(given)
    stated = _for_node(CONTROLLER, config, given) | values
    robot = {} if stated.get("urdf") or stated.get("robot_description") else {"urdf": "panda"}
    mirrored = {_MIRRORED[name]: value for name, value in stated.items() if name in _MIRRORED}
    engine = {"engine": given["engine"]} if given.get("engine") else {}
    simulated = _for_node(SIMULATOR, config, given).get("sensor.present") is not False
    sensor = {k: v for k, v in _SIMULATED_SENSOR.items() if simulated and k in stated}
    return (
        _command_line(given, {**robot, **SIMULATED, "use_sim_time": True}, config, values | sensor),
        _command_line(given, {**robot, **mirrored}, config, _values(given, "lockstep") | engine),
    )


def gazebo_arguments(given: Given, configs: Path) -> tuple[list[str], list[dict[str, str]]]:
    """The controller's, and the configuration of ros_gz_bridge."""
    via = given.get("via") or "bridge"
    if via not in _GAZEBO_OUTPUTS:
        raise ArgumentError(unknown_name("via", via, _GAZEBO_OUTPUTS))
    config, values = _config(given, configs), _values(given)
    defaults = {**SIMULATED, "use_sim_time": True, "output": _GAZEBO_OUTPUTS[via], "delay": 0.004}
    topics = [("/clock", "/clock", "rosgraph_msgs/msg/Clock", "gz.msgs.Clock", "GZ_TO_ROS")]
    if via == "bridge":
        arm = described_arm(_robot_settings(_for_node(CONTROLLER, config, given) | values))
        model = f"/model/{given.get('model') or arm.robot.name}"
        states = f"/world/{given.get('world') or 'empty'}{model}/joint_state"
        ours = given.get("joint_states") or "joint_states"
        topics.append((ours, states, "sensor_msgs/msg/JointState", "gz.msgs.Model", "GZ_TO_ROS"))
        for name in arm.commanded:
            ours = joint_topic(given.get("joint_commands") or "joint_commands", name)
            theirs = f"{model}/joint/{name}/cmd_force"
            topics.append((ours, theirs, "std_msgs/msg/Float64", "gz.msgs.Double", "ROS_TO_GZ"))
    else:
        given = {**given, "joint_commands": _forwarded_topic(given)}
    entries = [dict(zip(_BRIDGE_KEYS, topic, strict=True)) for topic in topics]
    return _command_line(given, defaults, config, values), entries


def activation_commands(given: Given) -> tuple[list[str], list[str]]:
    """One that ends at the controller's first command, and one that activates its receiver."""
    namespace, topic = given.get("namespace", ""), _forwarded_topic(given)
    topic = topic if topic.startswith("/") else full_name(namespace, topic)
    service = full_name(namespace, "controller_manager/switch_controller")
    request = json.dumps({"activate_controllers": [FORWARD_CONTROLLER], "strictness": 2})  # strict
    kind = "controller_manager_msgs/srv/SwitchController"
    return (
        ["ros2", "topic", "echo", "--once", "--no-daemon", topic, "std_msgs/msg/Float64MultiArray"],
        ["ros2", "service", "call", service, kind, request],
    )


def _forwarded_topic(given: Given) -> str:
    return given.get("joint_commands") or f"{FORWARD_CONTROLLER}/commands"


class RvizWishes(NamedTuple):
    description: str  # empty if it comes from a topic
    root: str
    use_sim_time: bool


def rviz_wishes(given: Given, controller: list[str]) -> RvizWishes | None:
    if not _flag("rviz", given.get("rviz") or "false"):
        return None
    name = full_name(given.get("namespace", ""), CONTROLLER)
    values = Arguments.of(["--ros-args", *controller]).values(name)
    text = description_of(_robot_settings(values)) or ""
    root = load_model_from_text(text, warn=False).links[0].name if text else ""
    return RvizWishes(text, root, values.get("use_sim_time") is True)


def _robot_settings(values: Values) -> RobotSettings:
    shared = dict(declarations(RobotSettings))
    return parse(RobotSettings, {name: value for name, value in values.items() if name in shared})


def simulation_environment(given: Given) -> dict[str, str]:
    local = _flag("localhost_only", given.get("localhost_only") or "true")
    return local_environment() if local else dict(os.environ)


def _config(given: Given, configs: Path) -> list[Path]:
    return named_files(given.get("config", ""), configs)


def _for_node(name: str, config: list[Path], given: Given) -> dict[str, object]:
    node = full_name(given.get("namespace", ""), name)
    return {name: value for file in config for name, value in values_for(node, file).items()}


def _values(given: Given, *flags: str) -> dict[str, object]:
    values: dict[str, object] = {n: given[n] for n in ("urdf", "tool_frame") if given.get(n)}
    if given.get("xacro_args"):
        values["xacro_args"] = shlex.split(given["xacro_args"])
    return values | {name: _flag(name, given[name]) for name in flags if given.get(name)}


def _flag(name: str, text: str) -> bool:
    if text.strip().lower() not in ("true", "false"):
        raise ArgumentError(f"{name} must be true or false, not {text!r}")
    return text.strip().lower() == "true"


def _command_line(given: Given, defaults: Values, config: list[Path], values: Values) -> list[str]:
    """What follows --ros-args. The file wins over `defaults`, and `values` over the file."""

    def assigning(group: Values) -> list[str]:
        texts = (f"{k}:={json.dumps(v, ensure_ascii=False, default=str)}" for k, v in group.items())
        return [word for text in texts for word in ("-p", text)]

    names = ("joint_states", "joint_commands", "wrench", "/clock")
    topics = {name: new for name in names if (new := given.get(name.lstrip("/")))}
    return [
        *assigning(defaults),
        *(word for file in config for word in ("--params-file", str(file))),
        *assigning(values),
        *(word for name, new in topics.items() for word in ("-r", f"{name}:={new}")),
    ]
