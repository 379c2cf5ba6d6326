"""check, init, excite and the demo, among obstacles."""

import json
import re
import shutil

import numpy as np
import pytest
import yaml
from cell import FLOOR, parameters
from extras import needs

import robodyn_ros as rd
from benchmarks import meshed
from robodyn_ros.cli import demo
from robodyn_ros.cli.main import main
from robodyn_ros.logs.reading import read_log
from robodyn_ros.ros import NoRosError

LOW = [0, -0.9, 1.5, -2.2, -1.57, 0]  # of a UR5, with its tool near the floor


def initialised(folder, urdf):
    """What `robodyn init` sets, for any node."""
    path = folder / "arm.yaml"
    assert main(["init", urdf, "--out", str(path)]) == 0
    sections = yaml.safe_load(path.read_text()).values()
    return {k: x for each in sections for k, x in each["ros__parameters"].items()}


def config(folder, values):
    (path := folder / "arm.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}))
    return str(path)


def excited(folder, start, *options):
    words = ["--seconds", "10", "--force", "--out", f"{folder}/e.csv", "--start", *map(str, start)]
    assert main(["excite", *words, *options]) == 0
    return read_log(folder / "e.csv").states.position


def test_check_reports_the_cover(capsys):
    assert main(["check", "ur5e", "--json"]) == 0
    cover = json.loads(capsys.readouterr().out)["cover"]
    sizes = sum(link["capsules"] for link in cover["links"]), len(cover["pairs"])
    assert "{} capsules, {} pairs".format(*sizes) in repr(rd.Scene(rd.load("ur5e")))
    assert main(["check", "ur5e"]) == 0
    assert re.search(r"Covered link +Capsules\n(.*\n)*forearm_link +\d", capsys.readouterr().out)


@needs("trimesh")
def test_check_and_init_name_a_missing_mesh_and_go_on(shared_robots, tmp_path, capsys):
    shutil.copytree(meshed.FOLDER, tmp_path / "copy")
    next(tmp_path.rglob("forearm.stl")).unlink()
    urdf, out = str(next(tmp_path.rglob("ur5_robot.urdf"))), tmp_path / "arm.yaml"
    assert main(["check", urdf]) == main(["init", urdf, "--out", str(out)]) == 0
    assert re.search(
        r"No cover.*forearm\.stl(.|\n)*left off.*forearm\.stl", capsys.readouterr().out
    )
    assert not re.search(r"^ *clearance", out.read_text(), re.M)


@pytest.mark.parametrize("name", ["panda", "ur5e", "two_link"])
def test_init_writes_a_floor_and_self_collision_and_starts_clear_of_both(tmp_path, name):
    values = initialised(tmp_path, name)
    floor = values["clearance.planes"]
    assert values["clearance.self_collision"] is True
    assert floor == FLOOR or (name == "two_link" and floor[2] < 0)  # whose rods lie in that plane
    assert rd.Scene(rd.load(name), planes=floor).distance(values["initial_positions"]) > 0


@needs("coal", "trimesh")
def test_excite_keeps_the_meshes_off_the_floor(shared_robots, tmp_path):
    urdf, coal = str(meshed.files("ur5")[0]), meshed.Coal("ur5", planes=[FLOOR])
    plain = excited(tmp_path, LOW, "--urdf", urdf)
    assert any(map(coal.collides, plain))
    values = {"urdf": urdf} | parameters(planes=FLOOR, self_collision=True, exempt_tool=True)
    kept = excited(tmp_path, LOW, "--config", config(tmp_path, values))
    assert not any(map(coal.collides, kept)) and np.ptp(kept, axis=0).min() > 0.15


def test_excite_refuses_a_start_inside_the_margin(tmp_path, capsys):
    values = {"urdf": "panda"} | parameters(spheres=[0.3, 0, 0.5, 0.1])
    assert main(["excite", "--config", config(tmp_path, values), "--out", f"{tmp_path}/e.csv"]) == 1
    assert "spheres[0] are inside their clearance" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_the_demo_is_refused_and_then_slides(monkeypatch, tmp_path, capsys, name):
    def refuse():
        raise NoRosError("ROS 2 is not usable here")

    monkeypatch.setattr(demo, "require_ros", refuse)
    assert main(["demo", "avoid", "--urdf", name, "--out", str(tmp_path)]) == 0
    output = capsys.readouterr().out
    least, miss = map(float, re.findall(r"(?:keeps|ends) (\S+) mm", output))
    assert "and boxes[0] would come nearer" in output and 10 < least < 14 and miss < 0.1


@needs("trimesh")
def test_init_starts_where_each_joint_has_room_for_a_first_move(shared_robots, tmp_path):
    urdf = str(meshed.files("panda")[0])
    values = initialised(tmp_path, urdf)
    start = np.array(values.pop("initial_positions"))
    with pytest.warns(rd.RobodynWarning, match="finger"):
        controller = rd.Controller(urdf, values | {"robot_adds_gravity": True})
    controller.step(0.0, start, 0 * start)
    for change in 0.1 * np.vstack([np.eye(7), -np.eye(7)]):
        controller.move(start + change, 2.0)
        assert controller.moving
