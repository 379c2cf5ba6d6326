"""One of our nodes in a process of its own, which does not outlive this one."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import yaml

from ...parameters.declarations import plain_value

_SET_PARENT_DEATH_SIGNAL = 1  # of prctl
_SHUTDOWN = 8.0  # s


class Child:
    """`program` is "controller" or "simulator". `arguments` follow --ros-args."""

    def __init__(
        self,
        program: str,
        values: Mapping[str, object],
        environment: Mapping[str, str],
        arguments: Sequence[str] = (),
    ) -> None:
        self.program, self._folder = program, tempfile.TemporaryDirectory(prefix="robodyn-")
        self._log, parameters = Path(self._folder.name, "log"), Path(self._folder.name, "p.yaml")
        plain = {name: plain_value(value) for name, value in values.items()}
        parameters.write_text(yaml.safe_dump({"/**": {"ros__parameters": plain}}))
        # Frozen, or Python's last collections go through every module, for a quarter of a second.
        code = (
            f"import gc, sys; sys.path[:] = {sys.path!r}; from robodyn_ros.cli import nodes; "
            f"status = nodes.{program}(); gc.freeze(); sys.exit(status)"
        )
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-c", code, "--ros-args", *arguments, "--params-file", parameters],
                env={**environment, "ROS_LOG_DIR": self._folder.name},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl-C is for the parent, which ends us in order
                preexec_fn=partial(
                    ctypes.CDLL(None).prctl, _SET_PARENT_DEATH_SIGNAL, signal.SIGTERM
                ),
            )

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def close(self) -> None:
        self.process.terminate()
        try:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(_SHUTDOWN)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)  # with the loop, if that is left
            self.process.wait()
            self._folder.cleanup()
