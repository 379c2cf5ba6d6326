"""Helper threads for large batches.

A batch can take less time than waking a thread, so a helper keeps looking for the next job for a
moment, in native code. Then it sleeps, and after a second without work it ends.
"""

import ctypes
import os
import sys
import threading
from contextlib import suppress
from functools import cache
from numbers import Integral

from ..errors import ArgumentError
from . import runtime

_PATIENCE = 1000  # looks at the job board, each a yield of the core: under a millisecond in all
_LIFETIME = 1.0  # s


def _default_count() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")  # joblib and Dask set it in their workers
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, int(limit)) if limit.isdecimal() and int(limit) else cores or 1


_count = _default_count()


def set_threads(count: int | None) -> None:
    """Let a batch use at most `count` threads. None means one for each core that may be used."""
    global _count
    if count is not None and (not isinstance(count, Integral) or count < 1):
        raise ArgumentError(f"the count of threads must be a positive integer, not {count!r}")
    _count = _default_count() if count is None else int(count)


def count() -> int:
    return _count


_current_core = ctypes.CDLL(None).sched_getcpu if sys.platform == "linux" else lambda: -1


def _leave(core: int) -> None:
    """Linux often wakes a thread on its waker's core, and takes milliseconds to move it."""
    if core >= 0 and _current_core() == core and (others := os.sched_getaffinity(0) - {core}):
        with suppress(OSError):
            os.sched_setaffinity(0, others)
            os.sched_setaffinity(0, others | {core})


class Pool:
    def __init__(self) -> None:
        code = runtime.compiled("threads.ll")
        self.run = code.address("run")
        # Calls through CFUNCTYPE release the GIL.
        self._help = ctypes.CFUNCTYPE(None, ctypes.c_int64)(code.address("help"))
        self._forget_job = ctypes.CFUNCTYPE(None)(code.address("forget"))
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._forget_job()
        self._changed = threading.Condition()
        self._awake = 0  # helpers that look for jobs, or have been called to
        self._calls = 0  # of those, the ones that have yet to answer
        self._asleep = 0
        self._callers_core = -1

    def wake(self, helpers: int) -> bool:
        if self._awake < helpers:
            self._call(helpers)
        # Helpers left from a higher count must not join.
        return self._awake < _count

    def _call(self, helpers: int) -> None:
        with self._changed:
            self._callers_core = _current_core()
            while self._awake < helpers:
                self._awake += 1
                if self._asleep > self._calls:
                    self._calls += 1
                    self._changed.notify()
                else:
                    threading.Thread(target=self._serve, name="robodyn", daemon=True).start()

    def _serve(self) -> None:
        while True:
            _leave(self._callers_core)
            self._help(_PATIENCE)
            with self._changed:
                self._awake -= 1
                self._asleep += 1
                called = self._changed.wait_for(lambda: self._calls, _LIFETIME)
                self._asleep -= 1
                if not called:
                    return
                self._calls -= 1


@cache
def pool() -> Pool:
    return Pool()


def wake(helpers: int) -> bool:
    """For a job that is worth this many helpers. Returns whether it should be posted for them."""
    return _count > 1 and pool().wake(min(helpers, _count - 1))
