"""Lets Ctrl-C stop the arms at once, wherever the program is, and then take its usual course."""

import signal
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any

stops: list[Callable[[], None]] = []  # none may wait or raise


class _Handler:
    def __init__(self, then: Callable[[int, FrameType | None], object]) -> None:
        self._then = then

    def __call__(self, number: int, frame: FrameType | None) -> None:
        for stop in stops[:]:
            stop()
        self._then(number, frame)


def watch(stop: Callable[[], None]) -> None:
    stops.append(stop)
    install()
    # A notebook puts Python's own handler back for each cell.
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and install not in shell.events.callbacks["pre_run_cell"]:
        shell.events.register("pre_run_cell", install)


def install(_cell: Any = None) -> None:
    """Again, if the program has set a handler of its own since."""
    from rclpy import signals

    present = signal.getsignal(signal.SIGINT)
    in_main = threading.current_thread() is threading.main_thread()
    if stops and in_main and callable(present) and not isinstance(present, _Handler):
        # rclpy's handler is in C and calls the one before it, so it must stay on top.
        theirs = signals.get_current_signal_handlers_options()
        signals.uninstall_signal_handlers()
        signal.signal(signal.SIGINT, _Handler(present))
        signals.install_signal_handlers(theirs)
