"""Scene: how far a robot is from itself and from known obstacles."""

from __future__ import annotations

import copy
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..description.srdf import disabled_pairs
from ..errors import ArgumentError, RobodynWarning
from ..geometry import search
from ..geometry.cover import cover_of, tool_spheres_of
from ..geometry.obstacles import obstacles_of
from ..model import Model
from ..scalar import Scalars
from ..scalar.memory import Memory
from .compiled import CompiledModel
from .kernels import Recipe, quaternion_starts, with_rotations_checked

if TYPE_CHECKING:
    from .robot import Robot

Rows: TypeAlias = ArrayLike | Sequence[Any]


def _recipe(model: Model, bodies: tuple[int, ...]) -> Recipe:
    def nearest(m: Model, table: Memory, q: Scalars) -> list[Scalars]:
        cover, obstacles = table.at(1.0), table.at(table.read(0))
        return [search.nearest(m, q, bodies, cover, obstacles)]

    return Recipe(nearest, {"q": (model.nq,)}, [(3,)], table=True)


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
        self._compiled, model = robot._compiled, robot._compiled.model
        self._obstacles = obstacles_of(planes, boxes, spheres)
        disabled = frozenset() if srdf is None else disabled_pairs(srdf, robot.link_names)
        tools = tool_spheres_of(model, {} if tool_spheres is None else tool_spheres)
        self._cover = cover_of(model, disabled if self_collision else None, tools)
        self._table = search.table_of(self._cover)
        for doubt in self._cover.doubts():
            warnings.warn(doubt, RobodynWarning, stacklevel=2)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_nearest"}

    def __repr__(self) -> str:
        count = sum(len(part.capsules) for part in self._cover.parts)
        return (
            f"<Scene of {self._compiled.model.name!r}: {count} capsules, "
            f"{len(self._cover.pairs)} pairs of links, {len(self._obstacles.names)} obstacles>"
        )

    def with_obstacles(self, planes: Rows = (), boxes: Rows = (), spheres: Rows = ()) -> Scene:
        """With these in place of all the present ones. Nothing is compiled."""
        scene = copy.copy(self)
        scene._obstacles = obstacles_of(planes, boxes, spheres)
        return scene

    def distance(self, q: ArrayLike) -> Any:
        """The least distance in m, which is negative in collision: a float, or an array for a
        batch. It is infinite if there is nothing to check."""
        found = self._nearest(q)
        return found[0] if found.ndim == 1 else found[:, 0].copy()

    def nearest(self, q: ArrayLike) -> Any:
        """The two names that have the least distance: a link, and then another or an obstacle, such
        as "boxes[0]". It is None if there is nothing to check. A batch gives a list."""
        names = [*(part.name for part in self._cover.parts), *self._obstacles.names]
        found = self._nearest(q)
        numbers = found.reshape(-1, 3)[:, 1:].astype(int).tolist()
        pairs = [(names[i], names[j]) if i >= 0 else None for i, j in numbers]
        return pairs[0] if found.ndim == 1 else pairs

    @cached_property
    def _nearest(self) -> Callable[..., Array]:
        tables = np.concatenate([[1 + len(self._table)], self._table, self._obstacles.table])
        bodies = tuple(part.body for part in self._cover.parts)
        call = self._compiled.bind(_recipe, bodies, settings=tables.tolist())
        return with_rotations_checked(call, quaternion_starts(self._compiled.model))


def free_in(scene: Scene, model: Model) -> Callable[[Array], Any]:
    """Whether a configuration of `model` is free."""
    if not isinstance(scene, Scene):
        raise ArgumentError(f"scene must be a Scene, not {scene!r:.60}")
    own = scene._compiled.model
    if own is not model and _skeleton(own) != _skeleton(model):
        raise ArgumentError(
            f"the scene is of {own.name!r}, whose joints are not those of this frame's robot; make "
            "the scene from the same robot"
        )
    return lambda q: scene.distance(q) > 0


def _skeleton(model: Model) -> list[object]:
    return [(body.parent, body.joint, body.placement, body.mimic) for body in model.bodies]
