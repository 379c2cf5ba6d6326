"""Nodes that run by themselves, in lockstep, for scripts and clients to find."""

import subprocess
import sys
from contextlib import contextmanager

import robodyn_ros as rd

HOME = [0.0, -1.5, 1.5, -1.5, -1.5, 0.0]  # of the UR5e
CONTROLLER = {"robot_adds_gravity": False, "use_sim_time": True, "start_enabled": True}


def start(sandbox, robot, controller=(), simulator=(), namespace=""):
    """Returns the controller's process."""
    place = ["-r", f"__ns:=/{namespace}", "-r", "/clock:=clock"] if namespace else []
    sandbox.start("simulator", {**robot, "lockstep": True, "rate": 250, **dict(simulator)}, place)
    return sandbox.start("controller", {**robot, **CONTROLLER, **dict(controller)}, place)


def connect(sandbox, namespace="", timeout=60):
    with sandbox.domain.entered():
        return rd.Client(namespace, timeout)


@contextmanager
def script(sandbox, text):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    line, env = [sys.executable, "-u", "-c", text], sandbox.domain.environment
    with subprocess.Popen(line, env=env, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()
