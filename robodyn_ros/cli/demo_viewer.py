"""`robodyn view` beside a demo, in a process of its own. Without --view, this does nothing."""

import argparse
import os
import subprocess
import sys
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from select import select

import numpy as np
import yaml

from ..errors import RobodynError
from ..files import unused, write_new
from ..logs.log import Series
from ..logs.table import table_of
from ..rig import LocalRig, Values

_PATIENCE = 15.0  # s for a browser to come, before the arm moves


def open_browser(url: str) -> None:
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        webbrowser.open(url)


class DemoViewer:
    def __init__(self, arguments: argparse.Namespace, robot: Values) -> None:
        self._wanted = arguments.view
        self._process: subprocess.Popen[bytes] | None = None
        self._words = ["--urdf", arguments.urdf, "--tool-frame", str(robot["tool_frame"])]
        self._words += [word for text in arguments.xacro_arg for word in ("--xacro-arg", text)]

    def __enter__(self) -> "DemoViewer":
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def watch(self, environment: Mapping[str, str], *log: str) -> None:
        if not self._wanted:
            return
        command = [sys.executable, "-m", __package__, "view", *log, *self._words]
        self._process = subprocess.Popen(
            command, env=environment, stdout=subprocess.PIPE, bufsize=0
        )
        assert self._process.stdout
        if not (line := self._process.stdout.readline().decode()):
            raise RobodynError("the viewer has ended")
        print(line, end="", flush=True)
        open_browser(line.split()[-1])
        select([self._process.stdout], [], [], 0 if log else _PATIENCE)

    def replay(self, rig: LocalRig, path: Path) -> None:
        """For a demo that has run without topics."""
        if rig.traces:
            times, q, v, tau, _ = map(np.concatenate, zip(*rig.traces, strict=True))
            write_new(path, table_of(Series(rig.arm.names, times, q, v, tau)))
            words = [str(path)]
            if given := {k: x for k, x in rig.parameters.items() if k.startswith("clearance.")}:
                text = yaml.safe_dump({"/**": {"ros__parameters": given}})
                write_new(config := unused(path.with_suffix(".yaml")), text.encode())
                words += "--config", str(config)
            self.watch(os.environ, *words)

    def wait(self) -> None:
        if self._process:
            print("The view stays open until Ctrl-C.", flush=True)
            with suppress(KeyboardInterrupt):
                self._process.communicate()
