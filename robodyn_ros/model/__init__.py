"""A robot as a tree of bodies and joints."""

from .joints import FLOATING, PLANAR, PRISMATIC, REVOLUTE, SPHERICAL, JointType
from .tree import WORLD, Body, Closure, Limits, Link, Mimic, Model

__all__ = [
    "FLOATING",
    "PLANAR",
    "PRISMATIC",
    "REVOLUTE",
    "SPHERICAL",
    "WORLD",
    "Body",
    "Closure",
    "JointType",
    "Limits",
    "Link",
    "Mimic",
    "Model",
]
