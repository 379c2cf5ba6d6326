import re

import pytest
from description.samples import pendulum

from robodyn_ros.cli.main import main
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.parameters import parse
from robodyn_ros.robot.parameter_files import values_for


def settings(path):
    return parse(ControllerSettings, values_for("/arm/robodyn_controller", path))


def test_a_file_is_never_replaced_unasked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (path := tmp_path / "ur5e.yaml").write_text("mine")
    assert main(["init", "ur5e"]) == 1 and path.read_text() == "mine"
    assert "pass --force" in capsys.readouterr().err
    assert main(["init", "ur5e", "--force"]) == 0
    assert settings(path).tool_frame == "tool0" and settings(path).robot_adds_gravity is None
    assert [*tmp_path.iterdir()] == [path]


def test_each_line_that_is_commented_out_shows_the_default(tmp_path):
    main(["init", "panda", "--out", str(path := tmp_path / "arm.yaml")])
    before = settings(path)
    text, count = re.subn(r"^    # ([a-z_.]+:)(?= )", r"    \1", path.read_text(), flags=re.M)
    path.write_text(text)
    assert count > 50 and settings(path) == before


@pytest.mark.parametrize("name", ["yes", "a: b # c", "$x 'y' é\u2028", "1e3"])
def test_names_stay_text(tmp_path, name):
    urdf = tmp_path / "my: arm.urdf"
    urdf.write_text(pendulum().replace('name="j"', f'name="{name}"'), encoding="utf-8")
    assert main(["init", str(urdf), "--out", str(tmp_path / "arm.yaml")]) == 0
    assert settings(tmp_path / "arm.yaml").joints == (name,)
    assert settings(tmp_path / "arm.yaml").urdf == str(urdf)
