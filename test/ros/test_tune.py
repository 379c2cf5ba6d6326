"""`robodyn tune`, beside real nodes."""

import signal
import subprocess
from contextlib import suppress

import numpy as np
import pytest

pytest.importorskip("rclpy")

from browser import command
from running import connect, start

import robodyn_ros as rd
from robodyn_ros.cli.main import main
from robodyn_ros.parameters.files import values_for
from robodyn_ros.ros.tools.sandbox import Sandbox

ROBOT = {"urdf": "two_link"}
PLANT = {
    "armature": [0.5, 0.1],
    "friction.coulomb": [1.0, 0.4],
    "friction.breakaway": 1.3,
    "gears.stiffness": [8000.0, 2000.0],
    "delay": 0.004,
    "rate": 500,
}


@pytest.fixture(scope="module")
def nodes():
    with Sandbox() as sandbox:
        start(sandbox, ROBOT, {"elastic_joints": True, "gains.integral": 0.05}, PLANT, "left")
        with connect(sandbox, "left") as arm:
            arm.enable()
            yield arm, sandbox


def tune(sandbox, path):
    return command("tune", "--namespace", "left", "--out", path, env=sandbox.domain.environment)


def assert_holds_as_before(arm, before):
    arm.wait()
    assert arm.fault is None and np.abs(arm.velocities).max() < 0.02
    given = {
        k: x
        for k, x in arm.parameters.items()
        if k.startswith(("gains.", "feedforward")) and x != ""
    }
    assert given == {"gains.integral": 0.05, "feedforward": True}
    assert np.abs(arm.positions - before).max() < 0.1


def test_it_writes_what_the_simulator_has(nodes, tmp_path):
    (arm, sandbox), path = nodes, tmp_path / "tuned.yaml"
    before = arm.positions
    with tune(sandbox, path) as process:
        assert process.wait() == 0
        assert "Phase margin" in process.stdout.read()
    assert_holds_as_before(arm, before)
    found = values_for("/left/robodyn_controller", path)
    assert found["armature"] == pytest.approx(PLANT["armature"], rel=0.1)
    assert found["friction.coulomb"] == pytest.approx(PLANT["friction.coulomb"], rel=0.1)
    assert found["delay"] == pytest.approx(0.004, abs=5e-4) and found["elastic_joints"]
    assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    rd.Controller("two_link", found | {"robot_adds_gravity": False})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_arm_holding_with_its_own_gains(nodes, tmp_path, number):
    arm, sandbox = nodes
    before = arm.positions
    with tune(sandbox, tmp_path / "tuned.yaml") as process:
        assert any("to and fro" in line for line in process.stdout)
        sandbox.until(lambda: np.abs(arm.positions - before).max() > 0.02, "the strokes")
        while process.poll() is None:  # as one who keeps the keys down
            process.send_signal(number)
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.002)
        assert process.wait() == 130
    assert_holds_as_before(arm, before)
    assert not [*tmp_path.iterdir()]


def test_a_disabled_controller_is_left_alone(nodes, tmp_path, capfd):
    arm, sandbox = nodes
    arm.disable()
    with tune(sandbox, tmp_path / "tuned.yaml") as process:
        assert process.wait() == 1
    arm.enable()
    assert "enable" in capfd.readouterr().err


def test_a_file_that_exists_is_refused_before_anything_moves(tmp_path, capsys):
    (tmp_path / "tuned.png").touch()
    assert main(["tune", "--out", str(tmp_path / "tuned.yaml")]) == 1
    assert "tuned.png exists" in capsys.readouterr().err
