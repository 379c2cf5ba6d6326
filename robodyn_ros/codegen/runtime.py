"""The native code that all kernels share, compiled once in each process from the .ll files."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from . import jit
from .arguments import LARGEST
from .instructions import literal

MAX_ARRAYS = 24  # of one kernel, with its parameters
_DATA = object.__basicsize__  # the offset of an ndarray's data pointer
_PYARRAY_NEW = 93  # its place in NumPy's table of C functions
_METH_FASTCALL = 0x80
_PYTHON_CALLS = ("PyTuple_New", "PyTuple_SetItem", "PyObject_CallObject", "Py_IncRef", "Py_DecRef")


class _MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("function", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def _python_api(name: str, result: Any, *arguments: Any) -> Any:
    """With a prototype of our own, since other packages share those of `ctypes.pythonapi`."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


def _immortal(value: Any) -> Any:
    """Helper threads and late finalisers may use it while the interpreter shuts down."""
    _python_api("Py_IncRef", None, ctypes.py_object)(value)
    return value


def compiled(file: str, **values: object) -> jit.MachineCode:
    template = Template((Path(__file__).parent / file).read_text(encoding="ascii"))
    text = template.substitute(values, MAX_ARRAYS=MAX_ARRAYS)
    code = jit.MachineCode(text, lambda _: [text])
    _immortal(code)
    return code


def data_address(array: "np.ndarray[Any, Any]") -> int:
    return ctypes.c_size_t.from_address(id(array) + _DATA).value


def _require_known_layout() -> None:
    """The fields that entry.ll reads have kept their places since NumPy 1.0. Make sure."""
    if sys.implementation.name != "cpython" or ctypes.sizeof(ctypes.c_void_p) != 8:
        raise ImportError("compiled kernels need a 64-bit CPython")
    probe = np.zeros((3, 5))
    kind, data, ndim, _, _, _, descr, flags = (ctypes.c_size_t * 8).from_address(
        id(probe) + _DATA - 8
    )
    found = kind, data, ndim & 0xFFFF, descr, flags & 3
    expected = id(np.ndarray), probe.ctypes.data, 2, id(probe.dtype), 1
    if found != expected or ctypes.string_at(descr + _DATA + 8, 3) != b"fd=":
        raise ImportError(f"NumPy {np.__version__} lays out its arrays in an unknown way")


def _array_constructor() -> int:
    core = "_core" if int(np.__version__.split(".")[0]) >= 2 else "core"
    capsule = import_module(f"numpy.{core}._multiarray_umath")._ARRAY_API
    pointer = _python_api(
        "PyCapsule_GetPointer", ctypes.c_size_t, ctypes.py_object, ctypes.c_char_p
    )
    return ctypes.c_size_t.from_address(pointer(capsule, None) + 8 * _PYARRAY_NEW).value


@cache
def entry_point() -> Callable[[Any], Callable[..., Any]]:
    """Makes a Python function from a table as entry.ll defines it, and keeps that table alive."""
    _require_known_layout()
    for name in _PYTHON_CALLS:
        address = ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value
        jit.define_symbol(name, address or 0)
    jit.define_symbol("robodyn_array_new", _array_constructor())
    jit.define_symbol("robodyn_ndarray", id(np.ndarray))
    code = compiled(
        "entry.ll",
        HEAD=_DATA - 8,
        SWAPPED=ord(">" if sys.byteorder == "little" else "<"),
        LARGEST=literal(LARGEST),
    )
    method = _immortal(_MethodDef(b"kernel", code.address("enter"), _METH_FASTCALL, None))
    new = _python_api(
        "PyCFunction_NewEx", ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
    return lambda table: new(ctypes.addressof(method), table, None)


@cache
def batch_worker(lanes: int) -> int:
    """The address of `work` in batch.ll."""
    real, whole = f"<{lanes} x double>", f"<{lanes} x i64>"
    pointers, loads, stores = [], [], []
    for n in range(lanes):
        before = f"%x{n - 1}" if n else "undef"
        after = f"%x{n}" if n < lanes - 1 else "%x"
        entry = f"%at{n} = getelementptr double, double* %row{n}, i64 %k"
        pointers += [
            f"%start{n} = extractelement {whole} %starts, i32 {n}",
            f"%row{n} = inttoptr i64 %start{n} to double*",
        ]
        loads += [
            entry,
            f"%lane{n} = load double, double* %at{n}, align 1",
            f"{after} = insertelement {real} {before}, double %lane{n}, i32 {n}",
        ]
        stores += [
            entry,
            f"%lane{n} = extractelement {real} %x, i32 {n}",
            f"store double %lane{n}, double* %at{n}",
        ]
    code = compiled(
        "batch.ll",
        LANES=lanes,
        REAL=real,
        WHOLE=whole,
        SUFFIX=f"v{lanes}f64",
        SPLAT=f"<{lanes} x i32> zeroinitializer",
        LANE_NUMBERS=f"<{', '.join(f'i64 {n}' for n in range(lanes))}>",
        LARGEST=f"<{', '.join([f'double {literal(LARGEST)}'] * lanes)}>",
        DATA=_DATA,
        ROW_POINTERS="\n".join(pointers),
        LOAD_X="\n".join(loads),
        STORE_X="\n".join(stores),
    )
    return code.address("work")
