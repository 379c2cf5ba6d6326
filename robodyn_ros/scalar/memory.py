"""Numbers that a function reads and changes in place, with the branches and loops that this needs.

The same function runs on an array of floats, or records its reads and writes in a graph.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

from .functions import less
from .graph import LOCAL, Branch, Graph, Loop, Scalar, Scalars, Symbol, graph_of


class Memory(Protocol):
    def read(self, offset: int) -> Scalar: ...

    def write(self, offset: int, value: Scalar) -> None: ...

    def at(self, offset: Scalar) -> Memory:
        """From a computed offset on. Those cells must not be written by another way too."""

    def as_long_as(self, flag: Callable[[], Scalar]) -> Iterator[None]:
        """`for _ in memory.as_long_as(flag):` is a while loop, whose state is in memory."""

    def rows(self, first: Scalar, end: Scalar, width: int) -> Iterator[Memory]:
        """A for loop that reads the rows between two offsets, of which there must be at least one.
        Its values leave it through memory alone."""


def local(size: int, like: Scalars) -> Memory:
    """Memory for one call, to be written before it is read. It is traced if `like` is."""
    graph = graph_of(like)
    if graph is None:
        return Floats([math.nan] * size)
    graph.local += size
    return Cells(graph, LOCAL, start=graph.local - size)


def when(flag: Scalar) -> Iterator[None]:
    """`for _ in when(flag):` is an if statement. Its values leave it through memory alone."""
    if not isinstance(flag, Symbol):
        yield from [None] if flag else []
        return
    graph = flag.graph
    (done,) = graph.variables(1)
    graph.assign([done], [1.0 - flag])
    outer, graph.steps, first = graph.steps, [], len(graph.nodes)
    yield
    graph.assign([], [])
    outer.append(Branch(graph.steps, done.reference))
    graph.steps = outer
    graph.end_branch(first)


@dataclass(frozen=True)
class Floats:
    values: Any  # a flat array
    start: int = 0

    def read(self, offset: int) -> Scalar:
        return float(self.values[self.start + offset])

    def write(self, offset: int, value: Scalar) -> None:
        self.values[self.start + offset] = value

    def at(self, offset: Scalar) -> Memory:
        assert not isinstance(offset, Symbol)
        return replace(self, start=self.start + int(offset))

    def as_long_as(self, flag: Callable[[], Scalar]) -> Iterator[None]:
        while flag():
            yield

    def rows(self, first: Scalar, end: Scalar, width: int) -> Iterator[Memory]:
        assert not isinstance(first, Symbol) and not isinstance(end, Symbol) and first < end
        return map(self.at, range(int(first), int(end), width))


@dataclass(frozen=True)
class Cells:
    graph: Graph
    number: int  # of the array
    constant: bool = False
    shift: int = 0  # the variable that holds a computed offset
    start: int = 0

    def read(self, offset: int) -> Scalar:
        if self.constant and not self.shift:
            return self.graph.symbol("input", self.number, self.start + offset)
        return self.graph.read(self._cell(offset))

    def write(self, offset: int, value: Scalar) -> None:
        assert not self.constant
        self.graph.write(self._cell(offset), value)

    def at(self, offset: Scalar) -> Memory:
        (shift,) = self.graph.variables(1)
        self.graph.assign([shift], [offset + self.graph.scalar(self.shift)])
        return replace(self, shift=shift.reference)

    def as_long_as(self, flag: Callable[[], Scalar]) -> Iterator[None]:
        graph = self.graph
        graph.assign([], [])  # so that the flag is read, and not folded
        for _ in when(flag()):
            (done,) = graph.variables(1)
            outer, graph.steps = graph.steps, []
            yield
            graph.assign([done], [1.0 - flag()])
            outer.append(Loop(graph.steps, done.reference))
            graph.steps = outer

    def rows(self, first: Scalar, end: Scalar, width: int) -> Iterator[Memory]:
        graph, base = self.graph, self.graph.scalar(self.shift)
        shift, last, done = graph.variables(3)
        graph.assign([shift, last], [base + first, base + end - 1.5 * width])
        outer, graph.steps, start = graph.steps, [], len(graph.nodes)
        yield replace(self, constant=True, shift=shift.reference)
        graph.assign([shift, done], [shift + width, 1.0 - less(shift, last)])
        outer.append(Loop(graph.steps, done.reference))
        graph.steps = outer
        graph.end_branch(start)

    def _cell(self, offset: int) -> int:
        return self.graph.record(("cell", self.number, self.start + offset, self.shift))
