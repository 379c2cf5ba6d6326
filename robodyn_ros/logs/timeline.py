"""One axis of time for all that a log holds: the seconds since its first state."""

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from .log import Series


class Timeline:
    def __init__(self, states: Series) -> None:
        self._stamps = states.times
        # A clock that starts again, as after a reset, goes on from where it was.
        self.times: Array = np.append(0.0, np.maximum(np.diff(states.times), 0.0).cumsum())
        sent = states.times if states.arrivals is None else states.arrivals
        self._arrivals = np.maximum.accumulate(sent)

    def of_arrivals(self, arrivals: ArrayLike) -> Array:
        """Between the states that came before and after, since a simulator has its own time."""
        return np.asarray(np.interp(np.asarray(arrivals, float), self._arrivals, self.times))

    def of_stamps(self, stamps: Array, arrivals: Array) -> Array:
        """On the states' clock as it ran at each arrival. A stamp of 0 stands for the arrival."""
        rows = np.maximum(self._arrivals.searchsorted(arrivals, "right") - 1, 0)
        stamped = stamps + (self.times - self._stamps)[rows]
        unstamped = (stamps == 0) | (self._stamps[rows] == self._arrivals[rows])
        return np.where(unstamped, self.of_arrivals(arrivals), stamped)

    def positions(self, states: Series, times: Array) -> Array:
        return np.transpose([np.interp(times, self.times, x) for x in states.position.T])
