"""What a law knows in one step, in terms of the driven joints. The others stand still."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...dynamics import crba, rnea
from ...dynamics.energy import kinetic_gradients
from ...dynamics.operational import mobility
from ...kinematics.forward import link_acceleration, link_jacobian, link_pose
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
    def q_soon(self) -> Scalars:
        return [self.q[k] + 0.5 * self.timing.period * self.v[k] for k in self.each]

    @cached_property
    def v_wanted(self) -> Scalars:
        """At the time that `v` describes."""
        return [self.now.v[k] - self.timing.velocity_age * self.now.a[k] for k in self.each]

    @cached_property
    def gravity(self) -> Scalars:
        return self._driven(rnea(self.model, *self._state(self.q_soon, self.rest, self.rest)))

    @cached_property
    def mass(self) -> list[Scalars]:
        M = crba(self.model, self._whole(self.q_soon))
        return [self._driven(M[r]) for r in self._rows]

    @cached_property
    def friction(self) -> Scalars:
        """At the reference's velocity."""
        return self.friction_at(self.ahead.v, _CREEP)

    def friction_at(self, v: Scalars, creep: float) -> Scalars:
        pairs = zip(self.joints, v, strict=True)
        return [joint.viscous * x + joint.coulomb * clip(x / creep, -1, 1) for joint, x in pairs]

    def inertial(self, q: Scalars, v: Scalars, a: Scalars) -> Scalars:
        """M a + C v"""
        return self._driven(rnea(self.model.without_gravity(), *self._state(q, v, a)))

    def kinetic_gradients(self) -> tuple[Scalars, Scalars]:
        by_v, by_q = kinetic_gradients(self.model, *self._state(self.q, self.v, self.rest)[:2])
        return self._driven(by_v), self._driven(by_q)

    def pose(self, q: Scalars) -> Transform:
        return link_pose(self.model, self._whole(q), self._tool)

    def twist(self, q: Scalars, v: Scalars) -> Motion:
        return self.acceleration(q, self.rest, v)

    def acceleration(self, q: Scalars, v: Scalars, a: Scalars) -> Motion:
        return link_acceleration(self.model, *self._state(q, v, a), self._tool)

    @cached_property
    def jacobian(self) -> list[Motion]:
        J = link_jacobian(self.model, self._whole(self.q_soon), self._tool)
        return [J[k] for k in self._rows]

    @cached_property
    def mobility(self) -> Sequence[Scalars]:
        return mobility(self.model, self._whole(self.q_soon), self._tool, self._rows)

    @cached_property
    def target_wrench(self) -> Force:
        if self.structure.tool is None:
            return Force()
        return self.push_in_root + Transform(self.pose(self.q).rotation).force(self.push_in_tool)

    def torque_of(self, wrench: Force) -> Scalars:
        """J' F"""
        return [axis.dot(wrench) for axis in self.jacobian] if self.structure.tool else self.rest

    @property
    def _tool(self) -> Link:
        assert self.structure.tool
        return self.model.link(self.structure.tool)

    @cached_property
    def _rows(self) -> list[int]:
        return [self.model.v_indices[i][0] for i in self.structure.joints]

    def _driven(self, values: Scalars) -> Scalars:
        return [values[k] for k in self._rows]

    def _whole(self, q: Scalars) -> Scalars:
        whole = list(self.posture)
        for i, x in zip(self.structure.joints, q, strict=True):
            whole[self.model.q_indices[i][0]] = x
        return whole

    def _state(self, q: Scalars, v: Scalars, a: Scalars) -> tuple[Scalars, Scalars, Scalars]:
        rates = [dict(zip(self._rows, x, strict=True)) for x in (v, a)]
        v, a = ([rate.get(k, 0.0) for k in range(self.model.nv)] for rate in rates)
        return self._whole(q), v, a
