"""Curves as a PNG."""

import io
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..model import Body

_DECADES = 7
_COLUMNS = 3000  # more than a panel has pixels


class Curve(NamedTuple):
    label: str
    x: Array
    y: Array
    style: str = ""  # as matplotlib writes it


class Panel(NamedTuple):
    title: str
    unit: str
    curves: Sequence[Curve]
    log: bool = False
    outline: bool = False  # a shape in a plane, and not curves of time
    across: str = "time (s)"
    span: tuple[float, float] | None = None  # of that axis, to show although the curves are shorter


def figure(title: str, panels: Sequence[Panel]) -> bytes:
    from matplotlib.figure import Figure  # which takes a while to import

    drawing = Figure(
        figsize=(12, (3.8 if len(panels) < 5 else 2.8) * ((len(panels) + 1) // 2)),
        constrained_layout=True,
    )
    drawing.suptitle(literal(title))
    for k, panel in enumerate(panels):
        axes = drawing.add_subplot((len(panels) + 1) // 2, 2, k + 1)
        styles = cycle(
            ["-", "--", ":"] if len(panel.curves) > 3 or panel.outline else ["-"]
        )  # some may coincide
        lines = [
            axes.plot(*_thinned(c, panel), c.style or next(styles), ms=2 if c.style == "." else 6)[
                0
            ]
            for c in panel.curves
        ]
        axes.set(title=literal(panel.title), xlabel=panel.across, ylabel=panel.unit)
        if panel.span:
            axes.update_datalim([(x, 0.0) for x in panel.span])
        if panel.outline:
            axes.set(xlabel=panel.unit, aspect="equal")
        if panel.log:
            values = np.concatenate([curve.y for curve in panel.curves])
            values = values[np.isfinite(values)]
            top = 2 * values.max(initial=1e-12)
            bottom = max(0.5 * values.min(initial=top), top / 10**_DECADES)
            axes.set(yscale="log", ylim=(bottom, top))
        axes.grid(alpha=0.3)
        labels = [literal(curve.label) for curve in panel.curves]
        if len(lines) > 3 or panel.outline:
            axes.legend(lines, labels, fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
        else:
            axes.legend(lines, labels, fontsize="small")
    stream = io.BytesIO()
    drawing.savefig(stream, format="png", dpi=110)
    return stream.getvalue()


def effort_unit(body: Body) -> str:
    return "N·m" if body.joint.periodic else "N"


def _thinned(curve: Curve, panel: Panel) -> tuple[Array, Array]:
    """The least and the greatest of each stretch, so that no spike is lost."""
    if len(curve.x) < 4 * _COLUMNS or panel.outline:
        return curve.x, curve.y
    starts = np.linspace(0, len(curve.x), _COLUMNS, endpoint=False).astype(int)
    extremes = [each.reduceat(curve.y, starts) for each in (np.fmin, np.fmax)]
    return np.repeat(curve.x[starts], 2), np.transpose(extremes).ravel()


def literal(name: str) -> str:
    return name.replace("$", r"\$")  # two of them would start a formula
