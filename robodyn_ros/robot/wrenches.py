"""Calls whose kernel depends on the links that the wrenches name."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from ..model import Model
from .compiled import CompiledModel
from .kernels import Recipe
from .recipes import wrench_shapes
from .values import joined, named_wrenches

_MOST_APART = 16  # a kernel takes only so many arrays


def _as_one_array(model: Model, write: Callable[..., Recipe], *links: str) -> Recipe:
    recipe = write(model, *links)
    at = 3 + recipe.table  # where the wrenches follow the state

    def function(m: Model, *given: Any) -> Any:
        loads = (given[at][6 * k :][:6] for k in range(len(links)))
        return recipe.function(m, *given[:at], *loads, *given[at + 1 :])

    arguments = dict([*recipe.arguments.items()][:3], wrenches=(6 * len(links),))
    return replace(recipe, function=function, arguments=arguments)


def kernel_apart(
    bind: Callable[..., Any], wrenches: Mapping[str, ArrayLike]
) -> tuple[list[str], Any] | None:
    """The links in order, and `bind(*links)`, unless they are too many for an array each."""
    links, _ = named_wrenches(wrenches)
    return None if len(links) > _MOST_APART else (links, bind(*links))


def with_wrenches(
    compiled: CompiledModel,
    write: Callable[..., Recipe],
    state: tuple[ArrayLike, ArrayLike, ArrayLike],
    wrenches: Mapping[str, ArrayLike] | None,
) -> Any:
    """The result of the recipe `write(model, *links)`, for any wrenches by link."""
    if wrenches is None:
        return compiled.function(write)(*state)
    links, loads = named_wrenches(wrenches)
    if len(links) > _MOST_APART:
        kernel = compiled.function(_as_one_array, write, *links)
        return kernel(*state, joined(wrench_shapes(links), loads))
    return compiled.function(write, *links)(*state, *loads)
