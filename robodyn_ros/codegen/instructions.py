"""LLVM IR for arithmetic on one double or on a vector of them."""

import math
import struct
from functools import cache

_ROUNDER = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
HALF_PI = (math.pi / 2, 6.123233995736766e-17)  # what a double holds, and the rest
# Taylor series, which are exact to rounding on the reduced range of +-pi/4.
SINE = [(-1) ** k / math.factorial(2 * k + 1) for k in range(1, 8)]
COSINE = [(-1) ** k / math.factorial(2 * k) for k in range(1, 9)]


@cache
def real_type(lanes: int) -> str:
    return "double" if lanes == 1 else f"<{lanes} x double>"


def declarations(*widths: int) -> str:
    common = "declare double @atan2(double, double) readnone\n!0 = !{}\n"
    return "".join(map(_intrinsics, widths)) + common


def _intrinsics(lanes: int) -> str:
    real, suffix = real_type(lanes), "f64" if lanes == 1 else f"v{lanes}f64"
    return f"""
declare {real} @llvm.sqrt.{suffix}({real})
declare {real} @llvm.fabs.{suffix}({real})
declare {real} @llvm.rint.{suffix}({real})
declare {real} @llvm.fmuladd.{suffix}({real}, {real}, {real})
"""


def literal(value: float) -> str:
    return f"0x{struct.pack('>d', value).hex()}"


class Instructions:
    """The body of one function. Each method appends instructions and names their result.

    Constants come from the table `%constants`: as literals, each would cost an address load in the
    code model that a JIT must use.
    """

    def __init__(self, lanes: int, constants: dict[float, int]) -> None:
        self.lanes, self.real = lanes, real_type(lanes)
        self.lines: list[str] = []
        self._table = constants
        self._constants: dict[float, str] = {0.0: "zeroinitializer"}
        self._sincos: dict[str, tuple[str, str]] = {}

    def emit(self, instruction: str) -> str:
        name = f"%t{len(self.lines)}"
        self.lines.append(f"{name} = {instruction}")
        return name

    def _of(self, element: str) -> str:
        return element if self.lanes == 1 else f"<{self.lanes} x {element}>"

    def _address(self, base: str, offset: int, pointee: str) -> str:
        address = self.emit(f"getelementptr double, double* {base}, i64 {offset}")
        if pointee == "double":
            return address
        return self.emit(f"bitcast double* {address} to {pointee}*")

    def load(self, base: str, offset: int, *, shared: bool = False, changes: bool = False) -> str:
        """One double for each lane, or one `shared` by all. `changes`: this function stores it."""
        kind = "double" if shared else self.real
        hint = "" if changes else ", !invariant.load !0"
        value = self.emit(
            f"load {kind}, {kind}* {self._address(base, offset, kind)}, align 1{hint}"
        )
        return self.broadcast(value) if shared else value

    def store(self, value: str, base: str, offset: int, *, first: int = 0) -> None:
        """All lanes, or at most the `first` ones."""
        kind = self.real
        if 0 < first < self.lanes:
            picks = f"<{first} x i32> <{', '.join(f'i32 {lane}' for lane in range(first))}>"
            value = self.emit(f"shufflevector {kind} {value}, {kind} undef, {picks}")
            kind = f"<{first} x double>"
        self.lines.append(
            f"store {kind} {value}, {kind}* {self._address(base, offset, kind)}, align 8"
        )

    def lane_addresses(self, base: str, offsets: str, stride: int) -> list[str]:
        """For offsets that are doubles."""
        addresses = []
        for lane in range(self.lanes):
            offset = self.emit(f"extractelement {self.real} {offsets}, i32 {lane}")
            index = self.emit(f"mul i64 {self.emit(f'fptosi double {offset} to i64')}, {stride}")
            addresses.append(self.emit(f"getelementptr double, double* {base}, i64 {index}"))
        return addresses

    def gather(self, addresses: list[str]) -> str:
        result = "undef"
        for lane, address in enumerate(addresses):
            value = self.emit(f"load double, double* {address}, align 8")
            result = self.emit(f"insertelement {self.real} {result}, double {value}, i32 {lane}")
        return result

    def scatter(self, value: str, addresses: list[str]) -> None:
        for lane, address in enumerate(addresses):
            own = self.emit(f"extractelement {self.real} {value}, i32 {lane}")
            self.lines.append(f"store double {own}, double* {address}, align 8")

    def broadcast(self, value: str) -> str:
        if self.lanes == 1:
            return value
        real = self.real
        first = self.emit(f"insertelement {real} undef, double {value}, i32 0")
        mask = f"{self._of('i32')} zeroinitializer"
        return self.emit(f"shufflevector {real} {first}, {real} undef, {mask}")

    def first_lane(self, value: str) -> str:
        return self.emit(f"extractelement {self.real} {value}, i32 0") if self.lanes > 1 else value

    def constant(self, value: float) -> str:
        if value not in self._constants:
            offset = self._table.setdefault(value, len(self._table))
            self._constants[value] = self.load("%constants", offset, shared=True)
        return self._constants[value]

    def lane_numbers(self, first: str) -> str:
        if self.lanes == 1:
            return first
        steps = ", ".join(f"double {float(lane)}" for lane in range(self.lanes))
        return self.binary("fadd", self.broadcast(first), f"<{steps}>")

    def binary(self, operation: str, a: str, b: str) -> str:
        """Multiply-adds may fuse. No other fast-math is allowed."""
        return self.emit(f"{operation} contract {self.real} {a}, {b}")

    def negate(self, a: str) -> str:
        return self.emit(f"fneg {self.real} {a}")

    def intrinsic(self, name: str, *operands: str) -> str:
        suffix = "f64" if self.lanes == 1 else f"v{self.lanes}f64"
        listed = ", ".join(f"{self.real} {x}" for x in operands)
        return self.emit(f"call {self.real} @llvm.{name}.{suffix}({listed})")

    def select(self, a: str, b: str, then: str, otherwise: str) -> str:
        return self._choose(self.emit(f"fcmp olt {self.real} {a}, {b}"), then, otherwise)

    def _choose(self, flag: str, then: str, otherwise: str) -> str:
        real = self.real
        return self.emit(f"select {self._of('i1')} {flag}, {real} {then}, {real} {otherwise}")

    def all_positive(self, a: str) -> str:
        flags = self.emit(f"fcmp ogt {self.real} {a}, zeroinitializer")
        if self.lanes == 1:
            return flags
        bits = self.emit(f"bitcast {self._of('i1')} {flags} to i{self.lanes}")
        return self.emit(f"icmp eq i{self.lanes} {bits}, -1")

    def atan2(self, y: str, x: str) -> str:
        if self.lanes == 1:
            return self.emit(f"call double @atan2(double {y}, double {x})")
        result, real = "undef", self.real
        for lane in range(self.lanes):
            a, b = (self.emit(f"extractelement {real} {v}, i32 {lane}") for v in (y, x))
            angle = self.emit(f"call double @atan2(double {a}, double {b})")
            result = self.emit(f"insertelement {real} {result}, double {angle}, i32 {lane}")
        return result

    def sincos(self, x: str) -> tuple[str, str]:
        """Without branches or calls, so that it runs in lanes."""
        if x not in self._sincos:
            rounder = self.constant(_ROUNDER)
            shifted = self._fused(x, self.constant(2 / math.pi), rounder)
            quarters = self.emit(f"fsub {self.real} {shifted}, {rounder}")
            r = x
            for part in HALF_PI:
                r = self._fused(quarters, self.constant(-part), r)
            square = self.binary("fmul", r, r)
            sine = self._fused(self._series(SINE, square), self.binary("fmul", r, square), r)
            cosine = self._fused(self._series(COSINE, square), square, self.constant(1.0))
            self._sincos[x] = self._turned(sine, cosine, shifted)
        return self._sincos[x]

    def sincos_together(self, angles: list[str], lanes: int) -> None:
        """What `sincos` will give for each of these single doubles, from one vector of them."""
        if len(angles) > 1:
            wide = Instructions(lanes, self._table)
            wide.lines, vector = self.lines, "zeroinitializer"
            for lane, x in enumerate(angles):
                vector = self.emit(f"insertelement {wide.real} {vector}, double {x}, i32 {lane}")
            both = wide.sincos(vector)
            for lane, x in enumerate(angles):
                sine, cosine = (
                    self.emit(f"extractelement {wide.real} {y}, i32 {lane}") for y in both
                )
                self._sincos[x] = sine, cosine

    def _fused(self, a: str, b: str, c: str) -> str:
        return self.intrinsic("fmuladd", a, b, c)

    def _series(self, coefficients: list[float], x: str) -> str:
        total = self.constant(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = self._fused(total, x, self.constant(coefficient))
        return total

    def _turned(self, sine: str, cosine: str, shifted: str) -> tuple[str, str]:
        """Turn by the count of quarter turns in the low bits of `shifted`, all in integer bits."""
        whole, real = self._of("i64"), self.real

        def integer(operation: str, a: str, b: str | int) -> str:
            if isinstance(b, int) and self.lanes > 1:
                b = f"<{', '.join([f'i64 {b}'] * self.lanes)}>"
            return self.emit(f"{operation} {whole} {a}, {b}")

        s, c, n = (self.emit(f"bitcast {real} {v} to {whole}") for v in (sine, cosine, shifted))
        odd = integer("shl", n, 63)
        swap = integer("and", integer("xor", s, c), integer("ashr", odd, 63))
        sine_sign = integer("shl", integer("lshr", n, 1), 63)
        s = integer("xor", integer("xor", s, swap), sine_sign)
        c = integer("xor", integer("xor", c, swap), integer("xor", sine_sign, odd))
        return self.emit(f"bitcast {whole} {s} to {real}"), self.emit(
            f"bitcast {whole} {c} to {real}"
        )
