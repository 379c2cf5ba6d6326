"""Scalars that are either floats or symbols, so that one algorithm both runs and compiles."""

from .derivative import directional_derivative
from .flow import only_if, repeat, subroutine
from .functions import (
    atan2,
    clip,
    cos,
    dot,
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

__all__ = [
    "Scalar",
    "Scalars",
    "Symbol",
    "atan2",
    "clip",
    "cos",
    "directional_derivative",
    "dot",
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
    "where",
    "where_each",
]
