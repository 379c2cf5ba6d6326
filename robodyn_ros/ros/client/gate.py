"""Keeps a thread from starting the arm again after Ctrl-C or `close` has stopped it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ...errors import RobodynError

CLOSED = "this Client is closed"
Result = TypeVar("Result")


class Gate:
    """Each goal and target leaves through it, so none follows a stop sent after it was shut."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._closed = self._interrupted = False
        self._passes = 0

    @property
    def passes(self) -> int:
        with self._lock:
            return self._passes

    def let(self, send: Callable[..., Result], *arguments: object) -> Result:
        """`send` must take no lock, since the handler of Ctrl-C waits for it."""
        with self._lock:
            if self._closed:
                raise RobodynError(CLOSED)
            if self._interrupted and threading.current_thread() is not threading.main_thread():
                raise RobodynError("Ctrl-C has stopped the arm: call enable() to go on")
            self._passes += 1
            return send(*arguments)

    @contextmanager
    def polling(self) -> Iterator[None]:
        """Around a use of rclpy's handles, which another thread's `close` may destroy."""
        try:
            yield
        except RuntimeError:  # rclpy's errors
            if self._closed:
                raise RobodynError(CLOSED) from None
            raise

    def close(self) -> None:
        with self._lock:
            self._closed = True

    def interrupt(self) -> None:
        """The main thread still passes, since it gets the KeyboardInterrupt."""
        with self._lock:
            self._interrupted = True

    def resume(self) -> None:
        self._interrupted = False
