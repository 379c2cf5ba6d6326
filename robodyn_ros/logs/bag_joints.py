"""The numbers of one topic of a bag, in arrays that grow in place."""

import struct
from array import array
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np

from ..codegen import Array
from .cdr import Cursor, JointStateReader
from .log import QUANTITIES, Needs, Series, absent


class _Rows:
    """Of the messages that name the same joints."""

    def __init__(self, width: int, quantities: Sequence[str], needs: Needs) -> None:
        self.width, self.stamps, self.arrivals = width, array("d"), array("d")
        self.numbers: dict[str, array[Any]] = {x: array(needs.code(x)) for x in quantities}
        self._kept = [(QUANTITIES.index(x), kept) for x, kept in self.numbers.items()]
        self._blank = [np.nan] * width

    def add(self, stamp: int, arrival: int, values: Sequence[Sequence[float]]) -> None:
        """A quantity takes no memory until a message has it."""
        for k, kept in self._kept:
            if len(values[k]) == self.width:
                if missed := len(self.stamps) - len(kept) // self.width:
                    kept.extend(array(kept.typecode, self._blank) * missed)
                kept.fromlist([*values[k]])
        self.stamps.append(stamp * 1e-9)
        self.arrivals.append(arrival * 1e-9)

    def take(self, quantity: str) -> Array | None:
        if not (kept := self.numbers.pop(quantity, None)):
            return None
        self._kept = []
        kept.extend(
            array(kept.typecode, self._blank) * (len(self.stamps) - len(kept) // self.width)
        )
        return np.frombuffer(kept, kept.typecode).reshape(-1, self.width)


class JointMessages:
    """JointState messages, kept apart by the joints that they name."""

    def __init__(self, quantities: Sequence[str], needs: Needs) -> None:
        self._read, self._quantities, self._needs = JointStateReader().read, quantities, needs
        self._groups: dict[tuple[str, ...], _Rows] = {}

    def add(self, arrival: int, raw: bytes) -> None:
        if (state := self._read(raw)) and state.names:
            if state.names not in self._groups:
                self._groups[state.names] = _Rows(len(state.names), self._quantities, self._needs)
            self._groups[state.names].add(state.stamp, arrival, state[2:])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for group in self._groups for name in group))

    def series(self) -> Series:
        """Only once, since it gives its memory away."""
        names, groups, self._groups = self.names, self._groups, {}
        if len(groups) == 1 and next(iter(groups)) == names:
            rows = groups[names]
            stamps, arrivals = np.frombuffer(rows.stamps), np.frombuffer(rows.arrivals)
            found = [rows.take(quantity) for quantity in QUANTITIES]
        else:
            stamps, arrivals, found = _merged(groups, names)
        advancing = np.count_nonzero(np.diff(np.sort(stamps))) + 1 > 0.1 * len(stamps)
        q, v, tau = (absent(len(stamps), len(names)) if x is None else x for x in found)
        return Series(names, stamps if advancing else arrivals, q, v, tau, arrivals)


def _merged(
    groups: dict[tuple[str, ...], _Rows], names: tuple[str, ...]
) -> tuple[Array, Array, list[Array | None]]:
    """The stamps, the arrivals and each quantity, in the order of arrival."""
    arrivals = np.concatenate([[], *(rows.arrivals for rows in groups.values())])
    order = np.argsort(arrivals, kind="stable")
    arrivals = arrivals[order]
    stamps = np.concatenate([[], *(rows.stamps for rows in groups.values())])[order]
    edges = [*accumulate(len(rows.stamps) for rows in groups.values())]
    places, found = np.split(order := np.argsort(order), edges), []
    for quantity in QUANTITIES:
        whole = None
        for (group, rows), at in zip(groups.items(), places, strict=False):
            if (values := rows.take(quantity)) is not None:
                if whole is None:
                    whole = np.full((len(order), len(names)), np.nan, values.dtype)
                whole[at[:, None], [*map(names.index, group)]] = values
        found.append(whole)
    return stamps, arrivals, found


class ArrayMessages:
    """Float64MultiArray messages of efforts, which have no names and no stamps."""

    def __init__(self, needs: Needs) -> None:
        self._needs = needs
        self._groups: dict[int, _Rows] = {}

    def add(self, arrival: int, raw: bytes) -> None:
        with suppress(struct.error):
            cursor = Cursor(raw)
            for _dimension in range(cursor.length()):
                cursor.text(), cursor.length(), cursor.length()
            padding = cursor.length()
            if data := cursor.sequence()[padding:]:
                if len(data) not in self._groups:
                    self._groups[len(data)] = _Rows(len(data), ["effort"], self._needs)
                self._groups[len(data)].add(0, arrival, ((), (), data))

    @property
    def width(self) -> int:
        """Of most of the messages."""
        return max(self._groups, key=lambda width: len(self._groups[width].stamps), default=0)

    def series(self, names: tuple[str, ...]) -> Series | None:
        """The `names` count only if there are as many as numbers."""
        if not (rows := self._groups.get(self.width)) or (efforts := rows.take("effort")) is None:
            return None
        arrivals, blank = np.frombuffer(rows.arrivals), absent(*efforts.shape)
        return Series(names * (len(names) == rows.width), arrivals, blank, blank, efforts, arrivals)
