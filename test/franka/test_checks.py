"""What is refused before a robot is connected."""

import pytest

from robodyn_ros.cli.main import main
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.errors import ArgumentError
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.ros.controller.franka import checks

GOOD = {
    "urdf": "panda",
    "robot_address": "127.0.0.1",
    "robot_adds_gravity": True,
    "limits.effort_rate": 990,
}


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"robot_address": ""}, "needs robot_address"),
        ({"robot_adds_gravity": False}, "compensates gravity itself: set it to true"),
        ({"output": "position_array"}, "set it to joint_state"),
        ({"use_sim_time": True}, "has its own clock"),
        ({"urdf": "ur5e"}, "a Franka arm has 7"),
        ({"joints": [f"panda_joint{k}" for k in (2, 1, 3, 4, 5, 6, 7)]}, "in order from its base"),
        ({"limits.effort_rate": [990] * 6 + [1000]}, "limits.effort_rate is 1000"),
        ({"payload.mass": 1, "payload.robot_adds_weight": False}, "enter the payload in Desk"),
    ],
)
def test_parameters_that_do_not_fit_the_robot(monkeypatch, values, words):
    monkeypatch.setattr(checks, "find_spec", lambda _: True)
    values = GOOD | values
    simulated = values.pop("use_sim_time", False)
    settings = parse(ControllerSettings, values)
    with pytest.raises(ArgumentError, match=words):
        checks.require_franka(described_arm(settings), settings, simulated)


def test_without_the_library_it_names_the_extra(monkeypatch, capsys):
    monkeypatch.setattr(checks, "find_spec", lambda _: None)
    assert main(["franka", "127.0.0.1"]) == 1
    assert '".[franka]"' in capsys.readouterr().err


def test_an_unknown_config_names_the_bundled_ones(monkeypatch, capsys):
    monkeypatch.setattr(checks, "find_spec", lambda _: True)
    assert main(["franka", "127.0.0.1", "--config", "frnka"]) == 1
    assert "'franka'" in capsys.readouterr().err
