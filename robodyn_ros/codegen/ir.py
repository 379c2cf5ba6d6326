"""A program as LLVM IR text: `void body(double** arrays)`.

The text uses typed pointers, which old and new versions of LLVM both read.
"""

from functools import cached_property

from ..scalar.graph import LEAVES, LOCAL, Block, Loop
from .instructions import Instructions, declarations, literal
from .pieces import Pieces
from .program import Program, Steps

_STACK = 65536  # bytes of scratch; more comes from the heap
_ANGLES = 4  # whose sines and cosines a single call computes at once
_PIECE_PARAMETERS = "double** %arrays, double* %scratch, double* %constants, i64 %column"
_ZERO = "zeroinitializer"
_INTRINSICS = {"sqrt": "sqrt", "abs": "fabs", "round": "rint"}


def modules(program: Program, lanes: int, parts: int = 0) -> list[str]:
    """That many modules of pieces, and then the one of `body`. With no parts, that has the pieces.

    Lanes are the program's columns if it has any, and otherwise rows of a batch. Where the program
    has memories, each lane has its own, interleaved, and a mask says which lanes may write them.
    """
    return _Module(program, lanes).texts(parts)


class _Module:
    def __init__(self, program: Program, lanes: int) -> None:
        self.program, self.lanes, pieces = program, lanes, Pieces(program)
        self.constants: dict[float, int] = {}
        self._pieces, self.loads, self.early = pieces.of, pieces.loads, pieces.early
        self._names = {piece: f"@piece{number}" for piece, number in pieces.numbers.items()}
        self.slots = {index: lanes * slot for index, slot in pieces.slots.items()}
        self.mask = lanes * pieces.size if program.memories and lanes > 1 else None  # its slot
        self._size = lanes * (pieces.size + (self.mask is not None))

    def texts(self, parts: int) -> list[str]:
        functions = [
            f"define void {name}({_PIECE_PARAMETERS}) nounwind {{\n{_Piece(self, piece).text()}\n}}"
            for piece, name in self._names.items()
        ]
        driver = self._driver()
        values = ", ".join(f"double {literal(value)}" for value in self.constants)
        table = f"@table = global [{len(self.constants)} x double] [{values}], align 64"
        heap = "declare double* @malloc(i64)\ndeclare void @free(double*)"
        head = declarations(self.lanes, *[_ANGLES] * (self.lanes == 1))
        apart = ["\n".join([head, *functions[k::parts]]) for k in range(parts)]
        if parts:
            functions = [f"declare void {x}({_PIECE_PARAMETERS})" for x in self._names.values()]
        return [*apart, "\n".join([head, heap, table, *functions, driver])]

    def _driver(self) -> str:
        code = Instructions(self.lanes, self.constants)
        size, columns = self._size, self.program.columns
        on_heap = 8 * size > _STACK and not self.program.memories  # whose callers allocate nothing
        # The last group of columns overlaps the one before it, so that no lane is out of bounds.
        last = max(0, columns - self.lanes)
        code.lines += [
            "start:",
            f"%scratch = call double* @malloc(i64 {8 * size})"
            if on_heap
            else f"%scratch = alloca double, i64 {size}, align 64",
            f"%constants = bitcast [{len(self.constants)} x double]* @table to double*",
            "br label %group\ngroup:",
            "%first = phi i64 [0, %start], [%next, %grouped]",
            f"%past = icmp sgt i64 %first, {last}",
            f"%column = select i1 %past, i64 {last}, i64 %first",
        ]
        if self.mask is not None:
            code.store(code.constant(1.0), "%scratch", self.mask)
        self._run(code, self.program.steps)
        code.lines += [
            "br label %grouped\ngrouped:",
            f"%next = add i64 %first, {self.lanes}",
            f"%more = icmp slt i64 %next, {columns}",
            "br i1 %more, label %group, label %finish\nfinish:",
        ]
        if on_heap:
            code.lines.append("call void @free(double* %scratch)")
        return "\n".join(
            ["define void @body(double** %arrays) nounwind {", *code.lines, "ret void}"]
        )

    def _run(self, code: Instructions, steps: Steps) -> None:
        for step in steps:
            if isinstance(step, Block):
                names = (self._names[piece] for piece in self._pieces[step])
                code.lines += [f"call void {name}({_PIECE_PARAMETERS})" for name in names]
                continue
            body, test, end = (f"{name}{len(code.lines)}" for name in ("body", "test", "end"))
            loops = isinstance(step, Loop)
            outer = self.mask is not None and code.load("%scratch", self.mask, changes=True)
            code.lines.append(f"br label %{body if loops else test}\n{body}:")
            self._run(code, step.steps)
            code.lines.append(f"br label %{test if loops else end}\n{test}:")
            done = code.load("%scratch", self.slots[step.done], changes=True)
            if self.mask is not None:
                going = code.load("%scratch", self.mask, changes=True)
                going = code.select(_ZERO, done, _ZERO, going)
                code.store(going, "%scratch", self.mask)
                done = code.select(_ZERO, going, _ZERO, code.constant(1.0))
            code.lines.append(
                f"br i1 {code.all_positive(done)}, label %{end}, label %{body}\n{end}:"
            )
            if outer and self.mask is not None:
                code.store(outer, "%scratch", self.mask)


class _Piece:
    def __init__(self, module: _Module, piece: Block) -> None:
        self._program, self._slots, self._piece = module.program, module.slots, piece
        self._loads, self._mask, self._early = module.loads[piece], module.mask, module.early
        self._code = Instructions(module.lanes, module.constants)
        self._values: dict[int, str] = {}
        self._arrays: dict[tuple[int, int], str] = {}
        self._starts: dict[tuple[int, int], list[str]] = {}  # likewise, for each lane
        nodes = (module.program.nodes[index] for index in piece.nodes)
        self._angles = [node[1] for node in nodes if node[0] in ("sin", "cos")]

    def text(self) -> str:
        code, nodes = self._code, self._program.nodes
        after: dict[int, list[tuple[int, int]]] = {index: [] for index in self._piece.nodes}
        stores: list[tuple[int, int]] = []
        for target, reference in self._piece.stores:
            due = after.get(abs(reference), stores) if target in self._early else stores
            due.append((target, reference))
        for index in self._piece.nodes:
            self._values[index] = self._compute(*nodes[index])
            if index in self._slots:
                code.store(self._values[index], "%scratch", self._slots[index])
            for target, reference in after[index]:  # which frees its register
                self._output(self._value(reference), *nodes[target][1:])
        # A variable may be both read and assigned, so its readers go first.
        for _, reference in stores:
            if nodes[abs(reference)][0] == "variable" or abs(reference) in self._loads:
                self._value(reference)
        for target, reference in stores:
            if nodes[target][0] == "variable":
                code.store(self._value(reference), "%scratch", self._slots[target])
            elif nodes[target][0] == "cell":
                self._write(target, self._value(reference))
            else:
                self._output(self._value(reference), *nodes[target][1:])
        return "\n".join([*code.lines, "ret void"])

    def _compute(self, operation: str, *references: int) -> str:
        code = self._code
        if operation == "load":
            return self._read(references[0])
        if operation == "add" and references[1] < 0:
            return code.binary("fsub", self._value(references[0]), self._value(-references[1]))
        operands = [self._value(reference) for reference in references]
        match operation:
            case "add" | "mul" | "div":
                return code.binary("f" + operation, *operands)
            case "select":
                return code.select(*operands)
            case "sin" | "cos":
                self._sincos_together(references[0])
                return code.sincos(*operands)[operation == "cos"]
            case "atan2":
                return code.atan2(*operands)
        return code.intrinsic(_INTRINSICS[operation], *operands)

    def _sincos_together(self, angle: int) -> None:
        """With one lane, the piece's next angles that are known by now fill a register."""
        nodes, angles = self._program.nodes, self._angles
        if self._code.lanes == 1 and angle in angles:
            known = (r for r in angles if abs(r) in self._values or nodes[abs(r)][0] in LEAVES)
            group = [*dict.fromkeys([angle, *known])][:_ANGLES]
            self._angles = [r for r in angles if r not in group]
            self._code.sincos_together([*map(self._value, group)], _ANGLES)

    def _value(self, reference: int) -> str:
        name = self._values.get(reference)
        if name is None:
            name = self._values[reference] = self._fetch(reference)
        return name

    def _fetch(self, reference: int) -> str:
        code, program = self._code, self._program
        node = program.nodes[abs(reference)]
        if node[0] == "constant":
            return code.constant(-node[1] if reference < 0 else node[1])
        if reference < 0:
            return code.negate(self._value(-reference))
        if reference in self._loads:
            return self._compute(*node)
        if node[0] == "column":
            return code.lane_numbers(code.emit("sitofp i64 %column to double"))
        if node[0] == "input":
            shared = program.columns > 0 or node[1] >= len(program.shapes)
            offset = node[2] if shared else node[2] * code.lanes
            return code.load(self._array(node[1]), offset, shared=shared)
        return code.load("%scratch", self._slots[reference], changes=node[0] == "variable")

    def _read(self, cell: int) -> str:
        code, (_, number, offset, shift) = self._code, self._program.nodes[cell]
        if self._mask is None:
            return code.load(*self._place(cell), shared=number != LOCAL, changes=True)
        if shift:
            return code.gather(self._lane_addresses(number, offset, shift))
        return code.load(self._array(number), offset * code.lanes, changes=True)

    def _write(self, cell: int, value: str) -> None:
        code, (_, number, offset, shift) = self._code, self._program.nodes[cell]
        if self._mask is None:
            code.store(value, *self._place(cell))
            return
        value = code.select(_ZERO, self._going, value, self._read(cell))
        if shift:
            code.scatter(value, self._lane_addresses(number, offset, shift))
        else:
            code.store(value, self._array(number), offset * code.lanes)

    @cached_property
    def _going(self) -> str:
        assert self._mask is not None
        return self._code.load("%scratch", self._mask, changes=True)

    def _lane_addresses(self, number: int, offset: int, shift: int) -> list[str]:
        """A lane that is masked may hold any offset, so it goes without."""
        code, own = self._code, number not in self._program.shared
        stride = code.lanes if own else 1
        if (number, shift) not in self._starts:
            shifts = code.select(_ZERO, self._going, self._value(shift), _ZERO)
            self._starts[number, shift] = code.lane_addresses(self._array(number), shifts, stride)
        return [
            code.emit(f"getelementptr double, double* {start}, i64 {offset * stride + lane * own}")
            for lane, start in enumerate(self._starts[number, shift])
        ]

    def _place(self, cell: int) -> tuple[str, int]:
        _, number, offset, shift = self._program.nodes[cell]
        return self._array(number, shift), offset * self._stride(number)

    def _stride(self, number: int) -> int:
        """Without a mask, lanes have their own local cells, and share all offsets and any table."""
        return self._code.lanes if number == LOCAL else 1

    def _array(self, number: int, shift: int = 0) -> str:
        """`shift` is the variable that holds an offset, if there is one."""
        code, key, last = self._code, (number, shift), len(self._program.shapes)
        if key in self._arrays:
            return self._arrays[key]
        if shift:
            offset = code.emit(f"fptosi double {code.first_lane(self._value(shift))} to i64")
            offset = code.emit(f"mul i64 {offset}, {self._stride(number)}")
            address = code.emit(
                f"getelementptr double, double* {self._array(number)}, i64 {offset}"
            )
        elif number == LOCAL:
            address = "%scratch"
        else:
            table = "%arrays"
            if number > last:
                table = code.emit(f"bitcast double* {self._array(last)} to double**")
                number -= last + 1
            entry = code.emit(f"getelementptr double*, double** {table}, i64 {number}")
            address = code.emit(f"load double*, double** {entry}, !invariant.load !0")
        self._arrays[key] = address
        return address

    def _output(self, value: str, number: int, offset: int) -> None:
        code, columns, base = self._code, self._program.columns, self._array(number)
        if columns:
            base = code.emit(f"getelementptr double, double* {base}, i64 %column")
        code.store(value, base, offset * (columns or code.lanes), first=columns)
