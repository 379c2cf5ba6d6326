"""Rigid-body dynamics compiled for each robot, and a ROS 2 torque controller built on them.

What this module exports is public. The subpackages are internal.
"""

from .codegen import set_threads
from .errors import (
    ArgumentError,
    DescriptionError,
    DivergenceError,
    ModelError,
    RobodynError,
    RobodynWarning,
)
from .motion.retiming import Trajectory, retime
from .robot import Frame, IKResult, Robot, load
from .simulation import Simulator

__version__ = "0.1.0"

__all__ = [
    "ArgumentError",
    "DescriptionError",
    "DivergenceError",
    "Frame",
    "IKResult",
    "ModelError",
    "RobodynError",
    "RobodynWarning",
    "Robot",
    "Simulator",
    "Trajectory",
    "load",
    "retime",
    "set_threads",
]
