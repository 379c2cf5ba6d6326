"""Exports a controller, builds it into export/host.c, and calls it there."""

import fcntl
import os
import shutil
import subprocess
from enum import IntEnum
from pathlib import Path

import numpy as np
import pytest
import yaml

import robodyn_ros as rd
from robodyn_ros.cli.main import main
from robodyn_ros.description import BUNDLED

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
SANITIZED = ["-O0", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
# The compiler with its flags, and what runs the program.
BUILDS = {
    "gcc": (["gcc", "-O2"], []),
    "clang": (["clang", "-O2"], []),
    "sanitizers": (["gcc", *SANITIZED], []),
    "aarch64": (["aarch64-linux-gnu-gcc", "-O2", "-static"], ["qemu-aarch64"]),
}
Call = IntEnum(
    "Call",
    "STEP SERVO_JOINTS SERVO_POSE STOP RESET_FAULT ACTIVATE UPDATE DEACTIVATE GRIP GRIPPER",
    start=0,
)


def export(folder, values, *options):
    config = folder.with_suffix(".yaml")
    config.write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}))
    return main(["export", "--config", str(config), "--out", str(folder), *options])


def built(folder, values, build):
    """The command that runs it. The workers share the folder, and only the first one builds."""
    compiler, runner = BUILDS[build]
    for program in compiler[0], *runner:
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "host").exists():
            assert export(folder, values, "--ros2-control", "--force") == 0
            sources = [Path(__file__).parent / "export/host.c", *folder.glob("*.c")]
            words = [*compiler, *STRICT, "-I.", *sources, "-lm", "-pthread", "-o", "host"]
            subprocess.run(words, cwd=folder, check=True)
    return [*runner, str(folder / "host")]


class Program:
    """A context manager. With `node`, it opens a host for that node."""

    def __init__(self, command, joints, node=None, simulated=True, environment=os.environ):
        words = [*command, node, str(int(simulated))] if node else command
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process, self.joints = subprocess.Popen(words, env=environment, **pipes), joints

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        if self.process.returncode is None:
            self.process.communicate(timeout=60)
            assert self.process.returncode == 0

    def __call__(self, kind, time=0.0, q=None, v=None, six=None):
        """Returns the code and the efforts."""
        n, call = self.joints, np.zeros(11 + 2 * self.joints)
        call[:4] = kind, time, v is not None, six is not None
        for start, values in (4, six), (11, q), (11 + n, v):
            if values is not None:
                call[start : start + len(values)] = values
        self.process.stdin.write(call.tobytes())
        self.process.stdin.flush()
        code, *efforts = np.frombuffer(self.process.stdout.read(8 * (1 + n)))
        return int(code), np.array(efforts)


class Both:
    """The program and rd.Controller, which get the same calls and must agree."""

    def __init__(self, program, name, values):
        self.program, self.controller = program, rd.Controller(name, values)
        robot, home = rd.load(name), BUNDLED[name].home
        self.simulator, self.tool = rd.Simulator(robot, home), robot.frame(BUNDLED[name].tool_frame)
        self.time, self.code = 1.7e9, 0

    def run(self, seconds, push=0.0, garble=lambda q, v: (q, v)):
        for _ in range(round(1000 * seconds)):
            self.time += 1e-3
            q, v = garble(self.simulator.q, self.simulator.v)
            wanted = self.controller.step(self.time, q, v)
            self.code, efforts = self.program(Call.STEP, self.time, q, v)
            assert np.abs(efforts - wanted).max() < 1e-9
            self.simulator.step(wanted + push)
        assert bool(self.code) == bool(self.controller.fault)

    def servo_joints(self, q):
        self.controller.servo_joints(q)
        self.program(Call.SERVO_JOINTS, q=q)

    def servo_pose(self, pose):
        self.controller.servo_pose(pose)
        self.program(Call.SERVO_POSE, six=pose)

    def stop(self):
        self.controller.stop()
        self.program(Call.STOP)

    def reset_fault(self):
        self.controller.reset_fault()
        self.program(Call.RESET_FAULT)
