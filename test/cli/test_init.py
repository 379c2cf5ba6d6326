import re

import pytest
from description.samples import chain, geared, pendulum, rotor

from robodyn_ros.cli.main import main
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.files import values_for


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


def test_drakes_rotors_become_the_armature_in_the_order_of_the_joints(tmp_path):
    urdf = tmp_path / "arm.urdf"
    urdf.write_text(geared(chain("", "", ""), rotor("j2", 3e-7), rotor("j0", 1e-4, 50)))
    assert main(["init", str(urdf), "--tool-frame", "l3", "--out", f"{tmp_path}/arm.yaml"]) == 0
    assert settings(tmp_path / "arm.yaml").armature == (0.25, 0, 3e-7)


def test_the_armature_of_an_iiwa(shared_robots, tmp_path):
    assert main(["init", str(shared_robots / "iiwa14.urdf"), "--out", f"{tmp_path}/a.yaml"]) == 0
    assert settings(tmp_path / "a.yaml").armature == (*[3.38176] * 4, 1.321, 1.16224, 1.16224)


def test_without_rotors_the_armature_is_asked_for(tmp_path, capsys):
    assert main(["init", "ur5e", "--out", str(path := tmp_path / "arm.yaml")]) == 0
    assert settings(path).armature is None and "no armature is stated" in capsys.readouterr().out
