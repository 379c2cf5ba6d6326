"""XML as people publish it, read into elements that know their file and line."""

from __future__ import annotations

import re
from xml.etree import ElementTree
from xml.parsers import expat

from ..errors import DescriptionError
from .capacity import MAX_DEPTH, MAX_ELEMENTS

# ROS's own parser lets these pass: "--" in a comment, a late declaration and a bare ampersand.
# An unclosed section runs to the end, which keeps the search linear.
_LAX = re.compile(
    r"(?P<cdata><!\[CDATA\[.*?(?:]]>|\Z))"
    r"|<!--.*?(?:-->|\Z)"
    r"|<\?xml\s[^>]*>?"
    r"|(?P<ampersand>&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);))",
    re.DOTALL,
)


class Element(ElementTree.Element):
    file: str = ""
    line: int = 0  # 0 in what was converted from MJCF
    owner: str = ""  # the link or joint that it is part of, in words
    included: bool = False  # from another file than the one that was asked for

    @property
    def place(self) -> str:
        if not self.line:
            return "the compiled model"
        return f"line {self.line}" + f" of {self.file}" * self.included

    def error(self, cause: str) -> DescriptionError:
        name = self.get("name")
        tag = f"<{self.tag}>" if name is None else f'<{self.tag} name="{name}">'
        owner = f" of {self.owner}" if self.owner else ""
        line = f", line {self.line}" if self.line else ""
        return DescriptionError(f"{self.file}{line}: {tag}{owner}: {cause}")

    def children(self, tag: str | None = None) -> list[Element]:
        return [e for e in self if isinstance(e, Element) and tag in (None, e.tag)]


def parse(text: str, file: str, expected: str = "URDF, xacro or MJCF") -> Element:
    """The root element. Prefixes stay part of the names, so they need not be declared."""
    return _Parser(file).parse(_trimmed(_LAX.sub(_mended, text), file, expected))


def serialise(root: Element) -> str:
    """Text that a strict parser accepts. Declares on `root` the prefixes that it lacks."""
    names = {name for element in root.iter() for name in (element.tag, *element.attrib)}
    prefixes = {name.partition(":")[0] for name in names if ":" in name} - {"xml", "xmlns"}
    for prefix in sorted(prefixes):
        if not root.get(f"xmlns:{prefix}"):
            root.set(f"xmlns:{prefix}", f"urn:{prefix}")
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _mended(match: re.Match[str]) -> str:
    if match["ampersand"]:
        return "&amp;"
    return match["cdata"] or "\n" * match[0].count("\n")


def _trimmed(text: str, file: str, expected: str) -> str:
    """Without the stray characters around the document, and with each line where it was."""
    start, end = text.find("<"), text.rfind(">")
    if start < 0:
        cause = "holds no XML elements" if text.strip() else "is empty"
        raise DescriptionError(f"{file}: {cause}; expected {expected}")
    if "<" in text[end + 1 :]:
        end = len(text)
    return "\n" * text.count("\n", 0, start) + text[start : end + 1]


class _Parser:
    def __init__(self, file: str) -> None:
        self._file = file
        self._open: list[Element] = []
        self._count = 0
        self._builder = ElementTree.TreeBuilder(element_factory=Element)
        self._expat = expat.ParserCreate("utf-8")
        self._expat.buffer_text = True
        self._expat.specified_attributes = True
        self._expat.StartElementHandler = self._start
        self._expat.EndElementHandler = self._end
        self._expat.CharacterDataHandler = self._builder.data
        self._expat.EntityDeclHandler = self._refuse_entity

    def parse(self, text: str) -> Element:
        try:
            self._expat.Parse(text.encode(errors="surrogatepass"), True)
        except expat.ExpatError as error:
            last = self._open[-1] if self._open else None
            inside = f", inside the <{last.tag}> of line {last.line}" if last else ""
            raise self._error(f"malformed XML: {expat.ErrorString(error.code)}{inside}") from None
        root = self._builder.close()
        assert isinstance(root, Element)
        return root

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = self._builder.start(tag, attributes)
        assert isinstance(element, Element)
        element.file, element.line = self._file, self._expat.CurrentLineNumber
        if len(self._open) == 2:
            element.owner = f"{self._open[1].tag} {self._open[1].get('name', '')!r}"
        elif self._open:
            element.owner = self._open[-1].owner
        self._open.append(element)
        self._count += 1
        if len(self._open) > MAX_DEPTH:
            raise element.error(f"nested deeper than the limit of {MAX_DEPTH} elements")
        if self._count > MAX_ELEMENTS:
            raise element.error(f"more than the limit of {MAX_ELEMENTS:,} elements")

    def _end(self, tag: str) -> None:
        self._builder.end(tag)
        self._open.pop()

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._error(f"<!ENTITY {name}>: entities are not expanded; write the value in place")

    def _error(self, cause: str) -> DescriptionError:
        return DescriptionError(f"{self._file}, line {self._expat.CurrentLineNumber}: {cause}")
