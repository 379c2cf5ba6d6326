"""The shapes of the links, for the viewer. One that cannot be read is left out."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ..errors import DescriptionError
from ..spatial import Transform
from .attributes import numbers, word
from .document import Element, parse
from .packages import find_package
from .parts import read_origin

_GREY = [0.8, 0.8, 0.82, 1.0]
_SIZES = {"box": {"size": 3}, "cylinder": {"radius": 1, "length": 1}, "sphere": {"radius": 1}}


class Visual(NamedTuple):
    link: str
    origin: Transform
    kind: str  # box, cylinder, sphere or mesh
    size: list[float]  # or a mesh's scale
    colour: list[float]
    file: Path | None = None


def visuals_of(description: str, source: Path) -> Iterator[Visual]:
    """Meshes are looked for as seen from the file `source`."""
    robot = parse(description, str(source))
    materials = {
        material.get("name"): paint
        for material in robot.iter("material")
        if isinstance(paint := material.find("color"), Element)
    }
    for link in robot.children("link"):
        for visual in link.children("visual"):
            with suppress(DescriptionError, IndexError):
                shape = visual.children("geometry")[0].children()[0]
                origin = read_origin(next(iter(visual.children("origin")), None))
                paints = [materials.get(each.get("name")) for each in visual.children("material")]
                colour = (
                    numbers(paints[0], "rgba", 4) if paints and paints[0] is not None else _GREY
                )
                if shape.tag in _SIZES:
                    size = [
                        x for name, n in _SIZES[shape.tag].items() for x in numbers(shape, name, n)
                    ]
                    yield Visual(word(link, "name"), origin, shape.tag, size, colour)
                elif file := _mesh_file(word(shape, "filename"), source):
                    scale = numbers(shape, "scale", 3) if "scale" in shape.attrib else [1.0] * 3
                    yield Visual(word(link, "name"), origin, "mesh", scale, colour, file)


def _mesh_file(name: str, source: Path) -> Path | None:
    scheme, _, path = unquote(name).rpartition("://")
    if scheme in ("package", "model"):
        package, _, path = path.partition("/")
        folders = [*filter(None, [find_package(package, source)]), *source.absolute().parents[:2]]
    else:
        folders = [source.parent] * (scheme in ("", "file"))
    return next((folder / path for folder in folders if (folder / path).is_file()), None)
