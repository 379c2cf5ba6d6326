"""What a user may ask of the arm. A stamp is in ns on the joint states' clock, and 0 means now."""

from dataclasses import dataclass
from typing import TypeAlias

from ...codegen import Array
from ...motion import Waypoints


@dataclass(frozen=True)
class JointGoal:
    names: tuple[str, ...]
    points: Waypoints
    stamp: int = 0
    rates_only: bool = False  # the positions are to come from the velocities


@dataclass(frozen=True)
class PoseGoal:
    pose: Array  # xyz, xyzw
    frame: str = ""  # a link; empty for the root


@dataclass(frozen=True)
class PathGoal:
    """Positions are poses. Their rates are twists, linear first, in the same axes."""

    path: Waypoints
    frame: str = ""
    stamp: int = 0


@dataclass(frozen=True)
class WrenchGoal:
    wrench: Array  # what the tool shall apply, at its origin
    frame: str = ""


Goal: TypeAlias = JointGoal | PoseGoal | PathGoal | WrenchGoal
