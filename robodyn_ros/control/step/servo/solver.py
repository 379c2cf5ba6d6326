"""Damped least squares for the joints' velocity, within the bounds.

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
    only_if,
    sqrt,
    subroutine,
    where,
    where_each,
)
from ....spatial import Motion
from ....spatial.factorisation import Factorisation
from ..clearance.sliding import excess_of, push_for
from ..context import Context, greatest
from .aim import Wish
from .bounds import RETREAT, Bound
from .records import BOUNDS, Acting, Kind, Limit
from .tool import Tool
from .weights import Weights

_DAMPING, _LEAST_DAMPING = 0.3, 1e-3  # times the shortfall, and in lengths of the arm
_LEEWAY, _ROUNDING = 1e-3, 1e-9  # of the speed, at which a slide and a jog may lead into a bound
_SKID = 0.04  # of the speed, at which the arm may drift toward an obstacle without braking
_LATEST = 1.5  # times the speed that an obstacle allows, at which the arm brakes hardest
_STEERING = 0.2  # of the velocity, which it then still heads for
_OFF = 1e12


class Solver:
    def __init__(self, c: Context, tool: Tool, weights: Weights, bounds: list[Bound]) -> None:
        self._c, self._weights, self._bounds = c, weights, bounds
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

        self._solve = solve

    def free_part(self, wish: Wish) -> Scalars:
        """What is left of it along the bounds that act."""
        n = len(wish.joints)
        return self._solve(wish.joints, [0.0] * n, [*wish.tool, *[0.0] * len(BOUNDS)])[:n]

    def bounded(self, wish: Wish, pace: Scalar, coming: Scalars) -> tuple[Scalars, Acting]:
        """`pace` is one over the time to stop."""
        c, weights, bounds = self._c, self._weights, self._bounds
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
        slides = 1.0 - equals(servo.target.kind, Kind.VELOCITY)  # a jog moves only its own joints
        solved = self._solve(wish.joints, held, [*wish.tool, *wanted])
        if c.structure.clearance.bodies:
            solved = self._kept_clear(solved, wish, held, wanted, pace, slides)
        v, unheld, forces = solved[:n], solved[n : 2 * n], solved[2 * n :]

        joint_sides = [side_of(x, *y) for x, y in zip(unheld, ranges, strict=True)]
        # Straight from one bound to the other, a joint could go back and forth for ever.
        joint_sides = [x * less(-0.5, x * y) for x, y in zip(joint_sides, before, strict=True)]
        sides = [
            where(magnitude(old), old * less(old * force, 0.0), side_of(dot(bound.row, v), *span))
            for old, force, bound, span in zip(
                servo.bound_sides, forces, bounds, spans, strict=True
            )
        ]
        # A bound that should not have acted has pulled the arm toward itself.
        pairs = zip([*before, *servo.bound_sides], [*joint_sides, *sides], strict=True)
        pulled = either(*(magnitude(old) * magnitude(old - new) for old, new in pairs))
        servo.joint_sides, servo.bound_sides = joint_sides, [slides * x for x in sides]
        for bound in bounds:
            size = weights.size(bound.row)
            back = (maximum(-bound.below, 0.0) - maximum(-bound.above, 0.0)) * pace / size
            back = clip(back, -RETREAT * servo.speed, RETREAT * servo.speed) / size
            v = [x + back * y for x, y in zip(v, weights.spread(bound.row), strict=True)]
        v = where_each(pulled, [0.98 * x for x in servo.wanted], v)

        # Until the set has settled, a bound that is not in it slows the whole motion.
        v = [clip(x, *y) for x, y in zip(v, ranges, strict=True)]
        excess: list[Scalar] = [1.0]
        leeway = where(slides, _LEEWAY, _ROUNDING) * sqrt(dot(v, v) + 1e-30)
        for bound, (low, high) in zip(bounds, spans, strict=True):
            rate, slack = dot(bound.row, v), leeway * weights.size(bound.row) + 1e-30
            excess += rate / (high + slack), rate / (low - slack)
        acting: Acting = []
        if c.structure.clearance.bodies:
            excess.append(excess_of(c, v, pace, leeway))
            held_back = either(c.state.clearance.sliding, less(1.0, excess[-1]))
            # A turn that comes too late would cut the corner, where a straight stop is still clear.
            skid = _SKID * sqrt(dot(servo.v, servo.v) + 1e-30)
            late = maximum(*(excess_of(c, x, pace, skid) for x in (servo.v, coming)))
            excess.append(1.0 / clip((_LATEST - late) / (_LATEST - 1.0), _STEERING, 1.0))
            acting.append((Limit.CLEARANCE, held_back))
        share = 1.0 / reduce(maximum, excess)

        limited, joint, _ = greatest([*map(magnitude, joint_sides)], joint_sides)
        servo.limited_joint = where(limited, joint, servo.limited_joint)
        acting += [(Limit.POSITION, limited), *zip(BOUNDS, map(magnitude, sides), strict=True)]
        return [share * x for x in v], acting

    def _kept_clear(
        self,
        solved: Scalars,
        wish: Wish,
        held: Scalars,
        wanted: Scalars,
        pace: Scalar,
        slides: Scalar,
    ) -> Scalars:
        """Solved anew, with the pushes of the obstacles that are in the way."""

        def respond(row: Scalars) -> Scalars:
            return self.free_part(Wish(self._weights.spread(row), Motion()))

        push = push_for(self._c, solved[: len(held)], pace, slides, respond)
        start = [x + y for x, y in zip(wish.joints, self._weights.spread(push), strict=True)]
        sliding, rates = self._c.state.clearance.sliding, [*wish.tool, *wanted]
        return only_if(sliding, lambda: self._solve(start, held, rates), solved)
