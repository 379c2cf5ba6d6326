"""`robodyn init`"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import wrap

import numpy as np

from ..control.settings import ControllerSettings
from ..demos.staging import working_pose
from ..description import examine
from ..errors import RobodynError
from ..files import write_new
from ..parameters.arm import Arm, described_arm
from ..parameters.clearance import Clearance, room_of
from ..parameters.declarations import Declaration, declarations, is_set, parse
from ..parameters.robot_settings import FORMAT_VERSION, RobotSettings
from ..parameters.simulator_settings import SimulatorSettings
from ..robot.warnings import armature_warning
from ..ros import CONTROLLER, SIMULATOR
from .init_clearance import first_clearance
from .options import add_robot_options, anchored, robot_values

_HEAD = """\
# Parameters for robodyn_ros. A line that is commented out shows a default.
#
#   ros2 launch robodyn_ros sim.launch.py config:=THIS_FILE
#   ros2 launch robodyn_ros hardware.launch.py config:=THIS_FILE robot_adds_gravity:=true|false
"""
_GUESS = "NOTE: some of these are guesses from the arm's weight, since the file lacks them."
_ROTORS = (
    "NOTE: these are the file's drake:rotor_inertia times drake:gear_ratio squared, and 0 where "
    "it has none. Remove them for Gazebo, which simulates no rotors."
)
_LEFT_OUT = ("robot_description", "start_enabled", "run_until")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a URDF, xacro or MJCF file, or a bundled robot"
    )
    parser.add_argument("--out", metavar="FILE", help="default: the robot's name, with .yaml")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")
    add_robot_options(parser)


def run(arguments: argparse.Namespace) -> int:
    source = arguments.file
    values = anchored(robot_values(source, arguments))
    arm = described_arm(parse(RobotSettings, values))
    try:
        clearance = first_clearance(arm)
        values |= {"clearance.self_collision": True, "clearance.planes": clearance.planes}
        words = (
            f"The arm keeps clear of itself and of a floor at z = {clearance.planes[2]:g} m: "
            "correct clearance.planes for your cell."
        )
    except RobodynError as error:
        clearance, words = Clearance(), f"Clearance is left off: {error}"
    start, effort = working_pose(arm, room_of(arm, clearance))
    values |= {"format_version": FORMAT_VERSION, "joints": arm.names, "initial_positions": start}
    guessed = any(body.limits.effort == np.inf for body in arm.bodies)
    notes = {"limits.effort": _GUESS * guessed}
    found = examine(arm.description.encode())
    rotors = {name: x for name, x in found.armature.items() if name in arm.names}
    warning = armature_warning(replace(found, armature=rotors))
    if rotors and not found.is_mjcf:  # an MJCF file's is the default
        values["armature"] = [float(f"{rotors.get(name, 0.0):.6g}") for name in arm.names]
    notes["armature"] = _ROTORS if "armature" in values else f"NOTE: {warning}"
    text = _text(values | {"limits.effort": effort}, notes)
    path = Path(arguments.out or re.sub(r"[^\w-]+", "_", _name(arm, source)) + ".yaml")
    write_new(path, text.encode(), overwrite=arguments.force)
    print(f"Wrote {path}. Try it: ros2 launch robodyn_ros sim.launch.py config:={path}")
    print(words)
    if guessed:
        print("The file lacks effort limits, so limits.effort holds guesses: correct them.")
    if "armature" in values:
        print("The armature comes from the file's rotor inertias and gear ratios.")
    else:
        print(f"Warning: {warning}")
    return 0


def _name(arm: Arm, source: str) -> str:
    return Path(source).name.partition(".")[0] or arm.robot.name


def _text(values: dict[str, object], notes: dict[str, str]) -> str:
    shared = dict(declarations(RobotSettings))
    sections = {"/**": shared}
    for node, group in ((CONTROLLER, ControllerSettings), (SIMULATOR, SimulatorSettings)):
        sections[f"/**/{node}"] = {k: d for k, d in declarations(group) if k not in shared}
    lines = [_HEAD]
    for pattern, section in sections.items():
        lines += [f"{pattern}:", "  ros__parameters:"]
        for name, declared in section.items():
            if name not in _LEFT_OUT:
                note = notes.get(name, "")
                lines += [f"    {line}" for line in _entry(name, declared, values.get(name), note)]
                lines.append("")
    return "\n".join(lines)


def _entry(name: str, declared: Declaration, value: object, note: str) -> Iterator[str]:
    yield from (f"# {line}" for line in wrap(f"{declared.meaning} {note}", 94))
    if is_set(value):
        yield f"{name}: {_yaml(value)}"
    elif is_set(declared.default):
        yield f"# {name}: {_yaml(declared.default)}"
    else:
        yield f"# {name}:  # {declared.kind}"


def _yaml(value: object) -> str:
    """JSON is YAML, and quotes any name safely."""
    plain = np.round(value, 6).tolist() if isinstance(value, np.ndarray) else value
    text = json.dumps(plain, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f\u2028\u2029\ufeff]", lambda c: f"\\u{ord(c[0]):04x}", text)
