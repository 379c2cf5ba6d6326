"""The fixture, as another project meets it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

PAGE = Path(__file__).parents[2] / "docs" / "testing.md"
FAILING = """
def test_that_fails(robodyn):
    arm = robodyn("two_link")
    print("pids", arm.controller.process.pid, arm.simulator.process.pid)
    assert False
"""


def start_pytest(folder, text):
    folder.mkdir()
    (folder / "test_mine.py").write_text(text)
    command = [sys.executable, "-m", "pytest"]
    environment = os.environ | {"PYTEST_ADDOPTS": ""}  # colcon passes its arguments there
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True)


def test_two_suites_run_at_once_and_a_failure_shows_the_logs_and_leaves_nothing(tmp_path):
    pytest.importorskip("rclpy")
    example = "".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    runs = [start_pytest(tmp_path / "a", example + FAILING), start_pytest(tmp_path / "b", example)]
    failed, passed = (run.communicate()[0] for run in runs)
    assert "1 failed, 1 passed" in failed and "1 passed" in passed and "ready" not in passed
    assert "simulating two_link" in failed and "[robodyn_controller]: ready" in failed
    pids = re.findall(r"pids (\d+) (\d+)", failed)[0]
    assert not any(Path(f"/proc/{pid}").exists() for pid in pids)


def test_it_loads_nothing_heavy(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # launch_testing loads much
    monkeypatch.setenv("PYTEST_PLUGINS", "robodyn_ros.testing")
    heavy = "{'numpy', 'rclpy', 'llvmlite', 'yaml'}"
    text = "from sys import modules as m\ndef test(robodyn_is=m['robodyn_ros.testing']):\n"
    text += f"    assert not {heavy} & set(m)"
    assert "1 passed" in start_pytest(tmp_path / "light", text).communicate()[0]


def test_two_arms_stand_side_by_side(robodyn):
    places, plant = ("left", "/cell/right"), {"rate": 500}
    left, right = (robodyn("ur5e", namespace=place, simulator=plant) for place in places)
    home = left.advance(0.1).positions[-1]
    left.move(home + 0.2, 0.5)
    right.move(home - 0.3, 0.8)
    assert left.advance(0.6).positions[-1] == pytest.approx(home + 0.2, abs=1e-4)
    assert right.advance(1.5).positions[-1] == pytest.approx(home - 0.3, abs=1e-4)
    assert np.ptp(left.advance(0.1).positions, axis=0).max() < 1e-5
    assert left.fault is None and right.fault is None


def test_it_has_the_verbs_of_a_controller_in_a_loop(robodyn):
    arm = robodyn("ur5e", controller={"collision.reaction": "stop"}, simulator={"rate": 500})
    home = arm.advance(0.4).positions[-1]
    arm.follow([0.5, 3.0], [home + 0.05, home + 1.0])
    assert arm.advance(0.5).positions[-1] == pytest.approx(home + 0.05, abs=2e-3)
    assert arm.moving
    arm.stop()
    stopped = arm.advance(0.5)
    assert not arm.moving and np.abs(stopped.positions[-1] - home).max() < 0.15
    assert np.abs(stopped.velocities[-1]).max() < 1e-3

    arm.push([0, 0, 150], 0.1)
    arm.advance(1.0)
    assert "collision" in arm.fault
    with pytest.raises(ValueError, match="fault"):
        arm.move(home, 0.5)
    arm.reset_fault()
    arm.move(home, 0.5)
    assert arm.advance(0.8).positions[-1] == pytest.approx(home, abs=1e-3)
    assert arm.fault is None
