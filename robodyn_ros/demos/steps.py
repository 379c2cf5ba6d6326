"""What every demo does between its goals."""

from ..codegen import Array
from ..errors import RobodynError
from ..simulation.rig import Rig


def say(words: str) -> None:
    print(words, flush=True)


def advance(rig: Rig, seconds: float) -> tuple[Array, Array]:
    """The times since the call, and the positions. A fault ends the demo."""
    trace = rig.advance(seconds)
    if fault := rig.fault:
        raise RobodynError(f"the controller has a fault: {fault}")
    return trace.times - (trace.times[-1] - round(seconds, 3)), trace.positions
