"""The plant: stepping with damping, friction and joint stops."""

from .simulator import Simulator

__all__ = ["Simulator"]
