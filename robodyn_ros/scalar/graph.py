"""The tracer: arithmetic on symbols records a graph in which constants fold and repeats are shared.

A node is a tuple of an operation and its operands. An operand is a *reference*: a node's index,
negative for the node's negation. So negation is free, and `a - b` shares a node with `b - a`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

from ..errors import ModelError

Node: TypeAlias = tuple[Any, ...]

# Leaves belong to no block, and what follows their operation is not a reference.
LEAVES = frozenset({"constant", "input", "output", "variable", "column", "cell"})

LOCAL = -1  # the number of the array that lasts for one call: the start of the scratch memory
MAX_NODES = 4_000_000  # about 1.5 GB while tracing


@dataclass(eq=False)
class Block:
    """Straight-line work: compute `nodes`, then assign all `stores` at once."""

    nodes: list[int] = field(default_factory=list)
    stores: list[tuple[int, int]] = field(default_factory=list)  # (variable, reference)


@dataclass(eq=False)
class Loop:
    """Run `steps` again and again, until the variable `done` is positive."""

    steps: list[Step]
    done: int


@dataclass(eq=False)
class Branch:
    """Run `steps` once, unless the variable `done` is positive."""

    steps: list[Step]
    done: int


Step: TypeAlias = Block | Loop | Branch


class Graph:
    """The nodes recorded so far, and the steps that put them in order."""

    def __init__(self) -> None:
        self.nodes: list[Node] = [("constant", 0.0)]
        self.steps: list[Step] = []
        self.local = 0  # the size of the array LOCAL
        self._open = Block()
        self._indices: dict[Node, int] = {self.nodes[0]: 0}
        # The references, of both signs, that ended with their branch or loop, and with which.
        self.expired: dict[int, str] = {}
        # Of the open block: its loads from memory, and what it will write there, by cell.
        self._loads: list[Node] = []
        self._writes: dict[int, int] = {}
        self._none_expired = self.expired.keys().isdisjoint

    def record(self, node: Node) -> int:
        index = self._indices.get(node)
        if index is None:
            index = self._indices[node] = len(self.nodes)
            if index > MAX_NODES:
                raise ModelError(
                    f"this robot is too large for this call: over {MAX_NODES:,} operations"
                )
            self.nodes.append(node)
            if node[0] not in LEAVES:
                if self.expired and not self._none_expired(node):
                    self.require_valid(node[1:])
                self._open.nodes.append(index)
        return index

    def end_branch(self, first: int) -> None:
        """The work from the index `first` on may be skipped, so later work must do it anew."""
        for index, node in enumerate(self.nodes[first:], first):
            if node[0] not in LEAVES:
                self._indices.pop(node, None)
            elif node[0] != "variable":
                continue
            self.expired[index] = self.expired[-index] = "only_if"

    def end_loop(self, first: int, end: int) -> None:
        """A loop runs at least once, so what is the same in each round stays valid."""
        expired, same = self.expired, self._none_expired
        for index, node in enumerate(self.nodes[first:end], first):
            changes = node[0] in ("variable", "load") or not (node[0] in LEAVES or same(node))
            if changes and index not in expired:
                expired[index] = expired[-index] = "repeat"

    def require_valid(self, references: Iterable[int]) -> None:
        for reference in references:
            if flow := self.expired.get(reference):
                raise RuntimeError(
                    f"a value from inside {flow}() is used after it, where it would be stale. It "
                    f"may have left through a closure or a cached property. Return it from {flow}"
                    "(), or compute it beforehand."
                )

    def symbol(self, *node: object) -> Symbol:
        return Symbol(self, self.record(node))

    def reference(self, x: Scalar) -> int:
        if isinstance(x, Symbol):
            return x.reference
        index = self.record(("constant", abs(float(x))))
        return -index if x < 0 else index

    def scalar(self, reference: int) -> Scalar:
        node = self.nodes[abs(reference)]
        if node[0] == "constant":
            return float(-node[1] if reference < 0 else node[1])
        return Symbol(self, reference)

    def variables(self, count: int) -> list[Symbol]:
        return [self.symbol("variable", len(self.nodes)) for _ in range(count)]

    def read(self, cell: int) -> Scalar:
        if cell in self._writes:
            return self.scalar(self._writes[cell])
        self._loads.append(("load", cell))
        return self.symbol("load", cell)

    def write(self, cell: int, value: Scalar) -> None:
        self._writes[cell] = self.reference(value)

    def assign(self, variables: Sequence[Symbol], values: Scalars) -> None:
        """End the open block by storing `values` in `variables`, and its writes in memory."""
        pairs = zip(variables, values, strict=True)
        self._open.stores = [(to.reference, self.reference(value)) for to, value in pairs]
        self._open.stores += self._writes.items()
        self._writes = {}
        while self._loads:  # the next block may find other values there
            self._indices.pop(self._loads.pop(), None)
        if self.expired:
            self.require_valid(reference for _, reference in self._open.stores)
        self.steps.append(self._open)
        self._open = Block()


class Symbol:
    """A number that is not known until the kernel runs."""

    __slots__ = ("graph", "reference")
    __array_ufunc__ = None  # makes NumPy's floats defer to the reflected operators

    def __init__(self, graph: Graph, reference: int) -> None:
        self.graph = graph
        self.reference = reference

    def __bool__(self) -> NoReturn:
        raise TypeError("a traced value has no truth value; use where()")

    def __neg__(self) -> Symbol:
        return Symbol(self.graph, -self.reference)

    def __add__(self, other: Scalar) -> Scalar:
        graph = self.graph
        if isinstance(other, Symbol):
            a, b = self.reference, other.reference
        elif other == 0:
            return self
        else:
            a, b = self.reference, graph.reference(other)
        if a == -b:
            return 0.0
        if abs(a) > abs(b):
            a, b = b, a
        if a < 0:
            return Symbol(graph, -graph.record(("add", -a, -b)))
        return Symbol(graph, graph.record(("add", a, b)))

    __radd__ = __add__

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __mul__(self, other: Scalar) -> Scalar:
        graph = self.graph
        if isinstance(other, Symbol):
            a, b = self.reference, other.reference
        elif other == 0:
            return 0.0
        elif abs(other) == 1:
            return self if other > 0 else -self
        else:
            a, b = self.reference, graph.reference(other)
        negative = (a < 0) != (b < 0)
        a, b = abs(a), abs(b)
        index = graph.record(("mul", a, b) if a < b else ("mul", b, a))
        return Symbol(graph, -index if negative else index)

    __rmul__ = __mul__

    def __truediv__(self, other: Scalar) -> Scalar:
        if isinstance(other, Symbol):
            return self.graph.symbol("div", self.reference, other.reference)
        return self * (1.0 / other)

    def __rtruediv__(self, other: float) -> Scalar:
        if other == 0:
            return 0.0
        return self.graph.symbol("div", self.graph.reference(other), self.reference)


Scalar: TypeAlias = float | Symbol
Scalars: TypeAlias = Sequence[Scalar]


def graph_of(values: Scalars) -> Graph | None:
    """The graph that records `values`, or None if they are all floats."""
    return next((x.graph for x in values if isinstance(x, Symbol)), None)
