"""From a file or bytes to text, whatever the encoding and the line ends."""

from json import detect_encoding
from pathlib import Path

from bs4.dammit import EncodingDetector, UnicodeDammit

from ..errors import DescriptionError
from .capacity import MAX_BYTES, TOO_LARGE


def read_file(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except IsADirectoryError:
        found = sorted(p.name for kind in ("*.urdf", "*.xacro", "*.xml") for p in path.glob(kind))
        found = [name for name in found if name != "package.xml"]
        hint = f". It holds {', '.join(found[:10])}" if found else ""
        raise DescriptionError(
            f"{path}: is a directory, not a URDF, xacro or MJCF file{hint}"
        ) from None
    except OSError as error:
        raise DescriptionError(f"{str(path)[:500]}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise DescriptionError(f"{str(path)[:500]!r} is not a path: {error}") from None
    return as_text(data, str(path))


def as_text(data: str | bytes, file: str) -> str:
    if len(data) > MAX_BYTES:
        raise DescriptionError(f"{file}: {TOO_LARGE}")
    text = data if isinstance(data, str) else decoded(data).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decoded(data: bytes) -> UnicodeDammit:
    """The order is fixed, since a statistical detector misreads a file with a few accents."""
    declared = EncodingDetector.find_declared_encoding(data) or "cp1252"
    order = [detect_encoding(data), declared, "cp1252", "latin-1"]
    # Real UTF-16 is known by its bytes, so a declaration of it is one that an editor has left.
    return UnicodeDammit(data, user_encodings=order, exclude_encodings=["utf-16"])
