"""What a whole-body controller and an MPC ask for, against Pinocchio."""

import pickle

import numpy as np
import pinocchio as pin
import pytest
from description.samples import chain, forest
from oracle import Oracle, assert_close, random_state

import robodyn_ros as rd

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")

CASES = [("ur5e", False), ("kinova_gen3_2f85", False), ("solo12", True), ("g1_29dof", True)]


def load_both(folder, name, floating_base):
    path = folder / f"{name}.urdf"
    robot = rd.load(path, floating_base=floating_base)
    return robot, Oracle(path.read_text(encoding="utf-8"), robot.joint_names, floating_base)


def random_states(robot, count=3):
    random = np.random.default_rng(0)
    return [*map(np.array, zip(*(random_state(robot, random) for _ in range(count)), strict=True))]


@pytest.mark.parametrize(("name", "floating_base"), CASES)
def test_centroidal_matrices(shared_robots, backend, name, floating_base):
    robot, oracle = load_both(shared_robots, name, floating_base)
    qs, vs, _ = random_states(robot)
    for q, v, J, A in zip(qs, vs, robot.com_jacobian(qs), robot.momentum_matrix(qs), strict=True):
        state = oracle.model, oracle.data, oracle.q(q)
        assert_close(J, pin.jacobianCenterOfMass(*state) @ oracle.G)
        assert_close(A, pin.computeCentroidalMap(*state) @ oracle.G)
        assert_close(robot.com_jacobian(q), J)
        assert_close(robot.momentum_matrix(q) @ v, robot.momentum(q, v))


def test_a_robot_without_mass_has_no_centroidal_matrices():
    robot = rd.load(chain("").replace('value="1.5"', 'value="0"'))
    for call in robot.com_jacobian, robot.momentum_matrix:
        with pytest.raises(rd.ModelError, match="no centre of mass"):
            call([0.0])


@pytest.mark.parametrize(("name", "floating_base"), CASES)
def test_regressor(shared_robots, name, floating_base):
    robot, oracle = load_both(shared_robots, name, floating_base)
    model, G = oracle.model, oracle.G
    frames = [model.frames[model.getFrameId(name, pin.FrameType.BODY)] for name in robot.link_names]
    joints = [j - 1 for j in dict.fromkeys(f.parentJoint for f in frames) if j]  # in our order
    columns = [10 * j + k for j in joints for k in range(10)]
    parameters = np.concatenate([inertia.toDynamicParameters() for inertia in model.inertias[1:]])
    assert_close(robot.inertial_parameters, parameters[columns])
    states = random_states(robot)
    for q, v, a, Y in zip(*states, robot.regressor(*states), strict=True):
        expected = pin.computeJointTorqueRegressor(model, oracle.data, oracle.q(q), G @ v, G @ a)
        assert_close(Y, G.T @ expected[:, columns])
        assert_close(robot.regressor(q, v, a), Y)


@pytest.mark.parametrize("joints", [3, 50])  # a long chain is computed column by column
def test_the_regressor_follows_payload_and_gravity_but_not_armature(joints):
    robot = rd.load(chain(*[""] * joints))
    robot = robot.with_payload("l2", 2.0, (0.1, 0.2, 0.3)).with_gravity([1, 2, 3])
    q, v, a = random_state(robot, np.random.default_rng(1))
    geared = robot.with_armature(0.5)
    tau = geared.regressor(q, v, a) @ geared.inertial_parameters
    assert_close(tau, robot.inverse_dynamics(q, v, a))


def assert_derivatives(robot, dynamics, links):
    """They are the differences of the inverse and forward dynamics that `dynamics` has."""
    qs, vs, xs = random_states(robot)
    wrenches = dict(zip(links, np.random.default_rng(2).normal(size=(9, 3, 6)), strict=False))
    q, v, x, last = qs[-1], vs[-1], xs[-1], {name: w[-1] for name, w in wrenches.items()}
    for ours, theirs in (
        (robot.inverse_dynamics_derivatives, dynamics.inverse_dynamics),
        (robot.forward_dynamics_derivatives, dynamics.forward_dynamics),
    ):

        def moved(step, theirs=theirs):
            return np.array(
                [
                    theirs(robot.integrate(q, step), v, x, last),
                    theirs(q, v + step, x, last),
                    theirs(q, v, x + step, last),
                ]
            )

        slopes = np.stack([moved(h) - moved(-h) for h in 1e-5 * np.eye(robot.nv)], axis=2) / 2e-5
        found = ours(q, v, x, wrenches=last), ours(qs, vs, xs, wrenches)
        for one, batch, expected in zip(*found, slopes, strict=True):
            assert_close(one, expected, 1e-6)
            assert_close(batch[-1], one)
        assert not np.allclose(ours(q, v, x)[0], slopes[0], atol=1e-3)


@pytest.mark.parametrize(("name", "floating_base"), CASES[:3])
def test_derivatives_under_wrenches(shared_robots, name, floating_base):
    """Pinocchio holds a wrench constant in the link's axes, so its dynamics are differenced."""
    robot, oracle = load_both(shared_robots, name, floating_base)
    assert_derivatives(robot, oracle, robot.link_names[-1::-4][:2])


def test_derivatives_of_a_chain_that_is_computed_column_by_column(monkeypatch):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")  # which is built sooner
    robot = rd.load(text := chain(*[""] * 26))
    assert_derivatives(robot, Oracle(text, robot.joint_names), ["l26", "l7"])


@pytest.mark.parametrize("seed", range(6))
def test_derivatives_on_any_forest_of_any_joints(seed, monkeypatch):
    monkeypatch.setenv("ROBODYN_BACKEND", "python")
    robot = rd.load(forest(7, seed, mimic=seed % 2))
    robot = robot.with_armature({"j0": 0.3}).with_gravity([1, -2, -9])
    assert_derivatives(robot, robot, robot.link_names)


@pytest.mark.parametrize(("name", "floating_base"), CASES[::2])
def test_an_added_frame(shared_robots, name, floating_base):
    plain, oracle = load_both(shared_robots, name, floating_base)
    X = pin.exp6(np.array([0.1, -0.2, 0.3, 0.4, 0.5, -0.6]))
    parent = oracle.model.frames[oracle.model.getFrameId(plain.link_names[-1], pin.FrameType.BODY)]
    added = pin.Frame("tcp", parent.parentJoint, 0, parent.placement * X, pin.FrameType.BODY)
    oracle.model.addFrame(added)
    oracle.data = oracle.model.createData()
    q, v, a = random_state(plain, np.random.default_rng(3))
    push = {"tcp": np.arange(6.0)}
    for pose in X.homogeneous, pin.SE3ToXYZQUAT(X):
        robot = pickle.loads(pickle.dumps(plain.with_frame("tcp", parent=parent.name, pose=pose)))
        assert_close(robot.frame("tcp").pose(q), oracle.pose(q, "tcp"))
        assert_close(robot.frame("tcp").jacobian(q), oracle.jacobian(q, "tcp"))
        assert_close(robot.inverse_dynamics(q, v, a, push), oracle.inverse_dynamics(q, v, a, push))
    assert robot.link_names == (*plain.link_names, "tcp")


def test_an_added_frame_keeps_the_payload_and_gets_an_exact_rotation():
    typed = [[0.707, -0.707, 0, 0], [0.707, 0.707, 0, 0], [0, 0, 1, 0.1], [0, 0, 0, 1]]
    loaded = rd.load("ur5e").with_payload("tool0", 2.0)
    robot = loaded.with_frame("tcp", "tool0", typed).with_frame("tip", "tcp", [0, 0, 0.2])
    X = np.linalg.solve(*(robot.frame(name).pose(np.ones(6)) for name in ("tool0", "tip")))
    assert_close(X[:3, :3] @ X[:3, :3].T, np.eye(3), 1e-14)
    assert_close(X[:3, 3], [0, 0, 0.3])
    assert_close(robot.gravity_torque(np.ones(6)), loaded.gravity_torque(np.ones(6)))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("tool0", "flange"), "'tool0' already"),
        (("", "tool0"), "not empty"),
        (("tcp", "tool"), "Did you mean 'tool0'"),
        (("tcp", "tool0", 2 * np.eye(4)), "not a pose"),
        (("tcp", "tool0", np.zeros(7)), "not a pose"),
        (("tcp", "tool0", np.zeros(6)), r"shape \(6,\)"),
        (("tcp", "tool0", np.zeros((2, 3))), r"shape \(2, 3\)"),
        (("tcp", "tool0", [0, np.nan, 0]), "nan"),
    ],
)
def test_a_bad_frame(arguments, words):
    with pytest.raises(rd.ArgumentError, match=words):
        rd.load("ur5e").with_frame(*arguments)


@pytest.mark.parametrize("angle", [0.0, 1e-9, 1.0, np.pi - 1e-7])
def test_pose_error(angle):
    random = np.random.default_rng(4)
    poses = [pin.exp6(x) for x in random.normal(size=(9, 6))]
    errors = random.normal(size=(9, 6))
    errors[:, 3:] *= angle / np.linalg.norm(errors[:, 3:], axis=1, keepdims=True)
    targets = [
        pin.SE3(pin.exp3(e[3:]) @ X.rotation, X.translation + e[:3])
        for X, e in zip(poses, errors, strict=True)
    ]
    forms = (lambda X: X.homogeneous), pin.SE3ToXYZQUAT
    for first in ([*map(form, poses)] for form in forms):
        for second in ([*map(form, targets)] for form in forms):
            assert_close(rd.pose_error(first, second), errors, 1e-13)
            assert_close(rd.pose_error(first[0], second[0]), errors[0], 1e-13)
            assert_close(rd.pose_error(first[0], second)[0], errors[0], 1e-13)


@pytest.mark.parametrize(
    ("pose", "target", "words"),
    [
        (np.eye(4), np.zeros((4, 4)), "target is not a pose"),
        (np.diag([1.0, 1, -1, 1]), np.eye(4), "pose is not a pose"),
        ([np.ones(7), np.zeros(7)], np.eye(4), "pose is not a pose"),
        (np.eye(4), np.eye(3), "target must be a 4x4 pose"),
        (np.eye(4), np.full((4, 4), np.nan), "nan"),
    ],
)
def test_pose_error_of_what_is_no_pose(pose, target, words):
    with pytest.raises(rd.ArgumentError, match=words):
        rd.pose_error(pose, target)


def test_wrenches_in_any_order_and_on_every_link():
    text = chain(*[""] * 21)
    robot = rd.load(text)
    random, oracle = np.random.default_rng(5), Oracle(text, robot.joint_names)
    q, v, a = random_state(robot, random)
    for links in ["l1", "l5"], ["l5", "l1"], ["l1", "l5"], robot.link_names:
        wrenches = {name: random.normal(size=6) for name in links}
        expected = oracle.inverse_dynamics(q, v, a, wrenches)
        assert_close(robot.inverse_dynamics(q, v, a, wrenches), expected)
    by_q = robot.inverse_dynamics_derivatives([q, q], v, a, wrenches)[0][1]
    up, down = (oracle.inverse_dynamics(q + h * v, v, a, wrenches) for h in (1e-6, -1e-6))
    assert_close(by_q @ v, (up - down) / 2e-6, 1e-6)
