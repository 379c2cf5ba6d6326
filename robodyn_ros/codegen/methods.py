"""Methods whose usual calls go straight to a kernel.

A frame of Python costs as much as an arm's mass matrix. So method.ll takes the calls that have
plain arrays, `out` and at most one option, and hands all others to the method as it is written.
"""

import inspect
import sys
from collections.abc import Callable, Mapping
from functools import cache
from types import MethodType
from typing import Any

import numpy as np

from . import jit, runtime

_HEADER, _CHOICE = 6, 3  # fields of %Method before its choices, and of each %Choice
_OUT = sys.intern("out")


@cache
def _definition(function: Callable[..., Any]) -> tuple[runtime.Maker, int]:
    """With the function's name, signature and docstring; and its count of required arguments."""
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    text = f"{function.__name__}{inspect.Signature(bare)}\n--\n\n{function.__doc__ or ''}"
    maker = runtime.builtin(_entry(), function.__name__, text, keywords=True)
    return maker, sum(p.default is p.empty for p in bare[1:])


@cache
def _entry() -> int:
    with jit.LOCK:
        return runtime.compiled("method.ll").address("enter")


def direct_method(
    instance: object,
    function: Callable[..., Any],
    kernels: Mapping[str | None, Callable[[], Any]],
    option: str | None = None,
    nonzero: int = -1,
) -> MethodType:
    """`function` as a method of `instance`, with the same results.

    `kernels` makes the native kernel for each of at most two values of `option`, the default first.
    It is asked only after `function` has succeeded with that value, so whatever that requires of
    the instance holds. Calls with a zero at the index `nonzero` of q always go to `function`.
    """
    make, count = _definition(function)
    fields = np.zeros(_HEADER + 2 * _CHOICE, np.uint64)
    owners: list[object] = [function, option, kernels]

    def linker(kernel: Callable[[], Any], at: int) -> Callable[..., Any]:
        def link(*arguments: object, **named: object) -> Any:
            result = function(*arguments, **named)
            owners.append(table := kernel().__self__)
            fields[at] = runtime.data_address(table)
            return result

        return link

    names = id(None), id(_OUT), id(option) if option else 0
    fields[:_HEADER] = id(function), count, nonzero % 2**64, *names
    for at, (value, kernel) in zip(
        range(_HEADER, len(fields), _CHOICE), kernels.items(), strict=False
    ):
        owners.append(link := linker(kernel, at + 1))
        fields[at], fields[at + 2] = id(value), id(link)
    return MethodType(make(runtime.table(fields, owners)), instance)
