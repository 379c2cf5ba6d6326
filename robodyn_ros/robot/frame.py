"""Frame: the kinematics of one link, and the dynamics that it feels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..errors import ArgumentError
from . import recipes
from .compiled import CompiledModel
from .direct import delivered, direct
from .ik import MAX_STEPS, IKResult, Solver
from .kernels import Recipe
from .scene import Scene, free_in

Axes: TypeAlias = Literal["root", "local"]


@dataclass(frozen=True, eq=False, repr=False)
class Frame:
    """Made by `Robot.frame`. With a floating base, "the root" below means the world."""

    _compiled: CompiledModel
    name: str

    def __reduce__(self) -> tuple[type[Frame], tuple[CompiledModel, str]]:
        return Frame, (self._compiled, self.name)

    def __repr__(self) -> str:
        return f"<Frame {self.name!r} of {self._compiled.model.name!r}>"

    @direct(recipes.pose)
    def pose(self, q: ArrayLike, *, out: Array | None = None) -> Array:
        """4x4, in the root link's frame."""
        pose: Array = self._compiled.function(recipes.pose, self.name)(q)
        return delivered(pose, out)

    @direct(recipes.jacobian)
    def jacobian(self, q: ArrayLike, axes: Axes = "root", *, out: Array | None = None) -> Array:
        """6 x nv: the velocity of the frame's origin, then its angular one.

        Both are in the root's axes, or in the frame's own if `axes` is "local".
        """
        return delivered(self._in_axes(recipes.jacobian, axes)(q), out)

    @direct(recipes.velocity)
    def velocity(
        self, q: ArrayLike, v: ArrayLike, axes: Axes = "root", *, out: Array | None = None
    ) -> Array:
        """J v: the velocity of the frame's origin, then its angular one."""
        return delivered(self._in_axes(recipes.velocity, axes)(q, v), out)

    @direct(recipes.acceleration)
    def acceleration(
        self,
        q: ArrayLike,
        v: ArrayLike,
        a: ArrayLike,
        axes: Axes = "root",
        *,
        out: Array | None = None,
    ) -> Array:
        """J a + J̇ v: the classical acceleration of the frame's origin, then its angular one.

        Gravity is not part of it. "local" turns the same two vectors into the frame's axes.
        """
        return delivered(self._in_axes(recipes.acceleration, axes)(q, v, a), out)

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
        scene: Scene | None = None,
    ) -> IKResult:
        """A configuration inside the limits that puts the frame at a 4x4 pose or a 3-vector.

        The search starts at `seed` (by default mid-range), and starts again elsewhere only when it
        is stuck there and `restarts` allows. The same call always gives the same result. Out of
        reach, `converged` is False and `q` is the nearest met. `tolerance` is in m and rad.

        With a `scene`, only a configuration that is free of collisions has converged. If the first
        one collides, the restarts look for others, and the free one nearest `seed` is taken.
        """
        if scene is None:
            return self._solver.solve(target, seed, tolerance, restarts, max_steps)
        is_free = free_in(scene, self._compiled.model)
        return self._solver.solve_free(target, seed, tolerance, restarts, max_steps, is_free)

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

    def _in_axes(self, recipe: Callable[..., Recipe], axes: Axes) -> Callable[..., Array]:
        if axes not in ("root", "local"):
            raise ArgumentError(f'axes must be "root" or "local", not {axes!r}')
        return self._compiled.function(recipe, self.name, axes == "local")

    @property
    def _options(self) -> tuple[str]:
        """Of the recipes of its direct methods."""
        return (self.name,)

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._compiled, self.name)
