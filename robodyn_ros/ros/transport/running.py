"""A process's share of ROS: its context, its executor, and the signals that end it."""

import signal
from collections.abc import Callable, Sequence
from inspect import isawaitable
from typing import Any

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from ...errors import ArgumentError
from .arguments import Arguments


class Stopped(Exception):
    """A signal came before the node was running."""


class Process:
    """A context manager. With `signals`, SIGINT, SIGTERM and SIGHUP only set `stopping`."""

    def __init__(self, words: Sequence[str] = (), *, signals: bool = True) -> None:
        self.stopping = False
        if signals:
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, self._stop)
        self._signals = signals
        self.arguments = Arguments.of(words)
        self.context = rclpy.Context()
        try:
            rclpy.init(
                args=["robodyn", *self.arguments.for_ros],
                context=self.context,
                signal_handler_options=SignalHandlerOptions.NO,
            )
        except RuntimeError as error:
            raise ArgumentError(f"ROS cannot start: {_first_line(error)}") from None
        self._executor = SingleThreadedExecutor(context=self.context)
        self._nodes: list[Any] = []

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        if self._signals:
            # Launch sends SIGINT twice, and Python restores the default while it exits.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, signal.SIG_IGN)
        self._executor.shutdown()
        for node in self._nodes:
            node.destroy_node()
        self.context.try_shutdown()

    def create_node(self, name: str, **options: object) -> Any:
        try:
            node = rclpy.create_node(name, context=self.context, **options)
        except RuntimeError as error:
            raise ArgumentError(f"ROS cannot make the node: {_first_line(error)}") from None
        self._nodes.append(node)
        self._executor.add_node(node)
        return node

    def create_listener(self, name: str, namespace: str) -> Any:
        """A tool's node, which offers nothing of its own."""
        return self.create_node(
            name, namespace=namespace, enable_rosout=False, start_parameter_services=False
        )

    def spin(self, timeout: float) -> None:
        """Run at most one callback."""
        self._executor.spin_once(timeout)

    def raise_if_stopped(self) -> None:
        if self.stopping:
            raise Stopped

    def _stop(self, *_: object) -> None:
        self.stopping = True


def steady_timer(node: Any, period: float, callback: object) -> Any:
    """Goes on while a simulator is paused."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def resolved(node: Any, topic: str) -> str:
    try:
        return str(node.resolve_topic_name(topic))
    except (RuntimeError, ValueError):
        raise ArgumentError(f"{topic!r} is not a valid topic name") from None


def offer(node: Any, kind: Any, name: str, act: Callable[..., object], group: Any = None) -> None:
    """A SetBool or Trigger service. Its message is what `act` returns, or why it refuses."""

    async def serve(request: Any, response: Any) -> Any:
        try:
            words = act(request.data) if hasattr(request, "data") else act()
            words = await words if isawaitable(words) else words
            response.success, response.message = True, str(words or "")
        except ArgumentError as error:
            response.success, response.message = False, str(error)
        return response

    node.create_service(kind, name, serve, callback_group=group)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].partition(", at /")[0]
