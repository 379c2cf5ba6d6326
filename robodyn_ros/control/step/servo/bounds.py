"""What the arm must keep away from: each is a quantity that changes at `row` times the joints'
velocity, with the room that it has below and above. They are in the order of `BOUNDS`."""

from typing import NamedTuple

from ....scalar import (
    Scalar,
    Scalars,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    only_if,
)
from ....spatial import Force, Vector
from ....spatial.factorisation import Factorisation
from ..context import Context, greatest
from .dynamics import NUDGE, Dynamics
from .records import Kind
from .tool import Tool
from .weights import Weights

FREE = 1e6
WALL = 0.002  # m inside the workspace
_SINGULAR = 0.1  # rad from a singularity
_WEIGHT = 0.8  # of the effort limit, for gravity
RETREAT = 0.5  # of the recent speed, at which a bound that was passed is regained


class Bound(NamedTuple):
    row: Scalars
    below: Scalar
    above: Scalar


def bounds_of(c: Context, tool: Tool, dynamics: Dynamics, weights: Weights) -> list[Bound]:
    """All but the leash."""
    servo = c.state.servo
    sides = zip(tool.rows[:3], tool.pose[:3], servo.lower, servo.upper, strict=True)
    walls = [Bound(row, x - lower, upper - x) for row, x, lower, upper in sides]
    return [*walls, _singularity(c, tool, weights), _weight(c, dynamics)]


def draw_walls_in(c: Context, tool: Tool) -> None:
    """A tool that is outside the workspace is not pulled in, and gets no farther out."""
    servo, box, place = c.state.servo, c.settings.servo, tool.pose[:3]
    lower, upper = (
        zip(*x, place, strict=True) for x in ((box.lower, servo.lower), (box.upper, servo.upper))
    )
    servo.lower = [minimum(wall + WALL, maximum(old, x)) for wall, old, x in lower]
    servo.upper = [maximum(wall - WALL, minimum(old, x)) for wall, old, x in upper]


def _singularity(c: Context, tool: Tool, weights: Weights) -> Bound:
    """The volume of the Jacobian is zero between two branches. Its logarithm's gradient points away
    from the nearest such place, and is as long as one over the distance."""

    def gradient() -> Scalars:
        gram = weights.gram(tool.rows)
        for k, weight in enumerate(weights.task):
            gram[k][k] += (
                1e-10 * (c.settings.servo.length / weight) * (c.settings.servo.length / weight)
            )
        factors, J = Factorisation(gram), tool.jacobian
        F = [Force.of(factors.solve([*(x * u)])) for x, u in zip(J, weights.joints, strict=True)]
        chain = sorted(range(len(J)), key=c.structure.joints.__getitem__)
        found: list[Scalar] = [0.0] * len(J)
        total = Vector()
        for k in reversed(chain):  # a joint turns the columns beyond it
            total += J[k].linear.cross(F[k].linear) + J[k].angular.cross(F[k].angular)
            found[k] = J[k].angular.dot(total)
        total = Vector()
        for k in chain:  # and moves the tool, about which those before it are taken
            found[k] += J[k].linear.dot(total)
            total += F[k].linear.cross(J[k].angular)
        return found

    of_tool = less(Kind.JOINTS, c.state.servo.target.kind) if c.structure.tool else 0.0
    row = only_if(of_tool, gradient, [0.0] * len(tool.jacobian))
    return Bound(row, 1.0 - _SINGULAR * weights.size(row), FREE)


def _weight(c: Context, dynamics: Dynamics) -> Bound:
    """Gravity at the joint that it loads most. Its Jacobian is symmetric, so a column is a row."""
    shares = [g / x.effort for g, x in zip(dynamics.gravity, c.settings.joints, strict=True)]
    scales = [
        (1.0 - 2.0 * less(g, 0.0)) / x.effort
        for g, x in zip(shares, c.settings.joints, strict=True)
    ]
    share, index, scale = greatest([*map(magnitude, shares)], scales)
    nudged = [x + NUDGE * equals(index, k) for k, x in enumerate(c.state.servo.q)]
    there = dynamics.bias(nudged, [0.0] * len(nudged))
    row = [(x - g) * (scale / NUDGE) for x, g in zip(there, dynamics.gravity, strict=True)]
    return Bound(row, FREE, _WEIGHT - share)
