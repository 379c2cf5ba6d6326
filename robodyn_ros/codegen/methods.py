"""Methods whose usual calls go straight to a kernel.

A frame of Python costs as much as an arm's mass matrix. So method.ll takes the calls that have
plain arrays, `out` and at most one option, and hands all others to the method as it is written.
"""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import MethodType
from typing import Any

import numpy as np

from . import jit, runtime

_HEADER, _CHOICE = 6, 3  # fields of %Method before its choices, and of each %Choice
_ADD_KEYS, _NEWEST_KEYS = _HEADER + 2 * _CHOICE, _HEADER + 2 * _CHOICE + 1  # its last fields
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
    keyed: Callable[[dict[str, Any]], tuple[Sequence[str], Any] | None] | None = None,
) -> MethodType:
    """`function` as a method of `instance`, with the same results.

    `kernels` makes the native kernel for each of at most two values of `option`, the default first.
    It is asked only after `function` has succeeded with that value, so whatever that requires of
    the instance holds. Calls with a zero at the index `nonzero` of q always go to `function`.

    With `keyed`, the option may also be a dict of further arrays. From that, it gives the keys in
    the kernel's order and the native kernel, or None where there is none.
    """
    make, count = _definition(function)
    fields = np.zeros(_NEWEST_KEYS + 1, np.uint64)
    owners: list[object] = [function, option, kernels]

    def linker(kernel: Callable[[], Any], at: int) -> Callable[..., Any]:
        def link(*arguments: object, **named: object) -> Any:
            result = function(*arguments, **named)
            owners.append(table := kernel().__self__)
            fields[at] = runtime.data_address(table)
            return result

        return link

    def add_keys(*arguments: Any, **named: Any) -> Any:
        result = function(*arguments, **named)
        if keyed and (found := keyed(arguments[-1] if option not in named else named[option])):
            keys, table = found[0], found[1].__self__
            entry = [int(fields[_NEWEST_KEYS]), runtime.data_address(table), len(keys)]
            owners.append(newest := runtime.table([*entry, *map(id, keys)], (table, *keys)))
            fields[_NEWEST_KEYS] = runtime.data_address(newest)
        return result

    owners.append(add_keys)
    fields[_ADD_KEYS] = id(add_keys) if keyed else 0
    names = id(None), id(_OUT), id(option) if option else 0
    fields[:_HEADER] = id(function), count, nonzero % 2**64, *names
    for at, (value, kernel) in zip(
        range(_HEADER, _ADD_KEYS, _CHOICE), kernels.items(), strict=False
    ):
        owners.append(link := linker(kernel, at + 1))
        fields[at], fields[at + 2] = id(value), id(link)
    return MethodType(make(runtime.table(fields, owners)), instance)
