"""The controller's parameters, checked against the arm and turned into the law's numbers."""

from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..codegen import Array
from ..codegen.records import blank, fill
from ..errors import ArgumentError, ModelError, unknown_name
from ..motion.limits import Limits
from ..parameters.arm import Arm
from ..parameters.clearance import room_of
from ..parameters.residual import Residual, read_residual
from ..parameters.robot_settings import Payload, PerJoint
from .clearance_setup import coverage_of, fill_clearance
from .contact_settings import Sensor
from .gripper import fill_gripper
from .sensor import attachment
from .servo_setup import fill_servo
from .settings import ControllerSettings
from .step import context
from .step.codes import Law
from .step.settings import Settings, Structure

_RISE_TIME = 0.01  # s from no torque to the effort limit, at the default rate
_UNLIMITED = 1e9

_read_once = cache(read_residual)  # a new file must not reach a running arm with a change of gain


class Tuning(NamedTuple):
    """What may change while the step runs."""

    numbers: Array  # the step's settings
    sensor: Sensor
    payload: Payload
    partial: bool  # whether a target may leave out joints
    of_law: bytes  # the numbers without the servo's, whose change makes no torque jump


def safe_bandwidth(period: float, delay: float) -> float:
    safe: Any = context.safe_bandwidth(period, delay)  # a float, as its arguments are
    return float(safe)


def gain_warning(
    arm: Arm, settings: ControllerSettings, posture: Array, period: float
) -> str | None:
    """Words for gains that are too high for the measured period and the stated delay."""
    gains, safe = settings.gains, safe_bandwidth(period, settings.delay)
    bandwidth = gains.bandwidth or min(context.DEFAULT_BANDWIDTH, safe)
    M = arm.carrying(settings.payload).mass_matrix(posture)[np.ix_(arm.v_indices, arm.v_indices)]

    def per_inertia(name: str, given: PerJoint) -> float:
        gain = np.diag(arm.per_joint(name, given, 0.0))
        return float(np.abs(np.linalg.eigvals(np.linalg.pinv(M) @ gain)).max())

    if gains.stiffness is not None:
        bandwidth = per_inertia("gains.stiffness", gains.stiffness) ** 0.5
    damped = bandwidth * gains.damping_ratio
    if gains.damping is not None:
        damped = per_inertia("gains.damping", gains.damping) / 2
    if settings.drive_feedback or max(bandwidth, damped) <= 1.01 * safe:
        return None
    return (
        f"the gains amount to {max(bandwidth, damped):.3g} rad/s, and {1 / period:.0f} Hz with "
        f"{1e3 * settings.delay:g} ms of delay allow {safe:.3g}: the arm may oscillate"
    )


def limits_of(arm: Arm, settings: ControllerSettings) -> Limits:
    limits, given = [body.limits for body in arm.bodies], settings.limits
    return Limits(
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
    if settings.robot_adds_gravity is None and settings.output != "position_array":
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
    if settings.drive_feedback:
        needs = {
            f"mode {settings.mode}": settings.mode != "joint",
            "a law of your own": ":" in settings.law,
            "collision.reaction yield": settings.collision.reaction == "yield",
        }
        for words in filter(needs.get, needs):
            raise ArgumentError(f"{words} needs torque control, and output is {settings.output}")
        if settings.collision.reaction != "none" and settings.observer.torque == "command":
            raise ArgumentError(f"with {settings.output}, collisions need observer.torque: effort")
    for name in ("frame", "point"):
        if link := getattr(settings.sensor, name):
            try:
                attachment(arm, link)
            except ArgumentError as error:
                raise ArgumentError(f"sensor.{name}: {error}") from None


def structure_of(arm: Arm, settings: ControllerSettings) -> Structure:
    drives, cartesian = settings.drive_feedback, False
    with suppress(ModelError, ArgumentError):  # for which the Cartesian modes are refused
        arm.require_tool("a Cartesian mode")
        arm.robot._compiled.require_mass()
        cartesian = not drives
    flags = settings.law == "computed_torque", bool(settings.robot_adds_gravity), drives
    positions = settings.output == "position_array"
    more = positions, bool(settings.residual), arm.gripper
    coverage = coverage_of(room_of(arm, settings.clearance))
    return Structure(arm.joints, arm.tool, cartesian, *flags, *more, coverage)


def tuning_of(arm: Arm, settings: ControllerSettings) -> Tuning:
    require_complete(settings)
    _require_possible(arm, settings)
    arm.per_joint("move.posture", settings.move.posture, 0.0)
    for name, _ in (*settings.constraints.trajectory, *settings.constraints.goal):
        if name not in arm.names:
            raise ArgumentError(f"constraints: {unknown_name('joint', name, arm.names)}")
    gains, faults, payload = settings.gains, settings.faults, settings.payload
    numbers, record = blank(Settings, structure_of(arm, settings).sizes(arm.model))
    own = settings.mode == "joint" and ":" in settings.law
    fill(
        record,
        model=arm.carrying(payload)._compiled.model.parameters(),
        law=Law.OWN if own else Law[settings.mode.upper()],
        bandwidth=gains.bandwidth or 0.0,
        delay=settings.delay,
        elastic=settings.elastic_joints,
        damping_ratio=gains.damping_ratio,
        integral=gains.integral,
        feedforward=settings.feedforward,
        state_timeout=faults.state_timeout,
        tracking_time=faults.tracking_time,
        speed_time=faults.speed_time,
        saturation_time=faults.saturation_time,
        position_margin=faults.position_margin,
        checks_gravity=faults.check_gravity and not settings.drive_feedback,
        guards=settings.collision.reaction != "none",
        yields=settings.collision.reaction == "yield",
        observer_bandwidth=settings.observer.bandwidth,
        uses_efforts=settings.observer.torque != "command",
        torque_sensors=settings.observer.torque == "sensor",
        uses_sensor=settings.sensor.use,
        sensor_timeout=settings.sensor.timeout,
        guide_friction=settings.guide.friction,
        own_mass=0.0 if payload.robot_adds_weight else payload.mass,
        own_centre=payload.com,
    )
    _fill_tool(record["tool"], settings)
    _fill_joints(record["joints"], arm, settings)
    of_law = numbers.tobytes()
    fill_servo(record, arm, settings, limits_of(arm, settings))
    fill_gripper(record["gripper"], arm, settings)
    fill_clearance(record["clearance"], room_of(arm, settings.clearance))
    return Tuning(
        np.nan_to_num(numbers, posinf=_UNLIMITED, neginf=-_UNLIMITED),
        settings.sensor,
        payload,
        settings.allow_partial_joints_goal,
        of_law,
    )


def _fill_tool(record: Any, settings: ControllerSettings) -> None:
    soft, stiff, hybrid = settings.impedance, settings.hybrid, settings.mode == "hybrid"
    spring = stiff if hybrid else soft
    fill(
        record,
        stiffness=[*np.full(3, spring.stiffness), *np.full(3, spring.rotational_stiffness)],
        in_tool_axes=soft.axes == "tool",
        damping_ratio=1.0 if hybrid else soft.damping_ratio,
        max_shift=stiff.max_force / stiff.stiffness if hybrid else soft.max_error,
        max_turn=soft.max_rotation_error,
        has_posture=soft.posture is not None,
        posture_bandwidth=soft.posture_bandwidth,
        regulating=hybrid,
        force_bandwidth=stiff.force_bandwidth,
        approach_speed=stiff.approach_speed,
        travel=stiff.travel,
        max_force=stiff.max_force,
        friction=stiff.friction,
    )


def _fill_joints(record: Any, arm: Arm, settings: ControllerSettings) -> None:
    gains, limits, effort = settings.gains, limits_of(arm, settings), effort_limits(arm, settings)
    viscous, coulomb = arm.friction(settings.friction)
    turns, each = np.array([body.joint.periodic for body in arm.bodies]), arm.per_joint
    margin = each("guide.margin", settings.guide.margin, np.where(turns, 0.15, 0.02))
    residual, damping = residual_of(arm, settings), effort * np.where(turns, 0.04, 0.4)
    fill(
        record,
        stiffness=each("gains.stiffness", gains.stiffness, -1.0),
        damping=each("gains.damping", gains.damping, -1.0),
        max_damping=each("gains.max_damping", gains.max_damping, -1.0),
        integral_limit=gains.integral_limit * effort * (gains.integral > 0),
        viscous=viscous,
        coulomb=coulomb,
        breakaway=each("friction.breakaway", settings.friction.breakaway, 1.0),
        effort=effort,
        effort_rate=effort_rates(arm, settings),
        velocity=limits.velocity,
        acceleration=limits.acceleration,
        deceleration=limits.deceleration,
        lower=limits.lower,
        upper=limits.upper,
        margin=np.clip((limits.upper - limits.lower) / 4, 1e-6, margin),
        tracking_error=each("faults.tracking_error", settings.faults.tracking_error, 0.0),
        collision=each("collision.threshold", settings.collision.threshold, 0.045 * effort),
        posture=each("impedance.posture", settings.impedance.posture, 0.0),
        guide_damping=each("guide.damping", settings.guide.damping, damping),
        network=residual.numbers if residual else 0.0,
    )
