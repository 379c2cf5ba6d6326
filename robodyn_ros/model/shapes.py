"""The collision geometry of a link, whatever format described it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from numpy.typing import ArrayLike

from ..spatial import Transform


@dataclass(frozen=True)
class Primitive:
    """Centred on `origin`, which is in the link's frame. Axes lie along its z."""

    origin: Transform
    # "box": three full lengths. "ellipsoid": three radii. "sphere": the radius.
    # "cylinder" and "capsule": the radius, and the full length of the straight part.
    kind: str
    size: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class MeshFile:
    """Read only when it is needed. No two are equal, since the file may change between loads."""

    origin: Transform
    name: str  # a path or a URI, as the description has it
    source: Path  # the description's file; for text, a name in the working directory
    scale: tuple[float, ...] = (1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Mesh:
    origin: Transform
    triangles: ArrayLike  # N x 3 corners x 3, in m


@dataclass(frozen=True)
class Unreadable:
    """A fault in the geometry stops only those who need the geometry."""

    cause: str


Shape: TypeAlias = Primitive | MeshFile | Mesh | Unreadable
