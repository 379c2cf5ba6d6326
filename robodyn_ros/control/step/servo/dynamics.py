"""What a change of the reference asks of the arm, as shares of its limits.

Through the mass matrix, a limit of effort is one of acceleration and a limit of its rate one of
jerk, both in the direction that is asked for. One copy of RNEA serves every question.
"""

from dataclasses import replace
from functools import reduce
from typing import NamedTuple

from ....dynamics.driven import Driven
from ....scalar import (
    Scalar,
    Scalars,
    magnitude,
    maximum,
    minimum,
    sqrt,
    subroutine,
    where,
)
from ..context import Context

_EFFORT, _LEAST_EFFORT = 0.85, 0.08  # of the limit: with all else, and for accelerating at least
_RATE = 0.5  # of the torque-rate limit, for jerk
_SPEED_EFFORT, _SPEED_RATE = 0.4, 0.15  # of what gravity leaves, and of that limit, for speed alone
_BRAKING = 0.6  # of the deceleration, on which a stop is planned
_REACTION = 0.025  # s
_JERK_STOP = 1.3  # times the root of the load of jerk
NUDGE = 1e-6  # for a finite difference


class Load(NamedTuple):
    """Of a change of velocity: the s that it takes at the limits of acceleration and effort, and
    the s² at those of jerk and torque rate. Of a change of acceleration, the last two are s."""

    acceleration: Scalar
    effort: Scalar
    jerk: Scalar
    effort_rate: Scalar

    @property
    def first(self) -> Scalar:
        return maximum(self.acceleration, self.effort)

    @property
    def second(self) -> Scalar:
        return maximum(self.jerk, self.effort_rate)

    @property
    def stopping_time(self) -> Scalar:
        """Of a velocity: the way that it takes to stop, in s at that velocity."""
        return sum(self._parts)

    def share_within(self, horizon: Scalar) -> Scalar:
        """Of a velocity: the share that can stop in the way that all of it goes in `horizon`."""
        reaction, by_jerk, by_acceleration = self._parts
        u = sqrt(minimum(sqrt(horizon / (by_acceleration + 1e-30)), 1.0))
        for _ in range(3):  # Newton's method on the share's root, from above
            excess = u * u * (reaction + u * (by_jerk + u * by_acceleration)) - horizon
            slope = u * (2.0 * reaction + u * (3.0 * by_jerk + 4.0 * u * by_acceleration))
            u -= maximum(excess, 0.0) / slope
        return u * u

    @property
    def _parts(self) -> tuple[Scalar, Scalar, Scalar]:
        return _REACTION, _JERK_STOP * sqrt(self.second), self.first / (2.0 * _BRAKING)


def largest(values: Scalars, limits: Scalars) -> Scalar:
    return reduce(maximum, (magnitude(x) * (1.0 / y) for x, y in zip(values, limits, strict=True)))


class Dynamics:
    def __init__(self, c: Context, q: Scalars, v: Scalars) -> None:
        joints, posture = c.settings.joints, c.state.stream.posture
        self._q, self._rest = q, [0.0] * len(q)
        self._efforts, self._rates = [x.effort for x in joints], [x.effort_rate for x in joints]

        @subroutine
        def torques(q: Scalars, v: Scalars, a: Scalars, weight: Scalars) -> Scalars:
            model = replace(c.model, gravity=c.model.gravity * weight[0])
            rigid = Driven(model, c.structure.joints, posture, q).inverse_dynamics(v, a)
            return [x + joint.viscous * y for x, joint, y in zip(rigid, joints, v, strict=True)]

        self._torques = torques
        self.gravity = self.bias(q, self._rest)
        room = [
            maximum(
                _EFFORT * joint.effort - magnitude(x) - joint.coulomb, _LEAST_EFFORT * joint.effort
            )
            for joint, x in zip(joints, self.bias(q, v), strict=True)
        ]
        gentle = c.state.servo.target.gentle
        self.jerks = [x.servo.jerk for x in joints]
        if c.structure.clearance.bodies:
            urgent = c.state.servo.urgent
            self.jerks = [where(urgent, x.servo.urgent_jerk, x.servo.jerk) for x in joints]
        most = [where(gentle, x.deceleration, x.servo.acceleration) for x in joints]

        @subroutine
        def load(x: Scalars) -> Scalars:
            tau = self.inertial(x)
            rates = largest(tau, self._rates) / _RATE
            return [largest(x, most), largest(tau, room), largest(x, self.jerks), rates]

        self._load = load
        self.of_acceleration = self.load(c.state.servo.a)
        self.easing = self.of_acceleration.second  # s to take the acceleration back

    def bias(self, q: Scalars, v: Scalars) -> Scalars:
        return self._torques(q, v, self._rest, [1.0])

    def inertial(self, a: Scalars) -> Scalars:
        """M a"""
        return self._torques(self._q, self._rest, a, [0.0])

    def load(self, change: Scalars) -> Load:
        return Load(*self._load(change))

    def speeding(self, v: Scalars) -> tuple[Scalar, Scalar]:
        """By what factors `v` is too fast for the efforts and for their rates, without any
        acceleration: the arm must not be flung outward, nor swing through gravity too quickly."""
        here = self.bias(self._q, v)
        there = self.bias([x + NUDGE * y for x, y in zip(self._q, v, strict=True)], v)
        added = [x - g for x, g in zip(here, self.gravity, strict=True)]
        left = [
            _SPEED_EFFORT * maximum(x - magnitude(g), 0.1 * x)
            for x, g in zip(self._efforts, self.gravity, strict=True)
        ]
        drift = largest([x - y for x, y in zip(there, here, strict=True)], self._rates) / NUDGE
        # That torque must also come and go with the speed, in about a second.
        rate = maximum(drift / _SPEED_RATE, sqrt(largest(added, self._rates) / _SPEED_RATE))
        return sqrt(largest(added, left)), rate
