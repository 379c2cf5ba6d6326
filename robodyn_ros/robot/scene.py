"""Scene: how far a robot is from itself and from known obstacles."""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..description.srdf import disabled_pairs
from ..errors import ArgumentError, RobodynWarning
from ..geometry.cover import cover_of, tool_spheres_of
from ..geometry.obstacles import Obstacles, obstacles_of
from ..geometry.table import Layout
from ..model import Model
from .compiled import CompiledModel
from .room import Room

if TYPE_CHECKING:
    from .robot import Robot

Rows: TypeAlias = ArrayLike | Sequence[Any]


class Scene:
    """A robot among obstacles. Immutable, safe to share between threads, and picklable.

    Each link is covered by capsules that contain its collision geometry, so distances err on the
    small side. Obstacles are in the root's frame, as rows or as one flat list: a plane is a point
    and its outward normal, a box is its centre, size, and roll, pitch and yaw, and a sphere is its
    centre and radius. `tool_spheres` adds spheres to links, by name and in their frames.
    """

    def __init__(
        self,
        robot: Robot,
        srdf: str | os.PathLike[str] | None = None,
        self_collision: bool = True,
        planes: Rows = (),
        boxes: Rows = (),
        spheres: Rows = (),
        *,
        tool_spheres: Mapping[str, Rows] | None = None,
    ) -> None:
        if not isinstance(getattr(robot, "_compiled", None), CompiledModel):
            raise ArgumentError(f"robot must come from rd.load, and not be {robot!r:.60}")
        if self_collision not in (True, False):
            raise ArgumentError(f"self_collision must be True or False, not {self_collision!r}")
        model, obstacles = robot._compiled.model, obstacles_of(planes, boxes, spheres)
        disabled = frozenset() if srdf is None else disabled_pairs(srdf, robot.link_names)
        tools = tool_spheres_of(model, {} if tool_spheres is None else tool_spheres)
        cover = cover_of(model, disabled if self_collision else None, tools)
        self._room = _without_margins(robot._compiled, Layout(model, cover), obstacles)
        for doubt in cover.doubts():
            warnings.warn(doubt, RobodynWarning, stacklevel=2)

    def __repr__(self) -> str:
        room, cover = self._room, self._room.layout.cover
        return (
            f"<Scene of {room.compiled.model.name!r}: {cover.size} capsules, "
            f"{len(cover.pairs)} pairs of links, {len(room.obstacles.names)} obstacles>"
        )

    def with_obstacles(self, planes: Rows = (), boxes: Rows = (), spheres: Rows = ()) -> Scene:
        """With these in place of all the present ones. Nothing is compiled."""
        scene, obstacles = copy.copy(self), obstacles_of(planes, boxes, spheres)
        scene._room = _without_margins(self._room.compiled, self._room.layout, obstacles)
        return scene

    def distance(self, q: ArrayLike) -> Any:
        """The least distance in m, which is negative in collision: a float, or an array for a
        batch. It is infinite if there is nothing to check."""
        found = self._room.least(q)
        return found[0] if found.ndim == 1 else found[:, 0].copy()

    def nearest(self, q: ArrayLike) -> Any:
        """The two names that have the least distance: a link, and then another or an obstacle, such
        as "boxes[0]". It is None if there is nothing to check. A batch gives a list."""
        found = self._room.least(q)
        pairs = [*map(self._room.names, found.reshape(-1, 2)[:, 1])]
        return pairs[0] if found.ndim == 1 else pairs


def _without_margins(compiled: CompiledModel, layout: Layout, obstacles: Obstacles) -> Room:
    return Room(compiled, layout, obstacles, np.zeros(layout.pairs(len(obstacles.names))))


def free_in(scene: Scene, model: Model) -> Callable[[Array], Any]:
    """Whether a configuration of `model` is free."""
    if not isinstance(scene, Scene):
        raise ArgumentError(f"scene must be a Scene, not {scene!r:.60}")
    own = scene._room.compiled.model
    if own is not model and _skeleton(own) != _skeleton(model):
        raise ArgumentError(
            f"the scene is of {own.name!r}, whose joints are not those of this frame's robot; make "
            "the scene from the same robot"
        )
    return lambda q: scene.distance(q) > 0


def _skeleton(model: Model) -> list[object]:
    return [(body.parent, body.joint, body.placement, body.mimic) for body in model.bodies]
