"""Read a <robot>, and check that its links and joints form one tree."""

from collections.abc import Iterable
from typing import TypeVar

from ..errors import unknown_name
from .capacity import MAX_LINKS, MAX_MOVING_JOINTS
from .document import Element
from .joints import read_joint
from .links import read_link
from .parts import resembles
from .records import Description, JointRecord, LinkRecord
from .warnings import Doubt, Kind

Record = TypeVar("Record", LinkRecord, JointRecord)

_OTHER_FORMATS = {
    "sdf": "an SDF file",
    "mujocoinclude": "a part of an MJCF file, so load the file that includes it",
    "COLLADA": "a COLLADA file",
    "launch": "a launch file",
    "package": "a package manifest",
    "html": "a web page",
}
_UNREAD_TAGS = ("link", "joint", "include", "macro")  # the last two are xacro without its prefix


def require_robot(root: Element) -> None:
    if root.tag == "mujoco":
        raise root.error("this is MJCF, and a robot_description is URDF; name the file in urdf")
    if root.tag != "robot":
        other = f"this is {_OTHER_FORMATS[root.tag]}; " if root.tag in _OTHER_FORMATS else ""
        raise root.error(
            f"{other}expected URDF or xacro, whose top element is <robot>, or MJCF with <mujoco>"
        )


def read_description(robot: Element, doubts: list[Doubt]) -> Description:
    name = robot.get("name", "")
    link_elements, joint_elements = robot.children("link"), robot.children("joint")
    _require_size(robot, link_elements, joint_elements)
    for child in robot.children():
        if child.tag not in ("link", "joint") and resembles(child.tag, _UNREAD_TAGS):
            doubts.append(Doubt(Kind.NOT_READ, "robot", name, f"<{child.tag}> on {child.place}"))

    links = _by_name(read_link(element, doubts) for element in link_elements)
    joints = _by_name(read_joint(element, doubts) for element in joint_elements)
    if "world" not in links and any(joint.parent == "world" for joint in joints.values()):
        links["world"] = LinkRecord("world", robot)
    root = _root(links, joints)
    ordered = _depth_first(root, joints)
    return Description(
        name,
        {link: links[link] for link in (root, *(joint.child for joint in ordered))},
        {joint.name: joint for joint in ordered},
    )


def _require_size(robot: Element, links: list[Element], joints: list[Element]) -> None:
    if not links:
        raise robot.error("has no <link>. An SRDF or a file of macros is not a whole robot")
    if max(len(links), len(joints)) > MAX_LINKS:
        raise robot.error(f"more than the limit of {MAX_LINKS:,} links or joints")
    moving = sum(joint.get("type", "").strip().lower() != "fixed" for joint in joints)
    if moving > MAX_MOVING_JOINTS:
        raise robot.error(f"{moving:,} moving joints exceed the limit of {MAX_MOVING_JOINTS:,}")


def _by_name(records: Iterable[Record]) -> dict[str, Record]:
    named: dict[str, Record] = {}
    for record in records:
        if record.name in named:
            first = _line_of(named[record.name].element, record.element)
            raise record.element.error(f"duplicate name, first used on {first}")
        named[record.name] = record
    return named


def _line_of(other: Element, faulty: Element) -> str:
    return f"line {other.line}" + f" of {other.file}" * (other.file != faulty.file)


def _root(links: dict[str, LinkRecord], joints: dict[str, JointRecord]) -> str:
    carriers: dict[str, JointRecord] = {}
    for joint in joints.values():
        for tag, link in (("parent", joint.parent), ("child", joint.child)):
            if link not in links:
                raise joint.element.children(tag)[0].error(unknown_name("link", link, links))
        if joint.parent == joint.child:
            raise joint.element.error(f"joins the link {joint.child!r} to itself, which is a loop")
        if first := carriers.get(joint.child):
            raise joint.element.error(
                f"link {joint.child!r} has two parents: joint {first.name!r} on "
                f"{_line_of(first.element, joint.element)} carries it too. URDF holds a tree, "
                "without loops"
            )
        carriers[joint.child] = joint

    roots = [name for name in links if name not in carriers]
    if not roots:
        raise next(iter(joints.values())).element.error("the joints form a loop, with no root link")
    if len(roots) > 1:
        listed = ", ".join(map(repr, roots[:10]))
        cause = f"{len(roots)} root links, where a robot has one: no joint carries {listed}"
        raise links[roots[1]].element.error(cause)
    return roots[0]


def _depth_first(root: str, joints: dict[str, JointRecord]) -> list[JointRecord]:
    last_first: dict[str, list[JointRecord]] = {}
    for joint in reversed(joints.values()):
        last_first.setdefault(joint.parent, []).append(joint)
    ordered, pending = [], last_first.pop(root, [])
    while pending:
        ordered.append(pending.pop())
        pending += last_first.pop(ordered[-1].child, [])
    if last_first:
        stray = next(iter(last_first.values()))[0]
        raise stray.element.error(f"is on a loop of joints that never reaches the root {root!r}")
    return ordered
