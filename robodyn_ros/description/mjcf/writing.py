"""The URDF that is being written, and the names in it."""

import math
from itertools import count
from typing import Any

import numpy as np

from ...spatial import Transform, Vector, rotation
from ..document import Element
from ..extension import FORMAT_VERSION, TAG
from ..frames import plain, snapped
from ..warnings import Doubt, Kind
from .compiling import mujoco


def pose(position: Any, wxyz: Any = (1.0, 0.0, 0.0, 0.0)) -> Transform:
    R = rotation.matrix_of(np.roll(wxyz, -1).tolist())
    return Transform(R, Vector(*np.asarray(position).tolist()))


def _unused(name: str, taken: set[str]) -> str:
    free = next(x for k in count(1) if (x := name + f"_{k}" * (k > 1)) not in taken)
    taken.add(free)
    return free


class Writer:
    """MuJoCo's bodies and joints keep their names. What has none, or is added, gets a new one."""

    def __init__(self, model: Any, file: str, doubts: list[Doubt]) -> None:
        self.model, self._file, self.doubts = model, file, doubts
        self.robot = self.add(None, "robot", name=model.names.split(b"\0")[0].decode())
        gravity = model.opt.gravity * self.enabled("GRAVITY")
        self.extension = self.add(self.robot, TAG, version=FORMAT_VERSION, gravity=gravity)
        bodies = [model.body(k).name for k in range(model.nbody)]
        joints = [model.joint(k).name for k in range(model.njnt)]
        sites = [model.site(k).name for k in range(model.nsite)]
        self._link_names, self._joint_names = {*bodies, *sites}, {*joints}
        self.bodies = [name or self.link_name(f"body_{k}") for k, name in enumerate(bodies)]
        self.joints = [
            name or _unused(f"{self.bodies[body]}_joint", self._joint_names)
            for name, body in zip(joints, model.jnt_bodyid, strict=True)
        ]
        self.links: dict[str, Element] = {}

    def enabled(self, *flags: str) -> bool:
        """Whether the file's <flag> leaves all of these on."""
        bits = (int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}", 0)) for flag in flags)
        return not any(self.model.opt.disableflags & bit for bit in bits)

    def omit(self, element: str, name: str, detail: str) -> None:
        self.doubts.append(Doubt(Kind.NOT_MODELLED, element, name, detail))

    def link_name(self, wish: str) -> str:
        return _unused(wish, self._link_names)

    def add(self, parent: Element | None, tag: str, /, **values: Any) -> Element:
        element = Element(tag, {name: _words(value) for name, value in values.items()})
        element.file = self._file
        if parent is not None:
            parent.append(element)
        return element

    def add_origin(self, parent: Element, X: Transform) -> None:
        X = snapped(X)
        yaw = math.atan2(plain(X.rotation.y.x), plain(X.rotation.x.x))
        # From what the yaw leaves, which is exact at a pitch of a right angle too.
        x, y, z = (np.array([*row]) for row in rotation.about_z(-yaw) @ X.rotation)
        rpy = math.atan2(-y[2], y[1]), math.atan2(-z[0], x[0]), yaw
        self.add(parent, "origin", xyz=[*X.translation], rpy=rpy)

    def add_link(self, name: str) -> None:
        self.links[name] = self.add(self.robot, "link", name=name)

    def add_joint(self, name: str, kind: str, parent: str, child: str, X: Transform) -> Element:
        """With its child link."""
        self.add_link(child)
        joint = self.add(self.robot, "joint", name=name, type=kind)
        self.add(joint, "parent", link=parent)
        self.add(joint, "child", link=child)
        self.add_origin(joint, X)
        return joint

    def add_frame(self, name: str, parent: str, X: Transform) -> str:
        self.add_joint(_unused(f"{name}_fixed", self._joint_names), "fixed", parent, name, X)
        return name


def _words(value: Any) -> str:
    if isinstance(value, str):
        return value
    return " ".join(repr(x + 0.0) for x in np.asarray(value, dtype=float).ravel().tolist())
