"""A traced program, built by whichever back end this host has."""

import os
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from ..errors import ArgumentError, RobodynWarning, unknown_name
from . import jit, runtime
from .arguments import Array
from .hoisting import Hoisted
from .llvm_backend import NativeCode
from .program import Program
from .python_backend import PythonCode

_BACKENDS = ("llvm", "python")


def active_backend() -> str:
    """The one that ROBODYN_BACKEND names; by default "llvm" if it works here, else "python"."""
    wanted = os.environ.get("ROBODYN_BACKEND") or None
    if wanted not in (None, *_BACKENDS):
        raise ArgumentError(unknown_name("ROBODYN_BACKEND", wanted, _BACKENDS))
    if wanted == "python":
        return wanted
    obstacle = _obstacle_to_llvm()
    if obstacle is None:
        return "llvm"
    if wanted:
        raise ArgumentError(f"ROBODYN_BACKEND is llvm, but {obstacle}")
    message = f"using the Python back end, which is about 100 times slower: {obstacle}"
    warnings.warn(message, RobodynWarning, stacklevel=1)
    return "python"


@cache
def _obstacle_to_llvm() -> str | None:
    try:
        with jit.LOCK:
            runtime.entry_point()
    except (ImportError, OSError, RuntimeError) as error:
        return f"llvmlite is not usable here ({error}); try `pip install llvmlite`"
    return None


class Kernel:
    """`lockstep=False` keeps a batch's rows out of SIMD lanes, for loops of very uneven length."""

    def __init__(self, program: Program, backend: str, *, lockstep: bool = True) -> None:
        self._parameters, self._table = program.parameters, program.table
        self._hoisted = Hoisted(program)
        program = self._hoisted.program
        self.operations = program.operations
        self._code = (
            NativeCode(program, lockstep=lockstep) if backend == "llvm" else PythonCode(program)
        )

    def bind(self, parameters: Sequence[object] | Array = ()) -> Callable[..., Any]:
        """A function of the arguments that returns a new array, or a tuple if it has several."""
        values = np.array(parameters, dtype=np.float64)
        assert (values[: self._parameters] if self._table else values).shape == (self._parameters,)
        return self._code.bind(np.array(self._hoisted.parameters(values.tolist())))
