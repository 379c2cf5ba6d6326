import subprocess
from xml.etree import ElementTree

import pytest
from description.samples import pendulum
from exported import STRICT, export

pytestmark = pytest.mark.export
VALUES = {"robot_description": pendulum(), "robot_adds_gravity": False}


def test_no_file_is_replaced_unasked(tmp_path, capsys):
    (out := tmp_path / "arm").mkdir()
    (out / "package.xml").write_text("mine")
    assert export(out, VALUES, "--ros2-control") == 1 and "--force" in capsys.readouterr().err
    assert [x.read_text() for x in out.iterdir()] == ["mine"]
    assert export(out, VALUES, "--ros2-control", "--force") == 0
    assert ElementTree.parse(out / "package.xml").findtext("name") == "arm"
    assert ElementTree.parse(out / "plugin.xml").find("class").get("name") == "arm/Controller"


@pytest.mark.parametrize(
    ("folder", "values", "words"),
    [
        ("arm", {"law": "mine:law"}, "a law in Python cannot be exported"),
        ("arm", {"output": "drive_setpoints"}, "leave output out"),
        ("arm", {"robot_adds_gravity": ""}, "robot_adds_gravity"),
        ("My Arm", {}, "use lower-case letters"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, capsys, folder, values, words):
    assert export(tmp_path / folder, VALUES | values, "--ros2-control") == 1
    assert words in capsys.readouterr().err and not (tmp_path / folder).exists()


def test_names_stay_text_and_the_header_serves_cpp(tmp_path):
    name = 'a"; */ ??/ \\ é1 @BODY@'
    urdf = pendulum().replace('name="j"', f"name='{name}'")
    assert export(tmp_path / "c", VALUES | {"robot_description": urdf}) == 0
    (tmp_path / "main.cpp").write_text(
        '#include <cstdio>\n#include "c/robodyn_controller.h"\n'
        "int main() { const char *x[] = ROBODYN_JOINT_NAMES; puts(x[0]); return !robodyn_size(); }"
    )
    subprocess.run(["gcc", *STRICT, "-c", "c/robodyn_controller.c"], cwd=tmp_path, check=True)
    subprocess.run(["g++", "main.cpp", "robodyn_controller.o"], cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "a.out").decode() == f"{name}\n"
