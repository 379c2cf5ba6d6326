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

Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Progress: TypeAlias = Callable[[str, float], None]  # what is being done, and the share that is


def quietly(_: str, __: float) -> None:
    pass


class Needs(NamedTuple):
    """What to keep of a log. A recording of an hour has gigabytes of numbers."""

    quantities: tuple[str, ...] = QUANTITIES  # of the states
    commands: bool = True
    controller: bool = True  # its reference, goals and reports, and the wrenches
    precise: bool = True  # if not, velocities and efforts have single precision

    def code(self, quantity: str) -> str:
        """The type of its numbers, as both `array` and NumPy name it."""
        return "d" if self.precise or quantity not in ("velocity", "effort") else "f"


EVERYTHING = Needs()


def absent(rows: int, columns: int) -> Array:
    """NaN that takes no memory."""
    return np.broadcast_to(np.nan, (rows, columns))


@dataclass(frozen=True)
class Series:
    """A row for each time and a column for each name. NaN stands for what was not recorded.

    Without names, the columns are taken for whichever joints are asked for, in that order.
    """

    names: tuple[str, ...]
    times: Array
    position: Array
    velocity: Array
    effort: Array
    arrivals: Array | None = None  # when a recorder got each row

    def of(self, joints: Sequence[str]) -> "Series":
        """These joints, in the rows that have a position for each."""
        columns = self.columns(joints)
        whole = np.isfinite(self.position)[:, columns].all(axis=1)
        rows = slice(None) if whole.all() else np.flatnonzero(whole)
        q, v, tau = (part_of(getattr(self, name), rows, columns) for name in QUANTITIES)
        arrivals = None if self.arrivals is None else self.arrivals[rows]
        return Series(tuple(joints), self.times[rows], q, v, tau, arrivals)

    def at(self, joints: Sequence[str], times: Array) -> "Series":
        """These joints, in the rows that have exactly these times. NaN where there is none."""
        rows, columns = self.rows_at(times), self.columns(joints)
        parts = (part_of(getattr(self, name), slice(None), columns) for name in QUANTITIES)
        q, v, tau = (in_rows(part, rows) for part in parts)
        return Series(tuple(joints), times, q, v, tau)

    def rows_at(self, times: Array) -> Indices:
        """The rows that have exactly these times, and -1 where there is none."""
        order = np.argsort(self.times, kind="stable")
        rows = order[np.minimum(self.times.searchsorted(times, sorter=order), len(order) - 1)]
        rows[self.times[rows] != times] = -1
        return rows

    def has(self, joints: Sequence[str]) -> bool:
        return {*joints} <= {*self.names} if self.names else self.effort.shape[1] == len(joints)

    def columns(self, joints: Sequence[str]) -> Indices:
        """Without regard to case, where that is the only way."""
        if not self.names and self.has(joints):
            return np.arange(len(joints))
        known = {name.lower(): name for name in self.names} | {name: name for name in self.names}
        for joint in joints:
            if joint not in known and joint.lower() not in known:
                raise ArgumentError(f"in the log: {unknown_name('joint', joint, self.names)}")
        return np.array([self.names.index(known.get(j) or known[j.lower()]) for j in joints], int)


def part_of(values: Array, rows: Indices | slice, columns: Indices) -> Array:
    """Without a copy, where that can be done."""
    if not any(values.strides):
        return absent(len(values[:, 0][rows]), len(columns))
    if (np.diff(columns) == 1).all():
        return values[rows, columns[0] : columns[-1] + 1]
    return values[rows, columns] if isinstance(rows, slice) else values[np.ix_(rows, columns)]


def in_rows(values: Array, rows: Indices) -> Array:
    """NaN for the row -1."""
    if not any(values.strides):
        return absent(len(rows), values.shape[1])
    found = values[rows]
    found[rows < 0] = np.nan
    return found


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
    commands: Series | None = None  # None too if several topics might hold them
    reference: Series | None = None  # whose effort is the feedforward
    wrenches: dict[str, tuple[str, Array]] = field(default_factory=dict)  # frame; time and six
    reports: list[tuple[float, dict[str, str]]] = field(default_factory=list)  # by arrival
    description: str | None = None
    goals: Goals = field(default_factory=Goals)
    tool_poses: dict[str, Points] = field(default_factory=dict)  # as measured, by their frame
    command_topics: tuple[str, ...] = ()  # those that might


def require_few(samples: int, where: object) -> None:
    if samples > MAX_SAMPLES:
        raise ArgumentError(
            f"{where}: has more than the limit of {MAX_SAMPLES:,} samples; use a shorter part of it"
        )
