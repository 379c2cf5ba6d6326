"""A program as machine code: one build for single calls, and one in SIMD lanes for batches."""

import math
import weakref
from array import array as packed
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import ir, jit, runtime, threads
from .arguments import Array, conform, require_finite
from .program import Program

_QUICK_BUILD = 200_000  # operations past which code is built five times sooner, and runs slower
_SHARE = 20_000  # operations that a thread claims at a time
_THREAD = 100_000  # operations that make one more thread worth waking
_STATUS, _NOT_FINITE, _NO_MEMORY = 9, 1, 2  # see batch.ll


class _Table(np.ndarray):  # type: ignore[type-arg, unused-ignore]
    """The table of entry.ll, with the objects that its addresses point into."""

    owners: tuple[object, ...]


class NativeCode:
    def __init__(self, program: Program, *, lockstep: bool) -> None:
        assert program.arguments and len(program.shapes) < runtime.MAX_ARRAYS
        assert all(len(shape) <= 2 for shape in program.shapes)
        self._program = program
        self._operations = max(program.operations, 1)
        self._sizes = [math.prod(shape) for shape in program.shapes]
        self._in_lanes = lockstep and not program.columns and self._operations < _QUICK_BUILD
        self._single = self._build(min(program.columns, jit.host_lanes()) or 1)
        self._batch: tuple[jit.MachineCode, int, int, int] | None = None

    def _build(self, lanes: int) -> jit.MachineCode:
        text = ir.module(self._program, lanes)
        return jit.MachineCode(text, optimise=self._operations < _QUICK_BUILD)

    def bind(self, parameters: Array) -> Callable[..., Any]:
        program = self._program
        fallback = partial(self._convert, parameters)
        header = [self._single.address("body"), id(fallback), runtime.data_address(parameters)]
        header += [len(program.arguments), len(program.results)]
        for shape, size in zip(program.shapes, self._sizes, strict=True):
            header += [len(shape), size, *(*shape, 0, 0)[:2]]
        table = np.array(header, dtype=np.uint64).view(_Table)
        table.owners = (fallback,)
        function = runtime.entry_point()(table)
        # Weak, since the control loop collects no cycles.
        fallback.keywords["entry"] = weakref.ref(function)
        return function

    def _convert(self, parameters: Array, *values: object, entry: Callable[[], Any]) -> Any:
        """Takes the calls that the entry point does not."""
        program = self._program
        arrays, rows = conform(program.arguments, values)
        if rows is None:
            # Nothing to convert means that the entry point met a number that it refuses.
            if all(array is value for array, value in zip(arrays, values, strict=True)):
                require_finite(program.arguments, arrays)
            return entry()(*arrays)
        results = [np.empty((rows, *shape), np.float64) for shape in program.results]
        if rows:
            self._run_batch(parameters, arrays + results, rows)
        return results[0] if len(results) == 1 else tuple(results)

    def _run_batch(self, parameters: Array, arrays: list[Array], rows: int) -> None:
        program = self._program
        _, worker, body, lanes = self._batch or self._build_batch()
        cost = self._operations * (program.columns or 1)
        share = lanes * max(1, _SHARE // cost)
        count = len(program.arguments)
        job = packed("Q", (worker, body, runtime.data_address(parameters), count, len(arrays)))
        job.extend((rows, share, sum(self._sizes), 0, 0))
        for array, shape, size in zip(arrays, program.shapes, self._sizes, strict=True):
            job.extend((id(array), 8 * size * (array.ndim - len(shape)), size))
        threads.pool().run(job.buffer_info()[0], 1 + cost * rows // (lanes * _THREAD))
        if job[_STATUS] & _NO_MEMORY:
            raise MemoryError("no memory for a batch's buffer")
        if job[_STATUS] & _NOT_FINITE:
            require_finite(program.arguments, arrays[:count])

    def _build_batch(self) -> tuple[jit.MachineCode, int, int, int]:
        with jit.LOCK:
            if self._batch is None:
                lanes = jit.host_lanes() if self._in_lanes else 1
                code = self._build(lanes) if self._in_lanes else self._single
                threads.pool()
                self._batch = code, runtime.batch_worker(lanes), code.address("body"), lanes
            return self._batch
