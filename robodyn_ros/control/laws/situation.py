"""What a law knows in one step, in terms of the driven joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...dynamics.driven import Driven
from ...learning.residual import MOST_TORQUE, network
from ...model import Link, Model
from ...scalar import Scalar, Scalars, clip
from ...spatial import Force, Motion, Transform
from .terms import JointSettings, LawSettings, Memory, Structure, Timing

_CREEP = 1e-3  # rad/s of the reference at which friction is fully compensated


class Reference(NamedTuple):
    q: Scalars
    v: Scalars
    a: Scalars
    effort: Scalars

    @staticmethod
    def of(segment: Scalars, n: int, t: Scalar) -> "Reference":
        """By Horner's rule."""
        joints = []
        for k in range(n):
            coefficients = segment[k::n]
            q: Scalar = 0.0
            v: Scalar = 0.0
            half_a: Scalar = 0.0
            for c in reversed(coefficients[:6]):
                q, v, half_a = q * t + c, v * t + q, half_a * t + v
            joints.append((q, v, 2.0 * half_a, coefficients[6] + t * coefficients[7]))
        return Reference(*zip(*joints, strict=True))


@dataclass(frozen=True)
class Situation:
    """A torque is held for a period, so model terms are evaluated half a period ahead."""

    model: Model
    structure: Structure
    settings: LawSettings
    joints: Sequence[JointSettings]
    networks: Sequence[Scalars]  # of the residual, if there is one
    posture: Scalars  # the whole robot's q
    v: Scalars
    timing: Timing
    now: Reference
    ahead: Reference
    push_in_root: Force  # the two parts of the target wrench
    push_in_tool: Force
    before: Sequence[Memory]

    @property
    def each(self) -> range:
        return range(len(self.joints))

    @property
    def rest(self) -> Scalars:
        return [0.0] * len(self.joints)

    @cached_property
    def q(self) -> Scalars:
        return [self.posture[self.model.q_indices[i][0]] for i in self.structure.joints]

    @cached_property
    def v_wanted(self) -> Scalars:
        """At the time that `v` describes."""
        return [self.now.v[k] - self.timing.velocity_age * self.now.a[k] for k in self.each]

    @cached_property
    def here(self) -> Driven:
        return self._at(self.q)

    @cached_property
    def soon(self) -> Driven:
        return self._at([self.q[k] + 0.5 * self.timing.period * self.v[k] for k in self.each])

    @cached_property
    def wanted(self) -> Driven:
        return self._at(self.now.q)

    @cached_property
    def wanted_soon(self) -> Driven:
        return self._at(self.ahead.q)

    @cached_property
    def gravity(self) -> Scalars:
        return self.soon.inverse_dynamics(self.rest, self.rest)

    @cached_property
    def mass(self) -> Sequence[Scalars]:
        return self.soon.mass_matrix()

    @cached_property
    def friction(self) -> Scalars:
        """At the reference, with what the residual network has learnt."""
        friction = list(self.friction_at(self.ahead.v, _CREEP))
        for k, numbers in enumerate(self.networks):
            learnt = network(numbers, (self.ahead.v[k], self.ahead.q[k], self.gravity[k]))
            most = MOST_TORQUE * self.joints[k].effort  # whatever the file says
            friction[k] += clip(learnt, -most, most)
        return friction

    def friction_at(self, v: Scalars, creep: float) -> Scalars:
        pairs = zip(self.joints, v, strict=True)
        return [joint.viscous * x + joint.coulomb * clip(x / creep, -1, 1) for joint, x in pairs]

    @cached_property
    def jacobian(self) -> list[Motion]:
        return self.soon.jacobian(self.tool)

    @cached_property
    def mobility(self) -> Sequence[Scalars]:
        return self.soon.mobility(self.tool)

    @cached_property
    def target_wrench(self) -> Force:
        if self.structure.tool is None:
            return Force()
        return self.push_in_root + Transform(self.here.pose(self.tool).rotation).force(
            self.push_in_tool
        )

    def torque_of(self, wrench: Force) -> Scalars:
        """J' F"""
        return [axis.dot(wrench) for axis in self.jacobian] if self.structure.tool else self.rest

    @property
    def tool(self) -> Link:
        assert self.structure.tool
        return self.model.link(self.structure.tool)

    def _at(self, q: Scalars) -> Driven:
        return Driven(self.model, self.structure.joints, self.posture, q)
