"""The plot of a log: as many of its panels as the log has data for."""

from collections.abc import Iterator

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..robot.setup import Arm
from .log import Log, Series
from .plotting import Curve, Panel, effort_unit, figure

_MOST_JOINTS = 16  # that get a panel of torque


def log_picture(log: Log, arm: Arm | None, title: str) -> bytes:
    known = log.reference or arm or log.states
    states = log.states.of(known.names)
    if len(states.times) < 2:
        raise ArgumentError("the log has under two whole states")
    # A clock that starts again, as after a reset, goes on from where it was.
    times = np.append(0.0, np.maximum(np.diff(states.times), 0.0).cumsum())
    reference, commands = (
        series.at(states.names, states.times) if series and len(series.times) else None
        for series in (log.reference, log.commands)
    )
    panels = [Panel("Position", "rad or m", _by_joint(states, times, states.position))]
    if reference:
        error = 1e3 * (reference.position - states.position)
        panels.append(Panel("Tracking error", "mrad or mm", _by_joint(states, times, error)))
    panels += _torques(arm, times, states, reference, commands)
    panels += _forces(log, states.times[0])
    panels += _timing(log, times, states)
    return figure(title, panels)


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


def _forces(log: Log, start: float) -> Iterator[Panel]:
    """The sensor's, or else the controller's estimate."""
    for ending in "/wrench", "/external_wrench":
        for topic, (frame, rows) in log.wrenches.items():
            if topic.endswith(ending) and rows[:, 1:4].any():
                curves = [
                    Curve(axis, rows[:, 0] - start, rows[:, k]) for k, axis in enumerate("xyz", 1)
                ]
                yield Panel(f"Force on {topic}, in the axes of {frame or 'the tool'}", "N", curves)
                return


def _timing(log: Log, times: Array, states: Series) -> Iterator[Panel]:
    sent = states.times if states.arrivals is None else states.arrivals
    curves = [Curve("between states", times[1:], 1e3 * np.abs(np.diff(sent)))]
    reports = [(at, values) for at, values in log.reports if "step_p99_us" in values]
    for key, label in (("step_median_us", "step, median"), ("step_p99_us", "step, 99%")) * bool(
        reports
    ):
        when = np.interp([at for at, _ in reports], sent, times)
        curves.append(Curve(label, when, 1e-3 * np.array([float(x[key]) for _, x in reports])))
    yield Panel("Timing of the loop", "ms", curves, log=True)
