"""The native code that all kernels share, compiled once in each process from the .ll files."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from string import Template
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import jit
from .arguments import LARGEST
from .instructions import literal
from .transposing import snippets

MAX_ARRAYS = 24  # of one kernel, with its parameters
_DATA = object.__basicsize__  # the offset of an ndarray's data pointer
_PYARRAY_NEW = 93  # its place in NumPy's table of C functions
_METH_FASTCALL, _METH_KEYWORDS = 0x80, 0x02
_PYTHON_CALLS = (
    *("PyTuple_New", "PyTuple_SetItem", "PyLong_FromSsize_t", "PyErr_NoMemory"),
    *("PyEval_SaveThread", "PyEval_RestoreThread", "Py_IncRef", "Py_DecRef"),
    *("PyDict_Copy", "PyDict_Size", "PyDict_GetItem"),
)

Maker: TypeAlias = Callable[[NDArray[np.uint64]], Callable[..., Any]]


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
    text = template.substitute(values, MAX_ARRAYS=MAX_ARRAYS, HEAD=_DATA - 8)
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


class _Table(np.ndarray):  # type: ignore[type-arg, unused-ignore]
    owners: object


def table(fields: ArrayLike, owners: object) -> NDArray[np.uint64]:
    """Numbers for native code to read, with the objects that their addresses point into."""
    view = np.asarray(fields, dtype=np.uint64).view(_Table)
    view.owners = owners
    return view


def builtin(address: int, name: str, doc: str = "", *, keywords: bool = False) -> Maker:
    """Makes Python functions of this native one. Each gets a table, and keeps it alive."""
    flags = _METH_FASTCALL | keywords * _METH_KEYWORDS
    method = _immortal(_MethodDef(name.encode(), address, flags, doc.encode()))
    new = _python_api(
        "PyCFunction_NewEx", ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
    )
    return lambda table: new(ctypes.addressof(method), table, None)


def _python_symbol(name: str) -> int:
    return ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value or 0


@cache
def entry_point() -> Maker:
    """For a table as entry.ll defines it."""
    _require_known_layout()
    for name in _PYTHON_CALLS:
        jit.define_symbol(name, _python_symbol(name))
    # Python 3.10 exports only the one for plain functions, which all fallbacks therefore are.
    vectorcall = "PyObject_Vectorcall" if sys.version_info >= (3, 11) else "_PyFunction_Vectorcall"
    jit.define_symbol("robodyn_vectorcall", _python_symbol(vectorcall))
    jit.define_symbol("robodyn_array_new", _array_constructor())
    for name, value in ("ndarray", np.ndarray), ("tuple", tuple), ("dict", dict), ("true", True):
        jit.define_symbol(f"robodyn_{name}", id(value))
    swapped = ord(">" if sys.byteorder == "little" else "<")
    code = compiled("entry.ll", SWAPPED=swapped, LARGEST=literal(LARGEST))
    jit.define_symbol("robodyn_attempt", code.address("attempt"))
    return builtin(code.address("enter"), "kernel")


@cache
def batch_worker(lanes: int) -> int:
    """The address of `work` in batch.ll."""
    return compiled("batch.ll", **snippets(lanes)).address("work")
