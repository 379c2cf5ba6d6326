"""The expected values are those that version 0.1.0 gave for its own files."""

import re
from pathlib import Path

import numpy as np
import pytest
from extras import needs

import robodyn_ros as rd
from robodyn_ros.cli.main import main
from robodyn_ros.logs.reading import read_log

HERE = Path(__file__).parent
STATE = [0.1, -1.4, 1.5, -1.6, -1.5, 0.2], [0.3, -0.2, 0.4, 0.1, -0.5, 0.6], [1.0] * 6
TORQUES = {
    "fitted.yaml": [3.9879, -32.605102, -21.876278, -1.441829, -0.933454, 0.830133],
    "learnt.yaml": [4.765855, -33.351283, -21.356612, -1.123103, -1.579075, 1.295616],
    "links.yaml": [4.050369, -34.972981, -23.77605, -1.437805, -0.940399, 0.83196],
}


@pytest.mark.parametrize("name", TORQUES)
def test_a_fitted_model_gives_the_same_torques(monkeypatch, name):
    monkeypatch.chdir(HERE)
    assert rd.load_fitted(name).torques(*STATE) == pytest.approx(TORQUES[name], abs=1e-6)


@pytest.mark.parametrize("defaults", ["commented out", "written out"])
def test_a_parameter_file_runs_both_nodes(robodyn, tmp_path, defaults):
    from sensor_msgs.msg import JointState
    from topics import record

    text = (HERE / "ur5e.yaml").read_text(encoding="utf-8")
    if defaults == "written out":
        text = re.sub(r"^    # ([a-z_.]+:)(?= )", r"    \1", text, flags=re.M)
    (path := tmp_path / "arm.yaml").write_text(text, encoding="utf-8")
    client = robodyn.client
    commands = record(client, JointState, "joint_commands")
    client.start("simulator", {}, ["--params-file", str(path)])
    ours = ["-p", "robot_adds_gravity:=false", "-p", "start_enabled:=true"]
    client.start("controller", {}, ["--params-file", str(path), *ours])
    client.until(lambda: len(commands) > 100, "commands")
    start = [-0.922557, -0.690857, 2.084359, 1.921849, -1.731379, 0.678136]
    assert commands[-1].effort == pytest.approx(rd.load("ur5e").gravity_torque(start), abs=0.01)


def test_a_table_is_read_whole():
    motion = read_log(HERE / "motion.csv").states
    assert motion.names == ("joint1", "joint2") and motion.times == pytest.approx(
        np.arange(201) / 50
    )
    row = [*motion.position[98], *motion.velocity[98], *motion.effort[98]]
    assert row == pytest.approx([-1.290864, 1.377556, -0.796167, -0.967814, 9.210108, 3.769175])


@needs("rosbags", "mcap")
def test_a_bag_is_read_whole():
    log = read_log(HERE / "bag")
    for series in log.states, log.commands, log.reference:
        assert series.times == pytest.approx(np.linspace(0.088, 0.536, 57))
    assert log.states.position[-1] == pytest.approx([-0.76541235, 1.57079668], abs=1e-8)
    assert log.reference.position[-1] == pytest.approx([-0.76539816, 1.57079633], abs=1e-8)
    assert log.commands.effort[-1] == pytest.approx([-0.00496950, -0.00098287], abs=1e-8)
    assert [len(rows) for _, rows in log.wrenches.values()] == [57, 57] and len(log.reports) == 12
    assert rd.load(log.description).joint_names == log.states.names


@needs("rosbags", "mcap")
def test_its_plot_starts_with_the_first_state_and_shows_the_target(tmp_path, capsys):
    assert main(["plot", str(HERE / "bag"), "--out", str(tmp_path / "a.png")]) == 0
    said = capsys.readouterr().out
    assert "57 states in 0.448 s" in said
    most = float(re.search(r"Distance of tool from its target: at most (\S+) mm", said)[1])
    assert most == pytest.approx(20 * np.sqrt(2), abs=0.1)
