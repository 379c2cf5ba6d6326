"""Curves as a PNG."""

import io
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from ..codegen import Array
from ..errors import RobodynError

_DECADES = 7


class Curve(NamedTuple):
    label: str
    x: Array
    y: Array


class Panel(NamedTuple):
    title: str
    unit: str
    curves: Sequence[Curve]
    log: bool = False
    outline: bool = False  # a shape in a plane, and not curves of time


def figure(title: str, panels: Sequence[Panel]) -> bytes:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise RobodynError("the plot needs matplotlib: run `pip install matplotlib`") from None

    drawing = Figure(figsize=(12, 3.8 * ((len(panels) + 1) // 2)), constrained_layout=True)
    drawing.suptitle(_literal(title))
    for k, panel in enumerate(panels):
        axes = drawing.add_subplot((len(panels) + 1) // 2, 2, k + 1)
        styles = cycle(
            ["-", "--", ":"] if len(panel.curves) > 3 or panel.outline else ["-"]
        )  # some may coincide
        lines = [axes.plot(c.x, c.y, next(styles))[0] for c in panel.curves]
        axes.set(title=panel.title, xlabel="time (s)", ylabel=panel.unit)
        if panel.outline:
            axes.set(xlabel=panel.unit, aspect="equal")
        if panel.log:
            top = 5 * max(curve.y.max() for curve in panel.curves)
            axes.set(yscale="log", ylim=(top / 10**_DECADES, top))
        axes.grid(alpha=0.3)
        labels = [_literal(curve.label) for curve in panel.curves]
        if len(lines) > 3 or panel.outline:
            axes.legend(lines, labels, fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
        else:
            axes.legend(lines, labels, fontsize="small")
    stream = io.BytesIO()
    drawing.savefig(stream, format="png", dpi=110)
    return stream.getvalue()


def _literal(name: str) -> str:
    return name.replace("$", r"\$")  # two of them would start a formula
