"""The links and joints as the file states them, before anything is merged or turned."""

from dataclasses import dataclass

from ..model import JointType, Limits
from ..model.shapes import Shape
from ..spatial import Inertia, Matrix, Transform
from .document import Element
from .frames import snapped


@dataclass(frozen=True)
class LinkRecord:
    name: str
    element: Element
    mass: float = 0.0
    inertial_frame: Transform = Transform()
    tensor: Matrix = Matrix()  # about the centre of mass, in the inertial frame
    shapes: tuple[Shape, ...] = ()  # for collisions

    def inertia(self, placement: Transform) -> Inertia:
        """In the frame in which the link has this placement."""
        X = snapped(placement @ self.inertial_frame)
        tensor = X.rotation @ self.tensor @ X.rotation.T
        return Inertia.about_centre(self.mass, X.translation, tensor)


@dataclass(frozen=True)
class Coupling:
    """position = multiplier * leader's + offset"""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class JointRecord:
    name: str
    element: Element
    kind: str  # the type's name in URDF
    motion: JointType | None  # None for a fixed joint
    parent: str
    child: str
    origin: Transform
    turn: Transform = Transform()  # from the joint's frame to one whose z is the axis
    limits: Limits = Limits()
    damping: float = 0.0
    friction: float = 0.0
    mimic: Coupling | None = None


@dataclass(frozen=True)
class Description:
    """One tree. The root is the first link; links and joints are in depth-first order."""

    name: str
    links: dict[str, LinkRecord]
    joints: dict[str, JointRecord]

    @property
    def root(self) -> LinkRecord:
        return next(iter(self.links.values()))
