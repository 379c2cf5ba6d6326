"""FittedArm: the torques that the real arm needs, to verify a motion or to retime it."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..codegen.arguments import conform, require_finite
from ..errors import ArgumentError, ModelError
from ..motion.retiming import Limits, Trajectory, distinct_rows, fastest, limits_of
from ..parameters.arm import Arm, described_arm
from ..parameters.declarations import declarations, parse
from ..parameters.files import read_sections
from ..parameters.residual import Residual, read_residual
from ..parameters.robot_settings import POSITIVE, RobotSettings
from ..robot import Robot
from .motors import Motors

_RETIMINGS = 5


class Margins(NamedTuple):
    """For each joint, the share of a limit that is left at the worst moment; negative past it."""

    torques: Array  # at each point
    effort: Array
    velocity: Array
    position: Array  # in rad or m
    feasible: bool


@dataclass(frozen=True, eq=False)
class FittedArm:
    """Made by `load_fitted`. Arrays have a column for each of `joint_names`."""

    _arm: Arm  # with its payload
    _friction: tuple[Array, Array]  # viscous, and Coulomb
    _motors: Motors
    _residual: Residual | None
    _effort_limit: Array
    _velocity_limit: Array

    @property
    def robot(self) -> Robot:
        """The rigid bodies, with the payload and the armature."""
        return self._arm.robot

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self._arm.names

    def torques(self, q: ArrayLike, v: ArrayLike, a: ArrayLike) -> Array:
        """With gravity, friction, any coupled motors and the residual network."""
        shapes = dict.fromkeys("qva", (len(self.joint_names),))
        arrays, _ = conform(shapes, (q, v, a))
        require_finite(shapes, arrays)
        return self._rigid(*arrays) + self._losses(*arrays[:2])

    def verify(self, trajectory: Trajectory) -> Margins:
        """At its points, which must be close enough to show its peaks."""
        q, v, a = (np.atleast_2d(x) for x in Trajectory(*trajectory)[1:])
        tau, at = self.torques(q, v, a), self._arm.q_indices
        effort = 1 - np.abs(tau).max(axis=0) / self._effort_limit
        velocity = 1 - np.abs(v).max(axis=0) / self._velocity_limit
        room = np.minimum(q - self.robot.lower[at], self.robot.upper[at] - q).min(axis=0)
        return Margins(tau, effort, velocity, room, bool(np.min([effort, velocity, room]) > -1e-9))

    def retime(
        self, path: ArrayLike, *, margin: float = 0.1, acceleration_limit: ArrayLike | None = None
    ) -> Trajectory:
        """The fastest motion along a spline through the rows of `path` that leaves this share of
        each effort and velocity limit, for feedback."""
        if not 0 <= margin < 1:
            raise ArgumentError(f"margin must be from 0 to under 1, not {margin!r}")
        arm, share, waypoints = self._arm, 1 - margin, distinct_rows(path, len(self.joint_names))
        given = arm.per_joint("acceleration_limit", _numbers(acceleration_limit), np.inf)
        limits = limits_of(
            arm.robot, arm.joints, share * self._velocity_limit, share * self._effort_limit, given
        )
        # Friction depends on the speed, so each round takes it at the speeds found before.
        motion = fastest(self._rigid, waypoints, limits)
        losses = self._losses(motion.positions, motion.velocities)
        for _ in range(_RETIMINGS):
            motion = fastest(self._rigid, waypoints, limits, losses)
            losses = 0.5 * (losses + self._losses(motion.positions, motion.velocities))
        return self._slowed_into(motion, limits)

    def _slowed_into(self, motion: Trajectory, limits: Limits) -> Trajectory:
        times, q, v, a = motion
        for rate in 1 - np.append(0.0, np.geomspace(1e-4, 0.9, 60)):
            slowed = Trajectory(times / rate, q, v * rate, a * rate**2)
            within = np.abs(self.torques(*slowed[1:])) <= limits.effort
            if within.all() and (np.abs(slowed.velocities) <= limits.velocity).all():
                return slowed
        raise ModelError("no motion along this path keeps the limits")

    def _rigid(self, q: Array, v: Array, a: Array) -> Array:
        return self._arm.torques(self._arm.whole(q), v, a) + self._motors.inertial_torques(a)

    def _losses(self, q: Array, v: Array) -> Array:
        losses: Array = self._friction[0] * v + self._friction[1] * np.sign(v)
        losses += self._motors.friction(v)
        if self._residual:
            rest = np.zeros(len(self.joint_names))
            return losses + self._residual.torques(v, q, self._rigid(q, rest, rest))
        return losses


def _numbers(value: object, name: str = "acceleration_limit") -> tuple[float, ...] | None:
    try:
        return None if value is None else POSITIVE.read(np.asarray(value).tolist())
    except ValueError:
        raise ArgumentError(f"{name} must be {POSITIVE}") from None


def load_fitted(path: str | os.PathLike[str]) -> FittedArm:
    """From a parameter file, such as `robodyn identify` writes. Its limits.effort and
    limits.velocity count too."""
    sections = read_sections(Path(path).expanduser())
    ours = (section for name, section in sections.items() if not name.endswith("_simulator"))
    values = {name: value for section in ours for name, value in section.items()}
    shared = dict(declarations(RobotSettings))
    settings = parse(RobotSettings, {name: x for name, x in values.items() if name in shared})
    arm = described_arm(settings)
    effort, velocity = (
        arm.per_joint(name, _numbers(values.get(name), name), default[arm.v_indices])
        for name, default in (
            ("limits.effort", arm.robot.effort_limit),
            ("limits.velocity", arm.robot.velocity_limit),
        )
    )
    residual = read_residual(str(values["residual"]), arm.names) if values.get("residual") else None
    loaded = replace(arm, robot=arm.carrying(settings.payload))
    motors = Motors.of(np.array(settings.coupled_motors), len(arm.names))
    return FittedArm(loaded, arm.friction(settings.friction), motors, residual, effort, velocity)
