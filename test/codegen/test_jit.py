"""The lifetime of machine code."""

import subprocess
import sys

PROGRAM = """
import gc, weakref
from robodyn_ros.codegen.jit import MachineCode
gc.disable()
for k in range(10):
    code = MachineCode("f", lambda _: ["define i32 @f() { ret i32 1 }"])
    code.cycle, engine = code, weakref.ref(code._engine)
    if k % 2:
        gc.collect()  # which changes the order of the finalisers
    del code
    gc.collect()
    assert engine() is None
"""


def test_the_collector_frees_code_in_a_cycle_without_a_crash():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
