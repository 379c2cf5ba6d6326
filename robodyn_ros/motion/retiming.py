"""The fastest way along a path, by TOPP-RA (Pham and Pham 2018) as the toppra package has it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..codegen.arguments import require_finite
from ..errors import ArgumentError, ModelError, missing_extra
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


class Limits(NamedTuple):
    names: Sequence[str]
    lower: Array
    upper: Array
    velocity: Array
    effort: Array
    acceleration: Array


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
    model = robot._compiled.model if isinstance(robot, Robot) else None
    if not model or model.closures or any(body.joint.nv > 1 for body in model.bodies):
        raise ArgumentError("retime takes a tree of revolute and prismatic joints")
    waypoints = distinct_rows(path, robot.nq)
    velocity, effort, acceleration = (
        _limit(robot, given, name, default)
        for given, name, default in (
            (velocity_limit, "velocity_limit", robot.velocity_limit),
            (effort_limit, "effort_limit", robot.effort_limit),
            (acceleration_limit, "acceleration_limit", np.full(robot.nv, np.inf)),
        )
    )
    limits = limits_of(robot, model.independent, velocity, effort, acceleration)
    return fastest(robot.inverse_dynamics, waypoints, limits)


def limits_of(
    robot: Robot, joints: Sequence[int], velocity: Array, effort: Array, acceleration: Array
) -> Limits:
    bodies = [robot._compiled.model.bodies[i] for i in joints]
    lower, upper = np.transpose([(body.limits.lower, body.limits.upper) for body in bodies])
    velocity, effort, acceleration = np.minimum([velocity, effort, acceleration], _UNLIMITED)
    return Limits([body.name for body in bodies], lower, upper, velocity, effort, acceleration)


def fastest(
    torques: Callable[[Array, Array, Array], Array],
    waypoints: Array,
    limits: Limits,
    losses: Array | None = None,
) -> Trajectory:
    """`torques` is the rigid bodies' inverse dynamics, and `losses` more torque at each row of the
    result, whose places along the path are always the same."""
    try:
        import toppra
    except ImportError:
        raise missing_extra("retiming", "retime", "toppra") from None

    if len(waypoints) == 1:
        return Trajectory(np.zeros(1), waypoints, 0 * waypoints, 0 * waypoints)
    lengths = np.append(0.0, np.linalg.norm(np.diff(waypoints, axis=0), axis=1).cumsum())
    curve = toppra.SplineInterpolator(lengths, waypoints, bc_type="natural")
    grid = np.linspace(0, lengths[-1], 1 + max(_LEAST_STEPS, _STEPS_A_WAYPOINT * len(waypoints)))
    q, tangent, bend = (curve(grid, order).reshape(len(grid), -1) for order in range(3))
    _require_feasible(limits, q, torques(q, 0 * q, 0 * q))

    rules, n = toppra.constraint, q.shape[1]
    between, both_ways = rules.DiscretizationType.Interpolation, np.vstack([np.eye(n), -np.eye(n)])
    constraints = [
        rules.JointVelocityConstraint(np.outer(limits.velocity, [-1.0, 1.0])),
        rules.JointAccelerationConstraint(np.outer(limits.acceleration, [-1.0, 1.0]), between),
        rules.SecondOrderConstraint(
            torques,
            lambda _: both_ways,
            lambda _: np.tile(limits.effort, 2),
            n,
            None if losses is None else lambda _, s: losses[grid.searchsorted(s)],
            between,
        ),
    ]
    solver = toppra.algorithm.TOPPRA(constraints, curve, grid, solver_wrapper="seidel")
    change, speed, _ = solver.compute_parameterization(0.0, 0.0)
    if speed is None or not np.isfinite(speed).all() or not (speed[1:] + speed[:-1]).all():
        raise ModelError("no motion along this path keeps the limits")
    times = np.append(0.0, (2 * np.diff(grid) / (speed[1:] + speed[:-1])).cumsum())
    speed, change = speed[:, None], np.append(change, change[-1])[:, None]
    return Trajectory(times, q, tangent * speed, tangent * change + bend * speed**2)


def distinct_rows(path: ArrayLike, width: int) -> Array:
    rows = as_floats(path, "path")
    if rows.shape[1:] != (width,) or not 0 < len(rows) <= MAX_WAYPOINTS:
        raise ArgumentError(
            f"path must have 1 to {MAX_WAYPOINTS:,} rows of {width} numbers, not {rows.shape}"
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
    return default


def _require_feasible(limits: Limits, q: Array, gravity: Array) -> None:
    beyond = np.maximum(limits.lower - q, q - limits.upper) - 1e-9
    overload = np.abs(gravity) - limits.effort
    for excess, words in (beyond, "leaves its range"), (overload, "cannot hold the robot still"):
        if excess.max() > 0:
            at, joint = np.unravel_index(excess.argmax(), excess.shape)
            name = limits.names[int(joint)]
            raise ModelError(f"joint {name!r} {words} at {at / len(q):.0%} of the path")
