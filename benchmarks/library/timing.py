"""Times contenders in turns, on the same states, once their answers agree."""

import gc
from collections import deque
from collections.abc import Callable, Sequence
from itertools import starmap
from time import perf_counter, thread_time
from typing import Any, NamedTuple

import numpy as np

OURS = "robodyn_ros"
TWO_THREADS = f"{OURS}, two threads"
_TURN = 0.015  # s, at least


class Contender(NamedTuple):
    """`read` takes what `call` returned to our conventions, and is not timed."""

    library: str
    call: Callable[..., Any]
    arguments: Sequence[tuple[Any, ...]]
    read: Callable[[Any], Any] = np.array
    tolerance: float = 1e-8


def _seconds(contender: Contender, repeats: int) -> float:
    calls = starmap(contender.call, [*contender.arguments] * repeats)
    clock = perf_counter if contender.library == TWO_THREADS else thread_time
    start = clock()
    deque(calls, 0)  # runs them with no loop in Python
    return (clock() - start) / (repeats * len(contender.arguments))


def require_agreement(ours: Contender, other: Contender) -> None:
    for mine, theirs in zip(ours.arguments[:10], other.arguments, strict=False):
        wanted, found = ours.read(ours.call(*mine)), other.read(other.call(*theirs))
        error = np.abs(found - wanted).max() / np.abs(wanted).max()
        assert error < other.tolerance, f"{other.library} differs by {error:.2g}"


def take_turns(contenders: Sequence[Contender], turns: int) -> np.ndarray:
    """The time of a call, with a row for each turn and a column for each contender."""
    for contender in contenders:
        _seconds(contender, 1)  # which may compile
    repeats = [1 + int(_TURN / (_seconds(c, 1) * len(c.arguments))) for c in contenders]
    gc.disable()
    times = [[*map(_seconds, contenders, repeats)] for _ in range(turns)]
    gc.enable()
    return np.array(times)


def race(contenders: Sequence[Contender], turns: int) -> dict[str, np.ndarray]:
    """The time of a call in each turn. A library that offers several ways gets its best."""
    for other in contenders[1:]:
        require_agreement(contenders[0], other)
    times = take_turns(contenders, turns)
    slowest_first = np.argsort(-np.median(times, axis=0))
    return {contenders[k].library: times[:, k] for k in slowest_first}
