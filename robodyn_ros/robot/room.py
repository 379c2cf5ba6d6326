"""The room that a robot has: the least distance beyond a margin, of any pair that is checked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from ..codegen import Array
from ..geometry.obstacles import Obstacles
from ..geometry.search import Search
from ..geometry.table import Layout
from ..model import Model
from ..scalar import Scalars
from ..scalar.memory import Memory
from .compiled import CompiledModel
from .kernels import Recipe, quaternion_starts, with_rotations_checked

UNCHECKED = -1e5  # m; the margin of a pair that is passed over
_ROUNDING = 1e-9  # m


def _recipe(model: Model, bodies: tuple[int, ...]) -> Recipe:
    def least_room(m: Model, table: Memory, q: Scalars) -> list[Scalars]:
        return [Search(m, q, bodies, table).least_room()]

    return Recipe(least_room, {"q": (model.nq,)}, [(2,)], table=True)


@dataclass(frozen=True, eq=False)
class Room:
    compiled: CompiledModel
    layout: Layout
    obstacles: Obstacles
    margins: Array  # for each pair

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "least"}

    @cached_property
    def table(self) -> Array:
        return self.layout.table(self.obstacles, self.margins)

    @cached_property
    def least(self) -> Callable[..., Array]:
        """From q to the room and the number of its pair, or else to infinity and -1."""
        call = self.compiled.bind(_recipe, self.layout.bodies, settings=self.table.tolist())
        return with_rotations_checked(call, quaternion_starts(self.compiled.model))

    def names(self, pair: float) -> tuple[str, str] | None:
        return self.layout.names(self.obstacles, int(pair)) if pair >= 0 else None

    def yielding_to(self, q: Array) -> Room:
        """Where a pair is inside its margin at `q`, the margin becomes its distance there."""
        room = self
        while (found := room.least(q))[0] < 0:
            margins = room.margins.copy()
            margins[int(found[1])] += found[0] - _ROUNDING
            room = replace(self, margins=margins)
        return room
