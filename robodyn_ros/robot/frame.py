"""Frame: the kinematics of one link, and the dynamics that it feels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from . import recipes
from .compiled import CompiledModel
from .ik import MAX_STEPS, IKResult, Solver
from .kernels import Recipe


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """Made by `Robot.frame`. With a floating base, "the root" below means the world."""

    _compiled: CompiledModel
    name: str

    def __reduce__(self) -> tuple[type[Frame], tuple[CompiledModel, str]]:
        return Frame, (self._compiled, self.name)

    def __repr__(self) -> str:
        return f"<Frame {self.name!r} of {self._compiled.model.name!r}>"

    def pose(self, q: ArrayLike) -> Array:
        """4x4, in the root link's frame."""
        return self._pose(q)

    def jacobian(self, q: ArrayLike) -> Array:
        """6 x nv: the velocity of the frame's origin, then its angular one, in the root's axes."""
        return self._jacobian(q)

    def operational_inertia(self, q: ArrayLike) -> Array:
        """Λ = (J M⁻¹ J')⁻¹, 6x6. It is zero along any direction in which the frame cannot move."""
        return self._dynamic(recipes.operational_inertia)(q)

    def operational_bias(self, q: ArrayLike, v: ArrayLike) -> Array:
        """The wrench F for which tau = J' F leaves the frame without acceleration."""
        drift = self._dynamic(recipes.link_drift)(q, v)
        bias: Array = -(self.operational_inertia(q) @ drift[..., None])[..., 0]
        return bias

    def consistent_inverse(self, q: ArrayLike) -> Array:
        """M⁻¹ J' Λ, nv x 6: the inverse of J that takes the least kinetic energy."""
        return self._dynamic(recipes.link_response)(q) @ self.operational_inertia(q)

    def null_space(self, q: ArrayLike) -> Array:
        """N, nv x nv, such that the torque N tau does not accelerate the frame."""
        moving = self.consistent_inverse(q) @ self.jacobian(q)
        return np.eye(moving.shape[-1]) - moving.swapaxes(-1, -2)

    def ik(
        self,
        target: ArrayLike,
        seed: ArrayLike | None = None,
        tolerance: float = 1e-5,
        *,
        restarts: bool = True,
        max_steps: int = MAX_STEPS,
    ) -> IKResult:
        """A configuration inside the limits that puts the frame at a 4x4 pose or a 3-vector.

        The search starts at `seed` (by default mid-range), and starts again elsewhere only when it
        is stuck there and `restarts` allows. The same call always gives the same result. Out of
        reach, `converged` is False and `q` is the nearest met. `tolerance` is in m and rad.
        """
        return self._solver.solve(target, seed, tolerance, restarts, max_steps)

    def ik_solutions(
        self,
        target: ArrayLike,
        seed: ArrayLike | None = None,
        tolerance: float = 1e-5,
        *,
        count: int = 8,
    ) -> Array:
        """Up to `count` distinct configurations for one target, as rows, nearest `seed` first."""
        return self._solver.solutions(target, seed, tolerance, count)

    def _dynamic(self, recipe: Callable[..., Recipe]) -> Callable[..., Array]:
        self._compiled.require_tree("operational-space dynamics")
        self._compiled.require_mass()
        return self._compiled.function(recipe, self.name)

    @cached_property
    def _pose(self) -> Callable[..., Array]:
        return self._compiled.function(recipes.pose, self.name)

    @cached_property
    def _jacobian(self) -> Callable[..., Array]:
        return self._compiled.function(recipes.jacobian, self.name)

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._compiled, self.name)
