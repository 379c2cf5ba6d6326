"""Spatial algebra on scalars. Six-vectors are linear first; X_AB is the pose of B in A."""

from .inertia import ArticulatedInertia, Inertia
from .linear import Matrix, Vector
from .screws import Force, Motion
from .transform import Transform

__all__ = ["ArticulatedInertia", "Force", "Inertia", "Matrix", "Motion", "Transform", "Vector"]
