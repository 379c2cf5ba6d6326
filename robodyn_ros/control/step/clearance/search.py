"""The search of geometry/, in terms of the driven joints."""

from collections.abc import Callable

from ....codegen.records import memory_of
from ....dynamics.driven import Driven
from ....geometry.distances import Separation
from ....geometry.search import Pair, Search
from ....scalar import Scalar, Scalars
from ..context import Context


class ArmSearch(Search):
    def __init__(self, c: Context, q: Scalars) -> None:
        self._arm = Driven(c.model, c.structure.joints, c.state.stream.posture, q)
        table = memory_of(c.settings.clearance, "table")
        super().__init__(c.model, self._arm.whole, c.structure.clearance.bodies, table)

    def speeds(self, v: Scalars) -> Callable[[Pair], Scalar]:
        return super().speeds(self._arm.rates(v, [0.0] * len(v))[0])

    def row(self, pair: Pair, found: Separation) -> Scalars:
        """The distance grows at this times the joints' velocity."""
        return self._arm.reduced(self.gradient(pair, found))
