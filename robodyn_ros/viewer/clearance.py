"""The cover, the obstacles and the nearest pairs, in a viser scene."""

from typing import Any

import numpy as np

from ..codegen import Array
from ..description.frames import from_roll_pitch_yaw, with_z_along
from ..geometry import capsules
from ..geometry.cover import Cover
from ..geometry.solids import matrix_of
from ..parameters.arm import Arm
from ..parameters.clearance import Clearance, room_of
from ..robot.nearest import Distances
from ..spatial import Transform, Vector
from .shapes import placed

_COVER, _OBSTACLE, _LINE = (70, 190, 210), (60, 170, 70), (200, 30, 200)


class ClearanceView:
    """It adds nothing to the page until it is given clearance that is on."""

    def __init__(self, server: Any, size: float) -> None:
        self._scene, self._gui, self._size = server.scene, server.gui, size
        self._distances: Distances | None = None
        self._cover: Cover | None = None
        self._parts: list[Any] = []
        self._obstacles: list[Any] = []

    def configure(self, arm: Arm, given: Clearance) -> None:
        room = room_of(arm, given)
        self._distances = Distances(room) if room else None
        for handle in self._obstacles:
            handle.remove()
        self._obstacles = self._add_obstacles(given)
        if room and not self._cover:
            self._text = self._gui.add_text("Clearance", "", multiline=True, disabled=True)
            self._shown = self._gui.add_checkbox("Cover", True)
            self._lines = self._scene.add_line_segments(
                "/nearest",
                np.zeros((1, 2, 3)),
                _LINE,
                thickness=0.006 * self._size,
                thickness_units="world",
            )
        if room and room.layout.cover is not self._cover:
            self._cover = room.layout.cover
            self._add_cover(self._cover)

    def show(self, q: Array) -> None:
        if not self._cover:
            return
        distances = self._distances
        pairs = sorted(filter(None, distances.nearest(q))) if distances else []
        self._text.value, self._lines.visible = "\n".join(map(str, pairs)), bool(pairs)
        if distances and pairs:
            self._lines.points = np.array([distances.line(q, x) for x in pairs])
        for handle in self._parts:
            handle.visible = self._shown.value

    def _add_cover(self, cover: Cover) -> None:
        import trimesh

        for handle in self._parts:
            handle.remove()
        self._parts = []
        for k, part in enumerate(cover.parts):
            mesh = trimesh.util.concatenate(
                [
                    trimesh.creation.capsule(2 * x[6], x[7], [8, 8], matrix_of(_along(x[:6])))
                    for x in capsules.centred(part.capsules)
                ]
            )
            name, triangles = f"/robot/{part.body}/cover{k}", (mesh.vertices, mesh.faces)
            self._parts.append(
                self._scene.add_mesh_simple(name, *triangles, color=_COVER, opacity=0.25)
            )

    def _add_obstacles(self, given: Clearance) -> list[Any]:
        def looks(X: Transform) -> dict[str, object]:
            position, wxyz = placed(X)
            return {"color": _OBSTACLE, "opacity": 0.4, "position": position, "wxyz": wxyz}

        scene, handles = self._scene, []
        for k, x in enumerate(np.reshape(given.planes, (-1, 6))):
            normal = x[3:] / np.linalg.norm(x[3:])
            X, size = _along(np.append(normal * (normal @ x[:3]), normal)), 1.5 * self._size
            handles.append(scene.add_box(f"/planes/{k}", dimensions=(size, size, 1e-3), **looks(X)))
        for k, x in enumerate(np.reshape(given.boxes, (-1, 9))):
            X = Transform(from_roll_pitch_yaw(*x[6:]), Vector(*x[:3]))
            handles.append(scene.add_box(f"/boxes/{k}", dimensions=tuple(x[3:6]), **looks(X)))
        for k, x in enumerate(np.reshape(given.spheres, (-1, 4))):
            X = Transform(translation=Vector(*x[:3]))
            handles.append(scene.add_icosphere(f"/spheres/{k}", x[3], **looks(X)))
        return handles


def _along(x: Array) -> Transform:
    """From a point and the z axis."""
    return Transform(with_z_along(x[3:].tolist()).rotation, Vector(*x[:3]))
