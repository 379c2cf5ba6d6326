"""Robot and Frame: NumPy in, NumPy out, with compiled kernels between."""

from .frame import Frame
from .ik import IKResult
from .robot import Robot, load

__all__ = ["Frame", "IKResult", "Robot", "load"]
