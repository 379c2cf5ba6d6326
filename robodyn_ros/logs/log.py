"""What a log holds, whatever its format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array
from ..errors import ArgumentError, unknown_name

MAX_SAMPLES = 4_000_000  # of one signal: over an hour at 1 kHz
QUANTITIES = "position", "velocity", "effort"

Progress: TypeAlias = Callable[[str, float], None]  # what is being done, and the share that is


def quietly(_: str, __: float) -> None:
    pass


@dataclass(frozen=True)
class Series:
    """A row for each time and a column for each name. NaN stands for what was not recorded."""

    names: tuple[str, ...]
    times: Array
    position: Array
    velocity: Array
    effort: Array
    arrivals: Array | None = None  # when a recorder got each row

    def of(self, joints: Sequence[str]) -> "Series":
        """These joints, in the rows that have a position for each."""
        columns = self._columns(joints)
        rows = np.flatnonzero(np.isfinite(self.position[:, columns]).all(axis=1))
        q, v, tau = (getattr(self, name)[np.ix_(rows, columns)] for name in QUANTITIES)
        arrivals = None if self.arrivals is None else self.arrivals[rows]
        return Series(tuple(joints), self.times[rows], q, v, tau, arrivals)

    def at(self, joints: Sequence[str], times: Array) -> "Series":
        """These joints, in the rows that have exactly these times. NaN where there is none."""
        order = np.argsort(self.times, kind="stable")
        rows = order[np.minimum(self.times[order].searchsorted(times), len(order) - 1)]
        at, found = np.ix_(rows, self._columns(joints)), (self.times[rows] == times)[:, None]
        q, v, tau = (np.where(found, getattr(self, name)[at], np.nan) for name in QUANTITIES)
        return Series(tuple(joints), times, q, v, tau)

    def _columns(self, joints: Sequence[str]) -> NDArray[np.intp]:
        """Without regard to case, where that is the only way."""
        known = {name.lower(): name for name in self.names} | {name: name for name in self.names}
        for joint in joints:
            if joint not in known and joint.lower() not in known:
                raise ArgumentError(f"in the log: {unknown_name('joint', joint, self.names)}")
        return np.array([self.names.index(known.get(j) or known[j.lower()]) for j in joints], int)


class Points(NamedTuple):
    """The points of many goals, in the order sent. A target pose is a goal of one point."""

    arrivals: Array  # of the point's goal
    stamps: Array  # at which its goal starts, or 0 for at once
    offsets: Array  # from that start
    values: Array  # positions of joints, or xyz and an xyzw quaternion


@dataclass(frozen=True)
class Goals:
    """What was asked of a controller, whether or not it agreed."""

    joints: dict[tuple[str, ...], Points] = field(default_factory=dict)  # by their names
    poses: dict[str, Points] = field(default_factory=dict)  # by their frame
    starts: list[float] = field(default_factory=list)  # the arrival of every motion goal, sorted
    forces: list[tuple[float, float]] = field(default_factory=list)  # arrival and size
    outcomes: list[str] = field(default_factory=list)  # of the action's goals


@dataclass(frozen=True)
class Log:
    states: Series
    commands: Series | None = None
    reference: Series | None = None  # whose effort is the feedforward
    wrenches: dict[str, tuple[str, Array]] = field(default_factory=dict)  # frame; time and six
    reports: list[tuple[float, dict[str, str]]] = field(default_factory=list)  # by arrival
    description: str | None = None
    goals: Goals = field(default_factory=Goals)
    tool_poses: dict[str, Points] = field(default_factory=dict)  # as measured, by their frame


def require_few(samples: int, where: object) -> None:
    if samples > MAX_SAMPLES:
        raise ArgumentError(
            f"{where}: has more than the limit of {MAX_SAMPLES:,} samples; use a shorter part of it"
        )
