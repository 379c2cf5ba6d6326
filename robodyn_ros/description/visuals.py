"""The shapes of the links, for the viewer. One that cannot be read is left out."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..errors import DescriptionError
from ..model.shapes import MeshFile
from ..spatial import Transform
from .attributes import numbers, word
from .collisions import find_mesh, read_shape
from .document import Element, parse

_GREY = [0.8, 0.8, 0.82, 1.0]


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
            with suppress(DescriptionError):
                shape, name = read_shape(visual), word(link, "name")
                paints = [materials.get(each.get("name")) for each in visual.children("material")]
                colour = (
                    numbers(paints[0], "rgba", 4) if paints and paints[0] is not None else _GREY
                )
                if isinstance(shape, MeshFile):
                    if file := find_mesh(shape.name, source):
                        yield Visual(name, shape.origin, "mesh", [*shape.scale], colour, file)
                elif shape.kind != "capsule":
                    yield Visual(name, shape.origin, shape.kind, [*shape.size], colour)
