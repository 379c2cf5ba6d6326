"""The frequency response from commands to velocities, and the friction, out of steady strokes."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.signal import butter, sosfiltfilt

from ..codegen import Array
from .stand import Steps

Complex: TypeAlias = NDArray[np.complex128]

_BAND = 1.07  # the least ratio of a band's two ends
_LEFT_BEHIND = 1.5
_SHORTEST = 0.2  # s of a steady stroke
_LONGEST_GAP = 0.02  # s without a step, beyond which a stroke is left out


class Response(NamedTuple):
    hertz: Array
    values: Complex  # for each frequency, a row for each velocity and a column for each command
    errors: Array  # their standard deviations

    @property
    def inertias(self) -> Array:
        """That each motor feels at the top of the band: its rotor's, unless its gear is stiff."""
        return self._felt(self.hertz > 0.5 * self.hertz[-1])

    @property
    def whole_inertias(self) -> Array:
        """At the bottom of the band, where rotor and link move as one."""
        return self._felt(self.hertz < 2.5 * self.hertz[0])

    @property
    def at_link(self) -> bool:
        """Above its resonance a link is left behind, and so seems heavier than its whole joint."""
        return bool((self.inertias > _LEFT_BEHIND * self.whole_inertias).any())

    def _felt(self, rows: NDArray[np.bool_]) -> Array:
        size = np.abs(self.values.diagonal(axis1=1, axis2=2)) * (2 * np.pi * self.hertz[:, None])
        return np.asarray(np.median(1.0 / size[rows], axis=0))


def steady_strokes(steps: Steps, period: float) -> list[Steps]:
    """On an even grid of times, where the reference has its top speed."""
    speed = np.abs(steps.v_wanted).sum(axis=1)
    steady = np.concatenate([[False], speed > 0.9999 * np.percentile(speed, 90), [False]])
    found = []
    for first, end in np.flatnonzero(np.diff(steady)).reshape(-1, 2):
        stroke = steps.rows(slice(first, end))
        times = stroke.times
        if times[-1] - times[0] > _SHORTEST and np.diff(times).max() < max(
            _LONGEST_GAP, 3 * period
        ):
            grid = np.arange(times[0], times[-1], period)
            columns = (np.transpose([np.interp(grid, times, x) for x in c.T]) for c in stroke[1:])
            found.append(Steps(grid, *columns))
    return found


def ripple_of(strokes: Sequence[Steps], period: float, hertz: float) -> Array:
    """The root mean square of each velocity above that frequency."""
    fast = butter(2, hertz, "highpass", fs=1.0 / period, output="sos")
    return np.asarray(np.median([sosfiltfilt(fast, x.v, axis=0).std(axis=0) for x in strokes], 0))


def sliding_of(strokes: Sequence[Steps]) -> Array:
    """The share of the time in which each joint goes the way of its reference."""
    steps = Steps.joined(strokes)
    return np.asarray((steps.v / steps.v_wanted > 0.1).mean(axis=0))


def _detrended(signals: Array) -> Array:
    trend = np.linalg.qr(np.vander(np.linspace(-1, 1, signals.shape[-2]), 3))[0]
    rest: Array = signals - trend @ (trend.T @ signals)
    return rest


def response_of(strokes: Sequence[Steps], period: float, band: tuple[float, float]) -> Response:
    """Noise reaches both signals through the feedback, so each is first correlated with the torque
    that was fed forward, which is free of it."""
    size = min(len(stroke.times) for stroke in strokes)
    hertz, n = np.fft.rfftfreq(size, period), strokes[0].q.shape[1]
    signals = np.array([[x[-size:] for x in (s.feedforward, s.command, s.v)] for s in strokes])
    spectra = np.fft.rfft(np.hanning(size)[:, None] * _detrended(signals), axis=2)
    rows, first = [], int(np.searchsorted(hertz, band[0]))
    while (end := max(int(first * _BAND), first + -(-3 * n // len(strokes)))) < len(hertz):
        if hertz[end - 1] > band[1]:
            break
        fed, command, v = (spectra[:, k, first:end].reshape(-1, n).T for k in range(3))
        weights = fed.conj().T @ np.linalg.inv(command @ fed.conj().T)
        values = v @ weights
        left = (np.abs(v - values @ command) ** 2).sum(axis=1) / (fed.shape[1] - n)
        spread = np.sqrt(2.0 * np.outer(left, (np.abs(weights) ** 2).sum(axis=0)))  # bins overlap
        rows.append((hertz[first:end].mean(), values, spread))
        first = end
    return Response(*map(np.array, zip(*rows, strict=True)))


def friction_of(strokes: Sequence[Steps], weights: Sequence[Array], mass: Array) -> Array:
    """Rows of dry and viscous friction. `weights` is the part of each command that carries the arm.

    Strokes go both ways over the same ground, so what the model lacks of that weight cancels.
    """
    speeds, torques = [], []
    for stroke, weight in zip(strokes, weights, strict=True):
        window = np.hanning(len(stroke.times))
        window /= window.sum()
        acceleration = -np.gradient(window, stroke.times) @ stroke.v
        speeds.append(window @ stroke.v)
        torques.append(window @ (stroke.command - weight) - mass @ acceleration)
    found = []
    for v, tau in zip(np.transpose(speeds), np.transpose(torques), strict=True):
        columns = np.transpose([np.sign(v), v, np.ones_like(v)])
        best = np.linalg.lstsq(columns, tau, rcond=None)[0][:2]
        if best.min() < 0.0:  # then the other kind has all of it
            kept = int(best.argmax())
            best[:] = 0.0
            best[kept] = max(np.linalg.lstsq(columns[:, [kept, 2]], tau, rcond=None)[0][0], 0.0)
        found.append(best)
    return np.transpose(found)
