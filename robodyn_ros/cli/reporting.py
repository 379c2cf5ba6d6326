"""Errors and warnings as one line each, without a traceback."""

import os
import sys
import warnings
from collections.abc import Callable
from time import monotonic

from ..errors import RobodynError

_PATIENCE = 2.0  # s


def reporting(program: str, work: Callable[[], int]) -> int:
    """Returns the exit status."""

    def show(message: Warning | str, *_: object, **__: object) -> None:
        print(f"{program}: warning: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.showwarning = show
        try:
            status = work()
            sys.stdout.flush()
        except RobodynError as error:
            print(f"{program}: error: {error}", file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            print(f"{program}: interrupted", file=sys.stderr)
            return 130
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
    return status


class ProgressLine:
    """A `Progress` that speaks only of work that takes a while."""

    def __init__(self) -> None:
        self._due = monotonic() + _PATIENCE

    def __call__(self, what: str, share: float) -> None:
        if monotonic() > self._due:
            self._due = monotonic() + _PATIENCE
            print(f"{what}: {share:.0%}", file=sys.stderr, flush=True)
