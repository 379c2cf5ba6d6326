"""Calls whose kernel depends on the links that the wrenches name."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from ..model import Model
from ..scalar import Scalars
from .compiled import CompiledModel
from .kernels import Recipe
from .recipes import wrench_shapes
from .values import joined, named_wrenches

_MOST_APART = 16  # a kernel takes only so many arrays


def _as_one_array(model: Model, write: Callable[..., Recipe], *links: str) -> Recipe:
    recipe = write(model, *links)

    def function(
        m: Model, q: Scalars, v: Scalars, x: Scalars, loads: Scalars, *rest: object
    ) -> Any:
        return recipe.function(m, q, v, x, *(loads[6 * k :][:6] for k in range(len(links))), *rest)

    arguments = dict([*recipe.arguments.items()][:3], wrenches=(6 * len(links),))
    return replace(recipe, function=function, arguments=arguments)


class Loaded:
    def __init__(self, compiled: CompiledModel) -> None:
        self._compiled = compiled
        self._known: dict[tuple[object, ...], Callable[..., Any]] = {}

    def call(
        self,
        write: Callable[..., Recipe],
        q: ArrayLike,
        v: ArrayLike,
        x: ArrayLike,
        wrenches: Mapping[str, ArrayLike],
    ) -> Any:
        """The recipe `write(model, *links)`, on three arrays and the wrenches by link."""
        if type(wrenches) is dict and (kernel := self._known.get((write, *wrenches))):
            return kernel(q, v, x, *wrenches.values())  # they are in the kernel's order
        links, loads = named_wrenches(wrenches)
        if len(links) > _MOST_APART:
            kernel = self._compiled.function(_as_one_array, write, *links)
            return kernel(q, v, x, joined(wrench_shapes(links), loads))
        kernel = self._known[(write, *links)] = self._compiled.function(write, *links)
        return kernel(q, v, x, *loads)
