"""IR text to machine code for this CPU, on llvmlite 0.38 and later."""

import contextlib
import platform
import threading
from functools import cache
from typing import Any

# LLVM's global state is not safe to share. Reentrant, since one build can ask for another.
LOCK = threading.RLock()


@cache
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


@cache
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


class MachineCode:
    """A compiled module. Its addresses are valid while this object lives."""

    def __init__(self, text: str, *, optimise: bool = True) -> None:
        llvm = _binding()
        with LOCK:
            machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
                cpu=llvm.get_host_cpu_name(), features=_features(), opt=int(optimise), jit=True
            )
            module = llvm.parse_assembly(text, llvm.create_context())
            self._engine = llvm.create_mcjit_compiler(module, machine)
            self._engine.finalize_object()

    def address(self, function: str) -> int:
        with LOCK:
            return int(self._engine.get_function_address(function))
