"""What is odd about a description without stopping it from loading."""

import inspect
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from ..errors import RobodynWarning

_MOST_LISTED = 60


class Kind(Enum):
    """Each kind of doubt: what was found, and what follows from it."""

    NO_MASS = (
        "no moving link has mass",
        "Kinematics work, but rigid-body torques are zero and forward dynamics is refused.",
    )
    MASSLESS_JOINT = (
        "a joint moves no mass",
        "Forward dynamics and simulation are refused until it is locked or given mass or armature.",
    )
    NON_PHYSICAL_INERTIA = (
        "an inertia is not physical",
        "It is used as written, so torques may be wrong and a simulation may diverge.",
    )
    INCOMPLETE_INERTIA = ("an inertia is incomplete", "The missing entries are taken as zero.")
    NO_POSITION_LIMITS = ("no usable position limits", "The joint's range is taken as unbounded.")
    ONE_POSITION_LIMIT = ("only one position limit", "The other is 0, as URDF defines it.")
    NO_RANGE = ("equal position limits", "The joint cannot move within them; consider locking it.")
    NO_EFFORT_LIMIT = ("no usable effort limit", "The controller needs it as `limits.effort`.")
    NO_VELOCITY_LIMIT = ("no usable velocity limit", "The file puts no bound on the joint's speed.")
    NEGATIVE_DISSIPATION = ("negative damping or friction", "It is taken as zero.")
    NOT_READ = (
        "something that may be meant for the dynamics is not read",
        "The model is built without it; check its spelling and its place.",
    )
    DEGREES = (
        "an angle looks like degrees",
        "It is taken as radians, as URDF defines it. Multiply degrees by 0.0174533.",
    )
    MILLIMETRES = (
        "a length looks like millimetres",
        "It is taken as metres, as URDF defines it. Divide millimetres by 1,000.",
    )
    LOCKED_OUT_OF_RANGE = (
        "a joint is locked outside its limits",
        "The model has a shape that the robot cannot take.",
    )
    WORLD_FLOATS = (
        "the link 'world' is not just one fixed mount",
        "It floats as the base, with everything that is attached to it.",
    )
    PACKAGE_NOT_FOUND = (
        "a package was not found",
        "Paths into it are written as package://, and optional includes from it are left out.",
    )
    UNUSED_ARGUMENT = ("a xacro argument is never used", "It has no effect; check its spelling.")
    XACRO_MESSAGE = ("xacro has a remark", "The expansion went on.")
    NOT_MODELLED = (
        "a part of the MJCF is not modelled",
        "Where it acts, the results differ from MuJoCo's.",
    )
    RENAMED = ("a site has the name of a body", "The site's frame has another name.")
    MUJOCO_MESSAGE = ("MuJoCo has a remark", "It compiled the model all the same.")
    GRAVITY_BEYOND_EFFORT = (
        "gravity exceeds an effort limit",
        "The joint cannot hold the robot still in part of its range.",
    )
    SINGULAR_MASS_MATRIX = ("the mass matrix is singular", "The robot cannot be simulated.")

    def __init__(self, finding: str, consequence: str) -> None:
        self.finding = finding
        self.consequence = consequence


@dataclass(frozen=True)
class Doubt:
    kind: Kind
    element: str  # such as "link" or "joint"
    name: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.element} {self.name!r}" + (f" ({self.detail})" if self.detail else "")


def by_kind(doubts: Iterable[Doubt]) -> dict[Kind, list[Doubt]]:
    groups: dict[Kind, list[Doubt]] = {kind: [] for kind in Kind}
    for doubt in dict.fromkeys(doubts):
        groups[doubt.kind].append(doubt)
    return {kind: group for kind, group in groups.items() if group}


def issue_warnings(file: str, doubts: Iterable[Doubt]) -> None:
    """One warning for each kind."""
    for kind, group in by_kind(doubts).items():
        listed = ", ".join(map(str, group[:_MOST_LISTED]))
        more = f" and {len(group) - _MOST_LISTED} more" if len(group) > _MOST_LISTED else ""
        message = f"{file}: {kind.finding}: {listed}{more}. {kind.consequence}"
        warnings.warn(message, RobodynWarning, stacklevel=_first_level_outside_package())


def _first_level_outside_package() -> int:
    prefix = __name__.partition(".")[0] + "."
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").startswith(prefix):
        frame, level = frame.f_back, level + 1
    return level
