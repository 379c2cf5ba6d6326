"""Time-optimal plans at full speed, sampled as MoveIt samples them. The tests use them too."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import toppra

from robodyn_ros.codegen import Array

# In rad/s²: from moveit_resources, from ur_moveit_config, and from Drake's model.
ACCELERATIONS = {
    "panda": (3.75, 1.875, 2.5, 3.125, 3.75, 5.0, 5.0),
    "ur5e": (5.0,) * 6,
    "iiwa14": (8.57, 8.57, 8.74, 11.36, 12.23, 15.72, 15.72),
}
_STEP = 1e-3  # s, by which MoveIt integrates


class Plan(NamedTuple):
    times: Array
    positions: Array
    velocities: Array
    accelerations: Array

    @property
    def allowance(self) -> float:
        """MoveIt cancels a goal that takes longer."""
        return 1.1 * float(self.times[-1]) + 0.5


def _sampled(duration: float, period: float) -> Array:
    """The last interval is what is left, however short."""
    return np.minimum(np.arange(np.ceil(duration / period) + 1) * period, duration)


def trapezoid(path: Array, velocity: Array, acceleration: Array, period: float) -> Plan:
    """Straight from the first row to the last. As in MoveIt, a point has the velocity of a
    millisecond later, so even the first is not at rest."""
    travel = path[-1] - path[0]
    change = 1 / (np.abs(travel) / acceleration).max()
    top = min(1 / (np.abs(travel) / velocity).max(), np.sqrt(change))
    ramp, duration = top / change, top / change + 1 / top
    t = _sampled(duration, period)
    rising, falling = np.minimum(t, ramp), np.maximum(t - duration + ramp, 0.0)
    s = 0.5 * change * (rising**2 - falling**2) + top * (t - rising)
    speed = np.clip(change * np.minimum(t + _STEP, duration - t - _STEP), 0.0, top)
    push = change * ((t < ramp) * 1.0 - (falling > 0))
    return Plan(t, path[0] + np.outer(s, travel), np.outer(speed, travel), np.outer(push, travel))


def curve(path: Array, velocity: Array, acceleration: Array, period: float) -> Plan:
    """Along a spline through the rows, by toppra."""
    rules = [
        toppra.constraint.JointVelocityConstraint(velocity),
        toppra.constraint.JointAccelerationConstraint(acceleration),
    ]
    spline = toppra.SplineInterpolator(np.linspace(0, 1, len(path)), path)
    grid = np.linspace(0, 1, 1 + 200 * (len(path) - 1))
    solver = toppra.algorithm.TOPPRA(rules, spline, grid, parametrizer="ParametrizeConstAccel")
    motion = solver.compute_trajectory(0, 0)
    t = _sampled(motion.duration, period)
    return Plan(t, motion(t), motion(t, 1), motion(t, 2))


Planner = Callable[[Array, Array, Array, float], Plan]


def random_path(random: np.random.Generator, start: Array, lower: Array, upper: Array) -> Array:
    """From a few centimetres to the whole range, through up to two more points."""
    middle, half = (upper + lower) / 2, np.minimum((upper - lower) / 2, np.pi)
    goal = middle + 0.8 * half * random.uniform(-1, 1, len(start))
    goal = start + (goal - start) * random.choice([0.03, 0.3, 1.0, 1.0])
    path = np.linspace(start, goal, random.integers(2, 5))
    detours = random.uniform(-1, 1, path[1:-1].shape) * np.abs(goal - start).max()
    path[1:-1] += np.clip(0.1 * detours, -0.07 * half, 0.07 * half)
    return path
