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


def with_wrenches(compiled: CompiledModel, write: Callable[..., Recipe]) -> Callable[..., Any]:
    """The recipe `write(model, *links)`, as a function of three arrays and any wrenches by link."""
    known: dict[tuple[str, ...], Callable[..., Any]] = {}

    def call(
        q: ArrayLike, v: ArrayLike, x: ArrayLike, wrenches: Mapping[str, ArrayLike] | None
    ) -> Any:
        if type(wrenches) is dict and (kernel := known.get((*wrenches,))):  # in the kernel's order
            return kernel(q, v, x, *wrenches.values())
        if wrenches is None:
            return compiled.function(write)(q, v, x)
        links, loads = named_wrenches(wrenches)
        if len(links) > _MOST_APART:
            kernel = compiled.function(_as_one_array, write, *links)
            return kernel(q, v, x, joined(wrench_shapes(links), loads))
        kernel = known[tuple(links)] = compiled.function(write, *links)
        return kernel(q, v, x, *loads)

    return call
