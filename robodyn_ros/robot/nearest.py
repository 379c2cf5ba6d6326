"""The two bodies that are nearest, for reports and pictures."""

from dataclasses import replace
from typing import NamedTuple, cast

import numpy as np

from ..codegen import Array
from ..geometry import capsules
from ..geometry.search import Search
from ..geometry.solids import matrix_of
from ..kinematics.forward import body_poses
from ..scalar.memory import Floats
from .room import UNCHECKED, Room


class Nearest(NamedTuple):
    distance: float
    pair: int
    names: tuple[str, str]

    def __str__(self) -> str:
        return f"{1e3 * self.distance:.0f} mm between {' and '.join(self.names)}"


class Distances:
    """Of the pairs that `room` checks, without their margins."""

    def __init__(self, room: Room) -> None:
        self.room, own = room, np.arange(len(room.margins)) < len(room.layout.cover.pairs)
        checked = room.margins != UNCHECKED
        self._kinds = [
            replace(room, margins=np.where(checked & x, 0.0, UNCHECKED)) for x in (own, ~own)
        ]

    def nearest(self, q: Array) -> list[Nearest | None]:
        """Of two links, and of a link and an obstacle."""
        found = (room.least(q).tolist() for room in self._kinds)
        return [
            Nearest(x, int(pair), names) if x < -UNCHECKED / 2 and names else None
            for x, pair in found
            for names in [self.room.names(pair)]
        ]

    def line(self, q: Array, nearest: Nearest) -> Array:
        """The two points that have this distance. It runs the search on floats."""
        layout, model = self.room.layout, self.room.compiled.model
        search = Search(model, q.tolist(), layout.bodies, Floats(self.room.table))
        pair = next(x for x in search.pairs() if x.number == nearest.pair)
        found = next(search.nearest(pair, nearest.distance + 1e-6))
        point, normal = (np.array([*x], dtype=float) for x in found[1:])
        part = layout.cover.parts[int(cast(float, pair.first))]
        placed = capsules.moved(part.capsules, matrix_of(body_poses(model, q.tolist())[part.body]))
        radius = placed[capsules.to_segments(placed, point[None]).argmin(), 6]
        ends: Array = point - np.outer([radius, radius + nearest.distance], normal)
        return ends
