"""How the least squares weigh m against rad, and the tool's position against its orientation."""

from collections.abc import Sequence

from ....scalar import Scalar, Scalars, dot, sqrt
from ..context import Context

_SECOND = 0.01  # the orientation's weight, on an arm that cannot give both


class Weights:
    def __init__(self, c: Context) -> None:
        model, length = c.model, c.settings.servo.length
        chain = {*model.lineage(model.link(c.structure.tool).body)} if c.structure.tool else set()
        self.in_chain = [i in chain for i in c.structure.joints]
        self.turning = 1.0 if sum(self.in_chain) >= 6 else _SECOND
        self.task: Scalars = [1.0] * 3 + [self.turning * length] * 3
        turns = [model.bodies[i].joint.periodic for i in c.structure.joints]
        self.joints: Scalars = [1.0 if x else length * length for x in turns]  # their freedom

    def spread(self, row: Scalars) -> Scalars:
        """The joint motion that changes a quantity most readily."""
        return [x * u for x, u in zip(row, self.joints, strict=True)]

    def size(self, row: Scalars) -> Scalar:
        return sqrt(dot(row, self.spread(row)) + 1e-30)

    def gram(self, rows: Sequence[Scalars], free: Scalars | None = None) -> list[list[Scalar]]:
        """The lower triangle of R U R', over the joints that are flagged `free`."""
        spread = [self.spread(row) for row in rows]
        if free:
            spread = [[x * y for x, y in zip(row, free, strict=True)] for row in spread]
        return [[dot(x, row) for row in rows[: k + 1]] for k, x in enumerate(spread)]
