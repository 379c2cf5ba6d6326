"""One step of the control law with its limits and watchdogs, on scalars: it becomes one kernel.

    tau = M (a + w² e + 2 z w e') + C v + friction + g + integral + J' F

`feedforward_pd` takes the terms of a and v from the reference, and `computed_torque` from the
measurement. A torque is held for a period, so model terms are evaluated half a period ahead.

A torque-rate limit makes a torque lag the more, the larger it is, so that after a hard blow fixed
gains would keep the arm swinging. In the coordinates M e each joint's loop stands alone, so each
joint lowers its own w while its limits hold its feedback back, and then raises it again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..dynamics import crba, rnea
from ..kinematics.forward import link_jacobian, link_pose
from ..model import Model
from ..motion.spline import ROWS
from ..robot.kernels import Recipe
from ..scalar import Scalar, Scalars, clip, dot, less, magnitude, maximum, minimum, sqrt, where
from ..spatial import Force, Transform, Vector

_BLEND_TIME = 0.05  # s in which a change of gains or payload takes effect
_CREEP = 1e-3  # rad/s at which friction is fully compensated
_AVERAGING_TIME = 0.1  # s
_TOLERATED_LAG = 0.6  # rad of phase that the torque-rate limit may cost
_EASING_TIME, _RECOVERY_TIME = 0.02, 0.5  # s
_MOST_EASING = 0.95
FEEDFORWARD_RATE = 0.8  # of the torque-rate limit; the rest is left for feedback


class LawSettings(NamedTuple):
    damping_ratio: Any
    integral: Any
    feedforward: Any
    tracking_time: Any
    speed_time: Any
    saturation_time: Any
    position_margin: Any
    own_mass: Any  # of a payload whose weight the robot does not add
    com_x: Any
    com_y: Any
    com_z: Any


class JointSettings(NamedTuple):
    stiffness: Any  # negative: from the bandwidth
    damping: Any  # negative: from the damping ratio
    integral_limit: Any
    viscous: Any
    coulomb: Any
    effort: Any
    effort_rate: Any
    speed: Any
    lower: Any
    upper: Any
    tracking_error: Any


class Timing(NamedTuple):
    now: Any  # since the start of the present segment
    ahead: Any  # half a period later, since the start of the segment that holds then
    dt: Any
    period: Any
    bandwidth: Any
    velocity_age: Any  # of an estimated velocity, which is compared with the reference of then
    integrating: Any  # a flag


class Memory(NamedTuple):
    """What a step leaves for the next one and for the supervisor: a row each, by joint."""

    position: Any  # the reference
    velocity: Any
    command: Any
    holding: Any  # the command for gravity alone
    wanted: Any  # the command before its limits
    asked: Any  # the feedforward and the wrench's torque
    fed: Any  # the same, after their own rate limit
    gravity: Any
    integral: Any
    blend: Any  # what is left of a jump in the law
    mean_feedback: Any
    peak_error: Any
    easing: Any  # the share of the bandwidth that is given up
    lower: Any  # the limits, widened to where the joint was when the hold began
    upper: Any
    straying: Any  # how long each watchdog has been violated
    speeding: Any
    saturated: Any
    alarm: Any  # 0, or the number of the watchdog that has tripped


ROW = Memory(*range(len(Memory._fields)))
OUT_OF_RANGE, SPEEDING, SATURATED, STRAYING = 4, 3, 2, 1


@dataclass(frozen=True)
class Structure:
    """What is compiled in."""

    joints: tuple[int, ...]
    tool: str | None
    computed_torque: bool
    robot_adds_gravity: bool
    drive_feedback: bool  # the drives close the loop, so only feedforward is sent


def recipe(model: Model, structure: Structure) -> Recipe:
    """The inputs are the whole robot's q, the arm's v, `Timing`, and the target wrench as a part in
    the root's axes and a part in the tool's. The results are the memory and a summary: the highest
    alarm, and the size of the memory's entries, which is finite only if they all are."""
    n, common, each = len(structure.joints), len(LawSettings._fields), len(JointSettings._fields)

    def step(
        m: Model, settings: Scalars, inputs: Scalars, now: Scalars, ahead: Scalars, memory: Scalars
    ) -> list[Scalars]:
        joints = [JointSettings(*settings[common + each * k :][:each]) for k in range(n)]
        q, v, timing = inputs[: m.nq], inputs[m.nq : m.nq + n], Timing(*inputs[m.nq + n : -12])
        law = _Step(m, structure, LawSettings(*settings[:common]), joints, q, v, timing)
        before = [Memory(*memory[k::n]) for k in range(n)]
        after = law.run(now, ahead, Force.of(inputs[-12:-6]), Force.of(inputs[-6:]), before)
        alarm: Scalar = 0.0
        for joint in after:
            alarm = maximum(alarm, joint.alarm)
        rows = [x for row in zip(*after, strict=True) for x in row]
        return [rows, [alarm, sum(map(magnitude, rows))]]

    segment, remembered = (ROWS, n), (len(ROW), n)
    arguments = {"inputs": (model.nq + n + len(Timing._fields) + 12,)}
    return Recipe(
        step,
        {**arguments, "segment": segment, "next segment": segment, "memory": remembered},
        [remembered, (2,)],
        settings=common + each * n,
    )


def _reference(segment: Scalars, n: int, t: Scalar) -> list[list[Scalar]]:
    """Position, velocity, acceleration and effort, by Horner's rule."""
    rows: list[list[Scalar]] = [[], [], [], []]
    for k in range(n):
        coefficients = segment[k::n]
        q: Scalar = 0.0
        v: Scalar = 0.0
        half_a: Scalar = 0.0
        for c in reversed(coefficients[:6]):
            q, v, half_a = q * t + c, v * t + q, half_a * t + v
        effort = coefficients[6] + t * coefficients[7]
        for row, x in zip(rows, (q, v, 2.0 * half_a, effort), strict=True):
            row.append(x)
    return rows


@dataclass(frozen=True)
class _Step:
    model: Model
    structure: Structure
    settings: LawSettings
    joints: Sequence[JointSettings]
    posture: Scalars  # the whole robot's q
    v: Scalars
    timing: Timing

    def run(
        self, now: Scalars, ahead: Scalars, in_root: Force, in_tool: Force, before: Sequence[Memory]
    ) -> list[Memory]:
        model, timing, v, n = self.model, self.timing, self.v, len(self.joints)
        q = [self.posture[model.q_indices[i][0]] for i in self.structure.joints]
        q_ref, v_ref, a_ref, _ = _reference(now, n, timing.now)
        q_next, v_next, a_next, extra = _reference(ahead, n, timing.ahead)
        half, rest = 0.5 * timing.period, [0.0] * n
        q_soon = [q[k] + half * v[k] for k in range(n)]
        at = q_next, v_next
        if self.structure.computed_torque:
            at = q_soon, [v[k] + half * a_next[k] for k in range(n)]

        gravity = self._rnea(model, q_soon, rest, rest)
        inertial = self._rnea(model.without_gravity(), *at, a_next)
        pushing, weight = self._at_tool(in_root, in_tool)
        spring, damper, rates = self._feedback(
            q_soon,
            [q_ref[k] - q[k] for k in range(n)],
            [v_ref[k] - timing.velocity_age * a_ref[k] - v[k] for k in range(n)],
        )

        asked = []
        for k, joint in enumerate(self.joints):
            friction = joint.viscous * v_next[k] + joint.coulomb * clip(v_next[k] / _CREEP, -1, 1)
            asked.append(
                self.settings.feedforward * (inertial[k] + friction) + extra[k] + pushing[k]
            )
        fed = self._slewed_together(asked, [old.fed for old in before])

        after = []
        for k, (joint, old) in enumerate(zip(self.joints, before, strict=True)):
            holding = weight[k] if self.structure.robot_adds_gravity else gravity[k]
            share = 1.0 - old.easing
            correction = share * (share * spring[k] + damper[k])
            feedback = correction + old.integral
            blended = holding + fed[k] + feedback + old.blend

            # The limits come last, and the effort limit counts what the robot adds.
            slew, added = (
                joint.effort_rate * minimum(timing.dt, timing.period),
                gravity[k] - holding,
            )
            slewed = clip(blended, old.command - slew, old.command + slew)
            command = clip(slewed, -joint.effort - added, joint.effort - added)
            saturated = less(joint.effort, magnitude(blended + added))

            # The integrator waits while a limit holds the command back from where it would push.
            waits = less(0.0, (blended - command) * spring[k])
            rate = timing.integrating * share * share * share * rates[k]
            growth = where(waits, 0.0, timing.dt * rate * spring[k])
            held_back = minimum(magnitude(blended - command), magnitude(correction))
            averaging = minimum(timing.dt / _AVERAGING_TIME, 1.0)
            memory = old._replace(
                position=q_ref[k],
                velocity=v_ref[k],
                command=command,
                holding=clip(holding, -joint.effort - added, joint.effort - added),
                wanted=holding + asked[k] + feedback,
                asked=asked[k],
                fed=fed[k],
                gravity=gravity[k],
                integral=clip(old.integral + growth, -joint.integral_limit, joint.integral_limit),
                blend=old.blend * maximum(1.0 - timing.dt / _BLEND_TIME, 0.0),
                mean_feedback=old.mean_feedback + averaging * (feedback - old.mean_feedback),
                peak_error=maximum(old.peak_error, magnitude(q_ref[k] - q[k])),
                easing=self._eased(old.easing, joint, held_back),
            )
            after.append(self._watched(memory, joint, q[k], v[k], saturated))
        return after

    def _slewed_together(self, asked: Scalars, before: Scalars) -> Scalars:
        """Cut for each joint alone, a step would reach a wrist long before the arm that carries it,
        and whip it round."""
        span = FEEDFORWARD_RATE * minimum(self.timing.dt, self.timing.period)
        excess: Scalar = 1.0
        for joint, new, old in zip(self.joints, asked, before, strict=True):
            excess = maximum(excess, magnitude(new - old) / (joint.effort_rate * span))
        return [old + (new - old) / excess for new, old in zip(asked, before, strict=True)]

    def _eased(self, easing: Scalar, joint: JointSettings, held_back: Scalar) -> Scalar:
        share, dt = 1.0 - easing, self.timing.dt
        lagging = _TOLERATED_LAG * joint.effort_rate / (share * self.timing.bandwidth)
        overtaxed = less(minimum(lagging, 0.5 * joint.effort), held_back)
        change = where(overtaxed, dt / (dt + _EASING_TIME), -dt / _RECOVERY_TIME)
        return clip(easing + share * change, 0.0, _MOST_EASING)

    def _whole(self, q: Scalars) -> Scalars:
        whole = list(self.posture)
        for i, x in zip(self.structure.joints, q, strict=True):
            whole[self.model.q_indices[i][0]] = x
        return whole

    @property
    def _rows(self) -> list[int]:
        return [self.model.v_indices[i][0] for i in self.structure.joints]

    def _rnea(self, model: Model, q: Scalars, v: Scalars, a: Scalars) -> Scalars:
        """With the other joints standing still."""
        rates = [dict(zip(self._rows, x, strict=True)) for x in (v, a)]
        v, a = ([rate.get(k, 0.0) for k in range(model.nv)] for rate in rates)
        tau = rnea(model, self._whole(q), v, a)
        return [tau[k] for k in self._rows]

    def _at_tool(self, in_root: Force, in_tool: Force) -> tuple[Scalars, Scalars]:
        """J' F for the target wrench, and the torque that carries the payload's own weight."""
        if self.structure.tool is None:
            return [0.0] * len(self.joints), [0.0] * len(self.joints)
        settings, tool = self.settings, self.model.link(self.structure.tool)
        J, R = (
            link_jacobian(self.model, self.posture, tool),
            link_pose(self.model, self.posture, tool).rotation,
        )
        wrench = in_root + Transform(R).force(in_tool)
        lift = -self.model.gravity * settings.own_mass
        carry = Force(
            lift, (R @ Vector(settings.com_x, settings.com_y, settings.com_z)).cross(lift)
        )
        return [J[k].dot(wrench) for k in self._rows], [J[k].dot(carry) for k in self._rows]

    def _feedback(self, q: Scalars, e: Scalars, e_dot: Scalars) -> tuple[Scalars, Scalars, Scalars]:
        """The spring's and the damper's torque, and the rate at which the spring is integrated.

        Through the whole mass matrix: gains from its diagonal chatter when two axes line up.
        """
        if self.structure.drive_feedback:
            return [0.0] * len(e), [0.0] * len(e), [0.0] * len(e)
        whole, w, ratio = (
            crba(self.model, self._whole(q)),
            self.timing.bandwidth,
            self.settings.damping_ratio,
        )
        springs, dampers, rates = [], [], []
        for k, (joint, r) in enumerate(zip(self.joints, self._rows, strict=True)):
            M = [whole[r][c] for c in self._rows]
            automatic = less(joint.stiffness, 0.0)
            inertia = maximum(M[k], 1e-12)
            own = sqrt(maximum(joint.stiffness, 0.0) / inertia)  # the joint's natural frequency
            matched = 2.0 * ratio * where(automatic, w * dot(M, e_dot), own * inertia * e_dot[k])
            springs.append(where(automatic, w * w * dot(M, e), joint.stiffness * e[k]))
            dampers.append(where(less(joint.damping, 0.0), matched, joint.damping * e_dot[k]))
            rates.append(self.settings.integral * where(automatic, w, minimum(w, own)))
        return springs, dampers, rates

    def _watched(
        self, memory: Memory, joint: JointSettings, q: Scalar, v: Scalar, saturated: Scalar
    ) -> Memory:
        """Timers run down as fast as up, so that an oscillation trips them too."""
        settings, dt = self.settings, self.timing.dt

        def timer(time: Scalar, violated: Scalar) -> Scalar:
            return maximum(time + where(violated, dt, -dt), 0.0)

        straying = timer(
            memory.straying, less(joint.tracking_error, magnitude(memory.position - q))
        )
        speeding = timer(memory.speeding, less(joint.speed, magnitude(v)))
        saturation = timer(memory.saturated, saturated)
        beyond = maximum(memory.lower - q, q - memory.upper)
        alarm = where(less(settings.tracking_time, straying), STRAYING, 0.0)
        alarm = where(less(settings.saturation_time, saturation), SATURATED, alarm)
        alarm = where(less(settings.speed_time, speeding), SPEEDING, alarm)
        return memory._replace(
            lower=maximum(memory.lower, minimum(joint.lower, q)),
            upper=minimum(memory.upper, maximum(joint.upper, q)),
            straying=straying,
            speeding=speeding,
            saturated=saturation,
            alarm=where(less(settings.position_margin, beyond), OUT_OF_RANGE, alarm),
        )
