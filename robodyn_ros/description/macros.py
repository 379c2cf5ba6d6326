"""Tell xacro from URDF."""

from collections.abc import Iterator

from .document import Element

_WITHOUT_DYNAMICS = ("visual", "collision", "material", "transmission", "gazebo", "ros2_control")
_DEFINITIONS = ("property", "arg", "macro")
_DIRECTIVES = (*_DEFINITIONS, "include", "if", "unless", "element", "attribute")


def xacro_elements(root: Element) -> Iterator[Element]:
    """The outermost xacro elements, but for those in blocks that have no part in the dynamics."""
    pending = [root]
    while pending:
        element = pending.pop()
        if element.tag.startswith("xacro:"):
            yield element
        elif element.tag not in _WITHOUT_DYNAMICS:
            pending += reversed(element.children())


def has_directives(root: Element) -> bool:
    return any(e.tag.removeprefix("xacro:") in _DIRECTIVES for e in xacro_elements(root))


def is_definition(element: Element) -> bool:
    """A definition adds nothing to a robot until something uses it."""
    return element.tag.removeprefix("xacro:") in _DEFINITIONS


def remove_xacro(root: Element) -> None:
    for element in list(root.iter()):
        element[:] = [child for child in element if not child.tag.startswith("xacro:")]
