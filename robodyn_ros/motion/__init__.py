"""References for the arm to follow: splines, and the ways that goals become splines."""

from .spline import Spline, State
from .waypoints import Waypoints

__all__ = ["Spline", "State", "Waypoints"]
