"""Trace a function into a program: a graph cut down to what its results need."""

import gc
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

from ..scalar import Scalars, Symbol
from ..scalar.graph import LEAVES, Block, Graph, Node, Step
from ..scalar.memory import Cells

Shape: TypeAlias = tuple[int, ...]
Steps: TypeAlias = Sequence[Step]


@dataclass(frozen=True)
class Program:
    """Arrays are numbered: the arguments, then the results, then the parameters."""

    nodes: list[Node]
    steps: Steps
    arguments: Mapping[str, Shape]
    results: tuple[Shape, ...]
    parameters: int
    columns: int
    memories: int = 0  # numbered after the parameters, which then hold their addresses
    local: int = 0  # the size of the array LOCAL
    table: bool = False  # whether any count of numbers may follow the parameters
    shared: tuple[int, ...] = ()  # the numbers of the memories that are only read

    @property
    def shapes(self) -> list[Shape]:
        return [*self.arguments.values(), *self.results]

    @property
    def computed(self) -> list[int]:
        """The nodes of the code, in order: those of a loop or subroutine come once."""
        return [index for block in blocks(self.steps) for index in block.nodes]

    @property
    def operations(self) -> int:
        return len(self.computed)

    @property
    def lanes_can_share_memory(self) -> bool:
        """Whether all rows of a batch reach the same cells: no argument decides an offset, a branch
        or a loop."""
        if not (self.local or self.table):
            return True
        shifts = [node[3] for node in self.nodes if node[0] == "cell"]
        for index in _needed(self.nodes, self.steps, shifts + flow_flags(self.steps)):
            kind, *rest = self.nodes[index]
            if kind in ("input", "cell") and rest[0] != len(self.shapes):
                return False
        return True


def trace(
    function: Callable[..., Sequence[Scalars]],
    arguments: Mapping[str, Shape],
    results: Sequence[Shape],
    parameters: int = 0,
    columns: int | None = None,
    memories: Sequence[bool] = (),
    table: bool = False,
) -> Program:
    """Record `function(parameters, *arguments) -> results`, each a flat sequence of scalars.

    Arguments are checked at each call and may have a batch axis; parameters are bound once.
    With `columns`, every result is a matrix of that many columns, and `function` takes a column's
    index as its last argument and returns that column. The columns are then computed in SIMD lanes.
    With `memories`, the parameters are a `Memory` for each. The flag says that it is only read.
    With `table`, the next argument is a `Memory` of all that is bound beyond the parameters.
    """
    graph = Graph()

    def array(kind: str, number: int, size: int) -> list[Symbol]:
        return [graph.symbol(kind, number, i) for i in range(size)]

    with _without_garbage_collection():
        last = len(arguments) + len(results)
        cells = [Cells(graph, last + 1 + k, constant=flag) for k, flag in enumerate(memories)]
        inputs: list[object] = [cells or array("input", last, parameters)]
        inputs += [Cells(graph, last, constant=True, start=parameters)] * table
        inputs += [array("input", n, math.prod(s)) for n, s in enumerate(arguments.values())]
        values = function(*inputs, *([] if columns is None else [graph.symbol("column")]))
        outputs = []
        for number, (shape, result) in enumerate(zip(results, values, strict=True), len(arguments)):
            assert len(result) * (columns or 1) == math.prod(shape)
            outputs += array("output", number, len(result))
        graph.assign(outputs, [x for result in values for x in result])
        _prune(graph, [x.reference for x in outputs])
    shapes = arguments, tuple(results)
    sizes = parameters, columns or 0, len(memories), graph.local
    shared = tuple(x.number for x in cells if x.constant)
    return Program(graph.nodes, graph.steps, *shapes, *sizes, table, shared)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A trace makes no cycles, and collections would double the time of a large one."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _walk(steps: Steps) -> Iterator[Step]:
    for step in steps:
        yield step
        if not isinstance(step, Block):
            yield from _walk(step.steps)


def blocks(steps: Steps) -> list[Block]:
    """Each block once, in the order of first use."""
    return list(dict.fromkeys(step for step in _walk(steps) if isinstance(step, Block)))


def flow_flags(steps: Steps) -> list[int]:
    return [step.done for step in _walk(steps) if not isinstance(step, Block)]


def _needed(nodes: Sequence[Node], steps: Steps, references: list[int]) -> set[int]:
    """These, and all that they depend on."""
    sources: dict[int, list[int]] = {}
    for block in blocks(steps):
        for variable, reference in block.stores:
            sources.setdefault(variable, []).append(reference)
    live, pending = set[int](), list(references)
    while pending:
        index = abs(pending.pop())
        if index not in live:
            live.add(index)
            node = nodes[index]
            pending += sources.get(index, ()) if node[0] in LEAVES else node[1:]
            pending += node[3:] if node[0] == "cell" else ()
    return live


def _prune(graph: Graph, outputs: list[int]) -> None:
    targets = [target for block in blocks(graph.steps) for target, _ in block.stores]
    cells = [target for target in targets if graph.nodes[target][0] == "cell"]
    live = _needed(graph.nodes, graph.steps, outputs + flow_flags(graph.steps) + cells)
    for block in blocks(graph.steps):
        block.nodes = [index for index in block.nodes if index in live]
        block.stores = [store for store in block.stores if store[0] in live]
