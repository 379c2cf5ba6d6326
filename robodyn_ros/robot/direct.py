"""Methods of Robot and Frame that are one kernel: the short way to it, and their argument `out`."""

from collections.abc import Callable
from functools import partial
from types import MethodType
from typing import Any, TypeVar, cast

import numpy as np

from ..codegen import Array
from ..codegen.methods import direct_method
from ..errors import ArgumentError
from .kernels import Recipe, quaternion_starts
from .wrenches import kernel_apart

Method = TypeVar("Method", bound=Callable[..., Any])
Results = TypeVar("Results", Array, tuple[Array, Array, Array])


def direct(recipe: Callable[..., Recipe]) -> Callable[[Method], Method]:
    """For a method that returns `delivered(kernel(...), out)`, where the kernel is that of `recipe`
    with the instance's `_options`. If the method takes `axes`, whether those are "local" follows
    them, and if it takes `wrenches`, their links do."""

    def decorate(function: Method) -> Method:
        return cast(Method, _Direct(function, recipe))

    return decorate


class _Direct:
    def __init__(self, function: Callable[..., Any], recipe: Callable[..., Recipe]) -> None:
        self._function, self._recipe = function, recipe
        self._option = next(
            (x for x in ("axes", "wrenches") if x in function.__annotations__), None
        )

    def __get__(self, instance: Any, _: object = None) -> Callable[..., Any]:
        if instance is None:
            return self._function
        compiled, name = instance._compiled, self._function.__name__
        starts = quaternion_starts(compiled.model)
        overridden = getattr(type(instance), name) is not self._function
        if compiled.kernels.backend != "llvm" or len(starts) > 1 or overridden:
            return MethodType(self._function, instance)
        bind = partial(compiled.unchecked, self._recipe, *instance._options)
        kernels: dict[str | None, Callable[[], Any]] = {None: bind}
        if self._option == "axes":
            kernels = {"root": partial(bind, False), "local": partial(bind, True)}
        keyed = partial(kernel_apart, bind) if self._option == "wrenches" else None
        options = self._option, starts[0] + 3 if starts else -1, keyed
        # From now on the instance's own entry is found first.
        method = vars(instance)[name] = direct_method(instance, self._function, kernels, *options)
        return method


def delivered(found: Results, out: Results | None) -> Results:
    """`found`, or `out` once that holds the same numbers."""
    if out is None:
        return found
    if not isinstance(found, tuple):
        pairs = {"out": (out, found)}
    elif isinstance(out, tuple) and len(out) == len(found):
        pairs = {f"out[{k}]": pair for k, pair in enumerate(zip(out, found, strict=True))}
    else:
        raise ArgumentError(f"out must be a tuple of {len(found)} arrays, one for each result")
    for name, (array, result) in pairs.items():
        if fault := _fault(array, result):
            wanted = f"a writable array of float64 with shape {result.shape}"
            raise ArgumentError(f"{name} must be {wanted}, and {fault}")
    for array, result in pairs.values():
        array[...] = result
    return out


def _fault(array: object, result: Array) -> str | None:
    if not isinstance(array, np.ndarray):
        return f"is a {type(array).__name__}"
    if array.dtype.type is not np.float64:
        return f"holds {array.dtype}"
    if array.shape != result.shape:
        return f"has shape {array.shape}"
    return None if array.flags.writeable else "is read-only"
