"""Rigid-body dynamics. Tables and equations are those of Featherstone, Rigid Body Dynamics
Algorithms (2008)."""

from .crba import crba
from .external import Wrenches
from .forward import forward_dynamics
from .rnea import rnea

__all__ = ["Wrenches", "crba", "forward_dynamics", "rnea"]
