"""The result of tuning, as a table and as a picture."""

import io
from typing import Any

import numpy as np

from ..codegen import Array
from ..logs.plotting import literal
from .margins import Margins
from .response import Complex
from .result import Result

_LABEL = {"facecolor": "white", "edgecolor": "none", "pad": 1}


def joint_rows(result: Result) -> list[list[str]]:
    rows = [["Joint", "Armature", "Coulomb", "Viscous", "Resonance", "Gain margin", "Phase margin"]]
    for k, (name, margins) in enumerate(zip(result.names, result.margins, strict=True)):
        numbers = (f"{x[k]:.3g}" for x in (result.armature, result.coulomb, result.viscous))
        rows.append([name, *numbers, _resonance(result, k), *_words(margins)])
    return rows


def gains_in_words(result: Result) -> str:
    delay, bandwidth = 1e3 * result.delay, result.law.bandwidth
    return f"The delay is {delay:.1f} ms, and the bandwidth is {bandwidth:.3g} rad/s."


def picture(result: Result, robot: str) -> bytes:
    from matplotlib.figure import Figure  # which takes a while to import

    count, measured = len(result.names), result.measured
    drawing = Figure(figsize=(13, 0.8 + 1.7 * count))
    drawing.subplots_adjust(0.07, 0.35 / count, 0.99, 1 - 0.45 / count, 0.2, 0.12)
    drawing.suptitle(
        f"{literal(robot)}. {gains_in_words(result)} Dots are measured, and lines are the model.",
        y=1 - 0.08 / count,
    )
    grid = drawing.subplots(count, 3, sharex=True, squeeze=False)
    titles = "Velocity for a torque (dB)", "Open loop: gain (dB)", "Open loop: phase (°)"
    for axes, title in zip(grid[0], titles, strict=True):
        axes.set_title(title)
    responses = result.model.response(result.hertz), measured.values
    own = [x.diagonal(axis1=1, axis2=2) for x in responses]
    loops = result.loops(result.hertz, responses[0]), result.loops(measured.hertz, responses[1])
    for k, ((arm, gain, phase), margins) in enumerate(zip(grid, result.margins, strict=True)):
        for axes, curves, part in (
            (arm, own, _decibels),
            (gain, loops, _decibels),
            (phase, loops, _degrees),
        ):
            axes.plot(result.hertz, part(curves[0][:, k]))
            axes.plot(measured.hertz, part(curves[1][:, k]), ".", ms=4)
            axes.grid(alpha=0.3)
        arm.set_ylabel(literal(result.names[k]), fontsize="small")
        gain.axhline(0.0, color="k", lw=0.6)
        phase.axhline(-180.0, color="k", lw=0.6)
        _mark(arm, result.resonances[k], f"resonance: {_resonance(result, k)}")
        _mark(gain, margins.gain_hertz, f"gain margin: {_words(margins)[0]}")
        _mark(phase, margins.phase_hertz, f"phase margin: {_words(margins)[1]}")
    grid[0, 0].set(xscale="log", xlim=(1.0, result.hertz[-1]))
    grid[0, 0].minorticks_off()
    for axes in grid[-1]:
        axes.set_xlabel("frequency (Hz)")
        axes.set_xticks(ticks := [x for x in (1, 3, 10, 30, 100) if x < result.hertz[-1]], ticks)
    stream = io.BytesIO()
    drawing.savefig(stream, format="png", dpi=100)
    return stream.getvalue()


def _resonance(result: Result, k: int) -> str:
    hertz = result.resonances[k]
    return f"{hertz:.0f} Hz" if np.isfinite(hertz) else "none seen"


def _words(margins: Margins) -> tuple[str, str]:
    gain, phase = np.isfinite([margins.gain, margins.phase])
    return f"{margins.gain:.1f}" if gain else "-", f"{margins.phase:.0f}°" if phase else "-"


def _mark(axes: Any, hertz: float, words: str) -> None:
    if np.isfinite(hertz):
        axes.axvline(hertz, color="C3", ls=":")
    axes.text(0.02, 0.05, words, transform=axes.transAxes, color="C3", size="small", bbox=_LABEL)


def _decibels(values: Complex) -> Array:
    decibels: Array = 20.0 * np.log10(np.abs(values))
    return decibels


def _degrees(values: Complex) -> Array:
    """From -270 to 90, with -180 well inside."""
    degrees: Array = np.angle(1j * values, deg=True) - 90.0
    degrees[1:][np.abs(np.diff(degrees)) > 180.0] = np.nan  # or a line would join its two ends
    return degrees
