"""From the arguments of the launch files to the command lines of the nodes."""

import json
import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from ..control.settings import ControllerSettings
from ..control.setup import require_complete
from ..errors import ArgumentError, unknown_name
from ..parameters import declarations
from ..robot.settings import RobotSettings
from ..simulation.rig import SIMULATED, Values
from . import CONTROLLER, full_name
from .isolation import local_environment
from .parameter_files import values_for

Given = Mapping[str, str]  # launch arguments; an empty one is not set

# The meaning of each argument that both launch files take.
ARGUMENTS = {
    "urdf": "A URDF or xacro file, or panda, ur5e or two_link",
    "xacro_args": "For a xacro file, as 'name:=value other:=value'",
    "tool_frame": "The link that poses, wrenches and the payload refer to",
    "config": "A parameter file, or the name of one in this package's config folder",
    "namespace": "Of the nodes",
    "joint_states": "The topic of the states",
    "joint_commands": "The topic of the commands",
}

# What the simulator takes from the controller's parameters unless it has its own, and as what.
_MIRRORED = {name: name for name, _ in declarations(RobotSettings)} | {
    "robot_adds_gravity": "robot_adds_gravity",
    "command_topics": "command_topics",
    "output": "input",
}


def hardware_arguments(given: Given, configs: Path) -> list[str]:
    """The controller's."""
    config, values = _config(given, configs), _values(given, "robot_adds_gravity", "use_sim_time")
    stated = _for_controller(config, given) | values
    if stated.get("robot_adds_gravity") is None:
        require_complete(ControllerSettings())
    return _command_line(given, {}, config, values | {"start_enabled": False})


def simulation_arguments(given: Given, configs: Path) -> tuple[list[str], list[str]]:
    """The controller's and the simulator's."""
    config, values = _config(given, configs), _values(given)
    stated = _for_controller(config, given) | values
    robot = {} if stated.get("urdf") or stated.get("robot_description") else {"urdf": "panda"}
    mirrored = {_MIRRORED[name]: value for name, value in stated.items() if name in _MIRRORED}
    return (
        _command_line(given, {**robot, **SIMULATED, "use_sim_time": True}, config, values),
        _command_line(given, {**robot, **mirrored}, config, _values(given, "lockstep")),
    )


def simulation_environment(given: Given) -> dict[str, str]:
    local = _flag("localhost_only", given.get("localhost_only") or "true")
    return local_environment() if local else dict(os.environ)


def _config(given: Given, configs: Path) -> Path | None:
    name = given.get("config")
    if not name:
        return None
    path, bundled = Path(name).expanduser(), {file.stem: file for file in configs.glob("*.yaml")}
    if path.is_file() or len(path.parts) > 1:
        return path
    if path.stem not in bundled:
        raise ArgumentError(f"no such file, and {unknown_name('config', name, sorted(bundled))}")
    return bundled[path.stem]


def _for_controller(config: Path | None, given: Given) -> dict[str, object]:
    return values_for(full_name(given.get("namespace", ""), CONTROLLER), config) if config else {}


def _values(given: Given, *flags: str) -> dict[str, object]:
    values: dict[str, object] = {n: given[n] for n in ("urdf", "tool_frame") if given.get(n)}
    if given.get("xacro_args"):
        values["xacro_args"] = shlex.split(given["xacro_args"])
    return values | {name: _flag(name, given[name]) for name in flags if given.get(name)}


def _flag(name: str, text: str) -> bool:
    if text.strip().lower() not in ("true", "false"):
        raise ArgumentError(f"{name} must be true or false, not {text!r}")
    return text.strip().lower() == "true"


def _command_line(given: Given, defaults: Values, config: Path | None, values: Values) -> list[str]:
    """What follows --ros-args. The file wins over `defaults`, and `values` over the file."""

    def assigning(group: Values) -> list[str]:
        texts = (f"{k}:={json.dumps(v, ensure_ascii=False, default=str)}" for k, v in group.items())
        return [word for text in texts for word in ("-p", text)]

    topics = [name for name in ("joint_states", "joint_commands") if given.get(name)]
    return [
        *assigning(defaults),
        *(["--params-file", str(config)] if config else []),
        *assigning(values),
        *(word for name in topics for word in ("-r", f"{name}:={given[name]}")),
    ]
