"""A robot's looks in a viser scene: its own shapes, and rods for the bodies that have none."""

from pathlib import Path
from typing import Any

import numpy as np

from ..codegen import Array
from ..description.frames import with_z_along
from ..description.visuals import Visual, visuals_of
from ..model import WORLD
from ..motion.poses import pose_of
from ..parameters.arm import Arm
from ..spatial import Transform

_ROD, _HUB = (190, 195, 205), (70, 80, 100)


def placed(X: Array | Transform) -> tuple[Array, Array]:
    """As viser takes it: xyz, and wxyz."""
    pose = pose_of(np.reshape(np.array(X.homogeneous()), (4, 4)) if isinstance(X, Transform) else X)
    return pose[:3], np.roll(pose[3:], 1)


def skeleton(arm: Arm, q: Array) -> Array:
    """Lines from each joint to its parent, and to the tool."""
    points, tool = arm.body_poses(q)[:, :3, 3], arm.model.link(arm.require_tool("the viewer"))
    lines = [(points[body.parent], points[i]) for i, body in enumerate(arm.model.bodies)]
    return np.array([*lines, (points[tool.body], arm.pose(tool.name, q)[:3, 3])])


def add_shapes(scene: Any, arm: Arm, source: Path, radius: float) -> list[Any]:
    """Returns a frame for each body, and last the world's. Names in the scene are numbers, since
    viser reads a slash in one as a step down."""
    model, bodies = arm.model, [*range(len(arm.model.bodies)), WORLD]
    frames, drawn = [scene.add_frame(f"/robot/{i}", show_axes=False) for i in bodies], set()
    for k, visual in enumerate(visuals_of(arm.description, source)):
        link = model.link(visual.link)
        if _add_visual(scene, f"/robot/{link.body}/{k}", visual, link.placement @ visual.origin):
            drawn.add(link.body)
    for i in set(bodies) - drawn:
        ends = [body.placement.translation for body in model.bodies if body.parent == i]
        ends += [link.placement.translation for link in model.links if link.body == i != WORLD]
        scene.add_cylinder(f"/robot/{i}/hub", 1.4 * radius, 3 * radius, _HUB)
        for k, end in enumerate(ends):
            if (length := float(np.linalg.norm(axis := np.array([*end], dtype=float)))) > radius:
                position, wxyz = placed(Transform(with_z_along(axis.tolist()).rotation, end * 0.5))
                scene.add_cylinder(
                    f"/robot/{i}/rod{k}", radius, length, _ROD, position=position, wxyz=wxyz
                )
    return frames


def _add_visual(scene: Any, name: str, visual: Visual, X: Transform) -> bool:
    import trimesh

    where = dict(zip(("position", "wxyz"), placed(X), strict=True))
    colour = tuple(int(255 * min(max(x, 0.0), 1.0)) for x in visual.colour[:3])
    if visual.kind == "box":
        scene.add_box(name, colour, tuple(visual.size), **where)
    elif visual.kind == "cylinder":
        scene.add_cylinder(name, *visual.size, colour, **where)
    elif visual.kind == "sphere":
        scene.add_icosphere(name, *visual.size, colour, **where)
    else:
        try:
            loaded = trimesh.load_scene(visual.file)
            if loaded.units:  # COLLADA states its own
                loaded = loaded.convert_units("meters")
            mesh = loaded.to_mesh().apply_scale(visual.size)
        except Exception:  # each format's reader has errors of its own
            return False
        if not len(mesh.faces):
            return False
        if mesh.visual.defined:
            scene.add_mesh_trimesh(name, mesh, **where)
        else:
            scene.add_mesh_simple(
                name, mesh.vertices, mesh.faces, color=colour, flat_shading=True, **where
            )
    return True
