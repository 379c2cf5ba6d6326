"""From whatever names or holds a robot to its model."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import ArgumentError, DescriptionError
from ..model import Model
from .attributes import XACRO_IN_FILES_ONLY
from .building import build_model
from .bundled import BUNDLED, bundled_path
from .closures import add_sidecar, with_declared_closures
from .constraints import Locked
from .document import Element, parse, serialise
from .expansion import expand
from .extension import TAG, stated_armature, with_extension
from .macros import has_directives, is_definition, remove_xacro, xacro_elements
from .records import Description
from .rotors import read_armature
from .text import as_text, read_file
from .urdf import read_description, require_robot
from .warnings import Doubt, Kind, issue_warnings

Source = str | bytes | os.PathLike[str]
XacroArgs = Mapping[str, object]

_TEXT = "XML text"  # stands for the file in messages


@dataclass(frozen=True)
class Examination:
    file: str
    description: Description
    model: Model
    doubts: tuple[Doubt, ...]
    armature: Mapping[
        str, float
    ]  # by joint, as far as the file gives it; only MJCF's is in the model
    is_mjcf: bool = False


def load_model(
    source: Source,
    *,
    floating_base: bool = False,
    locked: Locked | None = None,
    xacro_args: XacroArgs | None = None,
) -> Model:
    """`source` is a path to URDF, xacro or MJCF, XML text, or the name of a bundled robot."""
    found = examine(source, floating_base=floating_base, locked=locked, xacro_args=xacro_args)
    # MJCF cannot state a velocity limit, so only those who will move the robot are told.
    unsaid = (Kind.NO_VELOCITY_LIMIT,) if found.is_mjcf else ()
    issue_warnings(found.file, (doubt for doubt in found.doubts if doubt.kind not in unsaid))
    return found.model


def load_model_from_text(text: str | bytes, *, warn: bool = True, file: str = "") -> Model:
    """For text from elsewhere, such as a topic: it opens no file and runs no expression. If it was
    made from a `file`, its meshes are later looked for from there."""
    doubts: list[Doubt] = []
    if not isinstance(text, str | bytes):
        raise ArgumentError(f"XML text is a str or bytes, not a {type(text).__name__}")
    model = _plain_model(_without_xacro(parse(as_text(text, _TEXT), file or _TEXT)), doubts)
    issue_warnings(_TEXT, doubts if warn else [])
    return model


def urdf_text(source: Source, *, xacro_args: XacroArgs | None = None) -> str:
    """Expanded, well-formed URDF, as the robot_description topic carries it."""
    doubts: list[Doubt] = []
    robot = _document(source, xacro_args, doubts)
    _plain_model(robot, doubts)  # while its lines are known
    issue_warnings(robot.file, doubts)
    remove_xacro(robot)
    robot.set("name", robot.get("name") or "robot")  # ROS's parser insists on one
    return serialise(robot)


def examine(
    source: Source,
    *,
    floating_base: bool = False,
    locked: Locked | None = None,
    xacro_args: XacroArgs | None = None,
) -> Examination:
    """As `load_model`, with the doubts returned and not issued."""
    if floating_base not in (True, False):
        raise ArgumentError(f"floating_base must be True or False, not {floating_base!r}")
    doubts: list[Doubt] = []
    robot = _document(source, xacro_args, doubts)
    description = read_description(robot, doubts)
    model = build_model(description, floating_base, {} if locked is None else locked, doubts)
    rotors = read_armature(robot, doubts) | stated_armature(robot)
    armature = {j: x for j, x in rotors.items() if j in model.joint_names}
    model = with_declared_closures(with_extension(model, robot), robot)
    is_mjcf = bool(robot.children(TAG))
    return Examination(robot.file, description, model, tuple(doubts), armature, is_mjcf)


def _plain_model(robot: Element, doubts: list[Doubt]) -> Model:
    model = build_model(read_description(robot, doubts), False, {}, doubts)
    return with_declared_closures(with_extension(model, robot), robot)


def _document(source: Source, xacro_args: XacroArgs | None, doubts: list[Doubt]) -> Element:
    if not isinstance(xacro_args, Mapping | None):
        raise ArgumentError(f"xacro_args must map names to values, not be {xacro_args!r}")
    if isinstance(source, bytes) or (isinstance(source, str) and _is_text(source)):
        if xacro_args:
            raise ArgumentError(f"xacro_args came with text, but {XACRO_IN_FILES_ONLY}")
        root = parse(text := as_text(source, _TEXT), _TEXT)
        return (
            _from_mjcf(root, text, None, doubts) if root.tag == "mujoco" else _without_xacro(root)
        )

    path = _path(source)
    root = parse(text := read_file(path), str(path))
    if root.tag == "mujoco":
        if xacro_args or [*xacro_elements(root)]:
            raise root.error("xacro is not expanded in MJCF; run xacro first, and load its output")
        add_sidecar(robot := _from_mjcf(root, text, path, doubts), path)
        return robot
    require_robot(root)
    add_sidecar(root, path)
    if xacro_args or ".xacro" in path.name.lower() or has_directives(root):
        return expand(root, path, xacro_args or {}, doubts)
    # Some published URDFs keep a call to a macro that nothing defines, and ROS passes over it.
    for call in xacro_elements(root):
        detail = f"<{call.tag}> on {call.place}, an undefined macro"
        doubts.append(Doubt(Kind.NOT_READ, "robot", root.get("name", ""), detail))
    return root


def _is_text(source: str) -> bool:
    return "<" in source and not os.path.exists(source)


def _path(source: str | os.PathLike[str]) -> Path:
    if not isinstance(source, str | os.PathLike):
        kind = type(source).__name__
        raise ArgumentError(f"a robot is a path, XML text or a bundled name, not a {kind}")
    if isinstance(source, str) and source in BUNDLED:
        return bundled_path(source)
    name = os.path.expanduser(os.fsdecode(source))
    if not name.strip() or not (os.path.dirname(name) or os.path.lexists(name)):
        bundled = ", ".join(BUNDLED)
        raise DescriptionError(f"{name[:500]!r}: no such file, and no bundled robot ({bundled})")
    return Path(name)


def _from_mjcf(root: Element, text: str, path: Path | None, doubts: list[Doubt]) -> Element:
    for element in root.iter() if path is None else ():
        if isinstance(element, Element) and any(x.startswith("file") for x in element.attrib):
            raise element.error("XML text cannot open a file; give the MJCF by its path")
    from .mjcf import converted  # which needs MuJoCo

    return converted(text, root.file, path, doubts)


def _without_xacro(root: Element) -> Element:
    """For text."""
    require_robot(root)
    for element in xacro_elements(root):
        if not is_definition(element) or root.find("link") is None:
            raise element.error(XACRO_IN_FILES_ONLY)
    return root
