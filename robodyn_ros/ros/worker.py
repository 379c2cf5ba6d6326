"""Slow work in a thread of its own, so that the node's executor stays free for a stop."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from rclpy.task import Future

Result = TypeVar("Result")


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
            try:
                finish(self._node, done, (job(*arguments), None))
            except Exception as error:
                finish(self._node, done, (None, error))
