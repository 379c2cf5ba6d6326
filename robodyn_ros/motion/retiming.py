"""The fastest way along a path, by TOPP-RA (Pham and Pham 2018) as the toppra package has it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..codegen.arguments import require_finite
from ..errors import ArgumentError, ModelError, RobodynError
from ..robot import Robot, values

MAX_WAYPOINTS = 10_000
_LEAST_STEPS, _STEPS_A_WAYPOINT = 1000, 4
_UNLIMITED = 1e6


class Trajectory(NamedTuple):
    """Each array has a row for each time. The first time is 0."""

    times: Array
    positions: Array
    velocities: Array
    accelerations: Array


def retime(
    robot: Robot,
    path: ArrayLike,
    *,
    velocity_limit: ArrayLike | None = None,
    effort_limit: ArrayLike | None = None,
    acceleration_limit: ArrayLike | None = None,
) -> Trajectory:
    """The fastest motion from rest to rest along a spline through the rows of `path`.

    Each limit is one number or one for each joint, and defaults to the robot's. Efforts are those
    of `inverse_dynamics`.
    """
    try:
        import toppra
    except ImportError:
        raise RobodynError("retime needs toppra: run `pip install toppra`") from None

    waypoints = _distinct_rows(robot, path)
    if len(waypoints) == 1:
        return Trajectory(np.zeros(1), waypoints, 0 * waypoints, 0 * waypoints)
    velocity, effort, acceleration = (
        np.outer(_limit(robot, given, name, default), [-1.0, 1.0])
        for given, name, default in (
            (velocity_limit, "velocity_limit", robot.velocity_limit),
            (effort_limit, "effort_limit", robot.effort_limit),
            (acceleration_limit, "acceleration_limit", np.full(robot.nv, np.inf)),
        )
    )
    lengths = np.append(0.0, np.linalg.norm(np.diff(waypoints, axis=0), axis=1).cumsum())
    curve = toppra.SplineInterpolator(lengths, waypoints, bc_type="natural")
    grid = np.linspace(0, lengths[-1], 1 + max(_LEAST_STEPS, _STEPS_A_WAYPOINT * len(waypoints)))
    q, tangent, bend = (curve(grid, order).reshape(len(grid), -1) for order in range(3))
    _require_feasible(robot, q, effort[:, 1])

    rules, between = toppra.constraint, toppra.constraint.DiscretizationType.Interpolation
    constraints = [
        rules.JointVelocityConstraint(velocity),
        rules.JointAccelerationConstraint(acceleration, between),
        rules.JointTorqueConstraint(robot.inverse_dynamics, effort, np.zeros(robot.nv), between),
    ]
    solver = toppra.algorithm.TOPPRA(constraints, curve, grid, solver_wrapper="seidel")
    change, speed, _ = solver.compute_parameterization(0.0, 0.0)
    if speed is None or not np.isfinite(speed).all() or not (speed[1:] + speed[:-1]).all():
        raise ModelError("no motion along this path keeps the limits")
    times = np.append(0.0, (2 * np.diff(grid) / (speed[1:] + speed[:-1])).cumsum())
    speed, change = speed[:, None], np.append(change, change[-1])[:, None]
    return Trajectory(times, q, tangent * speed, tangent * change + bend * speed**2)


def _distinct_rows(robot: Robot, path: ArrayLike) -> Array:
    if not isinstance(robot, Robot) or any(b.joint.nv > 1 for b in robot._compiled.model.bodies):
        raise ArgumentError("retime takes a robot of revolute and prismatic joints")
    rows = as_floats(path, "path")
    if rows.shape[1:] != (robot.nq,) or not 0 < len(rows) <= MAX_WAYPOINTS:
        raise ArgumentError(
            f"path must have 1 to {MAX_WAYPOINTS:,} rows of {robot.nq} numbers, not {rows.shape}"
        )
    require_finite(["path"], [rows])
    distinct: Array = rows[np.append(True, np.abs(np.diff(rows, axis=0)).max(axis=1) > 1e-9)]
    return distinct


def _limit(robot: Robot, given: ArrayLike | None, name: str, default: Array) -> Array:
    if given is not None:
        numbers = np.minimum(as_floats(given, name), _UNLIMITED)
        default = values.per_velocity(robot._compiled.model, numbers, name, default)
        if not default.all():
            raise ArgumentError(f"{name} must be positive")
    return np.minimum(default, _UNLIMITED)


def _require_feasible(robot: Robot, q: Array, effort: Array) -> None:
    beyond = np.maximum(robot.lower - q, q - robot.upper) - 1e-9
    overload = np.abs(robot.gravity_torque(q)) - effort
    for excess, words in (beyond, "leaves its range"), (overload, "cannot hold the robot still"):
        if excess.max() > 0:
            at, joint = np.unravel_index(excess.argmax(), excess.shape)
            name = robot.joint_names[joint]
            raise ModelError(f"joint {name!r} {words} at {at / len(q):.0%} of the path")
