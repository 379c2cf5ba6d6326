"""A fit in words, as a plot, and as a parameter file."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import compress

import numpy as np

from ..codegen import Array
from ..logs.plotting import Curve, Panel, effort_unit, figure
from ..parameters import files
from .fit import HELD_OUT, Fit

_HEAD = "From robodyn identify, for both nodes. Lists are in the order of joints."
_PLOTTED = 8.0  # s


def parameter_file(values: Mapping[str, object], remarks: Iterable[str] = ()) -> bytes:
    return files.parameter_file(values, [_HEAD, *remarks], "/**")


def remarks(fit: Fit, scales: Array) -> Iterator[str]:
    """What describes the log and not the arm, and so is no parameter. `scales` are the user's."""
    scales = np.where(
        fit.verdict.efforts.trusted | (not fit.verdict.gains),
        scales * fit.verdict.efforts.scales,
        np.nan,
    )
    offsets = fit.by_joint(fit.values).get("offset")
    if offsets is not None or (scales != 1).any():
        yield "In the log, effort * effort_scale = torque + effort_offset. No node uses these:"
        for name, x in ("effort_scale", scales), ("effort_offset", offsets):
            if x is not None:
                yield f"  {name}: [{', '.join(f'{value:.5g}' for value in x)}]"
    yield from cautions(fit)


def joint_rows(fit: Fit, learnt: Array | None) -> list[list[str]]:
    values, deviations = fit.by_joint(fit.values), fit.by_joint(fit.deviations)
    errors: dict[str, Array | None] = {"Error before": fit.before, "after": fit.after}
    errors |= {"with coupling": fit.with_motors, "with network": learnt}
    columns = {name: fit.held_out_error(x) for name, x in errors.items() if x is not None}
    if gains := fit.verdict.gains:
        scales = fit.verdict.efforts.scales
        values["scale"] = np.where(fit.verdict.efforts.trusted, scales, np.nan)
        deviations["scale"] = (
            fit.verdict.efforts.trusted * np.nan_to_num(gains.deviations, posinf=0) * scales**2
        )
    rows = [["Joint", *map(str.capitalize, values), *columns]]
    for k, name in enumerate(fit.arm.names):
        cells = [_within(values[term][k], deviations[term][k]) for term in values]
        rows.append([name, *cells, *(f"{x[k]:.3g}".replace("nan", "-") for x in columns.values())])
    return rows


def findings(fit: Fit) -> Iterator[str]:
    for name, at in sorted(fit.parts.items(), key=lambda part: part[0] != "payload"):
        (mass, *moment), (by_mass, *by_moment) = fit.values[at][:4], fit.deviations[at][:4]
        centre = np.divide(moment, mass)
        doubts = np.hypot(by_moment, centre * by_mass) / mass
        where = ", ".join(map(_within, 1e3 * centre, 1e3 * doubts))
        yield f"{name}: {_within(mass, by_mass)} kg, with its centre at ({where}) mm"
    if fit.model.problem.unknowns.links:
        yield "Each link was fitted, and the last one includes any payload that is not listed."
    elif not fit.parts:
        yield "No plausible payload stands out from the noise."
    if fit.model.problem.unknowns.offsets:
        yield "The offsets are taken for errors of the measurement, and are not fed forward."
    yield (
        f"Units are SI, and ± is one standard deviation. Errors are RMS on the last {HELD_OUT:.0%} "
        "of the motion, for a fit to the rest."
    )
    groups: dict[str, list[str]] = {}
    for name in fit.undetermined:
        owner, what = re.findall(r"(.*?) ((?:moment )?\S+)$", name)[0]
        groups.setdefault(owner, []).append(what)
    if groups:
        yield "The log cannot determine these on their own, so they stay near the file's:"
        yield from (f"  {owner}: {', '.join(names)}" for owner, names in groups.items())


def cautions(fit: Fit) -> Iterator[str]:
    """Where the fit is not to be relied on."""
    names, kept = fit.arm.names, "It keeps the file's armature and friction."
    for k, cause in sorted(fit.verdict.left_out.items()):
        yield f"{names[k]} is left out of the fit, since {cause}. {kept}"
    if excess := fit.verdict.excess:
        yield (
            f"The efforts are about {excess:.2g} times what the file's links need. Make sure that "
            "they are in N·m, or the controller will be wrong by that factor; see --effort-scale."
        )
    for first, second in fit.coupled:
        yield (
            f"{names[first]} and {names[second]} seem to be coupled: the friction of one depends "
            "on the speed of the other. The controller cannot feed that forward."
        )
    if fit.motors:
        yield "The shared motor is written as coupled_motors, which only rd.load_fitted uses."
    for k, (ratio, share) in sorted(fit.model.restrained.items()):
        less = f"Only {share:.0%} of the change to its armature and friction is written."
        yield (
            f"{names[k]} would get worse: on some held-out data the fit left {ratio:.2g} times the "
            f"file's error. {less if share else kept}"
        )
    if large := [names[k] for k in fit.large_offsets]:
        yield (
            f"The offset is large at {', '.join(large)}. It may be a weight that the model lacks, "
            "which a wider motion would show."
        )
    if poor := [names[k] for k in fit.poorly_explained]:
        yield f"The model explains under half of the variance of the effort at {', '.join(poor)}."


def _within(value: float, deviation: float) -> str:
    if not deviation:
        return f"{value:.3g}".replace("nan", "-")
    digits = int(np.clip(1 - np.floor(np.log10(max(deviation, 1e-9))), 0, 5))
    return f"{value:.{digits}f} ± {deviation:.{digits}f}"


def picture(fit: Fit, learnt: Array | None) -> bytes:
    times = fit.samples.times[fit.split :] - fit.samples.times[0]
    shown = slice(fit.split, fit.split + int(_PLOTTED / np.median(np.diff(times))))
    errors: dict[str, Array | None] = {"the file's model": fit.before, "fitted": fit.after}
    errors |= {"with the coupling": fit.with_motors, "with the network": learnt}
    panels = []
    for k, body in compress(enumerate(fit.arm.bodies), fit.verdict.efforts.trusted):
        moving = np.where(fit.samples.moving[shown, k], 1.0, np.nan)  # as in the report's errors
        columns = {label: moving * x[shown, k] for label, x in errors.items() if x is not None}
        if not (fit.motors and fit.motors.ratios[:, k].any()):
            columns.pop("with the coupling", None)
        curves = [Curve(label, times[: len(y)], y) for label, y in columns.items()]
        panels.append(Panel(body.name, effort_unit(body), curves))
    return figure("The measured torque less the model's, on data that the fit has not seen", panels)
