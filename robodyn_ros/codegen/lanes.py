"""Many copies of a program that works on memory, side by side in SIMD lanes and in threads."""

import ctypes
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import jit, threads
from .arguments import Array
from .llvm_backend import machine_code
from .program import Program
from .python_backend import PythonCode
from .runtime import data_address

_ALIGNMENT = 8  # doubles in a cache line
_GROUPS_FOR_A_THREAD = 4


class Copies:
    """A memory for each copy. Those of a group of lanes are interleaved, number by number."""

    def __init__(self, count: int, lanes: int, first: Array) -> None:
        groups = -(-count // lanes)
        flat = np.zeros(groups * len(first) * lanes + _ALIGNMENT)
        skip = -data_address(flat) // 8 % _ALIGNMENT
        self.groups = flat[skip:][: len(flat) - _ALIGNMENT].reshape(groups, len(first), lanes)
        if first.any():
            self.groups[:] = first[:, None]
        self._group, self._lane = np.divmod(np.arange(count), lanes)

    def get(self, place: int | slice, which: NDArray[np.intp] | slice = slice(None)) -> Array:
        """With a row for each copy."""
        return self.groups[self._group[which], place, self._lane[which]]

    def put(
        self, place: int | slice, values: ArrayLike, which: NDArray[np.intp] | slice = slice(None)
    ) -> None:
        self.groups[self._group[which], place, self._lane[which]] = values


class Batch:
    """`program` has no arguments and no results. Each copy's memories start as `first`, and those
    that the program only reads are not copied."""

    def __init__(self, program: Program, backend: str, count: int, first: Sequence[Array]) -> None:
        assert not program.shapes and program.memories == len(first)
        lanes = jit.host_lanes() if backend == "llvm" and count > 1 else 1
        self.memories = [
            Copies(*((1, 1) if 1 + k in program.shared else (count, lanes)), memory)
            for k, memory in enumerate(first)
        ]
        self._count = -(-count // lanes)
        arrays = [[x.groups[k % len(x.groups)] for x in self.memories] for k in range(self._count)]
        self._run: Callable[[int], object]
        if backend == "llvm":
            self._code = machine_code(program, lanes)
            self._addresses = np.array([[*map(data_address, x)] for x in arrays], np.uint64)
            self._tables = np.array([*map(data_address, self._addresses)], np.uint64)
            # Calls through CFUNCTYPE release the GIL.
            body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self._code.address("body"))
            start = data_address(self._tables)
            self._run = lambda group: body(start + 8 * group)
        else:
            code = PythonCode(program)
            self._run = lambda group: code.in_place([x.ravel() for x in arrays[group]])

    def run(self) -> None:
        groups = iter(range(self._count))  # from which each thread takes the next

        def work() -> None:
            for group in groups:
                self._run(group)

        if (helpers := min(threads.count(), self._count // _GROUPS_FOR_A_THREAD) - 1) < 1:
            work()
            return
        with ThreadPoolExecutor(helpers) as pool:
            shares = [pool.submit(work) for _ in range(helpers)]
            work()
            for share in shares:
                share.result()
