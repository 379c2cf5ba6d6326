"""Methods for ordinary differential equations. Knows nothing about robots."""

from .methods import METHODS, MULTISTEP, march

__all__ = ["METHODS", "MULTISTEP", "march"]
