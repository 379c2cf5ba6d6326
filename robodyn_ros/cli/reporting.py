"""Errors and warnings as one line each, without a traceback."""

import os
import sys
import warnings
from collections.abc import Callable

from ..errors import RobodynError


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
