import numpy as np
import pytest
from description.samples import load, pose, torque
from oracle import Oracle, assert_close

from robodyn_ros.description import BUNDLED, urdf_text
from robodyn_ros.model import configuration


def states(count):
    return np.random.default_rng(0).uniform(-2, 2, size=(5, 3, count))


@pytest.mark.parametrize("name", ["panda", "ur5e", "two_link"])
def test_home_is_a_working_pose(name):
    model, home = load(name), np.array(BUNDLED[name].home)
    lower, upper = configuration.position_limits(model)
    assert min(*(home - lower), *(upper - home)) > 0.9
    jacobian = Oracle(urdf_text(name), model.joint_names).jacobian(home, BUNDLED[name].tool_frame)
    assert np.linalg.cond(jacobian) < 12


def test_two_link_is_two_uniform_rods():
    model = load("two_link")
    assert model.joint_names == ("joint1", "joint2")
    assert_close(pose(model, [0, np.pi / 2], "tool")[:3, 3], [1, 1, 0], 1e-15)
    assert_close(torque(model, [0, 0], a=[1, 0]), [8 / 3, 5 / 6], 1e-15)


def test_panda_is_the_published_one_without_its_fingers(shared_robots):
    text = (
        (shared_robots / "panda.urdf").read_text().replace('<mass value="0.015"', '<mass value="0"')
    )
    for moment in ("2.3749999999999997e-06", "7.5e-07"):
        text = text.replace(moment, "0")
    ours, theirs = load("panda"), load(text, locked={"panda_finger_joint1": 0})
    assert_same_geometry(ours, theirs, 1e-14)
    for q, v, a in states(7):
        assert_close(torque(ours, q, v, a), torque(theirs, q, v, a), 1e-14)


def test_ur5e_is_the_makers_own(shared_robots, monkeypatch):
    monkeypatch.delenv("AMENT_PREFIX_PATH", raising=False)
    path = shared_robots / "xacro/ur_description/urdf/ur.urdf.xacro"
    ours, theirs = load("ur5e"), load(path, xacro_args={"name": "ur5e", "ur_type": "ur5e"})
    assert_same_geometry(ours, theirs, 1e-9)  # their right angles have nine decimals
    for q, v, a in states(6):
        assert_close(torque(ours, q, v, a), torque(theirs, q, v, a), 1e-8)


def test_ur5e_has_the_geometry_of_the_older_description(shared_robots):
    assert_same_geometry(load("ur5e"), load(shared_robots / "ur5e.urdf"), 1e-9)


def assert_same_geometry(ours, theirs, tolerance):
    assert [(b.name, b.limits) for b in ours.bodies] == [(b.name, b.limits) for b in theirs.bodies]
    for q, _, _ in states(ours.nq):
        for link in ours.links:
            assert_close(pose(ours, q, link.name), pose(theirs, q, link.name), tolerance)
