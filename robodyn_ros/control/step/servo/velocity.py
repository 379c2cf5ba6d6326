"""The joint velocity that follows the aim as well as the bounds allow.

    minimise |J v - twist|² + damping |v - v0|²,  with each bound no faster than it can stop

A stream of joints has no twist, and is v0 itself. The bounds that acted in the last round are
taken as equations, and the result says which act in the next: one round of an active-set method.
"""

from functools import reduce

from ....scalar import (
    Scalar,
    Scalars,
    clip,
    dot,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    sqrt,
    subroutine,
    where,
    where_each,
)
from ....spatial import Motion
from ....spatial.factorisation import Factorisation
from ..context import Context, greatest
from ..laws.force import length, shortened
from .aim import Heading, Wish
from .bounds import WALL, Bound
from .dynamics import Dynamics, largest
from .jerk import BANDWIDTH
from .records import BOUNDS, Kind, Limit
from .tool import Tool
from .weights import Weights

Acting = list[tuple[Limit, Scalar]]  # with a flag for each

_LAG = 3.0 / BANDWIDTH  # s in which an error is closed
_TOP = 0.98  # of a speed limit: the filter after this overshoots a little
_DAMPING, _LEAST_DAMPING = 0.3, 1e-3  # times the shortfall, and in lengths of the arm
_SHORTFALL_TIME, _LIVELY_TIME, _RELEASE_TIME = 0.02, 0.2, 1.0  # s
_POSTURE_RATE, _POSTURE_ERROR, _POSTURE_SPEED = 10.0, 0.3, 0.7  # 1/s, rad and rad/s
_PRESSED = 0.2  # of the speed of catching up, just after a contact
_RETREAT = 0.5  # of the recent speed, at which a bound that was passed is regained
_BENDING = 4.0  # lengths of the arm times rad², over what such a stop may bulge
_OFF = 1e12


class Solver:
    def __init__(self, c: Context, tool: Tool, weights: Weights, bounds: list[Bound]) -> None:
        servo, size = c.state.servo, c.settings.servo.length
        self.of_tool = of_tool = less(Kind.JOINTS, servo.target.kind)
        least = _LEAST_DAMPING * weights.turning * size
        damping = least * least + _DAMPING * size * servo.shortfall
        rows, sides = [*tool.rows, *(bound.row for bound in bounds)], servo.bound_sides
        free = [1.0 - magnitude(side) for side in servo.joint_sides]
        gram = weights.gram(rows, free)
        for k, weight in enumerate(weights.task):
            gram[k][k] += where(of_tool, damping / (weight * weight), _OFF)
        firm = 1e-7 * damping / (size * size) + 1e-11
        for k, (bound, side) in enumerate(zip(bounds, sides, strict=True), 6):
            square = dot(bound.row, weights.spread(bound.row)) + 1e-9
            gram[k][k] += square * where(magnitude(side), firm, _OFF)
        factors = Factorisation(gram)

        @subroutine
        def solve(v0: Scalars, held: Scalars, wanted: Scalars) -> Scalars:
            start = [where(*x) for x in zip(free, v0, held, strict=True)]
            forces = factors.solve(
                [x - dot(row, start) for x, row in zip(wanted, rows, strict=True)]
            )
            pulls = weights.spread([dot(column, forces) for column in zip(*rows, strict=True)])
            unheld = [x + y for x, y in zip(v0, pulls, strict=True)]
            v = [where(*x) for x in zip(free, unheld, held, strict=True)]
            return [*v, *unheld, *forces[6:]]

        self.solve = solve

    def free_part(self, wish: Wish) -> Scalars:
        """What is left of it along the bounds that act."""
        n = len(wish.joints)
        return self.solve(wish.joints, [0.0] * n, [*wish.tool, *[0.0] * len(BOUNDS)])[:n]


def velocity_for(
    c: Context,
    heading: Heading,
    parts: tuple[Tool, Dynamics, Weights],
    bounds: list[Bound],
    h: Scalar,
) -> tuple[Scalars, Acting]:
    (tool, dynamics, weights), servo, settings = parts, c.state.servo, c.settings.servo
    solver, slow = Solver(c, tool, weights, bounds), servo.target.slow
    tops = [_TOP * where(slow, x.servo.move_speed, x.velocity) for x in c.settings.joints]

    @subroutine
    def paces(v: Scalars) -> Scalars:
        """As shares of the joints' and of the tool's top speed."""
        V = tool.velocity(v)
        by_tool = maximum(
            length(V.linear) / settings.speed, length(V.angular) / settings.rotational_speed
        )
        return [largest(v, tops), by_tool / _TOP]

    def added(a: Wish, x: Scalar, b: Wish, y: Scalar) -> Wish:
        joints = [x * i + y * j for i, j in zip(a.joints, b.joints, strict=True)]
        return Wish(joints, a.tool * x + b.tool * y)

    # Each part is no faster than it can stop where it must.
    forward = solver.free_part(heading.velocity)
    by_joints, by_tool = paces(forward)
    following = dynamics.load(forward).share_within(heading.horizon)
    following = minimum(following, 2.0 / maximum(maximum(by_joints, by_tool), 2.0))
    servo.liveliness += (minimum(by_tool, 1.0) - servo.liveliness) * (h / _LIVELY_TIME)
    closing = [x * (1.0 / _LAG) for x in solver.free_part(heading.error)]
    allowed = settings.catch_up * (1.0 - (1.0 - _PRESSED) * servo.pressed)
    catching_up = maximum(allowed, servo.liveliness) / paces(closing)[1]
    stoppable = dynamics.load(closing).share_within(_LAG)
    wish = added(heading.velocity, following, heading.error, minimum(stoppable, catching_up) / _LAG)
    twist = Motion(
        shortened(wish.tool.linear, 1.2 * settings.speed),
        shortened(wish.tool.angular, 1.2 * settings.rotational_speed),
    )
    v0 = [x + y for x, y in zip(wish.joints, _to_posture(c, solver, weights), strict=True)]

    faster = [
        where(less(magnitude(x), magnitude(y)), y, x)
        for x, y in zip(servo.v, servo.wanted, strict=True)
    ]
    pace = 1.0 / maximum(dynamics.load(faster).stopping_time + dynamics.easing, _LAG)
    v, acting = _bounded(c, solver, Wish(v0, twist), weights, bounds, pace)
    missed = twist - tool.velocity(v)
    shortfall = length(missed.linear) + length(missed.angular) * (
        weights.turning**2 * settings.length
    )
    servo.shortfall += (solver.of_tool * _LAG * shortfall + 1e-30 - servo.shortfall) * (
        h / _SHORTFALL_TIME
    )
    servo.pressed = maximum(servo.pressed - h / _RELEASE_TIME, less(bounds[-1].above, 0.15))

    scaling = settings.scaling * (1.0 - servo.paused) * (1.0 - equals(servo.target.kind, Kind.HALT))
    by_joints, by_tool = paces(v)
    v = [x * (scaling / maximum(maximum(by_joints, by_tool), scaling + 1e-30)) for x in v]
    by_effort, by_rate = dynamics.speeding(v)
    # The tool's path bends, so it could leave the workspace in a stop that starts along a wall.
    room = maximum(reduce(minimum, (minimum(x.below, x.above) for x in bounds[:3])), 0.0)
    by_wall = sqrt(dot(v, v) * settings.length / (_BENDING * (room + WALL))) / pace
    v = [x / maximum(by_wall, 1.0) for x in v]
    acting.append((Limit.WORKSPACE, less(1.0, by_wall)))
    acting += [
        (Limit.CATCH_UP, less(catching_up, stoppable)),
        (Limit.VELOCITY, less(maximum(by_tool, scaling), by_joints)),
        (Limit.TOOL_SPEED, less(maximum(by_joints, scaling), by_tool)),
        (Limit.EFFORT, less(maximum(by_rate, 1.0), by_effort)),
        (Limit.EFFORT_RATE, less(maximum(by_effort, 1.0), by_rate)),
    ]
    return [x / maximum(maximum(by_effort, by_rate), 1.0) for x in v], [
        (x, y * less(0.0, scaling)) for x, y in acting
    ]


def _to_posture(c: Context, solver: Solver, weights: Weights) -> Scalars:
    """Of spare joints, in the null space."""
    servo, settings = c.state.servo, c.settings.servo
    if sum(weights.in_chain) <= 6:
        return [0.0] * len(servo.q)
    errors = [
        spare * solver.of_tool * (where(settings.has_posture, joint.servo.posture, start) - q)
        for spare, joint, start, q in zip(
            weights.in_chain, c.settings.joints, servo.posture, servo.q, strict=True
        )
    ]
    rate = _POSTURE_RATE * minimum(_POSTURE_ERROR / sqrt(dot(errors, errors) + 1e-30), 1.0)
    v = solver.free_part(Wish([rate * x for x in errors], Motion()))
    return [x * minimum(_POSTURE_SPEED / sqrt(dot(v, v) + 1e-30), 1.0) for x in v]


def _bounded(
    c: Context, solver: Solver, wish: Wish, weights: Weights, bounds: list[Bound], pace: Scalar
) -> tuple[Scalars, Acting]:
    """`pace` is one over the time to stop."""
    servo, n = c.state.servo, len(wish.joints)

    def speeds(below: Scalar, above: Scalar) -> tuple[Scalar, Scalar]:
        return -pace * maximum(below, 0.0), pace * maximum(above, 0.0)

    def at_side(side: Scalar, low: Scalar, high: Scalar) -> Scalar:
        return less(side, 0.0) * low + less(0.0, side) * high

    def side_of(x: Scalar, low: Scalar, high: Scalar) -> Scalar:
        return less(high + 1e-9, x) - less(x, low - 1e-9)

    ranges = [
        speeds(q - x.lower - x.servo.margin, x.upper - x.servo.margin - q)
        for q, x in zip(servo.q, c.settings.joints, strict=True)
    ]
    spans, before = [speeds(x.below, x.above) for x in bounds], servo.joint_sides
    held = [at_side(side, *x) for side, x in zip(before, ranges, strict=True)]
    wanted = [at_side(side, *x) for side, x in zip(servo.bound_sides, spans, strict=True)]
    solved = solver.solve(wish.joints, held, [*wish.tool, *wanted])
    v, unheld, forces = solved[:n], solved[n : 2 * n], solved[2 * n :]

    joint_sides = [side_of(x, *y) for x, y in zip(unheld, ranges, strict=True)]
    sides = [
        where(magnitude(old), old * less(old * force, 0.0), side_of(dot(bound.row, v), *span))
        for old, force, bound, span in zip(servo.bound_sides, forces, bounds, spans, strict=True)
    ]
    # A bound that should not have acted has pulled the arm toward itself.
    pairs = zip([*before, *servo.bound_sides], [*joint_sides, *sides], strict=True)
    pulled = either(*(magnitude(old) * magnitude(old - new) for old, new in pairs))
    servo.joint_sides, servo.bound_sides = joint_sides, sides
    for bound in bounds:
        size = weights.size(bound.row)
        back = (maximum(-bound.below, 0.0) - maximum(-bound.above, 0.0)) * pace / size
        back = clip(back, -_RETREAT * servo.speed, _RETREAT * servo.speed) / size
        v = [x + back * y for x, y in zip(v, weights.spread(bound.row), strict=True)]
    v = where_each(pulled, [0.98 * x for x in servo.wanted], v)

    limited, joint, _ = greatest([*map(magnitude, joint_sides)], joint_sides)
    servo.limited_joint = where(limited, joint, servo.limited_joint)
    acting = [(Limit.POSITION, limited), *zip(BOUNDS, map(magnitude, sides), strict=True)]
    return [clip(x, *y) for x, y in zip(v, ranges, strict=True)], acting
