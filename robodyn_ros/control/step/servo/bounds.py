"""What the arm must keep away from: each is a quantity that changes at `row` times the joints'
velocity, with the room that it has below and above. They are in the order of `BOUNDS`."""

from typing import NamedTuple

from ....scalar import (
    Scalar,
    Scalars,
    dot,
    equals,
    less,
    magnitude,
    maximum,
    only_if,
    sqrt,
    where,
    where_each,
)
from ....spatial import Force, Vector
from ....spatial.factorisation import Factorisation
from ..codes import Law
from ..context import Context, greatest
from .dynamics import NUDGE, Dynamics
from .records import Kind
from .tool import Tool
from .weights import Weights

_FREE = 1e6
WALL = 0.002  # m inside the workspace
_SINGULAR = 0.1  # rad from a singularity
_WEIGHT = 0.8  # of the effort limit, for gravity
_SPRING, _TRACKING = 0.2, 0.5  # of the effort limit, and of the tracking error that is a fault
_FORCE, _TRAVEL = 0.5, 0.8  # of the soft spring's greatest force, and of hybrid.travel
SLACK = 0.7  # of the leash, up to which it does not slow the reference


class Bound(NamedTuple):
    row: Scalars
    below: Scalar
    above: Scalar


def bounds_of(c: Context, tool: Tool, dynamics: Dynamics, weights: Weights) -> list[Bound]:
    settings = c.settings.servo
    walls = [
        Bound(tool.rows[k], x - settings.lower[k] - WALL, settings.upper[k] - WALL - x)
        for k, x in enumerate(tool.pose[:3])
    ]
    return [*walls, _singularity(c, tool, weights), _weight(c, dynamics), _leash(c, tool, dynamics)]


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
    return Bound(row, 1.0 - _SINGULAR * weights.size(row), _FREE)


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
    return Bound(row, _FREE, _WEIGHT - share)


def _leash(c: Context, tool: Tool, dynamics: Dynamics) -> Bound:
    """The reference stays near an arm that is held up, which bounds the force and the energy."""
    state, settings, joints = c.state, c.settings, c.settings.joints
    errors = [x - q for x, q in zip(state.servo.q, state.stream.q, strict=True)]
    inertial = dynamics.inertial(errors)
    stretch: Scalar = 0.0
    springs = 0.0 if c.structure.drive_feedback else equals(state.law, Law.JOINT)
    for joint, error, x in zip(joints, errors, inertial, strict=True):
        automatic = state.bandwidth * state.bandwidth * x
        spring = springs * where(less(joint.stiffness, 0.0), automatic, joint.stiffness * error)
        stretch = maximum(stretch, magnitude(spring) / (_SPRING * joint.effort))
        stretch = maximum(stretch, magnitude(error) / (_TRACKING * joint.tracking_error))
    row = [x * (stretch / (dot(errors, inertial) + 1e-30)) for x in inertial]

    soft, memory = settings.tool, state.yielding
    shift = _FORCE * soft.max_shift
    parts = [
        (Vector(*memory.error[:3]), shift),
        (-Vector(*memory.offset), _TRAVEL * soft.travel),
        (Vector(*memory.error[3:]), soft.max_turn),
    ]
    pulls = [x * (1.0 / (most * most)) for x, most in parts]
    pulled = sqrt(sum(x.dot(pull) for (x, _), pull in zip(parts, pulls, strict=True)) + 1e-30)
    pull = Force(pulls[0] + pulls[1], pulls[2]) * (1.0 / pulled)
    stretch = where(c.stiff, stretch, pulled)
    row = where_each(c.stiff, row, [column.dot(pull) for column in tool.jacobian])
    return Bound(row, _FREE, 1.0 - stretch + 1e3 * maximum(SLACK - stretch, 0.0))
