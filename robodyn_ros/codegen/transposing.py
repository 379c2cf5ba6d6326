"""The parts of batch.ll that depend on the number of lanes: from rows to lanes, and back."""

from collections.abc import Iterable

from .arguments import LARGEST
from .instructions import literal

_PAIR = "<2 x double>"


def snippets(lanes: int) -> dict[str, object]:
    real, whole = f"<{lanes} x double>", f"<{lanes} x i64>"
    largest = f"<{', '.join([f'double {literal(LARGEST)}'] * lanes)}>"
    lines = {
        "ROW_POINTERS": _row_pointers(lanes),
        "PREFETCH": _prefetch(lanes),
        "LOAD_X_Y": _load_pairs(lanes),
        "STORE_X_Y": _store_pairs(lanes),
        "LOAD_Z": [],
        "STORE_Z": [],
    }
    for n in range(lanes):
        entry = f"%last{n} = getelementptr double, double* %row{n}, i64 %k"
        before, after = f"%z{n - 1}" if n else "undef", f"%z{n}" if n < lanes - 1 else "%z"
        lines["LOAD_Z"] += [
            entry,
            f"%lane{n} = load double, double* %last{n}, align 1",
            f"{after} = insertelement {real} {before}, double %lane{n}, i32 {n}",
        ]
        lines["STORE_Z"] += [
            entry,
            f"%lane{n} = extractelement {real} %z, i32 {n}",
            f"store double %lane{n}, double* %last{n}",
        ]
    for x in "xyz":
        lines[f"CHECK_{x.upper()}"] = [
            f"%{x}.size = call {real} @llvm.fabs.v{lanes}f64({real} %{x})",
            f"%{x}.small = fcmp olt {real} %{x}.size, {largest}",
            f"%{x}.sound = sext <{lanes} x i1> %{x}.small to {whole}",
        ]
    true = f"<{', '.join(['i64 -1'] * lanes)}>"
    words = {"LANES": lanes, "REAL": real, "WHOLE": whole, "SUFFIX": f"v{lanes}f64", "TRUE": true}
    return words | {name: "\n".join(listed) for name, listed in lines.items()}


def _row_pointers(lanes: int) -> list[str]:
    """Where each lane's row starts. Lanes past the end repeat the last row."""
    lines = ["%fields = load %Operand, %Operand* %operand"]
    for k, field in enumerate(("data", "stride", "size")):
        lines.append(f"%{field} = extractvalue %Operand %fields, {k}")
    lines += [
        "%offset = mul i64 %row, %stride",
        "%row0 = getelementptr double, double* %data, i64 %offset",
        "%left = sub i64 %last, %row",
    ]
    for n in range(1, lanes):
        lines += [
            f"%has{n} = icmp sge i64 %left, {n}",
            f"%step{n} = select i1 %has{n}, i64 %stride, i64 0",
            f"%row{n} = getelementptr double, double* %row{n - 1}, i64 %step{n}",
        ]
    return lines


def _prefetch(lanes: int) -> list[str]:
    """As much of the next group of rows as a pair takes of this one. The kernel runs so long
    between two groups that the CPU does not see the pattern."""
    lines = ["%onward = add i64 %stride, %k", f"%ahead = mul i64 %onward, {lanes}"]
    for n in range(0, 2 * lanes, 8):
        lines += [
            f"%ahead{n} = add i64 %ahead, {n}",
            f"%line{n} = getelementptr double, double* %row0, i64 %ahead{n}",
            f"%bytes{n} = bitcast double* %line{n} to i8*",
            f"call void @llvm.prefetch.p0i8(i8* %bytes{n}, i32 0, i32 2, i32 1)",
        ]
    return lines


def _shuffle(name: str, size: int, first: str, second: str, picks: Iterable[int]) -> str:
    kind, mask = f"<{size} x double>", [f"i32 {k}" for k in picks]
    sources = f"{kind} {first}, {kind} {second}"
    return f"{name} = shufflevector {sources}, <{len(mask)} x i32> <{', '.join(mask)}>"


def _order(lanes: int) -> list[int]:
    """With even rows in one register and odd ones in another, no entry crosses a 128-bit lane."""
    return [*range(0, lanes, 2), *range(1, lanes, 2)]


def _pair_address(n: int) -> list[str]:
    return [
        f"%at{n} = getelementptr double, double* %row{n}, i64 %k",
        f"%two{n} = bitcast double* %at{n} to {_PAIR}*",
    ]


def _load_pairs(lanes: int) -> list[str]:
    lines, order = [], _order(lanes)
    for n in order:
        lines += [*_pair_address(n), f"%pair{n} = load {_PAIR}, {_PAIR}* %two{n}, align 1"]
    parts, size = [f"%pair{n}" for n in order], 2
    while len(parts) > 1:
        halves = [*zip(parts[::2], parts[1::2], strict=True)]
        parts = [f"{first}.more" for first, _ in halves]
        lines += [_shuffle(f"{a}.more", size, a, b, range(2 * size)) for a, b in halves]
        size *= 2
    for k, name in enumerate(("%x", "%y")):
        picks = (2 * order.index(n) + k for n in range(lanes))
        lines.append(_shuffle(name, size, parts[0], "undef", picks))
    return lines


def _store_pairs(lanes: int) -> list[str]:
    order = _order(lanes)
    lines = [_shuffle("%all", lanes, "%x", "%y", (k for n in order for k in (n, lanes + n)))]
    for k, n in enumerate(order):
        lines += [
            *_pair_address(n),
            _shuffle(f"%pair{n}", 2 * lanes, "%all", "undef", (2 * k, 2 * k + 1)),
            f"store {_PAIR} %pair{n}, {_PAIR}* %two{n}, align 8",
        ]
    return lines
