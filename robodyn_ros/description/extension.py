"""The element that carries in a URDF what MJCF states and URDF cannot. Other parsers ignore it.

<from_mjcf version="1" gravity="0 0 -9.81">
  <armature joint="elbow" value="0.1"/>
  <ellipsoid link="hand" radii="0.1 0.2 0.3"> <origin/> </ellipsoid>
  <mesh link="hand" triangles="nine numbers for each"> <origin/> </mesh>
</from_mjcf>
"""

from dataclasses import replace

import numpy as np

from ..errors import unknown_name
from ..model import Model
from ..model.shapes import Mesh, Primitive, Shape
from ..spatial import Vector
from .attributes import numbers, word
from .document import Element
from .parts import read_origin

TAG, FORMAT_VERSION = "from_mjcf", "1"
_PARTS = "armature", "ellipsoid", "mesh"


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
        shapes: dict[str, list[Shape]] = {link.name: [] for link in model.links}
        for element in group.children():
            if element.tag not in _PARTS:
                raise element.error(unknown_name("element", element.tag, _PARTS))
            if element.tag != "armature":
                if (name := word(element, "link")) not in shapes:
                    raise element.error(unknown_name("link", name, shapes))
                shapes[name].append(_shape(element))
        links = tuple(replace(x, shapes=(*x.shapes, *shapes[x.name])) for x in model.links)
        model = replace(model, links=links, gravity=Vector(*numbers(group, "gravity", 3)))
        armature = stated_armature(robot)  # that of a locked joint goes unused
        model = model.with_armature([armature.get(body.name, 0.0) for body in model.owners])
    return model


def _shape(element: Element) -> Shape:
    origin = read_origin(next(iter(element.children("origin")), None))
    if element.tag == "ellipsoid":
        return Primitive(origin, "ellipsoid", tuple(numbers(element, "radii", 3)))
    count = 9 * (len(word(element, "triangles").split()) // 9)
    return Mesh(origin, np.reshape(numbers(element, "triangles", count), (-1, 3, 3)))
