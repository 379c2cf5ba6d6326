"""The controller's parameters, checked against the arm and turned into the law's numbers."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError, unknown_name
from ..learning.residual import Residual, read_residual
from ..motion.envelope import Envelope
from ..robot.settings import Payload, PerJoint
from ..robot.setup import Arm
from .contact_settings import Sensor
from .laws.terms import JointSettings, LawSettings, ToolSettings
from .sensor import attachment
from .settings import ControllerSettings

_SPEED_MARGIN = 1.1
_RISE_TIME = 0.01  # s from no torque to the effort limit, at the default rate
_DEFAULT_BANDWIDTH = 45.0  # rad/s. With more, the torque-rate limit lets a hard push diverge.
_FASTEST_MODE = 70.0  # rad/s. Only light modes get there, and they need little torque.
_DELAY_MARGIN = 0.64  # bandwidth times delay at which a critically damped loop turns unstable

_read_once = cache(read_residual)  # a new file must not reach a running arm with a change of gain


def safe_bandwidth(period: float, delay: float) -> float:
    """A third of the stability limit. Holding a torque for a period delays it by half of one."""
    return _DELAY_MARGIN / 3 / (delay + period / 2)


def gain_warning(
    arm: Arm, settings: ControllerSettings, posture: Array, period: float
) -> str | None:
    """Words for gains that are too high for the measured period and the stated delay."""
    gains, safe = settings.gains, safe_bandwidth(period, settings.delay)
    bandwidth = _bandwidth(gains.bandwidth, period, settings.delay)
    M = arm.carrying(settings.payload).mass_matrix(posture)[np.ix_(arm.v_indices, arm.v_indices)]

    def per_inertia(name: str, given: PerJoint) -> float:
        gain = np.diag(arm.per_joint(name, given, 0.0))
        return float(np.abs(np.linalg.eigvals(np.linalg.pinv(M) @ gain)).max())

    if gains.stiffness is not None:
        bandwidth = per_inertia("gains.stiffness", gains.stiffness) ** 0.5
    damped = bandwidth * gains.damping_ratio
    if gains.damping is not None:
        damped = per_inertia("gains.damping", gains.damping) / 2
    if settings.output == "drive_setpoints" or max(bandwidth, damped) <= 1.01 * safe:
        return None
    return (
        f"the gains amount to {max(bandwidth, damped):.3g} rad/s, and {1 / period:.0f} Hz with "
        f"{1e3 * settings.delay:g} ms of delay allow {safe:.3g}: the arm may oscillate"
    )


def _bandwidth(given: float | None, period: float, delay: float) -> float:
    return given or min(_DEFAULT_BANDWIDTH, safe_bandwidth(period, delay))


@dataclass(frozen=True)
class Tuning:
    """What may change while the loop runs, in a form that the loop takes without any work."""

    parameters: Array  # of the law's kernel
    bandwidth: float | None
    delay: float
    mode: str
    reaction: str  # to a collision
    sensor: Sensor
    payload: Payload

    def bandwidth_at(self, period: float) -> float:
        return _bandwidth(self.bandwidth, period, self.delay)

    def fastest_at(self, period: float) -> float:
        return min(_FASTEST_MODE, safe_bandwidth(period, self.delay))


def envelope_of(arm: Arm, settings: ControllerSettings) -> Envelope:
    limits, given = [body.limits for body in arm.bodies], settings.limits
    return Envelope(
        arm.names,
        np.array([x.lower for x in limits]),
        np.array([x.upper for x in limits]),
        arm.per_joint("limits.velocity", given.velocity, [x.velocity for x in limits]),
        arm.per_joint("limits.acceleration", given.acceleration, np.inf),
    )


def effort_limits(arm: Arm, settings: ControllerSettings) -> Array:
    described = [body.limits.effort for body in arm.bodies]
    effort = arm.per_joint("limits.effort", settings.limits.effort, described)
    missing = [name for name, limit in zip(arm.names, effort, strict=True) if limit == np.inf]
    if missing:
        raise ArgumentError(
            f"the description has no effort limit for {', '.join(missing)}; set limits.effort"
        )
    return effort


def effort_rates(arm: Arm, settings: ControllerSettings) -> Array:
    default = effort_limits(arm, settings) / _RISE_TIME
    return arm.per_joint("limits.effort_rate", settings.limits.effort_rate, default)


def residual_of(arm: Arm, settings: ControllerSettings) -> Residual | None:
    return _read_once(settings.residual, arm.names) if settings.residual else None


def require_complete(settings: ControllerSettings) -> None:
    if settings.robot_adds_gravity is None:
        raise ArgumentError(
            "set robot_adds_gravity: true if the robot compensates gravity itself, as Franka and "
            "UR arms do, or false if it applies torques as they are sent. There is no default, "
            "since a wrong guess drops the arm or throws it upward."
        )


def _require_possible(arm: Arm, settings: ControllerSettings) -> None:
    if settings.mode in ("impedance", "hybrid"):
        arm.require_tool(f"mode {settings.mode}")
        arm.robot._compiled.require_mass()
    if ":" in settings.law and arm.model.closures:
        raise ArgumentError("closed loops rule out a law of your own")
    if settings.output == "drive_setpoints":
        wishes = {
            f"mode {settings.mode}": settings.mode != "joint",
            "a law of your own": ":" in settings.law,
            "collision.reaction yield": settings.collision.reaction == "yield",
        }
        for words in filter(wishes.get, wishes):
            raise ArgumentError(f"{words} needs torque control, and output is drive_setpoints")
        if settings.collision.reaction != "none" and settings.observer.torque != "effort":
            raise ArgumentError("with drive_setpoints, collisions need observer.torque: effort")
    for name in ("frame", "point"):
        if link := getattr(settings.sensor, name):
            try:
                attachment(arm, link)
            except ArgumentError as error:
                raise ArgumentError(f"sensor.{name}: {error}") from None


def _tool_settings(settings: ControllerSettings) -> list[float]:
    soft, stiff, hybrid = settings.impedance, settings.hybrid, settings.mode == "hybrid"
    spring = stiff if hybrid else soft
    tool = ToolSettings(
        in_tool_axes=float(soft.axes == "tool"),
        damping_ratio=1.0 if hybrid else soft.damping_ratio,
        max_shift=stiff.max_force / stiff.stiffness if hybrid else soft.max_error,
        max_turn=soft.max_rotation_error,
        has_posture=float(soft.posture is not None),
        posture_bandwidth=soft.posture_bandwidth,
        regulating=float(hybrid),
        force_bandwidth=stiff.force_bandwidth,
        approach_speed=stiff.approach_speed,
        travel=stiff.travel,
        max_force=stiff.max_force,
        friction=stiff.friction,
    )
    return [*tool, *np.full(3, spring.stiffness), *np.full(3, spring.rotational_stiffness)]


def tuning_of(arm: Arm, settings: ControllerSettings) -> Tuning:
    require_complete(settings)
    _require_possible(arm, settings)
    gains, faults, payload = settings.gains, settings.faults, settings.payload
    envelope, effort = envelope_of(arm, settings), effort_limits(arm, settings)
    viscous, coulomb = arm.friction(settings.friction)
    arm.per_joint("move.posture", settings.move.posture, 0.0)
    for name, _ in (*settings.constraints.trajectory, *settings.constraints.goal):
        if name not in arm.names:
            raise ArgumentError(f"constraints: {unknown_name('joint', name, arm.names)}")
    turns = np.array([body.joint.periodic for body in arm.bodies])
    margin = arm.per_joint("guide.margin", settings.guide.margin, np.where(turns, 0.15, 0.02))
    guide_damping = effort * np.where(turns, 0.04, 0.4)
    columns = JointSettings(
        stiffness=arm.per_joint("gains.stiffness", gains.stiffness, -1.0),
        damping=arm.per_joint("gains.damping", gains.damping, -1.0),
        integral_limit=gains.integral_limit * effort * (gains.integral > 0),
        viscous=viscous,
        coulomb=coulomb,
        effort=effort,
        effort_rate=effort_rates(arm, settings),
        speed=_SPEED_MARGIN * envelope.velocity,
        lower=envelope.lower,
        upper=envelope.upper,
        tracking_error=arm.per_joint("faults.tracking_error", faults.tracking_error, 0.0),
        margin=np.clip((envelope.upper - envelope.lower) / 4, 1e-6, margin),
        collision=arm.per_joint(
            "collision.threshold", settings.collision.threshold, 0.045 * effort
        ),
        posture=arm.per_joint("impedance.posture", settings.impedance.posture, 0.0),
        guide_damping=arm.per_joint("guide.damping", settings.guide.damping, guide_damping),
    )
    own_mass = 0.0 if payload.robot_adds_weight else payload.mass
    common = LawSettings(
        damping_ratio=gains.damping_ratio,
        integral=gains.integral,
        feedforward=float(settings.feedforward),
        tracking_time=faults.tracking_time,
        speed_time=faults.speed_time,
        saturation_time=faults.saturation_time,
        position_margin=faults.position_margin,
        observer_bandwidth=settings.observer.bandwidth,
        guide_friction=settings.guide.friction,
        own_mass=own_mass,
        com_x=payload.com[0],
        com_y=payload.com[1],
        com_z=payload.com[2],
    )
    loaded = arm.carrying(payload)._compiled.model.parameters()
    by_joint = np.transpose(columns).ravel()
    residual = residual_of(arm, settings)
    learnt = residual.numbers.ravel() if residual else np.empty(0)
    return Tuning(
        np.concatenate([np.array(loaded), common, _tool_settings(settings), by_joint, learnt]),
        gains.bandwidth,
        settings.delay,
        settings.mode,
        settings.collision.reaction,
        settings.sensor,
        payload,
    )
