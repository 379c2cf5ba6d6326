"""A program that works on memory in place, and returns one array."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..errors import ArgumentError
from .arguments import Array, as_floats
from .llvm_backend import NativeCode
from .program import Program
from .python_backend import PythonCode
from .runtime import data_address


class Procedure:
    def __init__(self, program: Program, backend: str) -> None:
        self.program = program
        self.code = (
            NativeCode(program, lockstep=False) if backend == "llvm" else PythonCode(program)
        )


class Bound:
    """`call` takes the program's arguments. It gets them also where they are not finite."""

    def __init__(self, procedure: Procedure, memories: Sequence[Array]) -> None:
        self._memories, self._addresses = [*memories], np.zeros(len(memories), np.uint64)
        for number, memory in enumerate(memories):
            self.replace(number, memory)
        code, shapes = procedure.code, procedure.program.arguments
        self.call: Callable[..., Array]
        if isinstance(code, NativeCode):
            self.call = code.entry(self._addresses, partial(_converted, shapes))
        else:
            run = partial(code.on_memories, self._memories)
            self.call = lambda *values: run(*_converted(shapes, values))

    def replace(self, number: int, memory: Array) -> None:
        assert memory.ndim == 1 and memory.flags.c_contiguous and memory.dtype == np.float64
        self._memories[number], self._addresses[number] = memory, data_address(memory)


def _converted(shapes: Any, values: Sequence[object]) -> list[Array]:
    arrays = []
    for (name, shape), value in zip(shapes.items(), values, strict=True):
        array = as_floats(value, name)
        if array.shape != shape:
            raise ArgumentError(f"{name} must have {shape[0]} numbers, not the shape {array.shape}")
        arrays.append(np.array(array))
    return arrays
