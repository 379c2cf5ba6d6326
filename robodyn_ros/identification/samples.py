"""From a log to smooth samples of position, velocity, acceleration and torque.

Both sides of the equation of motion go through the same filter, which has no lag. So it takes the
noise out of the differences without a bias.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.log import Series
from ..parameters.arm import Arm

_CUTOFF, _LEAST_RATE = 15.0, 40.0  # Hz
_GAP = 0.03  # s, or five samples if that is more
_WINDOW = 4.0  # periods of the cutoff
OVERSAMPLING = 1.6  # samples that are kept, for each that is independent
_DEAD_BAND = 2e-3  # rad/s in which the sign of a velocity is in doubt


class Samples(NamedTuple):
    times: Array
    q: Array
    v: Array
    a: Array
    sign: Array  # of v
    tau: Array

    def rows(self, index: slice) -> "Samples":
        return Samples(*(x[index] for x in self))


def samples_of(arm: Arm, log: Series) -> Samples:
    log = log.of(arm.names)
    lacking = [name for name, x in zip(arm.names, log.effort.T, strict=True) if np.isnan(x).all()]
    if lacking and len(log.times):
        raise ArgumentError(f"the log has no effort for {', '.join(lacking)}")
    measured = np.isfinite(log.velocity).mean() > 0.5 if len(log.times) else False
    sound = np.isfinite(log.effort + (log.velocity if measured else 0.0)).all(axis=1)
    rows = np.flatnonzero(sound)
    rows = rows[np.diff(log.times[rows], prepend=np.nan) != 0]  # a state may be sent twice
    if len(rows) < 100:
        raise ArgumentError(f"the log is too short: it has {len(rows)} whole samples")
    steps = np.diff(log.times[rows])
    period = float(np.median(steps))
    if not 0 < period <= 1 / _LEAST_RATE:
        raise ArgumentError(
            f"the log has a sample every {period:g} s, and needs {_LEAST_RATE:g} Hz or more; is "
            "its time in seconds?"
        )
    breaks = np.flatnonzero((steps < 0) | (steps > max(_GAP, 5 * period))) + 1
    stretches = (
        _smoothed(arm, log, part, max(period, 5e-4), measured) for part in np.split(rows, breaks)
    )
    parts = [part for stretch in stretches for part in stretch]
    if not parts:
        raise ArgumentError("the log has no half second without a gap")
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def _smoothed(
    arm: Arm, log: Series, rows: NDArray[np.intp], period: float, measured: bool
) -> Iterator[Samples]:
    times, cutoff = log.times[rows], min(_CUTOFF, 0.2 / period)
    times, start = times - times[0], times[0]
    grid, reach = np.arange(0.0, times[-1], period), round(0.5 * _WINDOW / cutoff / period)
    if len(grid) < 3 * reach:
        return
    taps = np.sinc(2 * cutoff * period * np.arange(-reach, reach + 1)) * np.blackman(2 * reach + 1)
    stride = max(1, round(1 / (2 * OVERSAMPLING * cutoff * period)))

    def even(values: Array) -> Array:
        return np.array([np.interp(grid, times, column) for column in values.T])

    def filtered(columns: Array) -> Array:
        windows = np.lib.stride_tricks.sliding_window_view(columns, len(taps), axis=1)
        return np.transpose([joint[::stride] @ taps / taps.sum() for joint in windows])

    q = log.position[rows]
    turns = [body.joint.periodic for body in arm.bodies]
    q[:, turns] = np.unwrap(q[:, turns], axis=0)
    q = even(q)
    rate = np.gradient(q, period, axis=1)
    v = even(log.velocity[rows]) if measured else rate
    # A difference of noisy positions has no sign to speak of until it is averaged.
    box = np.ones(2 * (reach // 16) + 1)
    sign = np.clip([np.convolve(x, box / len(box), "same") / _DEAD_BAND for x in v], -1, 1)
    signals = q, v, np.gradient(v, period, axis=1), sign, even(log.effort[rows])
    found = Samples(start + grid[reach:-reach:stride], *map(filtered, signals))
    _require_consistent(arm, found.v, filtered(rate))
    yield found


def _require_consistent(arm: Arm, v: Array, rate: Array) -> None:
    for name, stated, actual in zip(arm.names, v.T, rate.T, strict=True):
        size = max(np.linalg.norm(stated), np.linalg.norm(actual))
        if size > 0.1 * np.sqrt(len(stated)) and np.linalg.norm(stated - actual) > 0.3 * size:
            raise ArgumentError(
                f"in the log, the velocity of joint {name!r} is not the rate of its position; are "
                "the units s and rad?"
            )
