"""The mailbox in shared memory, between a node and export/c/robodyn_host.c.

The node writes a letter and counts `asked` up. The host serves it, copies the step's record into
`answer`, and sets `answered` to the same number. Each holds a lock on one byte of the file.
"""

import hashlib
import re
from collections.abc import Sequence
from typing import Annotated

from ..codegen.cache import key_of, source_digest
from ..codegen.records import Record, Sizes
from ..description import load_model_from_text
from ..errors import ArgumentError
from ..motion.spline import ROWS
from ..parameters.arm import Arm
from ..scalar import Scalar, Scalars
from .settings import ControllerSettings
from .setup import structure_of
from .step.records import Controller, Joints, Mounting, Request, Six
from .step.servo.records import Target
from .step.settings import Settings
from .targets import MAX_ROWS

FORMAT = 1
MAX_SEGMENTS = 32_768  # of a plan: both slots stay in memory, so that reading one never faults
COMMANDS = 1024  # that may await the node
HOST_BYTE, NODE_BYTE = range(2)


class Identity(Record):
    """Comes first in every format."""

    format: Scalar  # zero until the rest is written
    version: Scalar  # digests
    robot: Scalar
    structure: Scalar


class Letter(Record):
    request: Request
    mounting: Mounting
    target: Target


class Sensed(Record):
    """What the node has heard on its topics."""

    writings: Scalar  # odd while it is being written
    wrenches: Scalar  # counts them
    wrench: Six
    posture: Annotated[Scalars, "nq"]


class Command(Record):
    seconds: Scalar
    fraction: Scalar
    took: Scalar  # s
    position: Joints
    velocity: Joints
    effort: Joints
    feedforward: Joints
    gripper: Scalar  # its effort
    measured_position: Joints
    measured_velocity: Joints


class Plan(Record):
    times: Annotated[Scalars, MAX_SEGMENTS]
    segments: Annotated[Scalars, "segments"]


class Mailbox(Record):
    identity: Identity
    # The host writes these:
    pid: Scalar
    active: Scalar  # a flag: it commands the arm
    attended: Scalar  # a flag: it has seen the node's lock
    answered: Scalar
    slot: Scalar  # of the plan that it reads
    commanded: Scalar  # counts the commands
    answer: Controller
    commands: Annotated[Sequence[Command], COMMANDS]
    guided_path: Annotated[Scalars, "guided_path"]
    # And the node these:
    asked: Scalar
    letter: Letter
    settings: Settings
    targets: Annotated[Scalars, "targets"]
    sensed: Sensed
    plans: Annotated[Sequence[Plan], 2]


def sizes_of(arm: Arm, settings: ControllerSettings) -> Sizes:
    sizes = structure_of(arm, settings).sizes(arm.model)
    more = {"segments": MAX_SEGMENTS * ROWS * sizes["n"], "targets": MAX_ROWS * (1 + sizes["m"])}
    return {**sizes, **more}


def identity_of(arm: Arm, settings: ControllerSettings) -> tuple[float, ...]:
    """The robot is that of the file, since its parameters reach the host from the node."""
    robot = key_of(load_model_from_text(arm.description, warn=False))
    assert robot
    # Another machine's sine may differ in the last digit.
    robot = re.sub(
        r"-?\d+\.\d+(e-?\d+)?|-?\d+e-\d+", lambda x: f"{round(float(x[0]), 9) + 0}", robot
    )
    # The plugin claims the measured efforts only if the exported parameters ask for them.
    structure = repr((structure_of(arm, settings), settings.observer.torque))
    parts = source_digest(), robot.encode(), structure.encode()
    return FORMAT, *(float(int(hashlib.sha256(x).hexdigest()[:12], 16)) for x in parts)


def require_compiled_law(settings: ControllerSettings) -> None:
    if ":" in settings.law:
        raise ArgumentError(
            f"law is {settings.law}, and a law in Python cannot be exported or run in the plugin: "
            "use feedforward_pd or computed_torque, or keep the node's own loop as the host"
        )


def require_torque_control(settings: ControllerSettings) -> None:
    if settings.drive_feedback:
        raise ArgumentError(
            f"output is {settings.output}, and the plugin commands efforts with their feedback: "
            "leave output out, or keep the node's own loop as the host"
        )
