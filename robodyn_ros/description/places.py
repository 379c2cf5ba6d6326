"""Keep each element's file and line through a run of xacro, for its result and its errors."""

import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any
from xml.dom import minidom

from ..errors import DescriptionError
from .document import Element, serialise

_PLACE = "robodyn-place"


class Places:
    """Each node has its source as DOM user data. One that reaches the output also has an
    attribute, which survives as text; xacro's own elements would refuse that."""

    def __init__(self, top_file: str) -> None:
        self._top_file = top_file
        self._sources: list[Element] = []
        self._properties: dict[str, Element] = {}  # the latest definition of each name

    def marked(self, root: Element) -> minidom.Document:
        document = minidom.parseString(serialise(root))
        for source, node in zip(root.iter(), document.getElementsByTagName("*"), strict=True):
            assert isinstance(source, Element)
            source.included = source.file != self._top_file
            node.setUserData(_PLACE, source, self)
            if source.tag == "xacro:element" or not source.tag.startswith("xacro:"):
                node.setAttribute(_PLACE, str(len(self._sources)))
                self._sources.append(source)
        return document

    def handle(self, _: int, key: str, source: Element, original: Any, copy: Any) -> None:
        """minidom calls this for each node that it copies, as in the call of a macro."""
        copy.setUserData(key, source, self)

    def unmarked(self, root: Element) -> Element:
        for each in root.iter():
            if isinstance(each, Element) and _PLACE in each.attrib:
                source = self._sources[int(each.attrib.pop(_PLACE))]
                each.file, each.line, each.included = source.file, source.line, source.included
        return root

    def noting(self, define: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
        """A property is evaluated where it is first used, which may be in another file."""

        def define_and_note(node: Any, table: Any) -> None:
            self._properties[node.getAttribute("name")] = node.getUserData(_PLACE)
            define(node, table)

        return define_and_note

    def error(self, raised: BaseException, cause: str, file: str) -> DescriptionError:
        """At the innermost element that xacro was working on, which only its calls know."""
        source = outer = call = None
        for frame in _frames(raised):
            function, variables = frame.f_code.co_name, frame.f_locals
            if function == "_resolve_" and variables.get("key") in self._properties:
                source, outer = self._properties[variables["key"]], source
            elif function == "handle_macro_call":
                source = call = _source(variables.get("node"))
            elif function == "eval_all" and (found := _source(variables.get("node"))) is not None:
                source, outer = found, None if found is call else call
        if source is None:
            return DescriptionError(f"{file}: {cause}")
        if outer is not None and outer is not source:
            cause += f" (reached from {outer.file}, line {outer.line})"
        return source.error(cause)


def _frames(error: BaseException | None) -> Iterator[FrameType]:
    """From the outermost to the innermost, through the errors that this one wraps."""
    while error:
        yield from (frame for frame, _ in traceback.walk_tb(error.__traceback__))
        error = error.__context__


def _source(node: Any) -> Element | None:
    element = node.parentNode if isinstance(node, minidom.Text) else node
    return element.getUserData(_PLACE) if isinstance(element, minidom.Element) else None
