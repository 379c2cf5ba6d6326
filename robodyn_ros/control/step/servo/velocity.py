"""The joint velocity to head for: what the aim asks, as far as the bounds and the speeds allow."""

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
    only_if,
    sqrt,
    subroutine,
    where,
)
from ....spatial import Motion
from ..clearance.planes import note_planes
from ..clearance.sliding import is_late
from ..context import Context
from ..laws.force import length, shortened
from .aim import Heading, Wish, catch_up, pace_of
from .bounds import WALL, bounds_of
from .dynamics import Dynamics, largest
from .jerk import BANDWIDTH, QUICKEST
from .leash import SLACK, Leash
from .records import Acting, Kind, Limit
from .solver import Solver
from .tool import Tool
from .weights import Weights

_LAG = 3.0 / BANDWIDTH  # s in which an error is closed
_TOP, _CEILING = 0.97, 0.99  # of a speed limit: to head for, and for the filter's overshoot
_SHORTFALL_TIME, _LIVELY_TIME, _RELEASE_TIME = 0.02, 0.2, 1.0  # s
_POSTURE_RATE, _POSTURE_ERROR, _POSTURE_SPEED = 10.0, 0.3, 0.7  # 1/s, rad and rad/s
_COASTING = 10.0  # how much slower to head, for each share of the speed that would be too much
_GAINING = 0.6  # of the time to take an acceleration back, for which all of it counts
_SOONER = 1.1  # how much sooner the usual jerk must stop the arm, to be worth using
_PULL = 0.5  # of the leash's length
_BENDING = 4.0  # lengths of the arm times rad², over what a stop along a wall may bulge


class Steering:
    """Of one round."""

    def __init__(self, c: Context, tool: Tool, dynamics: Dynamics) -> None:
        self._c, self._tool, self._dynamics, self._weights = c, tool, dynamics, Weights(c)
        self._leash = Leash(c, tool, dynamics)
        self._bounds = [*bounds_of(c, tool, dynamics, self._weights), self._leash.bound]
        self._solver, servo = Solver(c, tool, self._weights, self._bounds), c.state.servo
        slow = servo.target.slow
        tops = [_TOP * where(slow, x.servo.move_speed, x.velocity) for x in c.settings.joints]

        @subroutine
        def paces(v: Scalars) -> Scalars:
            """As shares of the joints' and of the tool's top speed."""
            return [largest(v, tops), self._pace_of(tool.velocity(v))]

        self._paces = paces
        faster = [
            where(less(magnitude(x), magnitude(y)), y, x)
            for x, y in zip(servo.v, servo.wanted, strict=True)
        ]
        # The velocity that it has once the acceleration is taken back.
        self._coming = [
            v + _GAINING * dynamics.easing * a for v, a in zip(servo.v, servo.a, strict=True)
        ]
        self._faster, self._load = faster, dynamics.load(faster)
        self._stop = maximum(self._load.stopping_time + dynamics.easing, _LAG)  # s

    def velocity(self, heading: Heading, h: Scalar) -> tuple[Scalars, Acting]:
        servo, settings = self._c.state.servo, self._c.settings.servo
        wish, catching_up = self._wish(heading, h)
        if self._c.structure.clearance.bodies:
            note_planes(self._c, self._weights, self._coming, self._stop, h)
        v, at_bounds = self._solver.bounded(wish, 1.0 / self._stop, self._coming)
        missed, turning = wish.tool - self._tool.velocity(v), self._weights.turning**2
        short = length(missed.linear) + length(missed.angular) * (turning * settings.length)
        short = self._solver.of_tool * _LAG * short + 1e-30
        servo.shortfall += (short - servo.shortfall) * (h / _SHORTFALL_TIME)
        stuck = less(0.5 * length(wish.tool.linear) + 1e-3, length(missed.linear))
        stuck *= self._solver.of_tool * (1.0 - either(*(flag for _, flag in at_bounds)))
        v, held = self._leash.held(v, 1.0 / self._stop)
        at_bounds += (Limit.SINGULARITY, stuck), (Limit.CONTACT, held)
        touching = less(self._leash.room, 0.15)
        servo.pressed = maximum(servo.pressed - h / _RELEASE_TIME, touching)

        going = (1.0 - servo.paused) * (1.0 - equals(servo.target.kind, Kind.HALT))
        v, at_speeds = self._slowed(v, going * settings.scaling)
        acting = [(Limit.CATCH_UP, catching_up), *at_bounds, *at_speeds]
        if self._c.structure.clearance.bodies:
            # This round has the jerk of the last one's flag, which must not speed the arm up.
            before, servo.urgent = servo.urgent, self._urgent()
            halts = either(before, servo.urgent)
            v = [(1.0 - halts) * x for x in v]
            acting.append((Limit.CLEARANCE, halts))
        return v, [(limit, flag * less(0.0, going * settings.scaling)) for limit, flag in acting]

    def momentum(self) -> Scalar:
        """The speed that is still gained while the acceleration is taken back, as a share of what
        the limits leave."""
        servo, joints = self._c.state.servo, self._c.settings.joints
        gains = [(_GAINING * self._dynamics.easing + QUICKEST) * a for a in servo.a]
        rooms = [
            maximum(_CEILING * x.velocity - where(less(0.0, a), v, -v), 0.002 * x.velocity)
            for x, v, a in zip(joints, servo.v, servo.a, strict=True)
        ]
        now = self._paces(servo.v)[1]
        then = self._paces([v + x for v, x in zip(servo.v, gains, strict=True)])[1]
        return maximum(largest(gains, rooms), (then - now) / maximum(_CEILING / _TOP - now, 0.002))

    def _urgent(self) -> Scalar:
        """A flag, from the last moment to halt before an obstacle with the usual jerk, until rest.

        A lower limit can come too late: the stream may have been turning, or a goal has handed over
        a motion that needs more.
        """
        c, servo, joints = self._c, self._c.state.servo, self._c.settings.joints
        usual, stated = [x.servo.urgent_jerk for x in joints], [x.servo.jerk for x in joints]
        easing = maximum(self._dynamics.of_acceleration.effort_rate, largest(servo.a, usual))
        load = self._load._replace(jerk=largest(self._faster, usual))
        stop = maximum(load.stopping_time + easing, _LAG)
        late = only_if(less(_SOONER * stop, self._stop), lambda: [is_late(c, 1.0 / stop)], [0.0])[0]
        moving = less(_LAG * _LAG, largest(servo.v, stated) + _LAG * largest(servo.a, stated))
        return either(late, servo.urgent * moving)

    def _pace_of(self, twist: Motion) -> Scalar:
        return pace_of(self._c, twist) * (1.0 / _TOP)

    def _wish(self, heading: Heading, h: Scalar) -> tuple[Wish, Scalar]:
        """The aim's velocity and the way to the aim, each no faster than it can stop where it must.
        Also whether servo.catch_up acts."""
        servo, settings = self._c.state.servo, self._c.settings.servo
        solver, dynamics, (error, velocity, horizon) = self._solver, self._dynamics, heading
        forward = solver.free_part(velocity)
        by_joints, by_tool = self._paces(forward)
        following = dynamics.load(forward).share_within(horizon)
        following = minimum(following, 2.0 / maximum(maximum(by_joints, by_tool), 2.0))
        servo.liveliness += (minimum(by_tool, 1.0) - servo.liveliness) * (h / _LIVELY_TIME)
        closing = [x * (1.0 / _LAG) for x in solver.free_part(error)]
        catching_up = maximum(catch_up(self._c), servo.liveliness) / self._paces(closing)[1]
        stoppable = dynamics.load(closing).share_within(_LAG)
        gain = minimum(minimum(stoppable, catching_up), self._on_leash(error)) / _LAG
        parts = zip(velocity.joints, error.joints, self._to_posture(), strict=True)
        twist = velocity.tool * following + error.tool * gain
        twist = Motion(
            shortened(twist.linear, 1.2 * settings.speed),
            shortened(twist.angular, 1.2 * settings.rotational_speed),
        )
        joints = [following * x + gain * y + z for x, y, z in parts]
        return Wish(joints, twist), less(catching_up, stoppable)

    def _on_leash(self, error: Wish) -> Scalar:
        """The share of an error that may pull. At the leash's end, a far target would swing the
        reference around the arm faster than the filter can follow."""
        gap, size = self._leash.gap, self._c.settings.servo.length

        def square(x: Motion) -> Scalar:
            return x.linear.dot(x.linear) + size * size * x.angular.dot(x.angular)

        near = where(self._solver.of_tool, square(self._tool.velocity(gap)), dot(gap, gap))
        far = square(error.tool) + dot(error.joints, error.joints)
        taut = clip((1.0 - SLACK - self._leash.room) / 0.1, 0.0, 1.0)
        return (_PULL * sqrt(near / (far + 1e-30)) + 1e-9) / (taut + 1e-30)

    def _to_posture(self) -> Scalars:
        """Of spare joints, in the null space."""
        c, solver, in_chain = self._c, self._solver, self._weights.in_chain
        servo, given = c.state.servo, c.settings.servo.has_posture
        if sum(in_chain) <= 6:
            return [0.0] * len(servo.q)
        errors = [
            spare * solver.of_tool * (where(given, joint.servo.posture, start) - q)
            for spare, joint, start, q in zip(
                in_chain, c.settings.joints, servo.posture, servo.q, strict=True
            )
        ]
        rate = _POSTURE_RATE * minimum(_POSTURE_ERROR / sqrt(dot(errors, errors) + 1e-30), 1.0)
        v = solver.free_part(Wish([rate * x for x in errors], Motion()))
        return [x * minimum(_POSTURE_SPEED / sqrt(dot(v, v) + 1e-30), 1.0) for x in v]

    def _slowed(self, v: Scalars, scaling: Scalar) -> tuple[Scalars, Acting]:
        """All joints together, so that the direction stays."""
        c, servo = self._c, self._c.state.servo
        by_joints, by_tool = self._paces(v)
        # An arm that unfolds makes the tool faster at the same speed of the joints.
        ahead = Tool(c, [q + self._stop * x for q, x in zip(servo.q, servo.v, strict=True)])
        by_tool = maximum(by_tool, self._pace_of(ahead.velocity(v)))
        # The joints take a while to reach v, so their present speeds must be safe there too.
        coasting = self._pace_of(ahead.velocity(servo.v))
        by_tool *= 1.0 + _COASTING * maximum(coasting - _CEILING / _TOP, 0.0)
        v = [x * (scaling / maximum(maximum(by_joints, by_tool), scaling + 1e-30)) for x in v]
        by_effort, by_rate = self._dynamics.speeding(v)
        # The tool's path bends, so it could leave the workspace in a stop that starts along a wall.
        room = maximum(reduce(minimum, (minimum(x.below, x.above) for x in self._bounds[:3])), 0.0)
        by_wall = self._stop * sqrt(
            dot(v, v) * c.settings.servo.length / (_BENDING * (room + WALL))
        )
        excess = reduce(maximum, [by_effort, by_rate, by_wall, 1.0])
        return [x / excess for x in v], [
            (Limit.WORKSPACE, less(1.0, by_wall)),
            (Limit.VELOCITY, less(maximum(by_tool, scaling), by_joints)),
            (Limit.TOOL_SPEED, less(maximum(by_joints, scaling), by_tool)),
            (Limit.EFFORT, less(maximum(by_rate, 1.0), by_effort)),
            (Limit.EFFORT_RATE, less(maximum(by_effort, 1.0), by_rate)),
        ]
