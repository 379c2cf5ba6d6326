"""Scalars that are either floats or symbols, so that one algorithm both runs and compiles."""

from .derivative import directional_derivative
from .flow import only_if, repeat, subroutine
from .functions import (
    atan2,
    clip,
    cos,
    differs,
    dot,
    either,
    equals,
    every,
    is_zero,
    less,
    magnitude,
    maximum,
    minimum,
    nearest_integer,
    sin,
    sqrt,
    where,
    where_each,
)
from .graph import Scalar, Scalars, Symbol
from .memory import when

__all__ = [
    "Scalar",
    "Scalars",
    "Symbol",
    "atan2",
    "clip",
    "cos",
    "differs",
    "directional_derivative",
    "dot",
    "either",
    "equals",
    "every",
    "is_zero",
    "less",
    "magnitude",
    "maximum",
    "minimum",
    "nearest_integer",
    "only_if",
    "repeat",
    "sin",
    "sqrt",
    "subroutine",
    "when",
    "where",
    "where_each",
]
