import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from description.samples import pendulum
from exported import STRICT, export

import robodyn_ros as rd
from robodyn_ros.cli.main import main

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


def test_a_plugin_is_not_left_with_the_host_of_another_export(tmp_path, capsys):
    out = tmp_path / "arm"
    assert export(out, VALUES, "--ros2-control") == 0
    before = {x: x.read_text() for x in out.iterdir()}
    assert export(out, VALUES | {"robot_adds_gravity": True}, "--force") == 1
    assert "pass --ros2-control" in capsys.readouterr().err
    assert {x: x.read_text() for x in out.iterdir()} == before


@pytest.mark.parametrize("package", ["robodyn_controller", "linux", "link", "new"])
def test_any_package_name_gives_a_namespace_that_compiles(tmp_path, package):
    out = tmp_path / package
    assert export(out, VALUES, "--ros2-control") == 0
    space = re.search(r"^namespace (\w+) {", glue := (out / "plugin.cpp").read_text(), re.M)[1]
    assert f"PLUGINLIB_EXPORT_CLASS({space}::Controller," in glue
    assert ElementTree.parse(out / "plugin.xml").find("class").get("type") == f"{space}::Controller"
    text = f'#include <unistd.h>\n#include "robodyn_host.h"\nnamespace {space} {{}}\n'
    words = ["g++", "-fsyntax-only", "-xc++", "-"]
    subprocess.run(words, input=text, text=True, cwd=out, check=True)


def exported_c(out, *configs):
    words = [f"--config={x}" for x in configs]
    code = main(["export", "--urdf=ur5e", f"--out={out}", *words])
    return None if code else (out / "robodyn_controller.c").read_text()


def sections(file, nodes):
    file.write_text(yaml.safe_dump({x: {"ros__parameters": y} for x, y in nodes.items()}))
    return file


def test_configs_are_named_as_for_the_launch_files(tmp_path, capsys):
    ur = Path(__file__).parents[2] / "config/ur.yaml"
    mine = sections(tmp_path / "mine.yaml", {"/**": {"delay": 0.001}})
    wanted = exported_c(tmp_path / "paths", ur, mine)
    assert wanted and exported_c(tmp_path / "names", f"ur,{mine}") == wanted
    assert exported_c(tmp_path / "reversed", mine, "ur") not in (None, wanted)
    assert not exported_c(tmp_path / "typo", "urr") and "'ur'" in capsys.readouterr().err


def test_the_sections_of_other_nodes_are_left_out(tmp_path):
    ours = {"/**/robodyn_controller": {"payload.mass": 1.0}, "/**": {"delay": 0.001}}
    others = {
        "controller_manager": {"update_rate": 1000},
        "/**/arm_controller": {"type": "arm/Controller"},
        "/**/joint_trajectory_controller": {"joints": ["elbow_joint"]},
    }
    wanted = exported_c(tmp_path / "a", "ur", sections(tmp_path / "a.yaml", ours))
    both = sections(tmp_path / "b.yaml", ours | others)
    assert wanted and exported_c(tmp_path / "b", "ur", both) == wanted


@pytest.mark.parametrize("form", ["/**/{}", "/{}/**", "/**/{}/robodyn_controller", "{}"])
def test_the_parameters_of_two_arms_are_not_mixed(tmp_path, capsys, form):
    arms = {form.format("left"): {"payload.mass": 1.0}, form.format("right"): {"delay": 0.001}}
    assert not exported_c(tmp_path / "c", "ur", sections(tmp_path / "two.yaml", arms))
    assert "keep one controller's" in capsys.readouterr().err


@pytest.mark.parametrize(("output", "flag"), [("position_array", 1), ("float64_array", 0)])
def test_it_says_if_the_step_gives_positions(tmp_path, capsys, output, flag):
    assert export(tmp_path / "c", VALUES | {"output": output}) == 0
    assert ("gives positions" in capsys.readouterr().out) == flag
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include <stdlib.h>\n#include "c/robodyn_controller.h"\n'
        "int main(void) { void *c = malloc(robodyn_size()); double q = 0.25, v = 0, command;"
        "robodyn_init(c); robodyn_step(c, 0, &q, &v, &command);"
        'printf("%d %d", ROBODYN_COMMANDS_POSITIONS, command == q); return 0; }\n'
    )
    subprocess.run(["gcc", "main.c", "c/robodyn_controller.c", "-lm"], cwd=tmp_path, check=True)
    assert subprocess.check_output(tmp_path / "a.out").decode() == f"{flag} {flag}"


def test_it_names_the_joints_whose_positions_it_assumes(tmp_path, capsys):
    values = {"urdf": "two_link", "robot_adds_gravity": False}
    assert export(tmp_path / "all", values) == 0 and "Not driven" not in capsys.readouterr().out
    first, second = rd.load("two_link").joint_names
    assert export(tmp_path / "one", values | {"joints": [second]}) == 0
    assert f"at zero or their nearest limit: {first}.\n" in capsys.readouterr().out


def test_without_a_robot_it_names_the_option(tmp_path, capsys):
    assert main(["export", "--config=ur", f"--out={tmp_path}"]) == 1
    assert "--urdf" in capsys.readouterr().err
