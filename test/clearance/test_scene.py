"""rd.Scene beside coal on the meshes, and beside closed forms."""

import pickle
import re
import shutil
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from extras import needs

import robodyn_ros as rd
from benchmarks import meshed
from robodyn_ros.description import BUNDLED, urdf_text

pytestmark = needs("coal", "trimesh")


def on_a_slide(collision):
    """One link, which slides along x."""
    return rd.load(
        '<robot name="r"><link name="base"/><link name="cart"><inertial><mass value="1"/>'
        f'<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>{collision}</link>'
        '<joint name="j" type="prismatic"><parent link="base"/><child link="cart"/>'
        '<limit lower="-2" upper="2" effort="1" velocity="1"/></joint></robot>'
    )


def shape(geometry):
    return f"<collision><geometry>{geometry}</geometry></collision>"


@pytest.mark.parametrize("srdf", [True, False])
@pytest.mark.parametrize("arm", meshed.FILES)
def test_no_collision_is_missed_and_most_free_poses_are_free(shared_robots, arm, srdf):
    robot, scene = meshed.scene_of(arm, srdf, **meshed.CELL)
    q, coal = meshed.random_poses(robot, 2000), meshed.Coal(arm, srdf, **meshed.CELL)
    collides, free = np.array([*map(coal.collides, q)]), scene.distance(q) > 0
    assert 0.2 < collides.mean() < 0.8
    assert not (free & collides).any()
    assert free[~collides].mean() > 0.85


@pytest.mark.parametrize("arm", meshed.FILES)
def test_distances_err_on_the_small_side_and_by_little(shared_robots, arm):
    robot, scene = meshed.scene_of(arm, **meshed.clutter())
    q, coal = meshed.random_poses(robot, 300), meshed.Coal(arm, **meshed.clutter())
    q = q[scene.distance(q) > 0][:40]
    lacking = np.array([*map(coal.distance, q)]) - scene.distance(q)
    assert len(q) > 20 and lacking.min() > 0 and lacking.max() < 0.035


def test_the_bundled_panda_is_covered_as_its_published_meshes_are(shared_robots):
    robot, coal = rd.load("panda"), meshed.Coal("panda", False, **meshed.CELL)
    q = meshed.random_poses(robot, 1000)
    opened = np.c_[q, np.linspace(0, 0.04, len(q))]
    collides = np.array([*map(coal.collides, opened)])
    free = rd.Scene(robot, **meshed.CELL).distance(q) > 0
    assert not (free & collides).any() and free[~collides].mean() > 0.85


@pytest.mark.parametrize(
    ("obstacles", "distance"),
    [
        ({"planes": [[1, 5, 5, -2, 0, 0]]}, 0.6),
        ({"spheres": [((0.3, 0.3, 0.4), 0.2)]}, 0.2),
        ({"spheres": [0.3, 0, 0, 0.2]}, -0.3),
        ({"boxes": [1, 0, 0, 0.4, 1, 1, 0, 0, 0]}, 0.4),
        ({"boxes": [1, 0, 0, 0.4, 0.4, 1, 0, 0, np.pi / 4]}, 0.6 - 0.2 * np.sqrt(2)),
        ({"boxes": [0.3, 0, 0, 0.4, 1, 1, 0, 0, 0]}, -0.3),
        ({}, np.inf),
    ],
)
def test_a_ball_has_the_exact_distance(backend, obstacles, distance):
    scene = rd.Scene(on_a_slide(shape('<sphere radius="0.1"/>')), **obstacles)
    assert scene.distance([0.3]) == pytest.approx(distance, abs=1e-7)
    assert scene.nearest([0.3]) == next((("cart", f"{kind}[0]") for kind in obstacles), None)


def test_a_capsule_has_coals_distance_from_any_box():
    import coal

    cover = '<cover version="1"><capsule from="0 0 -0.3" to="0 0 0.3" radius="0.05"/></cover>'
    scene, random, apart = rd.Scene(on_a_slide(cover)), np.random.default_rng(0), 0
    for box in random.uniform([-0.5] * 3 + [0.01] * 3 + [-3] * 3, [0.5] * 6 + [3] * 3, (300, 9)):
        ((solid, X),) = meshed.coal_obstacles([], [box], [])
        pair = coal.Capsule(0.05, 0.6), coal.Transform3s(), solid, coal.Transform3s(X)
        wanted = coal.distance(*pair, coal.DistanceRequest(), coal.DistanceResult())
        found, apart = scene.with_obstacles(boxes=box).distance([0.0]), apart + (wanted > 0)
        assert found == pytest.approx(wanted, abs=1e-5) if wanted > 0 else found < 0
    assert 100 < apart < 290


@pytest.mark.parametrize(
    ("geometry", "support"),
    [
        ('<box size="0.2 0.4 0.1"/>', lambda n: np.abs(n) @ [0.1, 0.2, 0.05]),
        (
            '<cylinder radius="0.1" length="0.3"/>',
            lambda n: 0.1 * np.hypot(*n[:2]) + 0.15 * abs(n[2]),
        ),
    ],
)
def test_a_primitive_is_inside_its_cover(geometry, support):
    scene = rd.Scene(on_a_slide(shape(geometry)))
    for n in [*np.eye(3), *np.random.default_rng(0).normal(size=(100, 3))]:
        n = n / np.linalg.norm(n)
        extent = 1 - scene.with_obstacles(planes=[*n, *-n]).distance([0.0])
        assert support(n) <= extent < support(n) + 0.025


def test_obstacles_change_without_compiling(monkeypatch):
    robot, home = rd.load("panda"), BUNDLED["panda"].home
    scene, tool = rd.Scene(robot), robot.frame(BUNDLED["panda"].tool_frame).pose(home)[:3, 3]
    before = scene.distance(home)
    monkeypatch.setattr("robodyn_ros.robot.kernels.Kernel", None)
    crowded = scene.with_obstacles(spheres=[[5, 5, 5, 0.1]] * 99 + [[*tool, 0.01]])
    assert crowded.distance(home) < 0 < before == scene.distance(home)
    assert crowded.nearest(home)[1] == "spheres[99]"


def test_a_batch_and_a_pickled_scene_give_the_same():
    robot = rd.load("ur5e")
    scene, q = rd.Scene(robot, **meshed.CELL), meshed.random_poses(robot, 500)
    assert np.array_equal(scene.distance(q), [*map(scene.distance, q)])
    assert pickle.loads(pickle.dumps(scene)).nearest(q) == [*map(scene.nearest, q)]


def test_spheres_on_a_tool_count():
    robot, home, link = rd.load("panda"), BUNDLED["panda"].home, BUNDLED["panda"].tool_frame
    tip = robot.frame(link).pose(home) @ [0, 0, 0.3, 1]
    given = {"planes": [0, 0, 0, 0, 0, 1], "tool_spheres": {link: [0, 0, 0.3, 0.17]}}
    scene = rd.Scene(robot, self_collision=False, **given)
    assert scene.distance(home) == pytest.approx(tip[2] - 0.17)
    assert scene.nearest(home) == (link, "planes[0]")


def test_a_missing_mesh_is_an_error_that_names_it(shared_robots, tmp_path):
    shutil.copytree(meshed.FOLDER, tmp_path / "copy")
    next(tmp_path.rglob("forearm.stl")).unlink()
    robot = rd.load(next(tmp_path.rglob("ur5_robot.urdf")))
    with pytest.raises(rd.DescriptionError, match=r"forearm\.stl' of link 'forearm_link' is not f"):
        rd.Scene(robot)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"planes": [0, 0, 0, 0, 0, 0]}, r"normal of planes\[0\] is zero"),
        ({"boxes": [0] * 10}, r"boxes\[1\] needs 9 numbers"),
        ({"spheres": [0, 0, 0, -1]}, "must not be negative"),
        ({"spheres": [0, 0, np.nan, 1]}, "must be finite"),
        ({"tool_spheres": {"hand": []}}, "panda_hand"),
        ({"srdf": '<robot><disable_collisions link1="a" link2="b"/></robot>'}, "none of its pairs"),
    ],
)
def test_bad_input_is_named(given, words):
    with pytest.raises(rd.RobodynError, match=words):
        rd.Scene(rd.load("panda"), **given)


@pytest.mark.parametrize("text", ["", "hello", "<launch/>", "<mujoco/>", None])
def test_what_is_no_srdf_is_refused_as_such(tmp_path, text):
    path = tmp_path / "arm.srdf"
    path.mkdir() if text is None else path.write_text(text)
    with pytest.raises(rd.DescriptionError, match=r"arm\.srdf.*expected an SRDF"):
        rd.Scene(rd.load("panda"), path)


def test_a_bare_link_is_named_though_it_is_fixed_to_a_covered_one():
    text = re.sub(r"(?s)(name=\"palm\">.*?)<cover.*?</cover>", r"\1", urdf_text("ur5e_gripper"))
    with pytest.warns(rd.RobodynWarning, match="are not checked: palm$"):
        rd.Scene(rd.load(text))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", BUNDLED)
def test_no_link_of_a_bundled_robot_is_bare(name):
    assert "capsules" in repr(rd.Scene(rd.load(name), self_collision=False))


@pytest.mark.parametrize("link", ["palm", "finger_link", "other_finger_link"])
def test_the_bundled_gripper_is_inside_its_cover(link):
    robot, q = rd.load("ur5e_gripper"), [*BUNDLED["ur5e_gripper"].home[:6], 0.04]
    visual = ElementTree.fromstring(urdf_text("ur5e_gripper")).find(f"link[@name='{link}']/visual")
    centre = np.array(visual.find("origin").get("xyz").split(), float)
    size = np.array(visual.find("geometry/box").get("size").split(), float)
    scene, X = rd.Scene(robot, self_collision=False), robot.frame(link).pose(q)
    for shares in product([-0.5, 0, 0.5], repeat=3):
        point = X @ [*centre + size * shares, 1]
        assert scene.with_obstacles(spheres=[*point[:3], 0]).distance(q) < 0


def test_a_robot_without_geometry_is_refused():
    with pytest.raises(rd.ModelError, match="no moving link"):
        rd.Scene(on_a_slide(""))


@pytest.mark.parametrize(("arm", "link"), [("panda", "panda_hand"), ("ur5", "tool0")])
def test_ik_finds_a_free_solution_where_there_is_one(shared_robots, arm, link):
    robot, scene = meshed.scene_of(arm, **meshed.CELL)
    tool, q = robot.frame(link), meshed.random_poses(robot, 800)
    poses, coal = tool.pose(q[scene.distance(q) > 0.005][:200]), meshed.Coal(arm, **meshed.CELL)
    assert sum(map(coal.collides, tool.ik(poses).q)) > 5
    found = tool.ik(poses, scene=scene)
    assert found.converged.mean() > 0.95
    assert not any(map(coal.collides, found.q[found.converged]))
    assert np.abs(tool.pose(found.q) - poses)[found.converged].max() < 1e-4
    assert not tool.ik([0.4, 0.0, -0.1], scene=scene).converged


def with_rods(*joints):
    """Each joint carries a rod along x."""
    return rd.load(
        '<robot name="r"><link name="l0"/>'
        + "".join(
            f'<link name="l{k}"><cover version="1"><capsule from="0.05 0 0" to="{length} 0 0" '
            f'radius="0.02"/></cover></link><joint name="j{k}" type="{kind}"><parent '
            f'link="l{parent}"/><child link="l{k}"/><origin xyz="{x} 0 0"/><axis xyz="0 0 1"/>'
            f'<limit lower="{-most}" upper="{most}" effort="1" velocity="1"/>{more}</joint>'
            for k, (parent, kind, x, length, most, more) in enumerate(joints, 1)
        )
        + "</robot>"
    )


@pytest.mark.parametrize(("travel", "distance"), [(0.5, -0.04), (0.05, np.inf)])
def test_two_slides_are_fingers_only_if_their_stroke_is_short(travel, distance):
    slide = 1, "prismatic", 2.0, 0.1, travel, ""
    robot = with_rods((0, "revolute", 0, 0.1, 3, ""), slide, slide)
    assert rd.Scene(robot).distance([0, 0, 0]) == pytest.approx(distance)


def test_long_links_that_one_joint_drives_are_checked_against_each_other():
    distances = []
    for more in "", '<mimic joint="j1"/>':
        first, *rest = ((k, "revolute", 0.3, 0.25 + 0.25 * (k == 2), 3) for k in range(3))
        robot = with_rods((*first, ""), *((*x, more) for x in rest))
        distances.append(rd.Scene(robot).distance([2.2] * robot.nq))
    assert distances[0] < 0 and distances[1] == pytest.approx(distances[0])
