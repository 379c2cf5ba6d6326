"""Names and numbers from attributes. What could be read in two ways is refused."""

import re

from ..errors import DescriptionError
from .capacity import MAX_MAGNITUDE
from .document import Element

XACRO_IN_FILES_ONLY = "xacro is expanded only in a .xacro file given by its path, never in XML text"

_NUMBER = re.compile(r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.I | re.A)
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(?:e[+-]?\d+)?[,;]?", re.I)


def word(element: Element, attribute: str) -> str:
    """A required attribute, as it is written."""
    text = element.get(attribute, "")
    if not text.strip():
        state = "empty" if attribute in element.attrib else "missing"
        raise element.error(f"the attribute {attribute!r} is {state}")
    if "${" in text or "$(" in text:
        raise _error(element, attribute, f"holds an unexpanded expression; {XACRO_IN_FILES_ONLY}")
    return text


def numbers(
    element: Element, attribute: str, count: int, largest: float = MAX_MAGNITUDE
) -> list[float]:
    """Numbers with spaces or commas between them."""
    text = word(element, attribute)
    if any(_DECIMAL_COMMA.fullmatch(part) for part in text.split()):
        raise _error(element, attribute, "has a decimal comma; write a point")
    parts = [part for field in text.split(",") for part in field.split() or [""]]
    for part in parts:
        if not _NUMBER.fullmatch(part):
            raise _error(element, attribute, f"holds {part[:40]!r}, which is not a number")
        if abs(float(part)) > largest:
            raise _error(element, attribute, f"must be finite and at most {largest:g} in size")
    if len(parts) != count:
        expected = "1 number" if count == 1 else f"{count} numbers"
        raise _error(element, attribute, f"needs {expected} and has {len(parts)}")
    return [float(part) + 0.0 for part in parts]


def number(
    element: Element | None, attribute: str, default: float, largest: float = MAX_MAGNITUDE
) -> float:
    if element is None or attribute not in element.attrib:
        return default
    return numbers(element, attribute, 1, largest)[0]


def _error(element: Element, attribute: str, cause: str) -> DescriptionError:
    text = " ".join(element.attrib[attribute].split())
    shown = text if len(text) <= 100 else f"{text[:100]}..."
    return element.error(f'{attribute}="{shown}" {cause}')
