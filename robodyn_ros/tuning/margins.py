"""How far the joint law is from instability on a fitted model, and the gains that this allows."""

from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..control.step.rotors import in_series
from .response import Complex

_MOST_SENSITIVITY = 2.5  # which is a gain margin of 1.67 or more, and a phase margin of 23°
_STEP = 1.15  # between two bandwidths that are tried: too small to pass over an unstable one
_LOWEST = 2.0  # rad/s
_CUT, _MOST_CUTS = 0.95, 60


class Law(NamedTuple):
    bandwidth: float
    mass: Array  # with the rotors
    most_damping: Array | None  # without elastic_joints, none
    damping_ratio: float
    integral: float

    def response(self, hertz: Array) -> Complex:
        """From the velocities to the commands, with the sign turned."""
        bandwidth = self.bandwidth
        unit = share = np.eye(len(self.mass))
        if self.most_damping is not None:
            series = in_series(self.most_damping.tolist(), self.mass.tolist(), bandwidth)
            share = np.array([series(column) for column in unit.tolist()], float).T
        x = bandwidth / (2j * np.pi * hertz[:, None, None])
        terms = (2 * self.damping_ratio + x) * unit + self.integral * x * x * share
        return np.asarray(bandwidth * terms @ share @ self.mass, np.complex128)


class Margins(NamedTuple):
    gain: float  # the factor up to instability; infinite if none is in the band
    gain_hertz: float
    phase: float  # in degrees
    phase_hertz: float


def loops(law: Complex, arm: Complex) -> Complex:
    """For each frequency, each joint's open loop while the others are closed."""
    sensitivity = np.linalg.inv(np.eye(arm.shape[1]) + law @ arm).diagonal(axis1=1, axis2=2)
    return np.asarray(1.0 / sensitivity - 1.0, np.complex128)


def stiffest(law: Law, hertz: Array, arm: Complex) -> Law | None:
    """Up to this law, as far as every loop keeps its distance from -1.

    The bandwidth rises in small steps, so that none passes over an instability. A joint that comes
    too near at a resonance gets a lower bound on its damping, which spares the others' gains.
    """
    found, given = None, law
    for step in np.arange(np.log(law.bandwidth / _LOWEST) // np.log(_STEP), -1, -1):
        law = law._replace(bandwidth=float(given.bandwidth / _STEP**step))
        for _ in range(_MOST_CUTS):
            distances = np.abs(1.0 + loops(law.response(hertz), arm))
            row, joint = np.unravel_index(distances.argmin(), distances.shape)
            if _MOST_SENSITIVITY * distances.min() >= 1.0:
                found = law
                break
            if law.most_damping is None or 2 * np.pi * hertz[row] < 2.0 * law.bandwidth:
                break
            cut = np.where(np.arange(len(law.mass)) == joint, _CUT, 1.0)
            law = law._replace(most_damping=cut * law.most_damping)
        if found is not law:
            break
    return found


def margins_of(loop: Complex, hertz: Array) -> Margins:
    size, none = np.abs(loop), (np.inf, np.nan)
    negative = np.flatnonzero((loop.imag[1:] * loop.imag[:-1] <= 0) & (loop.real[1:] < 0))
    gains = [(1.0 / size[k], hertz[k]) for k in negative if size[k] < 1.0]
    crossings = np.flatnonzero(np.diff(size > 1.0))
    phases = [(abs(np.angle(-loop[k], deg=True)), hertz[k]) for k in crossings]
    return Margins(*min(gains, default=none), *min(phases, default=none))
