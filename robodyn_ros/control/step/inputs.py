"""What a law knows in one step, in terms of the driven joints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...dynamics.driven import Driven
from ...model import Link, Model
from ...parameters.residual import MOST_TORQUE, network
from ...scalar import Scalar, Scalars, clip, differs, equals, less, minimum, only_if
from ...spatial import Force, Motion, Transform
from .codes import Law
from .context import Context, bandwidth_of, safe_bandwidth
from .measurement import SMOOTHING
from .records import Joint
from .reference import Sample, reference_at
from .rotors import most_damping
from .settings import JointSettings, Settings, Structure

CREEP = 1e-3  # rad/s of the reference at which friction is fully compensated
_STICKING = 0.01  # rad/s at which half of the stiction is left
_FASTEST_MODE = 70.0  # rad/s. Only light modes get there, and they need little torque.
_UNBOUNDED = 1e30
_FADE_TIME = 0.2  # s, of a target wrench


class Timing(NamedTuple):
    dt: Scalar
    period: Scalar
    lag: Scalar  # the delay and half a period
    bandwidth: Scalar
    fastest: Scalar  # the highest natural frequency that the loop can give the tool
    velocity_age: Scalar  # of an estimated velocity, which is compared with the reference of then
    integrating: Scalar  # a flag
    alarmed: Scalar  # a flag: the integral may only run down, so that the hold cannot diverge
    observing: Scalar  # a flag: the step before had the same model, and its torque has acted


@dataclass(frozen=True)
class StepInputs:
    """A torque is held for a period, so model terms are evaluated half a period ahead."""

    model: Model
    structure: Structure
    settings: Settings
    joints: Sequence[JointSettings]
    state: Sequence[Joint]
    posture: Scalars  # the whole robot's q
    q: Scalars  # measured, or the friction observer's
    v: Scalars
    timing: Timing
    now: Sample
    ahead: Sample
    push_in_root: Force  # the two parts of the target wrench
    push_in_tool: Force

    @property
    def each(self) -> range:
        return range(len(self.joints))

    @property
    def rest(self) -> Scalars:
        return [0.0] * len(self.joints)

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

    @property
    def armature(self) -> Scalars:
        return [self.model.bodies[i].armature[0] for i in self.structure.joints]

    @property
    def most_damping(self) -> Scalars:
        pairs = zip(self.structure.joints, self.joints, strict=True)
        return [most_damping(self.model.bodies[i], x, self.timing.lag) for i, x in pairs]

    def bearable(self, bandwidth: Scalar) -> Scalars:
        """As much of it as each rotor bears, if its joint alone is damped critically."""
        return [minimum(bandwidth, most) for most in self._most_bandwidth]

    @cached_property
    def _most_bandwidth(self) -> Scalars:
        soon = self.soon  # outside the branch, since it is kept

        def bounded() -> Scalars:
            M, most = soon.mass_matrix(), self.most_damping
            return [0.5 * most[k] / (M[k][k] + 1e-12) for k in self.each]

        return only_if(self.settings.elastic, bounded, [_UNBOUNDED] * len(self.joints))

    def stiction(self, k: int) -> Scalar:
        """What a joint at the reference's speed needs beyond its sliding friction."""
        joint, v = self.joints[k], self.ahead.v[k]
        excess = (joint.breakaway - 1.0) * joint.coulomb * clip(v / CREEP, -1.0, 1.0)
        return excess * _STICKING**2 / (_STICKING**2 + v * v)

    @cached_property
    def friction(self) -> Scalars:
        """At the reference, with what the residual network has learnt."""
        friction = list(self.friction_at(self.ahead.v, CREEP))
        for k in self.each if self.structure.residual else ():
            learnt = network(
                self.joints[k].network, (self.ahead.v[k], self.ahead.q[k], self.gravity[k])
            )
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

    def put(self, feedforward: Scalars, feedback: Scalars, pushing: Scalars) -> None:
        """The output of a law without an integrator."""
        for k, joint in enumerate(self.state):
            law = joint.law
            law.feedforward, law.feedback, law.pushing = feedforward[k], feedback[k], pushing[k]
            law.growth, law.swing = 0.0, feedforward[k] + feedback[k] - pushing[k]

    def torque_of(self, wrench: Force) -> Scalars:
        """J' F"""
        return [axis.dot(wrench) for axis in self.jacobian] if self.structure.tool else self.rest

    @property
    def tool(self) -> Link:
        assert self.structure.tool
        return self.model.link(self.structure.tool)

    def _at(self, q: Scalars) -> Driven:
        return Driven(self.model, self.structure.joints, self.posture, q)


def lag_of(c: Context) -> Scalar:
    return c.settings.delay + 0.5 * c.state.stream.period


def inputs_of(c: Context) -> StepInputs:
    state, settings, stream, reference = c.state, c.settings, c.state.stream, c.state.reference
    ahead = reference_at(c, reference.soon, stream.time + 0.5 * stream.period)[0]
    now, period = Sample(reference.q, reference.v, reference.a, ahead.effort), stream.period
    share = state.push.active * clip(1.0 - (stream.time - state.push.until) / _FADE_TIME, 0.0, 1.0)
    state.push.active = less(0.0, share)
    # In hybrid mode, only that law may apply the wrench, since it alone regulates it.
    share *= 1.0 - equals(settings.law, Law.HYBRID) * differs(state.law, Law.HYBRID)
    wrench = [share * x for x in state.push.wrench]
    timing = Timing(
        dt=minimum(stream.unstepped, 1.0),
        period=period,
        lag=lag_of(c),
        bandwidth=bandwidth_of(settings.bandwidth, period, settings.delay),
        fastest=minimum(_FASTEST_MODE, safe_bandwidth(period, settings.delay)),
        velocity_age=stream.estimated * (SMOOTHING + 0.5 * period),
        integrating=1.0 - state.push.active,  # it would cancel a push wherever the surface yields
        alarmed=state.alarmed,
        observing=state.stepping * equals(state.joins, 0.0),
    )
    rotors = [joint.rotor for joint in state.joints]
    q = [x + rotor.lead for x, rotor in zip(stream.q, rotors, strict=True)]
    v = [x + rotor.lead_rate for x, rotor in zip(stream.v, rotors, strict=True)]
    parts = c.model, c.structure, settings, settings.joints, state.joints, stream.posture, q, v
    return StepInputs(*parts, timing, now, ahead, Force.of(wrench[:6]), Force.of(wrench[6:]))
