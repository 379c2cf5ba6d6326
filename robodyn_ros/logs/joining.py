"""Joint states from one or more tables, joined by time where each has one, and else row by row."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from . import columns as chosen
from .columns import Choice, Column, Table
from .log import QUANTITIES, Indices, Needs, Series, absent

_GAP = 5  # of a table's periods, across which nothing is interpolated


class Layout(NamedTuple):
    """What the user says of the tables."""

    columns: str | None = None
    period: float | None = None  # in place of any time
    joints: tuple[str, ...] = ()  # of columns that do not name theirs
    converted: tuple[str, ...] = ()  # the quantities whose unit the caller takes care of


def joined(tables: Sequence[Table], layout: Layout, needs: Needs) -> Series:
    choice, clocks = _choice(tables, layout)
    wanted = {x: at for x, at in choice.quantities.items() if x in needs.quantities and any(at)}
    used = sorted({*clocks} | {at.table for each in wanted.values() for at in each if at})
    read = {n: _read(tables[n], n, wanted, clocks.get(n), needs) for n in used}
    main = next(at.table for at in wanted["position"] if at)
    if by_time := len(clocks) == len(used) > 1:
        for part in read.values():
            _order_by_time(part)
        times = read[main]["time"][:, 0]
        for n in {*used} - {main}:
            _resample(tables[n], read[n], times)
    else:
        count, period = _common_rows(tables, read), layout.period or 0.0
        times = read[min(clocks)]["time"][:, 0] if clocks else np.arange(0.0, count) * period
    whole = {x: _side_by_side(x, at, read, len(times)) for x, at in wanted.items()}
    read.clear()
    whole["time"] = times[:, None]
    if not by_time:
        _order_by_time(whole)
    times = whole["time"][:, 0]
    q, v, tau = (whole.get(x, absent(len(times), len(choice.names))) for x in QUANTITIES)
    return Series(choice.names, times, q, v, tau)


def _choice(tables: Sequence[Table], layout: Layout) -> tuple[Choice, dict[int, int]]:
    """With the place of the time in each table that has one."""
    places = (chosen.time_column(table.labels) for table in tables)
    clocks = {n: place for n, place in enumerate(places) if place is not None}
    if layout.columns is None:
        choice, stated = chosen.by_labels(tables, layout.joints, layout.converted), {}
    else:
        given = chosen.specified(layout.columns, tables)
        stated = dict(given.get("time", []))
        if len(stated) < len(given.get("time", [])):
            raise ArgumentError("--columns: a table can have only one column of time")
        if len(stated) == 1:
            clocks = _like_times(tables, given["time"][0]) | clocks
        clocks |= stated
        repeated = [Column(*each) for each in sorted(clocks.items())[1:]]
        if any(at in given.get(x, ()) for at in repeated for x in QUANTITIES):
            # The numbers are those of the joined table, which has its time only once.
            given = chosen.specified(layout.columns, tables, repeated)
        choice = chosen.by_order(tables, given, layout.joints)
    if layout.period:
        return choice, {}
    if not clocks:
        raise ArgumentError(
            "the log has no column of time; give the seconds between its rows by --period, or the "
            "column by --columns"
        )
    for n, place in clocks.items():
        if chosen.time_column(tables[n].labels) == place:
            chosen.require_one_time_in_seconds(tables[n], place)
    return choice, clocks


def _like_times(tables: Sequence[Table], time: Column) -> dict[int, int]:
    """The other tables whose column in the same place rises through much the same span."""

    def span(table: Table) -> tuple[float, float]:
        values = np.concatenate([*table.blocks([time.place])])[:, 0]
        values = values[np.isfinite(values)]
        rising = len(values) > 1 and (np.diff(values) >= 0).mean() > 0.99
        return (values[0], values[-1]) if rising else (np.nan, np.nan)

    spans = {
        n: span(table)
        for n, table in enumerate(tables)
        if n != time.table
        and time.place < len(table.labels)
        and chosen.time_column(table.labels) is None
    }
    start, end = span(tables[time.table]) if spans else (np.nan, np.nan)
    return {
        n: time.place
        for n, (first, last) in spans.items()
        if min(last, end) - max(first, start) > 0.5 * max(last - first, end - start)
    }


def _read(
    table: Table, n: int, wanted: dict[str, list[Column | None]], time: int | None, needs: Needs
) -> dict[str, Array]:
    """Into arrays that grow in place, so that the numbers are never held twice."""
    groups = {x: [at.place for at in each if at and at.table == n] for x, each in wanted.items()}
    groups = {x: at for x, at in ({"time": [] if time is None else [time]} | groups).items() if at}
    numbers = {x: array(needs.code(x)) for x in groups}
    edges = np.cumsum([*map(len, groups.values())])[:-1]
    for block in table.blocks([place for places in groups.values() for place in places]):
        for kept, part in zip(numbers.values(), np.split(block, edges, axis=1), strict=True):
            with np.errstate(over="ignore"):  # an infinite sample is skipped
                kept.frombytes(part.astype(kept.typecode).tobytes())
    return {
        x: np.frombuffer(kept, kept.typecode).reshape(-1, len(groups[x]))
        for x, kept in numbers.items()
    }


def _common_rows(tables: Sequence[Table], read: dict[int, dict[str, Array]]) -> int:
    counts = {n: len(next(iter(part.values()))) for n, part in read.items()}
    if len({*counts.values()}) > 1:
        each = ", and ".join(f"{tables[n].path} has {count:,}" for n, count in counts.items())
        raise ArgumentError(
            f"the tables differ in their rows: {each}. Cut them to the same rows, or give each a "
            "column of time, as in --columns time=1,8,position=2-7,effort=9-14"
        )
    return max(counts.values())


def _order_by_time(part: dict[str, Array]) -> None:
    """Drops the rows without a time, and sorts a table that is backward or in another order."""
    times = part["time"][:, 0]
    rows: Indices = np.flatnonzero(np.isfinite(times))
    if (np.diff(times[rows]) < 0).sum() > 0.1 * len(rows):
        rows = rows[np.argsort(times[rows], kind="stable")]
    elif len(rows) == len(times):
        return
    for name in part:
        part[name] = part[name][rows]


def _resample(table: Table, part: dict[str, Array], times: Array) -> None:
    """NaN outside the table's own times, and in its gaps."""
    own = part.pop("time")[:, 0]
    if np.array_equal(own, times):
        return
    if (np.diff(own) < 0).any():
        raise ArgumentError(f"{table.path}: its time runs backward, so it cannot be joined by time")
    steps = np.diff(own, prepend=-np.inf, append=np.inf)
    covered = steps[own.searchsorted(times)] <= _GAP * np.median(steps)
    if len(own) < 4 or not covered.any():
        raise ArgumentError(
            f"{table.path}: has no time in common with the positions; put the tables on one clock, "
            "or join them row by row with --period"
        )
    for name, values in part.items():
        part[name] = np.empty((len(times), values.shape[1]), values.dtype)
        for k, column in enumerate(values.T):
            part[name][:, k] = np.where(covered, np.interp(times, own, column), np.nan)


def _side_by_side(
    quantity: str, columns: list[Column | None], read: dict[int, dict[str, Array]], rows: int
) -> Array:
    parts = {n: part.pop(quantity) for n, part in read.items() if quantity in part}
    first = next(iter(parts.values()))
    if first.shape[1] == len(columns):
        return first
    whole = np.full((rows, len(columns)), np.nan, first.dtype)
    for n, values in parts.items():
        whole[:, [k for k, at in enumerate(columns) if at and at.table == n]] = values
    return whole
