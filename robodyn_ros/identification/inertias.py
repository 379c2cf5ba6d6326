"""A body's ten parameters: its mass, its first moment, and its inertia about the origin."""

import numpy as np

from ..codegen import Array
from ..formulations.homogeneous import pseudo_inertia
from ..spatial import Inertia, Matrix, Transform, Vector

NAMES = "mass", "moment x", "moment y", "moment z", "xx", "xy", "xz", "yy", "yz", "zz"


def ten_of(I: Inertia) -> Array:
    return np.array([I.mass, *I.moment, *I.rotational.upper()], dtype=float)


def inertia_of(ten: Array) -> Inertia:
    mass, x, y, z, *upper = ten.tolist()
    return Inertia(mass, Vector(x, y, z), Matrix.symmetric(*upper))


def moved_by(X: Transform) -> Array:
    """The matrix that takes the parameters in a frame to those in its parent's."""
    return np.transpose([ten_of(X.inertia(inertia_of(unit))) for unit in np.eye(10)])


def about_centre(ten: Array) -> Array:
    """The mass, the centre, and the inertia about that."""
    centre = ten[1:4] / ten[0] if ten[0] else np.zeros(3)
    shifted = moved_by(Transform(translation=Vector(*-centre))) @ ten
    return np.concatenate([ten[:1], centre, shifted[4:]])


# Some distribution of mass has these parameters exactly if the sum of ten[k] PSEUDO[k] is
# positive semidefinite (Wensing, Kim and Slotine 2018).
PSEUDO = np.array([pseudo_inertia(inertia_of(unit)) for unit in np.eye(10)], dtype=float)

# Likewise the mass times its mean squared distance from the origin.
SPREAD_OUT = np.trace(PSEUDO[:, :3, :3], axis1=1, axis2=2)
