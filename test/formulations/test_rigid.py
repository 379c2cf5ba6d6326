import numpy as np
import pytest
from description.samples import chain
from oracle import Oracle, assert_close, random_state

import robodyn_ros as rd

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")

LAGRANGIAN = ["lagrangian", "recursive_lagrangian"]
FOR_TREES = ["aba", "crba", "operator", *LAGRANGIAN, "baraff", "divide_and_conquer"]
ALL = [*FOR_TREES, "constraint_force"]


def assert_agrees(robot, oracle, name):
    formulation, random = robot.formulation(name), np.random.default_rng(0)
    for _ in range(3):
        q, v, x = random_state(robot, random)
        tau = oracle.inverse_dynamics(q, v, x)
        assert_close(formulation.forward_dynamics(q, v, tau), x, 1e-7)
        if name in FOR_TREES[:5]:
            assert_close(formulation.inverse_dynamics(q, v, x), tau, 1e-9)


@pytest.mark.parametrize("arm", ["ur5e", "iiwa14", "kinova_gen3", "so101", "panda", "trossen_wxai"])
def test_each_agrees_with_pinocchio_on_the_arms(shared_robots, monkeypatch, arm):
    if arm != "ur5e":  # the same graphs, without the time that compiling takes
        monkeypatch.setenv("ROBODYN_BACKEND", "python")
    text = (shared_robots / f"{arm}.urdf").read_text()
    robot = rd.load(text)
    oracle = Oracle(text, robot.joint_names)
    for name in FOR_TREES if arm in ("panda", "trossen_wxai") else ALL:  # two fingers
        assert_agrees(robot, oracle, name)


@pytest.mark.parametrize("floating", [False, True])
def test_those_for_trees_agree_on_a_quadruped_with_armature(shared_robots, monkeypatch, floating):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")
    text = (shared_robots / "solo12.urdf").read_text()
    robot = rd.load(text, floating_base=floating).with_armature(0.01)
    oracle = Oracle(text, robot.joint_names, floating)
    oracle.model.armature[-12:] = 0.01
    for name in FOR_TREES:
        if not (floating and name in LAGRANGIAN):
            assert_agrees(robot, oracle, name)


@pytest.mark.parametrize(
    "kinds", [["prismatic"], ["revolute", "prismatic", "revolute", "prismatic"]]
)
def test_slides_and_armature(monkeypatch, kinds):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")
    text = chain(*[""] * len(kinds), kinds=kinds)
    robot = rd.load(text).with_armature(0.3)
    oracle = Oracle(text, robot.joint_names)
    oracle.model.armature[:] = 0.3
    for name in ALL:
        assert_agrees(robot, oracle, name)


def test_the_lagrangian_gives_m_c_and_g():
    robot = rd.load(chain("", '<mimic joint="j0" multiplier="-0.5"/>', ""))
    q, v, _ = random_state(robot, np.random.default_rng(0))
    wanted = robot.mass_matrix(q), robot.coriolis_matrix(q, v), robot.gravity_torque(q)
    for ours, theirs in zip(robot.formulation("lagrangian").terms(q, v), wanted, strict=True):
        assert_close(ours, theirs)


@pytest.mark.parametrize(
    ("name", "source", "options", "cause"),
    [
        ("constraint_force", "five_bar", {}, "closed loops"),
        ("baraff", "two_link", {}, "joint 'joint1' is singular"),
        ("lagrangian", "ur5e", {"floating_base": True}, "one is floating"),
        ("lagrangian", chain(*[""] * 17), {}, "chain of 16"),
        (
            "constraint_force",
            chain("", "").replace('parent link="l1"', 'parent link="l0"'),
            {},
            "branch",
        ),
        ("newton", "ur5e", {}, "unknown formulation"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_one_that_cannot_take_a_model_says_why(name, source, options, cause):
    with pytest.raises(rd.RobodynError, match=cause):
        rd.load(source, **options).formulation(name)


def costs(name, sizes, kind="forward_cost"):
    found = [getattr(rd.load(chain(*[""] * n)).formulation(name), kind) for n in sizes]
    return np.array(found, dtype=float).T


@pytest.mark.parametrize("name", ["aba", "operator", "baraff"])
def test_the_recursive_ones_are_linear_in_work_and_in_depth(name):
    for row in costs(name, (4, 8, 16)):
        assert (row[2] - row[1]) / (row[1] - row[0]) == pytest.approx(2, abs=0.25)


@pytest.mark.parametrize("name", ["divide_and_conquer", "constraint_force"])
def test_the_parallel_ones_have_linear_work_and_logarithmic_depth(name):
    work, _, depth = costs(name, (8, 16, 32))
    assert (work[2] - work[1]) / (work[1] - work[0]) < 2.3
    assert 0 < depth[2] - depth[1] <= 1.15 * (depth[1] - depth[0])


def test_the_lagrangians_have_their_published_orders():
    work = costs("recursive_lagrangian", (4, 8, 12), "inverse_cost")[0]
    assert np.diff(work, 2) == 0
    work = costs("lagrangian", range(3, 9), "inverse_cost")[0]
    assert (np.diff(work, 4) > 0).all() and np.diff(work, 5) == 0


def test_rnea_crba_and_aba_are_the_identities_of_the_operators(shared_robots):
    robot = rd.load(shared_robots / "solo12.urdf", floating_base=True)
    q, v, a = random_state(robot, np.random.default_rng(0))
    H, phi, inertia, psi, P, D, K, c, p = robot.spatial_operators(q, v)
    M, one = robot.mass_matrix(q), np.eye(robot.nv)
    assert_close(H @ phi @ inertia @ phi.T @ H.T, M)
    tau = H @ phi @ (inertia @ phi.T @ (H.T @ a + c) + p)
    assert_close(tau, robot.inverse_dynamics(q, v, a))
    assert_close(H @ P @ H.T, D)
    assert_close((one + H @ phi @ K) @ D @ (one + H @ phi @ K).T, M)
    inverse = (one - H @ psi @ K).T @ np.linalg.inv(D) @ (one - H @ psi @ K)
    assert_close(inverse @ M, one)
    bias = H @ phi @ (inertia @ phi.T @ c + p)
    assert_close(inverse @ (tau - bias), robot.forward_dynamics(q, v, tau))
