import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
END_WITH_PARENT = partial(ctypes.CDLL(None).prctl, 1, signal.SIGKILL)  # or the port stays taken


class Robot:
    """The test's end of server.py."""

    def __init__(self):
        self.process = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            preexec_fn=END_WITH_PARENT,
        )

    def ask(self, order="state"):
        print(order, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def motions(self):
        return [
            {name: x if name == "end" else np.array(x) for name, x in motion.items()}
            for motion in self.ask("motions")
        ]

    def close(self):
        self.process.kill()
        with suppress(BrokenPipeError), self.process:
            pass


class Command:
    """`robodyn franka`, in the form that Sandbox watches. Its group is as a terminal's."""

    program = "command"

    def __init__(self, words, environment, folder):
        self._log = folder / "log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "robodyn_ros.cli", "franka", *map(str, words)],
                env={**environment, "ROS_LOG_DIR": str(folder)},
                cwd=ROOT,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=END_WITH_PARENT,
            )

    @property
    def log(self):
        return self._log.read_text(errors="replace")

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@pytest.fixture
def address():
    """The robot's port is fixed, so the tests on this machine take turns."""
    deadline = time.monotonic() + 600
    with socket.socket(socket.AF_UNIX) as lock:
        while True:
            try:
                lock.bind("\0robodyn-franka-port")
                break
            except OSError:
                assert time.monotonic() < deadline, "another test keeps the robot's port"
                time.sleep(0.01)
        yield "127.0.0.1"


@pytest.fixture
def start_robot(address):
    with ExitStack() as stack:

        def start():
            robot = Robot()
            stack.callback(robot.close)
            robot.ask()
            return robot

        yield start


@pytest.fixture
def launch(address, robodyn, tmp_path):
    client = robodyn.client
    with ExitStack() as stack:

        def start(*words):
            folder = tmp_path / str(len(client.started))
            folder.mkdir()
            command = Command([address, *words], client.domain.environment, folder)
            stack.callback(command.close)
            client.started.append(command)
            return command

        yield start
