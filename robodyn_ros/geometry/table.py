"""A cover among obstacles, as the one table of numbers that the search reads. It has, in order:

    the header     where the last five of these start, and how many parts are exposed
    for each part  its hull, and where its capsules start and end
    the capsules   in the frames of their bodies
    the pairs      two parts, and the number of that pair
    the exposed    a part that is checked against obstacles, and its pair's number with the first
    the carriers   for each part and last for the world, a flag for each joint that moves it
    the obstacles  as obstacles.py has them
    the margins    for each pair

Pairs are numbered: first those of two parts, and then each exposed part with each obstacle in turn.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..model import WORLD, Model
from ..scalar import Scalar
from . import capsules
from .cover import Cover
from .obstacles import Obstacles

CAPSULE, PART = 8, 10


class Header(NamedTuple):
    pairs: Scalar
    exposed: Scalar
    carriers: Scalar
    obstacles: Scalar
    margins: Scalar
    per_obstacle: Scalar


HEADER = len(Header._fields)


@dataclass(frozen=True, eq=False)
class Layout:
    """What does not change with the obstacles."""

    model: Model
    cover: Cover

    @cached_property
    def bodies(self) -> tuple[int, ...]:
        return tuple(part.body for part in self.cover.parts)

    @cached_property
    def exposed(self) -> list[int]:
        """The outer parts are the likeliest to be nearest, which lets the others be passed over."""
        return [k for k, body in enumerate(self.bodies) if body != WORLD][::-1]

    def pairs(self, obstacles: int) -> int:
        return len(self.cover.pairs) + obstacles * len(self.exposed)

    def names(self, obstacles: Obstacles, pair: int) -> tuple[str, str]:
        parts, own = self.cover.parts, self.cover.pairs
        if pair < len(own):
            return parts[own[pair].first].name, parts[own[pair].second].name
        obstacle, k = divmod(pair - len(own), len(self.exposed))
        return parts[self.exposed[k]].name, obstacles.names[obstacle]

    def table(self, obstacles: Obstacles, margins: Array) -> Array:
        starts, rows = self._rows
        header = [*starts, starts[-1] + len(obstacles.table), len(self.exposed)]
        return np.concatenate([header, rows, obstacles.table, margins])

    @cached_property
    def _rows(self) -> tuple[list[int], Array]:
        cover, heads, rows = self.cover, [], []
        at = HEADER + PART * len(cover.parts)
        for part in cover.parts:
            rows.append(capsules.centred(part.capsules).ravel())
            heads.append([*capsules.centred(part.hull), at, at := at + len(rows[-1])])
        pairs = np.ravel([(x.first, x.second, k) for k, x in enumerate(cover.pairs)])
        exposed = np.ravel([(i, k) for k, i in enumerate(self.exposed, len(cover.pairs))])
        joints = range(len(self.model.bodies))
        carriers = np.ravel(
            [np.isin(joints, [*self.model.lineage(body)]) for body in (*self.bodies, WORLD)]
        )
        starts = np.cumsum([at, len(pairs), len(exposed), len(carriers)]).tolist()
        return starts, np.concatenate([*heads, *rows, pairs, exposed, carriers])
