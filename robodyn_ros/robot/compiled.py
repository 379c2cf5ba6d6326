"""A model with its kernels: what Robot, Frame, the controller and the simulator build on."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, cast

from ..codegen import Kernel, active_backend
from ..dynamics.forward import require_mass
from ..errors import ModelError
from ..model import Model
from .kernels import Kernels, Recipe, kernels_for, quaternion_starts, with_rotations_checked


class CompiledModel:
    def __init__(self, model: Model, kernels: Kernels | None = None) -> None:
        self.model = model
        self.kernels = kernels or kernels_for(model, active_backend())
        self._bound: dict[Hashable, Callable[..., Any]] = {}
        self._has_mass = False

    def __reduce__(self) -> tuple[type[CompiledModel], tuple[Model]]:
        return CompiledModel, (self.model,)  # machine code belongs to one process

    def with_model(self, model: Model) -> CompiledModel:
        """For a model that differs in its parameters alone."""
        return CompiledModel(model, self.kernels)

    @cached_property
    def _parameters(self) -> list[object]:
        return [*self.model.parameters()]

    def bind(
        self, write: Callable[..., Recipe], *options: Hashable, settings: Iterable[float] = ()
    ) -> Callable[..., Any]:
        """The kernel of a recipe, as a function of its arguments."""
        kernel = self.kernels.kernel(write, *options)
        table = self.kernels.table(self.model, write, *options)
        return kernel.bind([*self._parameters, *settings, *table])

    def bind_once(self, recipe: Recipe) -> Callable[..., Any]:
        """For a recipe that no other robot can share, and that is therefore not kept."""
        program = self.kernels.program(lambda _: recipe)
        return Kernel(program, self.kernels.backend).bind(self._parameters)

    def function(self, write: Callable[..., Recipe], *options: Hashable) -> Callable[..., Any]:
        """As `bind`, and kept, for a recipe whose first argument is q and that has no settings."""
        key = write, options
        if key not in self._bound:
            starts = quaternion_starts(self.model)
            self._bound[key] = with_rotations_checked(self.bind(write, *options), starts)
        return self._bound[key]

    def unchecked(self, write: Callable[..., Recipe], *options: Hashable) -> Callable[..., Any]:
        """The kernel inside `function`, which takes a quaternion of zeros too."""
        return cast(Callable[..., Any], inspect.unwrap(self.function(write, *options)))

    def require_mass(self) -> None:
        if not self._has_mass:
            require_mass(self.model)
            self._has_mass = True

    def require_tree(self, purpose: str) -> None:
        if self.model.closures:
            raise ModelError(f"closed loops rule out {purpose}")
