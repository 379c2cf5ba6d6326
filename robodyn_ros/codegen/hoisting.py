"""Arithmetic on a program's parameters alone is done once, when they are bound."""

import math
from dataclasses import replace

from ..scalar.graph import LEAVES, Block, Node
from .program import Program, blocks


class Hoisted:
    """`program` lacks that arithmetic, and takes its results as further parameters."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._work: list[tuple[int, Node]] = []  # in order, with the leaves that it reads
        self._results: list[int] = []
        first, *rest = program.steps
        if program.table or not isinstance(first, Block):
            return
        nodes, number = list(program.nodes), len(program.shapes)
        known = {
            index
            for index, node in enumerate(nodes)
            if node[0] == "constant" or node[:2] == ("input", number)
        }
        hoisted = []
        for index in first.nodes:
            operation, *operands = nodes[index]
            if operation in ("add", "mul", "div") and known.issuperset(map(abs, operands)):
                known.add(index)
                hoisted.append(index)
        read = {abs(r) for index in hoisted for r in nodes[index][1:]}
        self._work = [
            (i, nodes[i]) for i in [*(i for i in read if nodes[i][0] in LEAVES), *hoisted]
        ]
        steps = [Block([index for index in first.nodes if index not in known], first.stores), *rest]
        needed = set[int]()
        for block in blocks(steps):
            needed.update(abs(r) for index in block.nodes for r in nodes[index][1:])
            needed.update(abs(r) for _, r in block.stores)
        self._results = [index for index in hoisted if index in needed]
        for offset, index in enumerate(self._results, program.parameters):
            nodes[index] = "input", number, offset
        count = program.parameters + len(self._results)
        self.program = replace(program, nodes=nodes, steps=steps, parameters=count)

    def parameters(self, given: list[float]) -> list[float]:
        """Those of `program`, from those of the original."""
        values: dict[int, float] = {}  # by reference
        for index, node in self._work:
            match node:
                case "add", a, b:
                    x = values[a] + values[b]
                case "mul", a, b:
                    x = values[a] * values[b]
                case "div", a, b:
                    x = values[a] / values[b] if values[b] else values[a] * math.inf
                case "input", _, offset:
                    x = given[offset]
                case _:
                    x = node[1]
            values[-index], values[index] = -x, x
        return given + [values[index] for index in self._results]
