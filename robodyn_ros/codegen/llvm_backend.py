"""A program as machine code: one build for single calls, and one in SIMD lanes for batches."""

import math
import weakref
from array import array as packed
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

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
_PARAMETERS, _ROWS, _STATUS, _OPERANDS = 2, 5, 24, 25  # fields of the job of batch.ll
_NOT_FINITE, _NO_MEMORY = 1, 2


class _Table(np.ndarray):  # type: ignore[type-arg, unused-ignore]
    """The table of entry.ll, with the objects that its addresses point into."""

    owners: tuple[object, ...]


def _lanes_for(columns: int) -> int:
    """A power of two: LLVM is slow to widen other vectors."""
    return min(jit.host_lanes(), 1 << max(columns - 1, 0).bit_length())


def machine_code(program: Program, lanes: int) -> jit.MachineCode:
    source, operations = (program, lanes), program.operations
    parts, optimise = min(round(operations / _PART), _MOST_PARTS), operations < _QUICK_BUILD
    return jit.MachineCode(source, partial(ir.modules, *source), parts=parts, optimise=optimise)


class _Batch(NamedTuple):
    code: jit.MachineCode
    job: "packed[int]"  # with all that is the same in every call
    ranks: list[int]  # of each array without a batch axis
    pool: threads.Pool
    rows_for_a_thread: int


class NativeCode:
    def __init__(self, program: Program, *, lockstep: bool) -> None:
        assert program.arguments and len(program.shapes) < runtime.MAX_ARRAYS
        assert all(len(shape) <= 2 for shape in program.shapes)
        self._program = program
        self._operations = max(program.operations, 1)
        self._sizes = [math.prod(shape) for shape in program.shapes]
        lockstep = lockstep and not (program.local or program.table)  # lanes share their offsets
        self._in_lanes = lockstep and not program.columns and self._operations < _TWO_BUILDS
        self._single = machine_code(program, _lanes_for(program.columns))
        self._batch: _Batch | None = None

    def bind(self, parameters: Array) -> Callable[..., Any]:
        return self.entry(parameters, partial(self._convert, parameters))

    def entry(self, parameters: NDArray[Any], fallback: "partial[Any]") -> Callable[..., Any]:
        """`fallback` takes the calls that the entry point does not, with that as `entry`."""
        program = self._program
        header = [self._single.address("body"), id(fallback), runtime.data_address(parameters)]
        header += [len(program.arguments), len(program.results), not program.memories]
        for shape, size in zip(program.shapes, self._sizes, strict=True):
            header += [len(shape), size, *(*shape, 0, 0)[:2]]
        table = np.array(header, dtype=np.uint64).view(_Table)
        table.owners = fallback, parameters, self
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
        batch = self._batch or self._build_batch()
        job = batch.job[:]
        job[_PARAMETERS], job[_ROWS] = runtime.data_address(parameters), rows
        at = _OPERANDS
        for array, rank in zip(arrays, batch.ranks, strict=False):
            job[at] = id(array)
            if array.ndim == rank:  # shared by all rows
                job[at + 1] = 0
            at += 3
        batch.pool.run(job.buffer_info()[0], 1 + rows // batch.rows_for_a_thread)
        if job[_STATUS] & _NO_MEMORY:
            raise MemoryError("no memory for a batch's buffer")
        if job[_STATUS] & _NOT_FINITE:
            require_finite(self._program.arguments, arrays[: len(self._program.arguments)])

    def _build_batch(self) -> _Batch:
        with jit.LOCK:
            if self._batch is None:
                program, sizes = self._program, self._sizes
                lanes = jit.host_lanes() if self._in_lanes else 1
                code = machine_code(program, lanes) if self._in_lanes else self._single
                cost = self._operations * (program.columns or 1)
                share = lanes * max(1, _SHARE // cost)
                job = packed("Q", (runtime.batch_worker(lanes), code.address("body"), 0))
                job.extend((len(program.arguments), len(sizes), 0, share, sum(sizes)))
                job.extend([0] * (_OPERANDS - len(job)))
                for size in sizes:
                    job.extend((0, 8 * size, size))
                ranks = [len(shape) for shape in program.shapes]
                self._batch = _Batch(code, job, ranks, threads.pool(), 1 + lanes * _THREAD // cost)
            return self._batch
