"""Slow work in a thread of its own, so that the node's executor stays free for a stop."""

import gc
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from rclpy.task import Future

Result = TypeVar("Result")
_MANY = 10_000  # new objects


def finish(node: Any, future: Any, result: object) -> None:
    """From any thread."""
    future.set_result(result)
    if executor := node.executor:
        executor.wake()


class Worker:
    """Does one job at a time, in order. The process may end in the middle of one."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._jobs: SimpleQueue[tuple[Any, Callable[..., Any], tuple[Any, ...]]] = SimpleQueue()
        threading.Thread(target=self._work, daemon=True).start()

    async def run(self, job: Callable[..., Result], *arguments: Any) -> Result:
        done = Future(executor=self._node.executor)
        self._jobs.put((done, job, arguments))
        result: Result
        result, error = await done
        if error:
            raise error
        return result

    def _work(self) -> None:
        while True:
            done, job, arguments = self._jobs.get()
            # A collection stops every thread, and for seconds once a long message is in memory.
            gc.disable()
            outcome: tuple[Any, Exception | None]
            try:
                outcome = job(*arguments), None
            except Exception as error:
                outcome = None, error
            if gc.get_count()[0] > _MANY:
                gc.freeze()
            gc.enable()
            finish(self._node, done, outcome)
