"""IK for several frames. Pinocchio gives the errors, and SciPy tries to improve on each optimum."""

import numpy as np
import pinocchio as pin
import pytest
from description.samples import chain
from oracle import Oracle, random_state
from scipy.optimize import least_squares, minimize

import robodyn_ros as rd
from robodyn_ros.description import urdf_text

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")

HANDS = ["left_gripper", "right_gripper"]
LIMBS = [f"{s}_{end}_link" for s in ("left", "right") for end in ("wrist_yaw", "ankle_roll")]


def load_both(source, floating_base=False):
    robot = rd.load(source, floating_base=floating_base)
    return robot, Oracle(urdf_text(source), robot.joint_names, floating_base)


def error(oracle, q, link, target):
    X = oracle.pose(q, link)
    if np.shape(target) == (3,):
        return target - X[:3, 3]
    return np.r_[target[:3, 3] - X[:3, 3], pin.log3(target[:3, :3] @ X[:3, :3].T)]


def errors(oracle, q, targets, weights=None):
    weights = weights or {}
    return np.concatenate([weights.get(k, 1) * error(oracle, q, k, X) for k, X in targets.items()])


def inside(robot, q):
    return (robot.lower <= q).all() and (q <= robot.upper).all()


@pytest.mark.parametrize(
    ("name", "floating_base", "links"), [("baxter", False, HANDS), ("g1_29dof", True, LIMBS)]
)
def test_reachable_targets(shared_robots, name, floating_base, links):
    robot, oracle = load_both(shared_robots / f"{name}.urdf", floating_base)
    random = np.random.default_rng(0)
    goals = [random_state(robot, random)[0] for _ in range(40)]
    targets = {link: np.array([oracle.pose(q, link) for q in goals]) for link in links}
    targets[links[0]] = targets[links[0]][:, :3, 3]
    found = robot.ik(targets)
    assert found.converged.all()
    for k, q in enumerate(found.q):
        row = {link: X[k] for link, X in targets.items()}
        assert inside(robot, q)
        assert np.abs(errors(oracle, q, row)).max() < 1e-5
        assert (robot.ik(row).q == q).all()
    near = robot.integrate(goals, 0.01 * random.normal(size=(40, robot.nv)))
    tracked = robot.ik(targets, seed=near, restarts=False)
    assert tracked.converged.all()
    assert np.median(np.abs(robot.difference(near, tracked.q)).max(axis=1)) < 0.05


def test_each_form_of_a_target(backend):
    robot, oracle = load_both("ur5e")
    goal = np.full(6, 0.7)
    X = oracle.pose(goal, "tool0")
    for target in X, X.tolist(), pin.SE3ToXYZQUAT(pin.SE3(X)):
        found = robot.ik({"tool0": target}, goal + 0.2)
        assert found.converged is True
        assert found.q == pytest.approx(goal, abs=1e-4)


@pytest.mark.parametrize("weight", [1.0, 0.03, 30.0, np.array([1, 2, 3, 0.1, 0, 0.5])])
def test_conflicting_targets_get_the_weighted_optimum(weight):
    robot, oracle = load_both("panda")
    random = np.random.default_rng(1)
    weights = {"panda_hand_tcp": weight}
    for _ in range(5):
        one, other = (random_state(robot, random)[0] for _ in range(2))
        targets = {
            "panda_hand_tcp": oracle.pose(one, "panda_hand_tcp"),
            "panda_link4": oracle.pose(other, "panda_link4")[:3, 3] * 1.5,
        }

        def left(q, targets=targets):
            return errors(oracle, q, targets, weights)

        found = robot.ik(targets, one, weights=weights, restarts=False)
        best = least_squares(left, found.q, bounds=(robot.lower - 1e-12, robot.upper + 1e-12))
        assert not found.converged and inside(robot, found.q)
        assert 0.5 * left(found.q) @ left(found.q) < best.cost * (1 + 1e-6)
        plain = errors(oracle, found.q, targets, {"panda_hand_tcp": np.asarray(weight) > 0})
        hand, turn, elbow = np.linalg.norm(plain.reshape(3, 3), axis=1)
        assert (found.position_error, found.rotation_error) == pytest.approx(
            (max(hand, elbow), turn)
        )


def test_an_arm_that_cannot_reach_leaves_the_other_exact(shared_robots):
    robot, oracle = load_both(shared_robots / "baxter.urdf")
    X = oracle.pose(robot.neutral + 0.3, HANDS[1])
    targets = {HANDS[0]: [3.0, 1.0, 0.0], HANDS[1]: X}
    found = robot.ik(targets, posture=robot.neutral, weights={HANDS[1]: 0.01})
    assert not found.converged and found.position_error > 1
    assert np.abs(error(oracle, found.q, HANDS[1], X)).max() < 1e-5


def test_a_weight_of_zero_frees_an_axis():
    robot, oracle = load_both("two_link")
    X = oracle.pose(np.array([0.4, 0.9]), "tool")
    X[2, 3], X[:3, :3] = 5.0, np.eye(3)
    found = robot.ik({"tool": X}, [0.1, 0.5], weights={"tool": [[1, 1, 0, 0, 0, 0], [1] * 6]})
    assert found.converged.tolist() == [True, False]
    assert found.q[0] == pytest.approx([0.4, 0.9], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "floating_base", "links"),
    [("iiwa14", False, ["iiwa_link_7"]), ("baxter", False, HANDS), ("g1_29dof", True, LIMBS)],
)
def test_the_posture_is_as_near_as_the_targets_allow(shared_robots, name, floating_base, links):
    robot, oracle = load_both(shared_robots / f"{name}.urdf", floating_base)
    random, base = np.random.default_rng(2), 6 * floating_base
    for _ in range(1 if floating_base else 4):
        goal, posture = (random_state(robot, random)[0] for _ in range(2))
        targets = {link: oracle.pose(goal, link) for link in links}
        found = robot.ik(targets, goal, posture=posture)
        assert found.converged and inside(robot, found.q)
        assert np.abs(errors(oracle, found.q, targets)).max() < 1e-5

        def distance(v, q=found.q, posture=posture):
            return np.sum((robot.integrate(q, v) - posture)[base + floating_base :] ** 2)

        def left(v, q=found.q, targets=targets):
            return errors(oracle, robot.integrate(q, v), targets)

        room = [np.clip(x - found.q, -0.1, 0.1)[-robot.nv :] for x in (robot.lower, robot.upper)]
        ties = {"type": "eq", "fun": left}
        best = minimize(distance, np.zeros(robot.nv), bounds=np.transpose(room), constraints=ties)
        assert best.success
        assert distance(np.zeros(robot.nv)) < best.fun + 1e-4


def test_joints_that_move_no_target_keep_the_seed_or_take_the_posture():
    robot, oracle = load_both("ur5e")
    targets = {"forearm_link": oracle.pose(np.full(6, 0.5), "forearm_link")}
    assert robot.ik(targets, np.full(6, 0.3)).q == pytest.approx([0.5] * 3 + [0.3] * 3, abs=1e-5)
    found = robot.ik(targets, np.full(6, 0.3), posture=[0, 0, 0, 1, 2, 100])
    assert found.q == pytest.approx([0.5, 0.5, 0.5, 1, 2, robot.upper[5]], abs=1e-5)


def test_mimic_joints(shared_robots):
    robot, oracle = load_both(shared_robots / "kinova_gen3_2f85.urdf")
    goal, link = random_state(robot, np.random.default_rng(3))[0], robot.link_names[-1]
    targets = {name: oracle.pose(goal, name) for name in (robot.link_names[7], link)}
    found = robot.ik(targets)
    assert found.converged and np.abs(errors(oracle, found.q, targets)).max() < 1e-5


def test_a_five_bar_stays_closed_in_and_out_of_reach():
    robot, oracle = load_both("five_bar")
    random = np.random.default_rng(4)
    for goal in robot.assemble(random.uniform(-0.4, 0.4, (10, 4)))[0]:
        point = oracle.pose(goal, "tool")[:3, 3]
        for target, reachable in (point, True), (point + 5 * random.normal(size=3), False):
            found = robot.ik({"tool": target}, robot.neutral)
            tool, other = (oracle.pose(found.q, link)[:3, 3] for link in ("tool", "right_end"))
            assert found.converged == reachable
            assert np.abs(tool - other).max() < 1e-9
            assert found.position_error == pytest.approx(np.linalg.norm(target - tool), abs=1e-12)
            assert found.position_error <= np.linalg.norm(target - point) + 1e-5


def test_a_four_bar_comes_as_near_as_its_one_freedom_allows():
    robot, oracle = load_both("four_bar")
    path = [robot.neutral]
    for angle in np.linspace(0, 2 * np.pi, 500):
        path.append(robot.assemble([angle, *path[-1][1:]], fixed=["crank_joint"])[0])
    points = np.array([oracle.pose(q, "coupler_end")[:3, 3] for q in path])
    target = points[100] + [0.02, 0.0, 0.03]
    found = robot.ik({"coupler_end": target}, path[90], restarts=False)
    nearest = np.linalg.norm(points - target, axis=1).min()
    assert robot.closure_errors(found.q) < 1e-9
    assert nearest - 1e-3 < found.position_error < nearest + 1e-9


def test_a_loop_in_space_keeps_its_limits_and_uses_its_freedom_for_the_posture():
    text = chain(*[""] * 9)
    tree, oracle = load_both(text)
    start = np.full(9, 0.3)
    robot = tree.with_frame("anchor", "l0", oracle.pose(start, "l9"))
    robot = robot.with_closure("point", "l9", "anchor")
    goal = robot.assemble(start + 0.2 * np.sin(np.arange(9)))[0]
    targets, posture = {"l5": oracle.pose(goal, "l5")[:3, 3]}, np.full(9, 3.0)

    def left(q):
        return errors(oracle, q, targets | {"l9": oracle.pose(start, "l9")[:3, 3]})

    def distance(q):
        return np.sum((q - posture) ** 2)

    found = robot.ik(targets, start, posture=posture)
    assert found.converged and inside(robot, found.q) and (found.q == robot.upper).any()
    assert np.abs(left(found.q)[3:]).max() < 1e-9
    bounds = np.transpose([robot.lower, robot.upper])
    best = minimize(distance, found.q, bounds=bounds, constraints={"type": "eq", "fun": left})
    assert distance(found.q) < best.fun + 1e-4


def test_a_loop_that_cannot_close_does_not_converge():
    robot = rd.load("two_link").with_frame("far", rd.load("two_link").link_names[0], [5, 0, 0])
    found = robot.with_closure("point", "tool", "far").ik({"tool": [2, 0, 0]}, max_steps=50)
    assert not found.converged and found.position_error == pytest.approx(3, abs=1e-3)


@pytest.mark.parametrize(
    ("targets", "options", "words"),
    [
        (np.eye(4), {}, "must map the names"),
        ({}, {}, "must map the names"),
        ({"tool": np.eye(4)}, {}, "Did you mean 'tool0'"),
        ({"base_link": np.eye(4)}, {}, "no joint moves 'base_link'"),
        ({"tool0": np.ones(6)}, {}, r"targets\['tool0'\] must be a 4x4 pose"),
        ({"tool0": np.ones((4, 4))}, {}, r"targets\['tool0'\] is not a pose"),
        ({"tool0": [np.eye(4), np.ones((4, 4))]}, {}, "is not a pose"),
        ({"tool0": [0, np.nan, 0]}, {}, r"targets\['tool0'\]\[1\] is nan"),
        ({"tool0": np.ones((2, 3))}, {"seed": np.ones((3, 6))}, "seed has 3 rows"),
        ({"tool0": np.ones(3)}, {"posture": np.ones(5)}, "posture must have shape"),
        ({"tool0": np.ones(3)}, {"weights": [1.0]}, "weights must map"),
        ({"tool0": np.ones(3)}, {"weights": {"flange": 1}}, "unknown target 'flange'"),
        ({"tool0": np.ones(3)}, {"weights": {"tool0": -1}}, "negative"),
        ({"tool0": np.ones(3)}, {"weights": {"tool0": 0}}, "all weights are zero"),
        ({"tool0": np.ones(3)}, {"weights": {"tool0": np.ones(6)}}, r"shape \(3,\)"),
        ({"tool0": np.ones(3)}, {"tolerance": 0}, "tolerance must be positive"),
    ],
)
def test_bad_arguments(targets, options, words):
    with pytest.raises(rd.ArgumentError, match=words):
        rd.load("ur5e").ik(targets, **options)


def test_a_chain_that_would_take_minutes_to_compile_is_refused():
    with pytest.raises(rd.ModelError, match=r"101 joints move 'l101' .* at most 100"):
        rd.load(chain(*[""] * 101)).ik({"l101": np.eye(4)})
