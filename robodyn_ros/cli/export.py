"""`robodyn export`"""

import argparse
from pathlib import Path

from ..control.settings import ControllerSettings
from ..errors import ArgumentError
from ..export.files import controller_files, plugin_files
from ..files import require_new, write_new
from ..parameters.arm import Arm, described_arm
from ..parameters.declarations import parse
from .options import add_config_option, add_robot_options, config_files, configured


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--urdf", metavar="FILE", help="or a bundled robot; default: the config's")
    add_robot_options(parser)
    add_config_option(parser, required=True)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder for the files")
    parser.add_argument(
        "--ros2-control", action="store_true", help="make DIR an ament_cmake package with a plugin"
    )
    parser.add_argument("--force", action="store_true", help="replace files that exist")


def run(arguments: argparse.Namespace) -> int:
    values, configs = configured(arguments), config_files(arguments)
    settings, out = parse(ControllerSettings, values), Path(arguments.out).expanduser()
    if not (settings.urdf or settings.robot_description):
        raise ArgumentError("the parameters name no robot: pass its description with --urdf")
    arm, package = described_arm(settings), out.resolve().name
    if not arguments.ros2_control and (out / "robodyn_host.c").exists():
        # Its host would go on vouching for the robot of the earlier export.
        raise ArgumentError(f"{out} holds a plugin: pass --ros2-control, or choose another folder")
    files = plugin_files(arm, settings, package) if arguments.ros2_control else {}
    files |= controller_files(arm, settings)
    require_new(*(out / name for name in files), overwrite=arguments.force)
    for name, text in files.items():
        write_new(out / name, text.encode(), overwrite=arguments.force)
    print(f"Read {', '.join(map(str, configs)) or 'no parameters'}.")
    print(f"Wrote {', '.join(sorted(files))} to {out}.")
    print(f"Joints: {', '.join(arm.commanded)}. Tool: {arm.tool or 'none'}.")
    if others := _undriven(arm):
        until = " until a node has heard their positions" if arguments.ros2_control else ""
        print(f"Not driven, and taken to be at zero or their nearest limit{until}: {others}.")
    if settings.output == "position_array":
        print("Since output is position_array, robodyn_step gives positions, and no efforts.")
    if arguments.ros2_control:
        print(f"Build it with colcon. The plugin's type is {package}/Controller.")
    return 0


def _undriven(arm: Arm) -> str:
    """Those of closed loops follow from the driven ones."""
    model = arm.model
    others = (i for i in model.independent if i not in (*arm.joints, arm.gripper))
    return ", ".join(model.bodies[i].name for i in others if not arm.passive[model.v_indices[i][0]])
