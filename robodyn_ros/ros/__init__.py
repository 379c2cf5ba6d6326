"""The nodes: the only importers of rclpy and of message types."""

import re
from importlib import import_module

from ..errors import RobodynError

CONTROLLER, SIMULATOR = "robodyn_controller", "robodyn_simulator"


def full_name(namespace: str, node: str) -> str:
    return "/" + f"{namespace.strip('/')}/{node}".lstrip("/")


def joint_topic(base: str, joint: str) -> str:
    return f"{base}/" + re.sub(r"\W|^(?=\d)", "_", joint, flags=re.ASCII)


class NoRosError(RobodynError):
    """rclpy or a message package cannot be imported."""


def require_ros() -> None:
    try:
        for module in "rclpy.node", ".simulator.node":
            import_module(module, __name__)
    except (ImportError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise NoRosError(
            f"ROS 2 is not usable here ({cause}); source a ROS 2 installation, or run "
            '`pip install ".[ros]"` in the source of robodyn_ros'
        ) from None
