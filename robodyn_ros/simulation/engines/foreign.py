"""What MuJoCo and Gazebo share: the description as they get it, and the map of their joints.

Each reads the URDF with its own parser, so that a fault in ours shows as a difference.
"""

from collections.abc import Mapping
from xml.etree import ElementTree

import numpy as np

from ...codegen import Array
from ...description.document import parse, serialise
from ...errors import ArgumentError
from ...parameters.arm import payload_tensor
from .engine import World

_KEPT = {
    "robot": ("link", "joint"),
    "link": ("inertial",),
    "joint": ("origin", "parent", "child", "axis", "limit"),
}
_UNLIMITED = {"effort": "1e12", "velocity": "1e12"}  # the plant limits the efforts itself
_ENTRIES = [(f"i{'xyz'[r]}{'xyz'[c]}", r, c) for r in range(3) for c in range(r, 3)]


def refuse_lacking(world: World, wishes: Mapping[str, object]) -> None:
    """`wishes` has words for each option that the engine lacks, and whether it is asked for."""
    kinds = {f"{b.joint.name} joints ({b.name})": b.joint.nq > 1 for b in world.arm.model.bodies}
    neither = {
        "closed loops": world.arm.model.closures,
        "inertias": world.settings.inertias,
        "gears.*": world.gearing.springs,
        "friction.breakaway": world.gearing.breakaway,
    }
    for words, wanted in {**kinds, **neither, **wishes}.items():
        if wanted:
            raise ArgumentError(f"engine {world.settings.engine} does not offer {words}")


def engine_urdf(world: World) -> ElementTree.Element:
    """Without geometry, mimics and plugins, and with the plant's masses, damping and friction."""
    root = ElementTree.fromstring(serialise(parse(world.arm.description, "robot_description")))
    for element in [root, *root]:
        element[:] = [child for child in element if child.tag in _KEPT.get(element.tag, ())]
    scale = world.settings.mass_scale
    for element in [*root.iter("mass"), *root.iter("inertia")]:
        for name in ("value", *(name for name, _, _ in _ENTRIES)):
            if name in element.attrib or (element.tag, name[0]) == ("inertia", "i"):
                element.set(name, repr(scale * float(element.get(name, 0))))
    model = world.arm.model
    for joint in root.findall("joint"):
        for limit in joint.findall("limit"):
            limit.attrib.update(_UNLIMITED)
        if joint.get("name") in model.joint_names:  # a leader has those of its mimics too
            at = model.v_indices[model.joint(joint.attrib["name"])][0]
            resistance = {"damping": world.damping[at], "friction": world.friction[at]}
            _add(joint, "dynamics", **resistance)
    if not any(link.get("name") == model.links[0].name for link in root.findall("link")):
        _add(root, "link", name=model.links[0].name)
    _add_payload(root, world)
    return root


def fix(root: ElementTree.Element, parent: str, child: str) -> None:
    joint = _add(root, "joint", name=f"robodyn_fixed_{child}", type="fixed")
    _add(joint, "parent", link=parent)
    _add(joint, "child", link=child)


def _add_payload(root: ElementTree.Element, world: World) -> None:
    payload, tensor = world.settings.payload, payload_tensor(world.settings.payload)
    if payload.mass or tensor.any():
        inertial = _add(_add(root, "link", name="robodyn_payload"), "inertial")
        _add(inertial, "origin", xyz=" ".join(map(repr, payload.com)))
        _add(inertial, "mass", value=payload.mass)
        _add(inertial, "inertia", **{name: tensor[r, c] for name, r, c in _ENTRIES})
        fix(root, world.arm.require_tool("a payload"), "robodyn_payload")


def _add(parent: ElementTree.Element, tag: str, /, **attributes: object) -> ElementTree.Element:
    return ElementTree.SubElement(parent, tag, {k: str(v) for k, v in attributes.items()})


class Tree:
    """An engine has a coordinate for each joint, mimics included: q_tree = G q + offset."""

    def __init__(self, world: World) -> None:
        model = world.arm.model
        self.names = [body.name for body in model.bodies]
        self.own = np.array(model.independent)
        self.offset = np.array(model.joint_positions([0.0] * model.nq), dtype=float).ravel()
        self.G = np.array([model.joint_rates(unit) for unit in np.eye(model.nv).tolist()])[..., 0].T

    def positions(self, q: Array) -> Array:
        spread: Array = self.G @ q + self.offset
        return spread
