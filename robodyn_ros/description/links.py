"""Read a <link>. A fault in its geometry is kept for those who need the geometry."""

from dataclasses import replace

import numpy as np

from ..spatial import Matrix
from .attributes import number, numbers, word
from .collisions import read_collisions
from .document import Element
from .parts import Owner, read_origin
from .records import LinkRecord
from .units import doubt_origin
from .warnings import Doubt, Kind

_ENTRIES = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
_ROUNDING = 1e-5  # a rod or a plate sits on the bound, and exporters write about six digits


def read_link(element: Element, doubts: list[Doubt]) -> LinkRecord:
    return replace(_with_inertial(element, doubts), shapes=read_collisions(element))


def _with_inertial(element: Element, doubts: list[Doubt]) -> LinkRecord:
    link = Owner("link", word(element, "name"), doubts)
    inertial = link.parts(element, ("inertial",)).get("inertial")
    if inertial is None:
        return LinkRecord(link.name, element)
    parts = link.parts(inertial, ("origin", "mass", "inertia"))
    if "mass" not in parts:
        if len(inertial):
            raise inertial.error("has no <mass>")
        return LinkRecord(link.name, element)

    (mass,) = numbers(parts["mass"], "value", 1)
    if mass < 0:
        raise parts["mass"].error(f"the mass is negative: {mass:g}")
    inertia = parts.get("inertia")
    missing = [name for name in _ENTRIES if inertia is None or name not in inertia.attrib]
    if missing and mass:
        link.doubt(Kind.INCOMPLETE_INERTIA, f"no {', '.join(missing)}")
    tensor = Matrix.symmetric(*(number(inertia, name, 0.0) for name in _ENTRIES))
    if flaw := _flaw(mass, tensor):
        link.doubt(Kind.NON_PHYSICAL_INERTIA, flaw)
    doubt_origin(link, parts.get("origin"))
    return LinkRecord(link.name, element, mass, read_origin(parts.get("origin")), tensor)


def _flaw(mass: float, tensor: Matrix) -> str | None:
    """Why no distribution of this mass has this tensor."""
    small, middle, large = np.linalg.eigvalsh(np.array([list(row) for row in tensor], dtype=float))
    if small < -_ROUNDING * abs(large):
        return "a negative principal moment"
    if small + middle < large * (1 - _ROUNDING):
        return "breaks the triangle inequality"
    if mass == 0 and large > 0:
        return "inertia without mass"
    return None
