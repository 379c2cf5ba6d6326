"""From a file or bytes to text, whatever the encoding and the line ends."""

import codecs
import re
from pathlib import Path

from ..errors import DescriptionError
from .capacity import MAX_BYTES, TOO_LARGE

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark is its first half
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


def read_file(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except IsADirectoryError:
        found = sorted(p.name for kind in ("*.urdf", "*.xacro") for p in path.glob(kind))
        hint = f". It holds {', '.join(found[:10])}" if found else ""
        raise DescriptionError(f"{path}: is a directory, not a URDF or xacro file{hint}") from None
    except OSError as error:
        raise DescriptionError(f"{str(path)[:500]}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise DescriptionError(f"{str(path)[:500]!r} is not a path: {error}") from None
    return as_text(data, str(path))


def as_text(data: str | bytes, file: str) -> str:
    if len(data) > MAX_BYTES:
        raise DescriptionError(f"{file}: {TOO_LARGE}")
    text = data if isinstance(data, str) else _decoded(data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _decoded(data: bytes) -> str:
    """The bytes count for more than the declaration, which editors do not keep up to date."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="ignore" if len(data) % 2 else "replace")
    if re.match(rb"([^\0]\0){2}", data):
        return data.decode("utf-16-le", errors="replace")
    if re.match(rb"(\0[^\0]){2}", data):
        return data.decode("utf-16-be", errors="replace")

    data = data.removeprefix(codecs.BOM_UTF8)
    declared = _DECLARED_ENCODING.search(data[:1000])
    for encoding in ("utf-8", *([declared[1].decode()] if declared else []), "cp1252"):
        try:
            if b"<robot a='1'>".decode(encoding) == "<robot a='1'>":
                return data.decode(encoding)
        except (ValueError, LookupError):
            continue
    return data.decode("latin-1")
