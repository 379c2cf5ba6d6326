"""The executables of the two nodes."""

import gc
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from textwrap import fill

from ..control.settings import ControllerSettings
from ..parameters.declarations import declarations
from ..parameters.simulator_settings import SimulatorSettings
from ..ros import interface, require_ros
from .reporting import reporting


def controller(words: Sequence[str] | None = None) -> int:
    return _run("controller", ControllerSettings, sys.argv[1:] if words is None else words)


def simulator() -> int:
    return _run("simulator", SimulatorSettings, sys.argv[1:])


def _run(node: str, settings: type, words: Sequence[str]) -> int:
    program = f"robodyn_{node}"

    def work() -> int:
        if words[:1] in (["-h"], ["--help"]):
            print(_usage(program, settings, getattr(interface, node.upper())))
            return 0
        gc.disable()  # until the modules are loaded, which it would slow by a tenth
        if node == "controller":
            from ..ros.controller.forking import ForkedLoop

            with ForkedLoop() as loop:
                _serve(node, words, loop)
        else:
            _serve(node, words)
        return 0

    return reporting(program, work)


def _serve(node: str, words: Sequence[str], *more: object) -> None:
    require_ros()
    from ..ros.transport.running import Process, Stopped

    run = import_module(f"..ros.{node}.node", __package__).run
    gc.freeze()
    gc.enable()
    with Process(words) as process, suppress(Stopped):
        run(process, *more)


def _usage(program: str, settings: type, ends: Sequence[interface.End]) -> str:
    lines = [f"usage: {program} --ros-args [-p NAME:=VALUE] [--params-file FILE] [-r OLD:=NEW]", ""]
    lines += [*(f"{end.name} ({end.role}): {end.kind}" for end in ends), ""]
    for name, declared in declarations(settings):
        lines += [
            f"{name}: {declared.kind}",
            fill(declared.meaning, 100, initial_indent=" " * 4, subsequent_indent=" " * 4),
        ]
    return "\n".join(lines)
