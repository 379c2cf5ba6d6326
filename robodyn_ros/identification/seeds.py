"""IKSeeds: joint angles straight from a target, by ridge regression, for the solver to refine."""

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..codegen.arguments import require_finite
from ..errors import ArgumentError, ModelError
from ..robot import Frame, IKResult, Robot
from ..robot.values import finite, positive

_SAMPLES, _FEATURES = 20_000, 300
_RIDGE = 1e-7  # for each sample


class IKSeeds:
    """Learnt on the branch of the configuration `around`, within `spread` rad of it in each joint.

    With `position_only` it takes 3-vectors, and otherwise 4x4 poses.
    """

    def __init__(
        self, frame: Frame, around: ArrayLike, spread: float = 1.0, *, position_only: bool = False
    ) -> None:
        if not isinstance(frame, Frame):
            raise ArgumentError("frame must come from Robot.frame")
        robot, random = Robot(frame._compiled), np.random.default_rng(0)
        if robot.nq != robot.nv:
            raise ModelError("learnt seeds need joints of one coordinate")
        self._frame, self._shape = frame, (3,) if position_only else (4, 4)
        self._lower, self._upper = robot.lower, robot.upper
        centre, reach = finite(around, "around", (robot.nq,)), positive(spread, "spread")
        low, high = np.clip([centre - reach, centre + reach], robot.lower, robot.upper)
        poses = frame.pose(random.uniform(low, high, (_SAMPLES, robot.nq)))
        targets = poses[:, :3, 3] if position_only else poses

        # Of the many solutions of a target, the label is the one that `around` leads to.
        found, rows = frame.ik(targets, centre, restarts=False), slice(3 if position_only else 6)
        same_side = frame.jacobian(found.q)[:, rows] @ frame.jacobian(centre)[rows].T
        rank = np.linalg.matrix_rank(frame.jacobian(centre)[rows], 1e-9)
        values = np.linalg.eigvals(same_side)
        largest = np.take_along_axis(values, np.argsort(-np.abs(values), axis=1)[:, :rank], axis=1)
        kept = found.converged & (largest.prod(axis=1).real > 0)
        kept &= np.abs(found.q - centre).max(axis=1) < 1.5 * reach
        if kept.sum() < 2 * _FEATURES:
            raise ModelError("too few targets lie on the branch of `around`; is it singular?")

        x = self._numbers(targets[kept])
        self._mean = x.mean(axis=0)
        self._waves = random.normal(size=(x.shape[1], _FEATURES)) / np.sqrt(x.var(axis=0).sum())
        self._phases = random.uniform(0, 2 * np.pi, _FEATURES)
        X = self._features(targets[kept])
        square = X.T @ X + _RIDGE * len(X) * np.eye(X.shape[1])
        self._weights = np.linalg.solve(square, X.T @ found.q[kept])

    def seed(self, target: ArrayLike) -> Array:
        """Inside the limits. Far from the targets that it has learnt, it is arbitrary."""
        targets = as_floats(target, "target")
        if self._shape not in (targets.shape, targets.shape[1:]):
            raise ArgumentError(f"target must have shape {self._shape}, not {targets.shape}")
        require_finite(["target"], [targets])
        q: Array = np.clip(self._features(targets) @ self._weights, self._lower, self._upper)
        return q

    def ik(self, target: ArrayLike, tolerance: float = 1e-5) -> IKResult:
        """From the seed, by the exact solver."""
        return self._frame.ik(target, self.seed(target), tolerance)

    def _numbers(self, targets: Array) -> Array:
        return (
            targets
            if len(self._shape) == 1
            else targets[..., :3, :].reshape(*targets.shape[:-2], 12)
        )

    def _features(self, targets: Array) -> Array:
        """Random Fourier features (Rahimi and Recht 2007), beside the linear ones."""
        x = self._numbers(targets) - self._mean
        waves = np.cos(x @ self._waves + self._phases)
        return np.concatenate([np.ones_like(x[..., :1]), x, waves], axis=-1)
