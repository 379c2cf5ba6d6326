"""The element that carries in a URDF what MJCF states and URDF cannot. Other parsers ignore it.

<from_mjcf version="1" gravity="0 0 -9.81">
  <armature joint="elbow" value="0.1"/>
  <exclude link="hand" other="forearm"/>
  <ellipsoid link="hand" radii="0.1 0.2 0.3"> <origin/> </ellipsoid>
  <mesh link="hand" triangles="nine numbers for each"> <origin/> </mesh>
</from_mjcf>
"""

from dataclasses import replace

import numpy as np

from ..errors import unknown_name
from ..model import Link, Model
from ..model.shapes import Mesh, Primitive, Shape
from ..spatial import Vector
from .attributes import numbers, word
from .document import Element
from .parts import read_origin

TAG, FORMAT_VERSION = "from_mjcf", "1"
_PARTS = "armature", "exclude", "ellipsoid", "mesh"


def stated_armature(robot: Element) -> dict[str, float]:
    armature = {}
    for element in (e for group in robot.children(TAG) for e in group.children("armature")):
        (value,) = numbers(element, "value", 1)
        if value < 0:
            raise element.error(f"the armature of {element.get('joint')!r} is negative: {value:g}")
        armature[word(element, "joint")] = value
    return armature


def with_extension(model: Model, robot: Element) -> Model:
    for group in robot.children(TAG):
        if word(group, "version").strip() != FORMAT_VERSION:
            raise group.error(f"this release reads version {FORMAT_VERSION} only")
        links = {link.name: link for link in model.links}
        for element in group.children():
            if element.tag not in _PARTS:
                raise element.error(unknown_name("element", element.tag, _PARTS))
            if element.tag == "exclude":
                link, other = (_link(element, end, links) for end in ("link", "other"))
                links[link.name] = replace(link, excluded=link.excluded | {other.name})
            elif element.tag != "armature":
                link = _link(element, "link", links)
                links[link.name] = replace(link, shapes=(*link.shapes, _shape(element)))
        gravity = Vector(*numbers(group, "gravity", 3))
        model = replace(model, links=tuple(links.values()), gravity=gravity)
        armature = stated_armature(robot)  # that of a locked joint goes unused
        model = model.with_armature([armature.get(body.name, 0.0) for body in model.owners])
    return model


def _link(element: Element, attribute: str, links: dict[str, Link]) -> Link:
    if (name := word(element, attribute)) not in links:
        raise element.error(unknown_name("link", name, links))
    return links[name]


def _shape(element: Element) -> Shape:
    origin = read_origin(next(iter(element.children("origin")), None))
    if element.tag == "ellipsoid":
        return Primitive(origin, "ellipsoid", tuple(numbers(element, "radii", 3)))
    count = 9 * (len(word(element, "triangles").split()) // 9)
    return Mesh(origin, np.reshape(numbers(element, "triangles", count), (-1, 3, 3)))
