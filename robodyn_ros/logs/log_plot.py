"""The plot of a log: as many of its panels as the log has data for."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..parameters.arm import Arm
from .commands import commanded_efforts
from .goal_errors import GoalError, goal_errors
from .log import Log, Series
from .plotting import Curve, Panel, effort_unit, figure
from .timeline import Timeline

_MOST_JOINTS = 16  # that get a panel of torque


def log_report(log: Log, arm: Arm | None, title: str) -> tuple[bytes, list[str]]:
    """The picture, and its main figures in words."""
    known = log.reference or arm or log.states
    states = log.states.of(known.names)
    if len(states.times) < 2:
        raise ArgumentError("the log has under two whole states")
    timeline, errors = Timeline(states), [*goal_errors(log, arm, states)]
    times = timeline.times
    reference, commands = None, None
    if log.reference and len(log.reference.times):
        reference = log.reference.at(states.names, states.times)
    if log.commands and log.commands.has(states.names):
        commands = replace(states, effort=commanded_efforts(log.commands, states))
    panels = [Panel("Position", "rad or m", _by_joint(states, times, states.position))]
    lines = [f"{len(times):,} states in {times[-1]:.4g} s"]
    if reference:
        error = 1e3 * (reference.position - states.position)
        words = "Tracking error to the controller's reference"
        panels.append(
            Panel(words, "mrad or mm", _by_joint(states, times, error), span=(0.0, times[-1]))
        )
        if np.isfinite(error).any():
            lines.append(f"{words}: at most {np.nanmax(np.abs(error)):.4g} mrad or mm")
    for each in errors:
        panels.append(_goal_panel(each, times))
        most, last = each.values.max(), each.values[-1]
        lines.append(f"{each.title}: at most {most:.4g} {each.unit}, and {last:.4g} at last")
    if outcomes := Counter(log.goals.outcomes):
        lines.append(f"Goals of the action: {', '.join(f'{n} {x}' for x, n in outcomes.items())}")
    panels += _torques(arm, times, states, reference, commands)
    panels += _forces(log, timeline, states.times[0])
    panels += _timing(log, timeline, states)
    return figure(title, panels), lines


def _goal_panel(error: GoalError, times: Array) -> Panel:
    at, values = error.times[error.held], error.values[error.held]
    steps = np.diff(at)
    gaps = np.flatnonzero(steps > 5 * (np.median(steps) if len(steps) else 0)) + 1
    curves = [
        Curve("at each point's time", error.times[~error.held], error.values[~error.held], "."),
        Curve(
            "to the latest point", np.insert(at, gaps, at[gaps]), np.insert(values, gaps, np.nan)
        ),
    ]
    shown = [curve for curve in curves if len(curve.x)]
    return Panel(error.title, error.unit, shown, span=(0.0, times[-1]))


def _by_joint(states: Series, times: Array, values: Array) -> list[Curve]:
    return [Curve(name, times, x) for name, x in zip(states.names, values.T, strict=True)]


def _torques(
    arm: Arm | None, times: Array, states: Series, reference: Series | None, commands: Series | None
) -> Iterator[Panel]:
    bodies = {body.name: body for body in arm.model.bodies} if arm else {}
    total = (commands or states).effort
    for k, name in enumerate(states.names[:_MOST_JOINTS]):
        if np.isnan(total[:, k]).all():
            continue
        curves = [Curve("command" if commands else "measured", times, total[:, k])]
        if reference:
            curves.append(Curve("feedforward", times, reference.effort[:, k], "--"))
        if reference and commands:
            curves.append(Curve("feedback", times, total[:, k] - reference.effort[:, k]))
        if name in bodies and (limit := bodies[name].limits.effort) < np.inf:
            ends, levels = times[[0, -1, -1, 0, -1]], limit * np.array([1, 1, np.nan, -1, -1])
            curves.append(Curve("the file's limit", ends, levels, "k:"))
        unit = effort_unit(bodies[name]) if name in bodies else "N·m or N"
        yield Panel(f"Effort of {name}", unit, curves)


def _forces(log: Log, timeline: Timeline, start: float) -> Iterator[Panel]:
    """The sensor's, or else the controller's estimate."""
    for ending in "/wrench", "/external_wrench":
        for topic, (frame, rows) in log.wrenches.items():
            if topic.endswith(ending) and rows[:, 1:4].any():
                curves = [
                    Curve(axis, rows[:, 0] - start, rows[:, k]) for k, axis in enumerate("xyz", 1)
                ]
                if log.goals.forces:
                    arrivals, sizes = np.transpose(log.goals.forces)
                    size = np.linalg.norm(rows[:, 1:4], axis=1)
                    curves.append(Curve("size", rows[:, 0] - start, size))
                    curves.append(Curve("target size", timeline.of_arrivals(arrivals), sizes, "kx"))
                yield Panel(f"Force on {topic}, in the axes of {frame or 'the tool'}", "N", curves)
                return


def _timing(log: Log, timeline: Timeline, states: Series) -> Iterator[Panel]:
    sent = states.times if states.arrivals is None else states.arrivals
    curves = [Curve("between states", timeline.times[1:], 1e3 * np.abs(np.diff(sent)))]
    reports = [(at, values) for at, values in log.reports if "step_p99_us" in values]
    for key, label in (("step_median_us", "step, median"), ("step_p99_us", "step, 99%")) * bool(
        reports
    ):
        when = timeline.of_arrivals([at for at, _ in reports])
        curves.append(Curve(label, when, 1e-3 * np.array([float(x[key]) for _, x in reports])))
    yield Panel("Timing of the loop", "ms", curves, log=True)
