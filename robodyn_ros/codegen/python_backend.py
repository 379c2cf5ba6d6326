"""Straight-line Python, for hosts without a usable llvmlite."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ..scalar.graph import LEAVES, LOCAL, Branch, Loop
from .arguments import Array, conform, require_finite
from .program import Program, Steps

_FORMS = {
    "add": "{} + {}",
    "mul": "{} * {}",
    "div": "{} / {}",
    "select": "{2} if {0} < {1} else {3}",
    "abs": "abs({})",
    "round": "float(round({}))",
    "sqrt": "math.sqrt({})",
    "sin": "math.sin({})",
    "cos": "math.cos({})",
    "atan2": "math.atan2({}, {})",
    "load": "{}",
}
# Work on memory must not stop half way, so it gets a NaN where machine code does.
_UNRAISING = _FORMS | {
    "div": "{0} / {1} if {1} else nan",
    "round": "float(round({0})) if abs({0}) < inf else nan",
    "sqrt": "math.sqrt({0}) if {0} >= 0 else nan",
    "sin": "math.sin({0}) if abs({0}) < inf else nan",
    "cos": "math.cos({0}) if abs({0}) < inf else nan",
}


def source(program: Program) -> str:
    """A function of flat lists, numbered as the program's arrays, that fills its results."""
    nodes, forms = program.nodes, _UNRAISING if program.memories else _FORMS

    def operand(reference: int) -> str:
        node = nodes[abs(reference)]
        match node[0]:
            case "constant":
                text = f"{node[1]!r}"
            case "input":
                text = f"a{node[1]}[{node[2]}]"
            case "output":
                index = f"{node[2] * program.columns} + column" if program.columns else node[2]
                text = f"a{node[1]}[{index}]"
            case "cell":
                array = "local" if node[1] == LOCAL else f"a{node[1]}"
                text = f"{array}[{node[2]}{f' + int(x{node[3]})' if node[3] else ''}]"
            case "column":
                text = "column"
            case _:
                text = f"x{abs(reference)}"
        return "-" + text if reference < 0 else text

    def lines(steps: Steps, indent: str) -> Iterator[str]:
        for step in steps:
            if isinstance(step, Loop):
                yield f"{indent}while True:"
                yield from lines(step.steps, indent + " ")
                yield f"{indent} if x{step.done} > 0: break"
                continue
            if isinstance(step, Branch):
                yield f"{indent}if not x{step.done} > 0:\n{indent} pass"
                yield from lines(step.steps, indent + " ")
                continue
            for index in step.nodes:
                operation, *operands = nodes[index]
                assert operation not in LEAVES
                yield f"{indent}x{index} = {forms[operation].format(*map(operand, operands))}"
            if step.stores:
                targets, values = (
                    ", ".join(map(operand, s)) for s in zip(*step.stores, strict=True)
                )
                yield f"{indent}{targets} = {values}"

    arrays = ", ".join(f"a{number}" for number in range(len(program.shapes) + 1 + program.memories))
    start = f" local = [nan] * {program.local}" if program.local else " pass"
    return "\n".join([f"def body(column, {arrays}):", start, *lines(program.steps, " ")])


class PythonCode:
    def __init__(self, program: Program) -> None:
        namespace: dict[str, Any] = {"math": math, "inf": math.inf, "nan": math.nan}
        exec(source(program), namespace)  # the source holds numbers only, no text of a user's
        self._body = namespace["body"]
        self._arguments, self._results = program.arguments, program.results
        self._columns = range(program.columns or 1)

    def bind(self, parameters: Array) -> Callable[..., Any]:
        return partial(self._call, parameters.tolist())

    def on_memories(self, memories: list[Array], *arguments: Array) -> Array:
        result = np.empty(self._results[0])
        self._body(0, *(x.data for x in (*arguments, result)), None, *(x.data for x in memories))
        return result

    def in_place(self, memories: list[Array]) -> None:
        """For a program without arguments and results."""
        self._body(0, None, *(x.data for x in memories))

    def _call(self, parameters: list[float], *values: object) -> Array | tuple[Array, ...]:
        arrays, rows = conform(self._arguments, values)
        require_finite(self._arguments, arrays)
        batch = () if rows is None else (rows,)
        results = [np.empty(batch + shape) for shape in self._results]
        shapes = self._arguments.values()
        for row in np.ndindex(batch):
            inputs = [a if a.shape == s else a[row] for a, s in zip(arrays, shapes, strict=True)]
            outputs = self._row([a.ravel().tolist() for a in inputs], parameters)
            for result, output, shape in zip(results, outputs, self._results, strict=True):
                result[row] = np.array(output).reshape(shape)
        return results[0] if len(results) == 1 else tuple(results)

    def _row(self, inputs: list[list[float]], parameters: list[float]) -> list[list[float]]:
        outputs = [[math.nan] * math.prod(shape) for shape in self._results]
        try:
            for column in self._columns:
                self._body(column, *inputs, *outputs, parameters)
        except (ArithmeticError, ValueError):  # where machine code gives a NaN or an infinity
            return [[math.nan] * len(output) for output in outputs]
        return outputs
