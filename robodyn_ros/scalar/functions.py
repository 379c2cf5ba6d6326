"""Elementary functions of floats and symbols alike.

A *flag* is a scalar that is 1 for true and 0 for false, so `*` is "and" and `maximum` is "or".
"""

import math
from collections.abc import Callable, Iterable
from functools import reduce
from operator import mul

from .graph import Scalar, Scalars, Symbol, graph_of


def _apply(operation: str, on_floats: Callable[..., float], *operands: Scalar) -> Scalar:
    graph = graph_of(operands)
    if graph is None:
        return float(on_floats(*operands))
    return graph.symbol(operation, *map(graph.reference, operands))


def sin(x: Scalar) -> Scalar:
    return _apply("sin", math.sin, x)


def cos(x: Scalar) -> Scalar:
    return _apply("cos", math.cos, x)


def sqrt(x: Scalar) -> Scalar:
    return _apply("sqrt", math.sqrt, x)


def atan2(y: Scalar, x: Scalar) -> Scalar:
    return _apply("atan2", math.atan2, y, x)


def magnitude(x: Scalar) -> Scalar:
    return _apply("abs", abs, x)


def nearest_integer(x: Scalar) -> Scalar:
    return _apply("round", round, x)


def is_zero(x: Scalar) -> bool:
    """Whether `x` is known to be zero before the kernel runs."""
    return not isinstance(x, Symbol) and x == 0


def select(a: Scalar, b: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
    """`then` if a < b, and `otherwise` if not or if either is NaN."""
    if not isinstance(a, Symbol) and not isinstance(b, Symbol):
        return then if a < b else otherwise
    graph = graph_of((a, b))
    assert graph is not None
    if graph.reference(then) == graph.reference(otherwise):
        return then
    return graph.symbol("select", *map(graph.reference, (a, b, then, otherwise)))


def less(a: Scalar, b: Scalar) -> Scalar:
    """The flag a < b."""
    return select(a, b, 1.0, 0.0)


def either(*flags: Scalar) -> Scalar:
    return reduce(maximum, flags)


def every(flags: Iterable[Scalar]) -> Scalar:
    return reduce(mul, flags, 1.0)


def differs(a: Scalar, b: Scalar) -> Scalar:
    return less(0.0, magnitude(a - b))


def equals(a: Scalar, b: Scalar) -> Scalar:
    return select(0.0, magnitude(a - b), 0.0, 1.0)


def where(flag: Scalar, then: Scalar, otherwise: Scalar) -> Scalar:
    """Choose by a flag. Both sides are evaluated, so both must stay finite."""
    if isinstance(flag, Symbol) and flag.reference > 0:
        graph = flag.graph
        operation, *operands = graph.nodes[flag.reference]
        if operation == "select" and operands[2:] == [graph.reference(1.0), 0]:
            return select(graph.scalar(operands[0]), graph.scalar(operands[1]), then, otherwise)
    return select(0.0, flag, then, otherwise)


def where_each(flag: Scalar, then: Scalars, otherwise: Scalars) -> list[Scalar]:
    return [where(flag, a, b) for a, b in zip(then, otherwise, strict=True)]


def minimum(a: Scalar, b: Scalar) -> Scalar:
    """The smaller one. A NaN in `a` comes through."""
    return select(b, a, b, a)


def maximum(a: Scalar, b: Scalar) -> Scalar:
    """The larger one. A NaN in `a` comes through."""
    return select(a, b, b, a)


def clip(x: Scalar, lower: Scalar, upper: Scalar) -> Scalar:
    """`x` inside its bounds. A NaN comes through."""
    return minimum(maximum(x, lower), upper)


def dot(a: Scalars, b: Scalars) -> Scalar:
    total: Scalar = 0.0
    for x, y in zip(a, b, strict=True):
        total = total + x * y
    return total
