"""From a function of scalars to a fast function of NumPy arrays. Knows nothing about robots."""

from .arguments import Array, as_floats
from .kernel import Kernel, active_backend
from .program import Program, Shape, trace
from .threads import set_threads

__all__ = [
    "Array",
    "Kernel",
    "Program",
    "Shape",
    "active_backend",
    "as_floats",
    "set_threads",
    "trace",
]
