"""What must be so before a Franka arm is connected."""

import os
from importlib.util import find_spec
from pathlib import Path

from ....control.settings import ControllerSettings
from ....control.setup import effort_rates
from ....errors import ArgumentError, RobodynError
from ....parameters.arm import Arm

_JOINTS, _EFFORT_RATE = 7, 1000.0
_REALTIME = Path("/sys/kernel/realtime")
PATIENCE = 5  # s in which a robot must accept a connection


def require_library() -> None:
    if not find_spec("pylibfranka"):
        raise RobodynError(
            'host franka needs pylibfranka: run `pip install ".[franka]"` in the source of '
            "robodyn_ros, or install the version that fits the robot's system"
        )


def require_franka(arm: Arm, settings: ControllerSettings, simulated_time: bool) -> None:
    require_library()
    if not settings.robot_address:
        raise ArgumentError("host franka needs robot_address: set it to the arm's IP address")
    for name, value, needed, why in (
        ("robot_adds_gravity", settings.robot_adds_gravity, True, "compensates gravity itself"),
        ("output", settings.output, "joint_state", "gets its torques from libfranka"),
        ("use_sim_time", simulated_time, False, "has its own clock"),
    ):
        if value != needed:
            given, wanted = str(value).lower(), str(needed).lower()
            raise ArgumentError(f"{name} is {given}, but a Franka arm {why}: set it to {wanted}")
    if len(arm.joints) != _JOINTS or list(arm.joints) != sorted(arm.joints):
        raise ArgumentError(
            f"the joints are {', '.join(arm.names)}, but a Franka arm has {_JOINTS}, in order from "
            "its base: check the description, and set tool_frame to the flange or the hand"
        )
    if (rate := effort_rates(arm, settings).max()) >= _EFFORT_RATE:
        raise ArgumentError(
            f"limits.effort_rate is {rate:g}, but a Franka arm stops at {_EFFORT_RATE:g} N·m/s: "
            "set it to 990 or less"
        )
    if settings.payload.mass and not settings.payload.robot_adds_weight:
        raise ArgumentError(
            f"the first torque would lift the payload of {settings.payload.mass:g} kg at once, but "
            f"a Franka arm stops at {_EFFORT_RATE:g} N·m/s: enter the payload in Desk, and set "
            "payload.robot_adds_weight to true"
        )


def unreachable(address: str, reason: str = f"no answer in {PATIENCE} s") -> RobodynError:
    return RobodynError(
        f"cannot connect to the robot at {address} ({reason}): check the address, that FCI is "
        "active in Desk, and that no other program is connected"
    )


def timing_warning() -> str | None:
    """Once it is connected, since libfranka then raises the thread's priority if it may."""
    lacking = []
    if not _REALTIME.exists() or _REALTIME.read_text().strip() != "1":
        lacking.append("a real-time kernel (install one with PREEMPT_RT)")
    if os.sched_getscheduler(0) != os.SCHED_FIFO:
        lacking.append("real-time priority (raise rtprio to 99 in /etc/security/limits.conf)")
    if not lacking:
        return None
    return (
        f"the loop runs without {' and '.join(lacking)}, and the robot stops with a reflex if 20 "
        "commands in a row are late"
    )
