"""Which columns of some tables hold what: as their labels say, or as --columns does."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from ..codegen import Array
from ..errors import ArgumentError, unknown_name
from .log import QUANTITIES

_UNIT = r"\s*(?:[(\[](.*)[)\]])?"
_OURS = re.compile(r"(.+?)\s*\.\s*(position|velocity|effort)" + _UNIT, re.I)
_OTHERS = re.compile(r"(?:- )?(.+?)[_/](position|velocity|effort)" + _UNIT, re.I)
_TIMES = [re.compile(word + _UNIT, re.I) for word in ("time", "timestamp", "t")]
_SI = {"", "s", "sec", "rad", "m", "rad/s", "m/s", "n", "nm"}
# Of an array, or of columns that are numbered. The first that is found counts.
_STEMS = {
    "position": ("position", "positions", "q"),
    "velocity": ("velocity", "velocities", "qd", "dq", "v"),
    "effort": ("effort", "efforts", "tau", "torque", "torques"),
}
_EXAMPLE = "time=1,position=2-7,velocity=8-13,effort=14-19"
_MOST_LABELS = 40  # in a message


class Table(Protocol):
    path: Path
    labels: list[str]
    joints: tuple[str, ...]  # if the file lists them apart from the labels

    def blocks(self, columns: Sequence[int]) -> Iterator[Array]:
        """All rows of these columns, some at a time."""


class Column(NamedTuple):
    table: int
    place: int


class Choice(NamedTuple):
    """A column for each name, of each quantity that the log has. None is for one that it lacks."""

    names: tuple[str, ...]
    quantities: dict[str, list[Column | None]]


def is_header(labels: Sequence[str]) -> bool:
    return time_column(labels) is not None and any(map(_OURS.fullmatch, labels))


def time_column(labels: Sequence[str]) -> int | None:
    found = (k for pattern in _TIMES for k, label in enumerate(labels) if pattern.fullmatch(label))
    return next(found, None)


def require_one_time_in_seconds(table: Table, place: int) -> None:
    pattern = next(each for each in _TIMES if each.fullmatch(table.labels[place]))
    found = [match for label in table.labels if (match := pattern.fullmatch(label))]
    if len(found) > 1:
        raise ArgumentError(f"{table.path}: has two columns {table.labels[place]!r}")
    _require_si(table, found[0][0], found[0][1])


def by_labels(tables: Sequence[Table], joints: Sequence[str], converted: Sequence[str]) -> Choice:
    """The `converted` quantities may have any unit."""
    columns: dict[tuple[str, str], Column] = {}
    for n, table in enumerate(tables):
        pattern = _OURS if any(map(_OURS.fullmatch, table.labels)) else _OTHERS
        for k, label in enumerate(table.labels):
            if (match := pattern.fullmatch(label)) and not _is_array(table, label):
                if match[2].lower() not in converted:
                    _require_si(table, label, match[3])
                if columns.setdefault((match[1], match[2].lower()), Column(n, k)) != (n, k):
                    raise ArgumentError(
                        f"{table.path}: makes two columns {label!r}"
                        + "; several tables are joined side by side, not end to end" * (n > 0)
                    )
    if names := tuple(joint for joint, quantity in columns if quantity == "position"):
        return Choice(names, {x: [columns.get((name, x)) for name in names] for x in QUANTITIES})
    found = {
        quantity: next(filter(None, (_called(tables, stem) for stem in stems)), [])
        for quantity, stems in _STEMS.items()
    }
    if not found["position"]:
        raise ArgumentError(
            "no header names the columns <joint>.position, <joint>.velocity and <joint>.effort; "
            f"say what they hold, as in --columns {_EXAMPLE}. {inventory(tables)}"
        )
    return by_order(tables, found, joints)


def by_order(
    tables: Sequence[Table], columns: dict[str, list[Column]], joints: Sequence[str]
) -> Choice:
    """The columns of each quantity are in the order of `joints`, unless the file names them."""
    count = len(columns["position"])
    listed = tables[columns["position"][0].table].joints
    numbered = tuple(f"joint {k + 1}" for k in range(count))
    names = listed if len(listed) == count else tuple(joints) or numbered
    quantities: dict[str, list[Column | None]] = {}
    for quantity in filter(columns.get, QUANTITIES):
        if len(own := columns[quantity]) != len(names):
            raise ArgumentError(
                f"the log has {len(own)} columns of {quantity}, for the {len(names)} joints "
                f"{', '.join(names)}; choose the columns by --columns, or the joints by --joints. "
                f"{inventory(tables)}"
            )
        labelled = {_joint_of(tables[n].labels[k]): Column(n, k) for n, k in own}
        known = {*labelled} == {name.lower() for name in names}
        quantities[quantity] = [labelled[name.lower()] for name in names] if known else [*own]
    return Choice(names, quantities)


def specified(
    spec: str, tables: Sequence[Table], skipped: Sequence[Column] = ()
) -> dict[str, list[Column]]:
    """The numbers run on from one table to the next, past the `skipped` columns."""
    numbered = [column for column in _all(tables) if column not in skipped]
    chosen: dict[str, list[Column]] = {}
    for item in filter(None, map(str.strip, spec.replace("\u2013", "-").split(","))):
        name, sign, value = (part.strip() for part in item.rpartition("="))
        if sign and name.lower() not in ("time", *QUANTITIES):
            raise ArgumentError(
                f"--columns: {unknown_name('quantity', name, ('time', *QUANTITIES))}"
            )
        if (sign and name.lower() in chosen) or not (sign or chosen):
            raise ArgumentError(f"--columns: cannot read {item!r}; write it as in {_EXAMPLE}")
        columns = chosen.setdefault(name.lower(), []) if sign else [*chosen.values()][-1]
        if ends := re.fullmatch(r"(\d{1,9})(?:\s*-\s*(\d{1,9}))?", value):
            first, last = int(ends[1]), int(ends[2] or ends[1])
            if not 1 <= first <= last <= len(numbered):
                raise ArgumentError(
                    f"--columns: {value} is no range within 1-{len(numbered)}. {inventory(tables)}"
                )
            columns += numbered[first - 1 : last]
        elif called := _called(tables, value):
            columns += called
        else:
            raise ArgumentError(f"--columns: nothing is called {value!r}. {inventory(tables)}")
    used = [column for columns in chosen.values() for column in columns]
    if twice := [column for column in used if used.count(column) > 1]:
        raise ArgumentError(f"--columns: column {numbered.index(twice[0]) + 1} is used twice")
    if "position" not in chosen:
        raise ArgumentError(f"--columns: the position is missing; write it as in {_EXAMPLE}")
    return chosen


def inventory(tables: Sequence[Table]) -> str:
    """The columns' numbers, for a message."""
    parts, first = [], 1
    for table in tables:
        groups: dict[str, list[int]] = {}
        for number, label in enumerate(table.labels, first):
            groups.setdefault(label, []).append(number)
        shown = [f"{_span(x[0], x[-1])} {label[:40]!r}" for label, x in groups.items() if label]
        more = ", ..." * (len(shown) > _MOST_LABELS)
        labels = f" ({', '.join(shown[:_MOST_LABELS])}{more})" * bool(shown)
        parts.append(f"{_span(first, first + len(table.labels) - 1)} in {table.path}{labels}")
        first += len(table.labels)
    return f"The columns are {', and '.join(parts)}."


def _span(first: int, last: int) -> str:
    return f"{first}-{last}" if last > first else str(first)


def _all(tables: Sequence[Table]) -> list[Column]:
    return [Column(n, k) for n, table in enumerate(tables) for k in range(len(table.labels))]


def _called(tables: Sequence[Table], name: str) -> list[Column]:
    """Those with this label, or else with this label and a number, as q1 or q_0."""
    labels = {column: tables[column.table].labels[column.place] for column in _all(tables)}
    pattern = re.compile(re.escape(name) + r"[ _.\[]?(\d{1,9})\]?", re.I)
    numbers = {at: int(match[1]) for at, x in labels.items() if (match := pattern.fullmatch(x))}
    exact = [column for column, label in labels.items() if name and label.lower() == name.lower()]
    return exact or sorted(numbers, key=numbers.__getitem__)


def _is_array(table: Table, label: str) -> bool:
    return table.path.suffix == ".npz" and table.labels.count(label) > 1


def _joint_of(label: str) -> str:
    match = _OURS.fullmatch(label) or _OTHERS.fullmatch(label)
    return (match[1] if match else label).lower()


def _require_si(table: Table, label: str, unit: str | None) -> None:
    if re.sub(r"[ *·.]", "", unit or "").lower() not in _SI:
        raise ArgumentError(f"{table.path}: column {label!r} must be in s, rad, m, N or N·m")
