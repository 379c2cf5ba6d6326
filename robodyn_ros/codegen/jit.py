"""IR text to machine code for this CPU, on llvmlite 0.38 and later."""

import contextlib
import functools
import platform
import threading
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from . import cache

# LLVM's global state is not safe to share. Reentrant, since one build can ask for another.
LOCK = threading.RLock()


@functools.cache
def _binding() -> Any:
    import llvmlite
    import llvmlite.binding as llvm

    if platform.machine() == "aarch64" and llvm.llvm_version_info < (14,):
        raise ImportError(f"llvmlite {llvmlite.__version__} can abort on aarch64")
    with contextlib.suppress(RuntimeError):  # needed before 0.45, and refused since
        llvm.initialize()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@functools.cache
def _features() -> str:
    try:
        return str(_binding().get_host_cpu_features().flatten())
    except RuntimeError:  # some hosts do not tell
        return ""


def host_lanes() -> int:
    """How many doubles the widest vector register holds."""
    features = _features().split(",")
    return 8 if "+avx512f" in features else 4 if "+avx" in features else 2


def define_symbol(name: str, address: int) -> None:
    _binding().add_symbol(name, address)


def _engine(text: str, optimise: bool, objects: Sequence[bytes] = ()) -> Any:
    llvm = _binding()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=_features(), opt=int(optimise), jit=True
    )
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text, llvm.create_context()), machine)
    for code in objects:
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    return engine


def _object_code(text: str, optimise: bool, callees: Sequence[bytes] = ()) -> bytes:
    """From an engine, so that it is the very code that runs without the cache."""
    codes: list[bytes] = []
    with _engine(text, optimise, callees) as engine:
        engine.set_object_cache(lambda _, code: codes.append(code))
        engine.finalize_object()
    return codes[0]


def _shared_code(
    source: object, write: Callable[[int], Sequence[str]], parts: int, optimise: bool
) -> list[bytes]:
    llvm, texts = _binding(), functools.cache(lambda: write(parts))
    host = llvm.llvm_version_info, llvm.get_process_triple(), llvm.get_host_cpu_name(), _features()
    key = repr((host, optimise, parts, source))

    def part(number: int) -> bytes:
        """Also by its text, which has no constants, and so serves arms of other dimensions."""
        text = texts()[number]
        return cache.remembered(f"{host} {optimise} {text}", lambda: _object_code(text, optimise))

    codes = cache.remembered_parts(f"parts of {key}", part, parts)
    return [*codes, cache.remembered(key, lambda: _object_code(texts()[-1], optimise, codes))]


class MachineCode:
    """A compiled module. Its addresses are valid while this object lives."""

    def __init__(
        self,
        source: object,
        write: Callable[[int], Sequence[str]],
        *,
        parts: int = 0,
        optimise: bool = True,
    ) -> None:
        """`write(n)` gives the IR, which must follow from what `repr(source)` shows: n modules that
        stand alone, and then one that calls them. Processes with one cache share out `parts`."""
        with LOCK:
            if not cache.enabled():
                self._engine = _engine(write(0)[0], optimise)
            else:
                self._engine = _engine("", optimise, _shared_code(source, write, parts, optimise))
            # This keeps the engine out of any cycle. The collector would finalise the parts of one
            # in any order, and LLVM crashes if the context goes before the engine.
            weakref.finalize(self, self._engine.close).atexit = False
            self._engine.finalize_object()

    def address(self, function: str) -> int:
        with LOCK:
            return int(self._engine.get_function_address(function))
