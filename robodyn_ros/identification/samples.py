"""From a log to smooth samples of position, velocity, acceleration and torque.

Both sides of the equation of motion go through the same filter, which has no lag. So it takes the
noise out of the differences without a bias.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.log import Flags, Indices, Series, part_of
from ..parameters.arm import Arm
from .transmission import Transmission

MOVING = 0.02  # rad/s or m/s. A slower joint may be held by friction or a brake.
OVERSAMPLING = 1.6  # samples that are kept, for each that is independent
_CUTOFF, _LEAST_RATE = 15.0, 40.0  # Hz
_GAP = 0.03  # s, or five samples if that is more
_WINDOW = 4.0  # periods of the cutoff
_DEAD_BAND = 2e-3  # rad/s in which the sign of a velocity is in doubt
_MOST_ROWS = 60_000  # that are smoothed at once
_LATE = 0.005  # s, by which a driver's filter may delay the velocity
_FASTEST = 25.0  # rad/s, unless the file allows more


class Samples(NamedTuple):
    times: Array
    q: Array
    v: Array
    a: Array
    sign: Array  # of v
    tau: Array
    silent: Flags  # where the logged effort is exactly 0

    def rows(self, index: slice) -> "Samples":
        columns: tuple[Any, ...] = self
        return Samples(*(x[index] for x in columns))

    @property
    def moving(self) -> Flags:
        return np.abs(self.v) > MOVING


def samples_of(arm: Arm, log: Series, transmission: Transmission | None = None) -> Samples:
    columns, drive = log.columns(arm.names), transmission or Transmission.direct(len(arm.names))
    rows, measured = _sound_rows(arm, log, columns)
    if len(rows) < 100:
        raise ArgumentError(f"the log is too short: it has {len(rows)} whole samples")
    period, stretches = _stretches(log.times[rows])
    parts: list[Samples] = []
    for stretch in stretches:
        q, v, tau = (
            part_of(x, rows[stretch], columns) for x in (log.position, log.velocity, log.effort)
        )
        times, q = log.times[rows[stretch]], drive.positions(q)
        _require_radians(arm, q, period)
        signals = q, drive.velocities(v) if measured else None, drive.torques(tau), tau == 0
        parts += _smoothed(arm, times, max(period, 5e-4), *signals)
    if not parts:
        raise ArgumentError("the log has no half second without a gap")
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def _sound_rows(arm: Arm, log: Series, columns: Indices) -> tuple[Indices, bool]:
    """And whether the log has velocities."""

    def finite(values: Array) -> Array:
        return np.array([np.isfinite(values[:, k]) for k in columns])

    placed, efforts = finite(log.position).all(axis=0), finite(log.effort)
    lacking = [name for name, x in zip(arm.names, efforts, strict=True) if not x.any()]
    if lacking and placed.any():
        raise ArgumentError(f"the log has no effort for {', '.join(lacking)}")
    rates = finite(log.velocity).all(axis=0) & placed
    measured = bool(rates.sum() > 0.5 * placed.sum())
    rows = np.flatnonzero(efforts.all(axis=0) & (rates if measured else placed))
    # A driver that has no velocities may send zeros.
    measured = measured and all(np.nan_to_num(log.velocity[:, k]).any() for k in columns)
    times = log.times[rows]
    return rows[np.append(True, times[1:] != times[:-1])[: len(rows)]], measured  # sent twice


def _stretches(times: Array) -> tuple[float, list[slice]]:
    """The period, and the runs of rows without a gap."""
    steps = np.diff(times)
    period = float(np.median(steps[:: len(steps) // _MOST_ROWS + 1]))
    if not 0 < period <= 1 / _LEAST_RATE:
        raise ArgumentError(
            f"the log has a sample every {period:g} s, and needs {_LEAST_RATE:g} Hz or more; is "
            "its time in seconds? If not, pass --period"
        )
    breaks = np.flatnonzero((steps < 0) | (steps > max(_GAP, 5 * period))) + 1
    stretches = []
    for first, last in pairwise([0, *breaks, len(times)]):
        pieces = math.ceil((last - first) / max(_MOST_ROWS, 10 / period))
        edges = np.linspace(first, last, pieces + 1).round().astype(int)
        stretches += [slice(*pair) for pair in pairwise(edges)]
    return period, stretches


def _smoothed(
    arm: Arm, times: Array, period: float, q: Array, v: Array | None, tau: Array, silent: Flags
) -> Iterator[Samples]:
    cutoff = min(_CUTOFF, 0.2 / period)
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

    turns = [body.joint.periodic for body in arm.bodies]
    q[:, turns] = np.unwrap(q[:, turns], axis=0)
    q = even(q)
    rate = np.gradient(q, period, axis=1)
    if v is None:
        v = rate
    else:
        stated, actual = filtered(v := even(v)), filtered(rate)
        _require_consistent(arm, stated, actual)
        v = np.where(_is_late(stated, actual, stride * period)[:, None], rate, v)
    # A difference of noisy positions has no sign to speak of until it is averaged.
    box = np.ones(2 * (reach // 16) + 1)
    sign = np.clip([np.convolve(x, box / len(box), "same") / _DEAD_BAND for x in v], -1, 1)
    signals, kept = (
        (q, v, np.gradient(v, period, axis=1), sign, even(tau)),
        grid[reach:-reach:stride],
    )
    q, v, a, sign, tau = map(filtered, signals)
    yield Samples(start + kept, q, v, a, sign, tau, silent[times.searchsorted(kept)])


def _is_late(stated: Array, actual: Array, step: float) -> Array:
    """For each joint, whether a delay explains most of the difference between two velocities."""
    slope, missed = np.gradient(stated, step, axis=0), actual - stated
    delay = (slope * missed).sum(axis=0) / np.maximum((slope * slope).sum(axis=0), 1e-12)
    late: Array = (delay > _LATE) & (
        (missed - delay * slope).var(axis=0) < 0.5 * missed.var(axis=0)
    )
    return late


def _require_consistent(arm: Arm, v: Array, rate: Array) -> None:
    for name, stated, actual in zip(arm.names, v.T, rate.T, strict=True):
        size = max(np.linalg.norm(stated), np.linalg.norm(actual))
        if size > 0.1 * np.sqrt(len(stated)) and np.linalg.norm(stated - actual) > 0.3 * size:
            raise ArgumentError(
                f"in the log, the velocity of joint {name!r} is not the rate of its position; are "
                "the units s and rad? --columns can leave the velocities out"
            )


def _require_radians(arm: Arm, q: Array, period: float) -> None:
    """A driver may wrap an angle, or a file have narrow limits. Neither gives a turn and a half."""
    low, high = (limits[arm.q_indices] for limits in (arm.robot.lower, arm.robot.upper))
    for k, (body, x) in enumerate(
        zip(arm.bodies, np.percentile(q, [1, 99], axis=0).T, strict=True)
    ):
        turning, farthest = body.joint.periodic, x[np.abs(x).argmax()]
        room = 1.5 * max(abs(low[k]), abs(high[k]), math.tau if turning else 1.0)
        speed = np.percentile(np.abs(np.diff(q[:, k])), 90) / period if len(q) > 100 else 0.0
        limit = np.nan_to_num(body.limits.velocity, posinf=0.0)
        if abs(farthest) > room:
            fault = f"reaches {farthest:.4g}, and its range is {low[k]:.3g} to {high[k]:.3g}"
        elif turning and speed > max(_FASTEST, 2 * limit):
            fault = f"turns by {speed:.4g} a second, which is too fast for"
        else:
            continue
        raise ArgumentError(
            f"in the log, joint {body.name!r} {fault} "
            + (
                "rad. If the log is in degrees, pass --degrees. If it has the motors' angles, pass "
                "--gear-ratio. Else check its columns and its period."
                if turning
                else "m. If the log is in mm, pass --gear-ratio with 1000 for this joint, and "
                "--effort-scale with 0.001."
            )
        )
