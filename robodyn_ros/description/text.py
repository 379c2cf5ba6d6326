"""From a file or bytes to text, whatever the encoding and the line ends."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from ..errors import DescriptionError
from .capacity import MAX_BYTES, TOO_LARGE

_STARTS = (
    (rb"\xff\xfe\0\0|\0\0\xfe\xff", "utf-32"),  # before UTF-16, whose mark is its first half
    (rb"\xff\xfe|\xfe\xff", "utf-16"),
    (rb"([^\0]\0){2}", "utf-16-le"),
    (rb"(\0[^\0]){2}", "utf-16-be"),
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
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.decode(encoding_of(data), errors="ignore" if len(data) % 2 else "replace")


def encoding_of(data: bytes, *, whole: bool = True) -> str:
    """For every reader of text. Unless it is `whole`, the data may end inside a character.

    The bytes count for more than the declaration, which editors do not keep up to date. The order
    is fixed, since a statistical detector misreads a file with a few accented names.
    """
    for start, encoding in _STARTS:
        if re.match(start, data):
            return encoding
    declared = _DECLARED_ENCODING.search(data[:1000])
    for encoding in ("utf-8-sig", *([declared[1].decode()] if declared else []), "cp1252"):
        with suppress(ValueError, LookupError):
            if b"<robot a='1'>".decode(encoding) == "<robot a='1'>":
                codecs.getincrementaldecoder(encoding)().decode(data, final=whole)
                return encoding
    return "latin-1"
