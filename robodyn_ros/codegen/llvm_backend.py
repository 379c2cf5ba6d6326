"""A program as machine code: one build for single calls, and one in SIMD lanes for batches."""

import math
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import ir, jit, runtime, threads
from .arguments import Array, conform, require_finite
from .program import Program

_QUICK_BUILD = 260_000  # operations past which code is built five times sooner, and runs slower
_TWO_BUILDS = 130_000  # operations past which a batch runs the code of single calls
_PART, _MOST_PARTS = 2000, 16  # operations that a process claims of a build that it shares
_SHARE = 10_000  # operations that a thread claims at a time
_THREAD = 100_000  # operations that make one more thread worth waking


def _lanes_for(columns: int) -> int:
    """A power of two: LLVM is slow to widen other vectors."""
    return min(jit.host_lanes(), 1 << max(columns - 1, 0).bit_length())


def machine_code(program: Program, lanes: int) -> jit.MachineCode:
    source, operations = (program, lanes), program.operations
    parts, optimise = min(round(operations / _PART), _MOST_PARTS), operations < _QUICK_BUILD
    return jit.MachineCode(source, partial(ir.modules, *source), parts=parts, optimise=optimise)


class NativeCode:
    def __init__(self, program: Program, *, lockstep: bool) -> None:
        assert program.arguments and len(program.shapes) < runtime.MAX_ARRAYS
        assert all(len(shape) <= 2 for shape in program.shapes)
        self._program = program
        self._operations = max(program.operations, 1)
        self._sizes = [math.prod(shape) for shape in program.shapes]
        lockstep = lockstep and program.lanes_can_share_memory
        self._in_lanes = lockstep and not program.columns and self._operations < _TWO_BUILDS
        self._single = machine_code(program, _lanes_for(program.columns))
        self._batch = np.zeros(7, np.uint64)  # %Batch of entry.ll, filled in on first use

    def bind(self, parameters: Array) -> Callable[..., Any]:
        return self.entry(parameters, self._converted)

    def entry(
        self, parameters: NDArray[Any], convert: Callable[[Sequence[object]], list[Array]]
    ) -> Callable[..., Any]:
        """`convert` takes the arguments that the entry point does not, and mends them or raises."""

        def fallback(*values: object) -> Any:
            return entry()(*convert(values))

        program = self._program
        header = [self._single.address("body"), id(fallback), runtime.data_address(parameters)]
        header += [len(program.arguments), len(program.results), not program.memories]
        header.append(runtime.data_address(self._batch))
        for shape, size in zip(program.shapes, self._sizes, strict=True):
            header += [len(shape), size, *(*shape, 0, 0)[:2]]
        function = runtime.entry_point()(runtime.table(header, (fallback, parameters, self)))
        entry: Any = weakref.ref(function)  # since the control loop collects no cycles
        return function

    def _converted(self, values: Sequence[object]) -> list[Array]:
        arrays, rows = conform(self._program.arguments, values)
        if rows is not None and not self._batch[0]:
            self._build_batch()
        elif all(array is value for array, value in zip(arrays, values, strict=True)):
            # Nothing to convert means that the entry point met a number that it refuses.
            require_finite(self._program.arguments, arrays)
        return arrays

    def _build_batch(self) -> None:
        with jit.LOCK:
            if not self._batch[0]:
                lanes = jit.host_lanes() if self._in_lanes else 1
                self._in_rows = (
                    machine_code(self._program, lanes) if self._in_lanes else self._single
                )
                cost = self._operations * (self._program.columns or 1)
                sharing = threads.pool().run, id(threads.wake), 1 + lanes * _THREAD // cost
                code = runtime.batch_worker(lanes), self._in_rows.address("body")
                sizes = lanes * max(1, _SHARE // cost), sum(self._sizes)
                self._batch[:] = *sharing, *code, *sizes
