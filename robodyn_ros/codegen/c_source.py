"""A program that works on memory, and the records of that memory, as C99."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any

from ..scalar.graph import Block, Loop
from .instructions import COSINE, HALF_PI, SINE
from .pieces import Pieces
from .program import Program, Steps
from .records import Sizes, fields_of

_FORMS = {
    "add": "{} + {}",
    "mul": "{} * {}",
    "div": "{} / {}",
    "select": "{} < {} ? {} : {}",
    "abs": "fabs({})",
    "round": "rint({})",
    "sqrt": "sqrt({})",
    "atan2": "atan2({}, {})",
}
SCRATCH = "scratch"
_PIECE = 3000  # operations: C compilers take no longer for these, and their code is faster

# libm's take a tenth of a step, and clang calls it once for each of the two.
_SINCOS = """typedef struct {{
    double sin, cos;
}} sine_cosine;

static inline sine_cosine sine_cosine_of(double x)
{{
    if (!(fabs(x) < 1e5)) return (sine_cosine){{sin(x), cos(x)}};
    const long quarters = (long)(x * {per_quarter} + 65536.5) - 65536;
    const double r = x - (double)quarters * {high} - (double)quarters * {low};
    const double z = r * r;
    const double s = r + r * z * ({sine});
    const double c = 1.0 + z * ({cosine});
    const sine_cosine odd = quarters & 1 ? (sine_cosine){{c, -s}} : (sine_cosine){{s, c}};
    return quarters & 2 ? (sine_cosine){{-odd.sin, -odd.cos}} : odd;
}}
"""


def number(x: float) -> str:
    return repr(float(x)) if math.isfinite(x) else "-" * (x < 0) + "HUGE_VAL"


def numbers(values: Iterable[float]) -> str:
    """An initialiser."""
    texts = [*map(number, values)]
    rows = (", ".join(texts[at : at + 4]) for at in range(0, len(texts), 4))
    return "{\n    " + ",\n    ".join(rows) + "\n}"


def string(text: str) -> str:
    """A literal in which no character has a meaning."""
    plain = re.compile(rb"[^\w /.-]").sub(lambda x: b"\\%03o" % x[0][0], text.encode())
    return f'"{plain.decode()}"'


def _sincos() -> str:
    def series(terms: Sequence[float]) -> str:
        return number(terms[0]) + (f" + z * ({series(terms[1:])})" if terms[1:] else "")

    high = round(HALF_PI[0] * 2**32) / 2**32  # so short that its multiples are exact
    low = HALF_PI[0] - high + HALF_PI[1]
    return _SINCOS.format(
        per_quarter=2 / math.pi, high=high, low=low, sine=series(SINE), cosine=series(COSINE)
    )


def _snake(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


def structs(prefix: str, kinds: Sequence[Any], sizes: Sizes, known: Sequence[Any] = ()) -> str:
    """Of these records and of those inside them, except for what the `known` ones have."""
    texts: dict[Any, str] = {}

    def declare(kind: Any) -> str:
        name, lines = f"{prefix}_{_snake(kind.__name__)}", []
        for field, (inner, size) in fields_of(kind).items():
            count = sizes[size] if isinstance(size, str) else size
            if count != 0:
                extent = "" if count is None else f"[{count}]"
                lines.append(f"    {declare(inner) if inner else 'double'} {field}{extent};\n")
        texts.setdefault(kind, f"typedef struct {{\n{''.join(lines)}}} {name};\n")
        return name

    for kind in known:
        declare(kind)
    first = len(texts)
    for kind in kinds:
        declare(kind)
    return "\n".join([*texts.values()][first:])


def enums(prefix: str, kinds: Iterable[type[IntEnum]]) -> str:
    def members(kind: type[IntEnum]) -> str:
        start = f"{prefix}_{_snake(kind.__name__)}".upper()
        return ",\n".join(f"    {start}_{x.name} = {x.value}" for x in kind)

    return "\n".join(f"enum {{\n{members(kind)}\n}};\n" for kind in kinds)


class Function:
    """`static void body(...)`, which takes the arrays in the order of `names`, and then scratch
    memory of `scratch` doubles. They must not overlap.

    `names` are those of the arguments, the results and the memories. The arguments and the
    `read_only` memories are const.
    """

    def __init__(self, program: Program, names: Sequence[str], read_only: Iterable[str]) -> None:
        self._nodes, self._pieces = program.nodes, Pieces(program, _PIECE)
        first = len(program.shapes)
        # The parameters have a number too, and that of the local memory is -1.
        self._names = [*names[:first], "", *names[first:], SCRATCH]
        constant = {*names[: len(program.arguments)], *read_only}
        self._parameters = {
            name: f"{'const ' * (name in constant)}double *restrict {name}"
            for name in (*names, SCRATCH)
        }
        self.scratch = self._pieces.size
        self._calls: dict[Block, str] = {}
        functions = [*map(self._function, self._pieces.numbers)]
        if any("sine_cosine_of" in x for x in functions):
            functions.insert(0, _sincos())
        lines = "\n".join(self._run(program.steps, "    "))
        head = f"static void body({', '.join(self._parameters.values())})"
        self.text = "\n".join([*functions, f"{head}\n{{\n{lines}\n}}\n"])

    def _run(self, steps: Steps, indent: str) -> Iterator[str]:
        for step in steps:
            if isinstance(step, Block):
                yield from (indent + self._calls[piece] for piece in self._pieces.of[step])
                continue
            going = f"!({SCRATCH}[{self._pieces.slots[step.done]}] > 0)"
            yield f"{indent}do {{" if isinstance(step, Loop) else f"{indent}if ({going}) {{"
            yield from self._run(step.steps, indent + "    ")
            yield f"{indent}}} while ({going});" if isinstance(step, Loop) else f"{indent}}}"

    def _function(self, piece: Block) -> str:
        nodes, slots, loads = self._nodes, self._pieces.slots, self._pieces.loads[piece]
        lines, known, used = list[str](), set[int](), set[str]()
        angles: set[int] = set()

        def element(array: str, index: object) -> str:
            used.add(array)
            return f"{array}[{index}]"

        def place(index: int) -> str:
            kind, *where = nodes[index]
            if kind not in ("input", "output", "cell"):
                return element(SCRATCH, slots[index])
            array, offset, shift = *where[:2], where[2:] and where[2]
            at = f"(ptrdiff_t){value(shift)} + {offset}" if shift else offset
            return element(self._names[array], at)

        def define(index: int, expression: str) -> None:
            known.add(index)
            lines.append(f"const double x{index} = {expression};")

        def value(reference: int) -> str:
            node, index = nodes[abs(reference)], abs(reference)
            if node[0] != "constant" and index not in known:
                define(index, place(node[1] if index in loads else index))
            text = number(node[1]) if node[0] == "constant" else f"x{index}"
            return f"-{text}" if reference < 0 else text

        for index in piece.nodes:
            operation, *operands = nodes[index]
            if operation in ("sin", "cos"):
                pair = f"angle{operands[0]}".replace("-", "_")
                if operands[0] not in angles:
                    lines.append(f"const sine_cosine {pair} = sine_cosine_of({value(*operands)});")
                    angles.add(operands[0])
                define(index, f"{pair}.{operation}")
            elif operation != "load":
                define(index, _FORMS[operation].format(*map(value, operands)))
            if index in slots:
                lines.append(f"{element(SCRATCH, slots[index])} = {value(index)};")
        # All are assigned at once, so everything is read first.
        lines += [f"{place(target)} = {value(reference)};" for target, reference in piece.stores]
        name, arrays = (
            f"piece{self._pieces.numbers[piece]}",
            [x for x in self._parameters if x in used],
        )
        self._calls[piece] = f"{name}({', '.join(arrays)});"
        parameters = ", ".join(self._parameters[x] for x in arrays) or "void"
        return f"PIECE {name}({parameters})\n{{\n" + "".join(f"    {x}\n" for x in lines) + "}\n"
