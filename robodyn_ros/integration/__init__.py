"""Methods for ordinary differential equations. Knows nothing about robots."""

from .runge_kutta import TABLEAUX, Tableau, runge_kutta_step

__all__ = ["TABLEAUX", "Tableau", "runge_kutta_step"]
