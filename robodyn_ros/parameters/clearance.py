"""The parameters of clearance, and the room that they leave an arm."""

import warnings
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..codegen import Array
from ..description.srdf import disabled_pairs
from ..errors import ArgumentError, RobodynWarning
from ..geometry.cover import cover_of, tool_spheres_of
from ..geometry.obstacles import SPHERE, obstacles_of, rows_of, sphere_of
from ..geometry.sampling import sampled_positions
from ..geometry.table import Layout
from ..robot.room import UNCHECKED, Room
from .arm import Arm
from .declarations import Flag, Number, Numbers, Text, parameter

MAX_OBSTACLES = 64
MARGIN, LEAST_MARGIN = 0.01, 0.001  # m


def _rows(count: str, thing: str) -> Numbers:
    return Numbers(words=f"{count} numbers for each {thing}")


@dataclass(frozen=True)
class Clearance:
    self_collision: bool | None = parameter(
        None, Flag(), "Whether the arm keeps clear of itself. Default: only if an SRDF is given."
    )
    srdf: str = parameter(
        "", Text(), "A file with the pairs of links not to check. Default: they are sampled."
    )
    planes: tuple[float, ...] = parameter(
        (),
        _rows("six", "plane"),
        "To keep clear of: a point and the outward normal of each, in the root's frame.",
        live=True,
    )
    boxes: tuple[float, ...] = parameter(
        (),
        _rows("nine", "box"),
        "Likewise: the centre, the size, and roll, pitch and yaw of each.",
        live=True,
    )
    spheres: tuple[float, ...] = parameter(
        (), _rows("four", "sphere"), "Likewise: the centre and the radius of each.", live=True
    )
    margin: float | None = parameter(
        None, Number(0, 1), f"The distance that is kept, in m. Default: {MARGIN}.", live=True
    )
    tool_spheres: tuple[float, ...] = parameter(
        (),
        _rows("four", "sphere"),
        "Around a tool that the description lacks: the centre of each in the tool frame, and its "
        "radius.",
    )
    exempt_tool: bool = parameter(
        False,
        Flag(),
        "Whether the tool may touch obstacles, with all that is fixed to it and its fingers.",
        live=True,
    )

    @property
    def checks_itself(self) -> bool:
        return bool(self.srdf) if self.self_collision is None else self.self_collision

    @property
    def is_on(self) -> bool:
        given = self.checks_itself, self.planes, self.boxes, self.spheres, self.tool_spheres
        return any(given) or self.margin is not None

    def after(self, old: "Clearance") -> "Clearance":
        """For a running controller, in which it stays on or off."""
        if self.is_on and not old.is_on:
            raise ArgumentError(
                "clearance was off at the start, so the step has no code for it: start the "
                "controller with clearance.margin or an obstacle set"
            )
        return replace(self, margin=MARGIN) if old.is_on and not self.is_on else self


@lru_cache(maxsize=8)
def room_of(arm: Arm, given: Clearance) -> Room | None:
    """None if clearance is off. Two bodies that are always close keep half of their distance."""
    if not given.is_on:
        return None
    try:
        obstacles = obstacles_of(given.planes, given.boxes, given.spheres)
        for row in rows_of(given.tool_spheres, "tool_spheres", *SPHERE):
            sphere_of(*row)
    except ArgumentError as error:
        raise ArgumentError(f"clearance: {error}") from None
    if (count := len(obstacles.names)) > MAX_OBSTACLES:
        raise ArgumentError(
            f"clearance has {count} obstacles, and the limit is {MAX_OBSTACLES}: put one box "
            "around several"
        )
    layout = _layout(arm, given.checks_itself, given.srdf, given.tool_spheres)
    margin = MARGIN if given.margin is None else given.margin
    own, exposed = len(layout.cover.pairs), np.full(len(layout.exposed), 2.0 * margin)
    if given.exempt_tool:
        tool = arm.model.link(arm.require_tool("clearance.exempt_tool")).body
        exposed[[tool in arm.model.lineage(layout.bodies[k]) for k in layout.exposed]] = UNCHECKED
    widest = np.append(np.full(own, UNCHECKED), np.tile(exposed, count))
    usual = _farthest(Room(arm.robot._compiled, layout, obstacles, widest))
    usual[:own] = [pair.usual for pair in layout.cover.pairs]
    margins = np.maximum(np.minimum(usual / 2, margin), LEAST_MARGIN)
    margins[own:][widest[own:] == UNCHECKED] = UNCHECKED
    return Room(arm.robot._compiled, layout, obstacles, margins)


@lru_cache(maxsize=8)
def _layout(arm: Arm, itself: bool, srdf: str, tool_spheres: tuple[float, ...]) -> Layout:
    """Once, so that no file is read again while the arm runs."""
    model = arm.model
    if model.closures:
        raise ArgumentError("closed loops rule out clearance in the controller")
    added = {arm.require_tool("clearance.tool_spheres"): tool_spheres} if tool_spheres else {}
    disabled = disabled_pairs(srdf, arm.robot.link_names) if srdf else frozenset()
    cover = cover_of(model, disabled if itself else None, tool_spheres_of(model, added))
    for doubt in cover.doubts():
        warnings.warn(f"clearance: {doubt}", RobodynWarning, stacklevel=2)
    return Layout(model, cover)


def _farthest(room: Room) -> Array:
    """How far each pair gets apart in random poses, if it stays inside its margin in the first."""
    q, found = sampled_positions(room.layout.model), np.full(len(room.margins), np.inf)
    for pair in np.flatnonzero(room.yielding_to(q[0]).margins < room.margins):
        alone = np.where(np.arange(len(found)) == pair, 0.0, UNCHECKED)
        found[pair] = replace(room, margins=alone).least(q)[:, 0].max()
        if found[pair] < 0:
            link, obstacle = room.layout.names(room.obstacles, int(pair))
            words = (
                f"clearance: the cover of {link} overlaps {obstacle} in every pose, which may "
                "block the arm. Move that obstacle away from the link"
            )
            warnings.warn(words, RobodynWarning, stacklevel=2)
    return found
