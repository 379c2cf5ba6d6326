"""Keeps an explicit method stable under stiff joint damping.

Damping d is stiff when dt d is large beside the inertia that the joint feels. Taking it implicitly
is the same as adding dt d to the joint's armature. That keeps the speed at which the joint creeps
and never adds energy, but it is only of first order. So each joint gets as little of it as will do,
and a model that is not stiff gets none.
"""

import numpy as np

from ..codegen import Array
from ..robot import Robot

_FASTEST_DECAY = 1.5  # per step, at the sampled poses. Euler and Heun are stable to 2, RK4 to 2.78.


def implicit_inertia(robot: Robot, damping: Array, dt: float) -> Array:
    """The armature to add to each joint."""
    if not damping.any():
        return np.zeros(robot.nv)
    samples = _mass_matrices(robot)
    root = np.sqrt(dt * damping)
    mobility = np.abs(np.linalg.inv(samples).diagonal(axis1=1, axis2=2)).max(axis=0)
    for trust in (np.inf, 1.0, 0.5, 0.25, 0.1):
        added: Array = np.maximum(0.0, dt * damping - trust / mobility)
        decay = root[:, None] * np.linalg.inv(samples + np.diag(added)) * root
        if np.linalg.eigvalsh(decay).max() <= _FASTEST_DECAY:
            return added
    return dt * damping


def _mass_matrices(robot: Robot) -> Array:
    """At the neutral pose, where axes tend to line up and inertia is least, and at random ones."""
    random = np.random.default_rng(0)
    neutral, lower, upper = robot.neutral, robot.lower, robot.upper
    low, high = np.maximum(lower, neutral - np.pi), np.minimum(upper, neutral + np.pi)
    count = max(3, min(64, 2000 // robot.nv))
    poses = [neutral, *random.uniform(low, high, (count, robot.nq))]
    return np.array([robot.mass_matrix(q) for q in poses])
