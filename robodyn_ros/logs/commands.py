"""The command that answered each state of a log."""

import numpy as np

from ..codegen import Array
from .log import Indices, Series, in_rows, part_of

_HELD = 5  # periods of the commands, for which one stays in force
_COMPARED = 1000  # rows that tell positions from efforts


def commanded_efforts(commands: Series, states: Series) -> Array:
    """For the rows and the joints of `states`. NaN where no command was in force."""
    efforts = part_of(commands.effort, slice(None), commands.columns(states.names))
    return in_rows(efforts, _answers(commands, states))


def are_positions(commands: Series, states: Series) -> bool:
    """A forward controller of positions takes the same messages as one of efforts."""
    some = slice(None, None, len(commands.times) // _COMPARED + 1)
    sent = states.times if states.arrivals is None else states.arrivals
    rows = np.minimum(sent.searchsorted(commands.times[some]), len(sent) - 1)
    apart = np.abs(commands.effort[some][:, :, None] - states.position[rows][:, None, :])
    ranges = np.ptp(commands.effort[some], axis=0)
    near = (apart < 0.01 + 0.05 * ranges[:, None]).mean(axis=0).max(axis=1) > 0.4
    return bool(near.all() and commands.effort[some].any())


def _answers(commands: Series, states: Series) -> Indices:
    """Our own commands carry their state's stamp. Others are told by when they were sent."""
    if commands.times is not commands.arrivals:
        rows = commands.rows_at(states.times)
        if np.count_nonzero(rows >= 0) > 0.5 * min(len(rows), len(commands.times)):
            return rows
    assert commands.arrivals is not None and states.arrivals is not None
    if len(commands.arrivals) < 2:
        return np.full(len(states.times), -1)
    period = np.median(np.diff(commands.arrivals))
    rows = commands.arrivals.searchsorted(np.append(states.arrivals[1:], np.inf)) - 1
    rows[commands.arrivals[rows] < states.arrivals - _HELD * period] = -1
    return rows
