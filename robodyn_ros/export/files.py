"""Fills in the templates beside this file. Only numbers and escaped names go into them."""

import re
from collections.abc import Mapping
from pathlib import Path

from ..codegen import c_source
from ..codegen.records import blank, dtype_of
from ..control import shared_records as shared
from ..control.sensor import mount
from ..control.settings import ControllerSettings
from ..control.setup import structure_of, tuning_of
from ..control.step import step
from ..control.step.codes import Activation, Ask, Cause
from ..control.step.measurement import GAP, MOST_GAPS
from ..control.step.records import Controller, Inputs
from ..control.step.servo.records import Kind
from ..control.step.settings import Settings
from ..control.targets import MAX_ROWS
from ..errors import ArgumentError
from ..motion.poses import QUATERNION_SLACK
from ..motion.spline import ROWS
from ..parameters.arm import Arm
from ..version import __version__

_HERE = Path(__file__).parent
_ARRAYS = "q", "v", "command", "settings", "state", "times", "segments", "guided_path", "targets"
_READ_ONLY = "settings", "times", "segments", "targets"


def controller_files(arm: Arm, settings: ControllerSettings) -> dict[str, str]:
    """By their names."""
    shared.require_compiled_law(settings)
    if settings.output == "drive_setpoints":
        raise ArgumentError(
            "output is drive_setpoints, but robodyn_step gives efforts alone, which would then "
            "have no feedback: leave output out"
        )
    numbers, structure = tuning_of(arm, settings).numbers, structure_of(arm, settings)
    sizes = structure.sizes(arm.model)
    program = arm.robot._compiled.kernels.traced(step.program, structure)
    body = c_source.Function(program, _ARRAYS, _READ_ONLY)
    flat, inputs = blank(Inputs, sizes)
    inputs["posture"] = arm.robot.neutral
    mount(inputs["mounting"], arm, settings.sensor, settings.payload, "")
    values = {
        "VERSION": __version__,
        "JOINTS": len(arm.commanded),
        "ARM_JOINTS": sizes["n"],
        "JOINT_NAMES": ", ".join(map(c_source.string, arm.commanded)),
        "COMMANDS_POSITIONS": int(structure.positions_only),
        "HAS_TOOL": int(bool(arm.tool) and not arm.model.closures),
        "QUATERNION_SLACK": QUATERNION_SLACK,
        "LONGEST_INTERVAL": max(GAP, settings.faults.state_timeout),
        "MOST_GAPS": MOST_GAPS,
        "CODES": c_source.enums("robodyn", [Cause, Ask, Activation, Kind]),
        "RECORDS": c_source.structs("robodyn", [Settings, Controller], sizes),
        "SETTINGS_SIZE": len(numbers),
        "STATE_SIZE": dtype_of(Controller, sizes).itemsize // 8,
        "SCRATCH_SIZE": body.scratch,
        "GUIDED_SIZE": sizes["guided_path"],
        "TARGET_SIZE": 1 + sizes["m"],
        "SEGMENT_SIZE": ROWS * sizes["n"],
        "SETTINGS": c_source.numbers(numbers),
        "INPUTS": c_source.numbers(flat),
        "BODY": body.text,
    }
    return _filled(values, "c/robodyn_controller.h", "c/robodyn_controller.c")


def plugin_files(arm: Arm, settings: ControllerSettings, package: str) -> dict[str, str]:
    """What makes an ament_cmake package of `controller_files`."""
    shared.require_torque_control(settings)
    if not re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", package):
        raise ArgumentError(
            f"the folder's name, {package!r}, becomes the package's: use lower-case letters, "
            "digits and single underscores, as in my_arm_controller"
        )
    sizes = shared.sizes_of(arm, settings)
    values = {
        "VERSION": __version__,
        "PACKAGE": package,
        "RECORDS": c_source.structs("robodyn", [shared.Mailbox], sizes, [Settings, Controller]),
        "IDENTITY": c_source.numbers(shared.identity_of(arm, settings)),
        "MAX_SEGMENTS": shared.MAX_SEGMENTS,
        "MAX_ROWS": MAX_ROWS,
        "COMMANDS": shared.COMMANDS,
        "HOST_BYTE": shared.HOST_BYTE,
        "NODE_BYTE": shared.NODE_BYTE,
        "USES_EFFORTS": int(settings.observer.torque != "command"),
    }
    glue = "CMakeLists.txt.in", "package.xml.in", "plugin.xml", "plugin.cpp"
    return _filled(
        values, "c/robodyn_host.h", "c/robodyn_host.c", *(f"ros2_control/{x}" for x in glue)
    )


def _filled(values: Mapping[str, object], *templates: str) -> dict[str, str]:
    texts = {x: (_HERE / x).read_text(encoding="utf-8") for x in templates}
    return {
        Path(name).name.removesuffix(".in"): re.sub(
            "@([A-Z_]+)@", lambda x: str(values[x[1]]), text
        )
        for name, text in texts.items()
    }
