"""The two motions of tuning: a buzz on the spot, and strokes to and fro under noise.

Friction is constant while a joint slides one way. So on a stroke at a steady speed, the arm
answers a small torque as a linear system does.
"""

from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..motion import Waypoints

REACH = 0.075  # rad to either side, for a unit of 1
SLOW, FAST = 0.15, 0.3  # rad/s, likewise
_TURN = 0.2  # s from one stroke's speed to the next one's
_BUZZ = 0.25  # s
_CORNER = 40.0  # Hz, above which the noise falls, for the sake of the torque's rate


class Strokes(NamedTuple):
    """Along an axis on which each joint moves by its own unit."""

    times: Array
    x: Array
    v: Array
    a: Array


def buzz(rest: Array, amplitudes: Array, hertz: Array, period: float) -> Waypoints:
    times = period * np.arange(1, round(_BUZZ / period) + 1, dtype=np.float64)[:, None]
    envelope = np.clip(5.0 * np.minimum(times, times[-1] - times) / _BUZZ, 0.0, 1.0)
    efforts = amplitudes * envelope * np.sin(2 * np.pi * hertz * times)
    still = np.zeros_like(efforts)
    return Waypoints(times[:, 0], rest + still, still, still, efforts)


def strokes(speed: float, pairs: int, period: float) -> Strokes:
    """From rest at -REACH, up and down `pairs` times. Each is a cosine's flank, and then steady."""
    flank = round(0.5 * _TURN / period)
    rise = np.sin(0.5 * np.pi * (np.arange(flank) + 0.5) / flank)
    steady = round((2 * REACH / speed - 2 * period * rise.sum()) / period)
    one = np.concatenate([rise, np.ones(steady), rise[::-1]])
    mean = np.tile(np.append(one, -one), pairs) * (2 * REACH / (period * one.sum()))
    x = np.cumsum(mean) * period - REACH
    v = 0.5 * (mean + np.append(mean[1:], -mean[-1]))
    a = np.append(np.diff(mean), 0.0) / period
    return Strokes(period * np.arange(1, len(x) + 1, dtype=np.float64), x, v, a)


def noise_gain(hertz: Array) -> Array:
    return np.asarray(1.0 / np.hypot(1.0, hertz / _CORNER))


def noise(
    random: np.random.Generator, shape: tuple[int, int], period: float, band: tuple[float, float]
) -> Array:
    """A column for each joint, of root mean square 1, that begins and ends at zero."""
    hertz = np.fft.rfftfreq(shape[0], period).astype(float)[:, None]
    gain = ((band[0] <= hertz) & (hertz <= band[1])) * noise_gain(hertz)
    phases = np.exp(2j * np.pi * random.random((len(hertz), shape[1])))
    signal = np.fft.irfft(gain * phases, shape[0], axis=0)
    edge = np.minimum(np.arange(shape[0]), np.arange(shape[0])[::-1])[:, None] * period / _TURN
    faded: Array = signal / signal.std(axis=0) * np.minimum(edge, 1.0)
    return faded
