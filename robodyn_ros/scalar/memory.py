"""Numbers that a function reads and changes in place, with the branches and loops that this needs.

The same function runs on an array of floats, or records its reads and writes in a graph.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

from .graph import Branch, Graph, Loop, Scalar, Symbol


class Memory(Protocol):
    def read(self, offset: int) -> Scalar: ...

    def write(self, offset: int, value: Scalar) -> None: ...

    def at(self, offset: Scalar) -> Memory:
        """From a computed offset on. Those cells must not be written by another way too."""

    def as_long_as(self, flag: Callable[[], Scalar]) -> Iterator[None]:
        """`for _ in memory.as_long_as(flag):` is a while loop, whose state is in memory."""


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
        return replace(self, start=int(offset))

    def as_long_as(self, flag: Callable[[], Scalar]) -> Iterator[None]:
        while flag():
            yield


@dataclass(frozen=True)
class Cells:
    graph: Graph
    number: int  # of the array
    constant: bool = False
    shift: int = 0  # the variable that holds a computed offset

    def read(self, offset: int) -> Scalar:
        if self.constant and not self.shift:
            return self.graph.symbol("input", self.number, offset)
        return self.graph.read(self._cell(offset))

    def write(self, offset: int, value: Scalar) -> None:
        assert not self.constant
        self.graph.write(self._cell(offset), value)

    def at(self, offset: Scalar) -> Memory:
        (shift,) = self.graph.variables(1)
        self.graph.assign([shift], [offset])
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

    def _cell(self, offset: int) -> int:
        return self.graph.record(("cell", self.number, offset, self.shift))
