"""The pairs of links that an SRDF says not to check."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..errors import ArgumentError, DescriptionError, unknown_name
from .attributes import word
from .document import Element, parse
from .macros import xacro_elements
from .text import as_text, read_file

Pairs = frozenset[frozenset[str]]

_EXPECTED = "an SRDF: a <robot> with <disable_collisions>, and no <link>"


def disabled_pairs(source: str | os.PathLike[str], links: Sequence[str]) -> Pairs:
    """`source` is a path or XML text. A link that the robot lacks is passed over, as in MoveIt."""
    if not isinstance(source, str | os.PathLike):
        raise ArgumentError(f"srdf is a path or XML text, not a {type(source).__name__}")
    if isinstance(source, str) and "<" in source:
        robot = parse(as_text(source, "SRDF text"), "SRDF text", _EXPECTED)
    elif os.path.isdir(path := Path(source).expanduser()):
        raise DescriptionError(f"srdf {os.fspath(source)!r} is not a file; expected {_EXPECTED}")
    else:
        robot = parse(read_file(path), str(path), _EXPECTED)
    if robot.tag != "robot" or robot.find("link") is not None:
        raise robot.error(f"expected {_EXPECTED}")
    for element in xacro_elements(robot):
        raise element.error("an SRDF is not expanded here; run xacro on it first")
    pairs = _pairs(robot, "disable_collisions")
    for element in robot.children("disable_default_collisions"):
        pairs |= {frozenset((word(element, "link"), other)) for other in links}
    known = {pair for pair in pairs if pair <= {*links}}
    if pairs and not known:
        stranger = min(name for pair in pairs for name in pair - {*links})
        cause = unknown_name("link", stranger, links)
        raise DescriptionError(f"{robot.file}: none of its pairs is of this robot: {cause}")
    return frozenset(known - _pairs(robot, "enable_collisions"))


def _pairs(robot: Element, tag: str) -> set[frozenset[str]]:
    return {frozenset((word(x, "link1"), word(x, "link2"))) for x in robot.children(tag)}
