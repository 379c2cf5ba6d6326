import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from extras import needs

from robodyn_ros.cli import demo
from robodyn_ros.cli.main import main
from robodyn_ros.description import urdf_text
from robodyn_ros.ros import NoRosError

ARMS = ["panda", "ur5e", "iiwa14", "kinova_gen3", "kinova_gen3_2f85", "so101", "trossen_wxai"]


@pytest.fixture
def without_ros(monkeypatch):
    def refuse():
        raise NoRosError("ROS 2 is not usable here")

    monkeypatch.setattr(demo, "require_ros", refuse)


def assert_good(output):
    fed, unfed, miss, alone, resisted = map(
        float, re.findall(r"(?:feedforward: +|ends |yields )(\S+) m", output)
    )
    assert fed < 0.1 and unfed > 30 * fed and miss < 0.1 and resisted < alone / 5


@pytest.mark.parametrize("name", [*ARMS, "baxter"])
def test_it_succeeds_on_published_arms(without_ros, shared_robots, tmp_path, capsys, name):
    assert (
        main(["demo", "--urdf", str(shared_robots / f"{name}.urdf"), "--out", str(tmp_path)]) == 0
    )
    output = capsys.readouterr().out
    assert_good(output)
    assert "in one process, without ROS" in output


@pytest.mark.parametrize("name", ["panda", "two_link"])
def test_the_drawn_line_is_within_a_tenth_of_a_millimetre(without_ros, tmp_path, capsys, name):
    assert main(["demo", "draw", "--urdf", name, "--out", str(tmp_path)]) == 0
    assert float(re.findall(r"within (\S+) mm", capsys.readouterr().out)[0]) < 0.1


@pytest.mark.parametrize("name", ["ur5e", "two_link"])
def test_teleoperation_returns_from_beyond_the_reach(without_ros, tmp_path, capsys, name):
    assert main(["demo", "teleop", "--urdf", name, "--out", str(tmp_path)]) == 0
    lag, miss = map(float, re.findall(r"(?:lags by|ends) (\S+) m", capsys.readouterr().out))
    assert miss < 0.1 and (lag <= 50 or name == "two_link")  # which cannot leave its plane


@pytest.mark.parametrize("name", ["panda", "ur5e_gripper"])  # without fingers, and with its own
def test_a_gripped_payload_is_carried_far_better_if_known(without_ros, tmp_path, capsys, name):
    assert main(["demo", "pick-and-place", "--urdf", name, "--out", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    known, unknown = map(float, re.findall(r"carry: (\S+) mm", output))
    assert 30 * known < unknown
    grasps = np.array(re.findall(r"stalls at (\S+) m, with (\S+) N", output), float)
    assert grasps == pytest.approx(np.array([[0.02, 20]] * 2), rel=0.02)


def test_an_earlier_plot_is_kept(without_ros, tmp_path):
    (tmp_path / "track.png").write_text("mine")
    assert main(["demo", "--urdf", "two_link", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "track.png").read_text() == "mine"
    assert (tmp_path / "track-2.png").read_bytes().startswith(b"\x89PNG")


def test_a_refusal_is_one_line(capsys):
    assert main(["demo", "--tool-frame", "panda_hnd"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "Did you mean 'panda_hand'?" in line


def descendants(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    return children + [grandchild for child in children for grandchild in descendants(child)]


@pytest.mark.parametrize("interrupted", [False, True])
def test_over_topics_it_leaves_no_process(tmp_path, interrupted):
    pytest.importorskip("rclpy")
    command = [sys.executable, "-m", "robodyn_ros.cli", "demo", "--out", tmp_path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        next(line for line in process.stdout if line.startswith("1/3"))
        started = descendants(process.pid)
        if interrupted:
            os.killpg(process.pid, signal.SIGINT)
        output = process.stdout.read()
    assert len(started) == 3 and not any(Path(f"/proc/{pid}").exists() for pid in started)
    assert process.returncode == 130 * interrupted and "Traceback" not in output
    assert (tmp_path / "track.png").exists() != interrupted
    if not interrupted:
        assert_good(output)


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_polishing_and_guiding(without_ros, tmp_path, capsys, name):
    for task in "polish", "guide":
        assert main(["demo", task, "--urdf", name, "--out", str(tmp_path)]) == 0
    force, path, held, replayed = map(float, re.findall(r"within (\S+) ", capsys.readouterr().out))
    assert force < 0.5 and path < 1 and held < 0.01 and replayed < 10


@pytest.mark.parametrize("task", ["track", "guide"])
def test_an_arm_whose_joints_stick(without_ros, tmp_path, task):
    sticky = urdf_text("ur5e").replace("<limit ", '<dynamics friction="4" damping="1"/><limit ')
    (path := tmp_path / "arm.urdf").write_text(sticky)
    assert main(["demo", task, "--urdf", str(path), "--out", str(tmp_path)]) == 0


@needs("sklearn", "toppra")
def test_learning_on_the_two_link_arm(tmp_path, capsys):
    assert main(["demo", "learn", "--urdf", "two_link", "--out", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    plain, fitted, learnt = map(float, re.findall(r": (\S+) mrad", output))
    rough, exact = map(float, re.findall(r"within (\S+) mm", output))
    assert plain > 5 * fitted > 5 * learnt and rough < 5 and exact < 2
