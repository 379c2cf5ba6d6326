"""The robots that come with the package."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import pi
from pathlib import Path
from types import MappingProxyType


@dataclass(frozen=True)
class BundledRobot:
    tool_frame: str
    home: tuple[float, ...]  # a working pose, far from limits and singularities


BUNDLED: Mapping[str, BundledRobot] = MappingProxyType(
    {
        "panda": BundledRobot(
            "panda_hand_tcp", (0.0, -pi / 8, 0.0, -2 * pi / 3, 0.0, 13 * pi / 24, pi / 4)
        ),
        "ur5e": BundledRobot("tool0", (0.0, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0.0)),
        "ur5e_gripper": BundledRobot("grasp", (0.0, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0.0, 0.04)),
        "two_arms": BundledRobot("left_tool", (0.0, 0.2, 1.5, 0.0, 1.2, 0.0) * 2),
        "two_link": BundledRobot("tool", (-pi / 4, pi / 2)),
        "four_bar": BundledRobot("coupler_end", (0.0, 0.0, 0.0)),
        "five_bar": BundledRobot("tool", (0.0, 0.0, 0.0, 0.0)),
    }
)


def bundled_path(name: str) -> Path:
    return Path(__file__).with_name("robots") / f"{name}.urdf"
