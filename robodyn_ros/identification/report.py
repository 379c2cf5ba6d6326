"""A fit in words, as a plot, and as a parameter file."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import yaml

from ..codegen import Array
from ..logs.plotting import Curve, Panel, effort_unit, figure
from .fit import HELD_OUT, Fit

_HEAD = "# From robodyn identify, for both nodes. Lists are in the order of joints.\n"
_PLOTTED = 8.0  # s


def parameter_file(values: Mapping[str, object]) -> bytes:
    nested: dict[str, Any] = {}
    for name, value in values.items():
        group, _, last = name.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[last] = value
    content = {"/**": {"ros__parameters": nested}}
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return (_HEAD + text).encode()


def joint_rows(fit: Fit, learnt: Array | None) -> list[list[str]]:
    values, deviations = fit.by_joint(fit.values), fit.by_joint(fit.deviations)
    errors = {"Error before": fit.before, "after": fit.after, "with network": learnt}
    columns = {name: fit.held_out_error(x) for name, x in errors.items() if x is not None}
    rows = [["Joint", *map(str.capitalize, values), *columns]]
    for k, name in enumerate(fit.arm.names):
        cells = [_within(values[term][k], deviations[term][k]) for term in values]
        rows.append([name, *cells, *(f"{x[k]:.3g}".replace("nan", "-") for x in columns.values())])
    return rows


def findings(fit: Fit) -> Iterator[str]:
    for k, part in enumerate(fit.regressor.parts):
        (mass, *moment), (by_mass, *by_moment) = (
            fit.values[10 * k :][:4],
            fit.deviations[10 * k :][:4],
        )
        centre = np.divide(moment, mass)
        doubts = np.hypot(by_moment, centre * by_mass) / mass
        where = ", ".join(map(_within, 1e3 * centre, 1e3 * doubts))
        yield f"{part.name}: {_within(mass, by_mass)} kg, with its centre at ({where}) mm"
    if not fit.regressor.parts:
        yield "No payload stands out from the noise."
    yield (
        f"Units are SI, and ± is one standard deviation. Errors are RMS on the last {HELD_OUT:.0%} "
        "of the log, for a fit to the rest."
    )
    groups: dict[str, list[str]] = {}
    for name in fit.undetermined:
        owner, what = re.findall(r"(.*?) ((?:moment )?\S+)$", name)[0]
        groups.setdefault(owner, []).append(what)
    if groups:
        yield "The log cannot determine these on their own, so they stay near the file's:"
        yield from (f"  {owner}: {', '.join(names)}" for owner, names in groups.items())


def _within(value: float, deviation: float) -> str:
    digits = int(np.clip(1 - np.floor(np.log10(max(deviation, 1e-9))), 0, 5))
    return f"{value:.{digits}f} ± {deviation:.{digits}f}"


def picture(fit: Fit, learnt: Array | None) -> bytes:
    times = fit.samples.times[fit.split :] - fit.samples.times[0]
    shown = slice(fit.split, fit.split + int(_PLOTTED / np.median(np.diff(times))))
    errors = {"the file's model": fit.before, "fitted": fit.after, "with the network": learnt}
    panels = []
    for k, body in enumerate(fit.arm.bodies):
        columns = {label: x[shown, k] for label, x in errors.items() if x is not None}
        curves = [Curve(label, times[: len(y)], y) for label, y in columns.items()]
        panels.append(Panel(body.name, effort_unit(body), curves))
    return figure("The measured torque less the model's, on data that the fit has not seen", panels)
