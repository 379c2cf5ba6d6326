"""The collision shapes of a <link>: those of its <cover>, or else of its <collision> elements."""

import math
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from ..errors import DescriptionError
from ..model.shapes import MeshFile, Primitive, Shape, Unreadable
from ..spatial import Transform, Vector
from .attributes import numbers, word
from .document import Element
from .frames import with_z_along
from .packages import find_package
from .parts import read_origin

COVER_VERSION = "1"
_ROUND = {"radius": 1, "length": 1}
_SIZES = {"box": {"size": 3}, "cylinder": _ROUND, "capsule": _ROUND, "sphere": {"radius": 1}}


def read_collisions(link: Element) -> tuple[Shape, ...]:
    try:
        if covers := link.children("cover"):
            return tuple(shape for cover in covers for shape in _read_cover(cover))
        return tuple(map(read_shape, link.children("collision")))
    except DescriptionError as error:
        return (Unreadable(str(error)),)


def _read_cover(cover: Element) -> Iterator[Primitive]:
    if word(cover, "version").strip() != COVER_VERSION:
        raise cover.error(f"this release reads version {COVER_VERSION} only")
    for element in cover.children():
        if element.tag != "capsule":
            raise element.error("a <cover> holds only <capsule> elements")
        start, end = (numbers(element, name, 3) for name in ("from", "to"))
        (radius,), length = numbers(element, "radius", 1), math.dist(start, end)
        if radius < 0:
            raise element.error(f"has the negative radius {radius:g}")
        axis = [b - a for a, b in zip(start, end, strict=True)] if length else (0.0, 0.0, 1.0)
        X = Transform(with_z_along(axis).rotation, (Vector(*start) + Vector(*end)) * 0.5)
        yield Primitive(X, "capsule", (radius, length))


def read_shape(element: Element) -> Primitive | MeshFile:
    """Of a <collision> or a <visual>."""
    shapes = [shape for geometry in element.children("geometry") for shape in geometry.children()]
    if len(shapes) != 1:
        raise element.error(f"needs a <geometry> with one shape, and has {len(shapes)} shapes")
    shape, origin = shapes[0], read_origin(next(iter(element.children("origin")), None))
    kind = shape.tag.removeprefix("drake:")
    if kind == "mesh":
        scale = numbers(shape, "scale", 3) if "scale" in shape.attrib else [1.0] * 3
        return MeshFile(origin, word(shape, "filename"), Path(shape.file).absolute(), tuple(scale))
    if kind not in _SIZES:
        raise shape.error(f"is not one of the shapes {', '.join(_SIZES)} and mesh")
    size = [x for name, count in _SIZES[kind].items() for x in numbers(shape, name, count)]
    if min(size) < 0:
        raise shape.error(f"has the negative size {min(size):g}")
    return Primitive(origin, kind, tuple(size))


def find_mesh(name: str, source: Path) -> Path | None:
    """As seen from the description's file `source`."""
    scheme, _, path = unquote(name).rpartition("://")
    if scheme in ("package", "model"):
        package, _, path = path.partition("/")
        folders = [*filter(None, [find_package(package, source)]), *source.absolute().parents[:2]]
    else:
        folders = [source.parent] * (scheme in ("", "file"))
    return next((folder / path for folder in folders if (folder / path).is_file()), None)
