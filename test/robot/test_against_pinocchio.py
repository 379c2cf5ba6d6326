import numpy as np
import pinocchio as pin
import pytest
from oracle import LEGGED, PUBLISHED, Oracle, assert_close, random_state

import robodyn_ros as rd
from robodyn_ros.description import urdf_text

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")

CASES = [(name, False) for name in PUBLISHED] + [(name, True) for name in LEGGED]


def load_both(path, floating_base=False):
    robot = rd.load(path, floating_base=floating_base)
    return robot, Oracle(path.read_text(encoding="utf-8"), robot.joint_names, floating_base)


def assert_agree(robot, oracle):
    random = np.random.default_rng(1)
    links = robot.link_names[len(robot.link_names) // 2], robot.link_names[-1]
    for _ in range(5):
        q, v, a = random_state(robot, random)
        tau = oracle.inverse_dynamics(q, v, a)
        assert_close(robot.inverse_dynamics(q, v, a), tau)
        assert_close(robot.gravity_torque(q), oracle.inverse_dynamics(q, 0 * v, 0 * v))
        assert_close(robot.mass_matrix(q), oracle.mass_matrix(q))
        assert_close(robot.forward_dynamics(q, v, a), oracle.forward_dynamics(q, v, a))
        for link in links:
            assert_close(robot.frame(link).pose(q), oracle.pose(q, link))
            assert_close(robot.frame(link).jacobian(q), oracle.jacobian(q, link))


@pytest.mark.parametrize(("name", "floating_base"), CASES)
def test_published_robots(shared_robots, backend, name, floating_base):
    robot, oracle = load_both(shared_robots / f"{name}.urdf", floating_base)
    assert robot.backend == backend
    assert_agree(robot, oracle)


def test_xacro_package(shared_robots):
    path = shared_robots / "xacro/ur_description/urdf/ur.urdf.xacro"
    arguments = {"name": "ur5e", "ur_type": "ur5e"}
    robot = rd.load(path, xacro_args=arguments)
    assert_agree(robot, Oracle(urdf_text(path, xacro_args=arguments), robot.joint_names))


@pytest.mark.parametrize(("name", "floating_base"), [("panda", False), ("solo12", True)])
def test_wrenches(shared_robots, backend, name, floating_base):
    robot, oracle = load_both(shared_robots / f"{name}.urdf", floating_base)
    random = np.random.default_rng(2)
    q, v, a = random_state(robot, random)
    wrenches = {link: random.normal(size=6) for link in robot.link_names[::3]}
    expected = oracle.inverse_dynamics(q, v, a, wrenches)
    assert_close(robot.inverse_dynamics(q, v, a, wrenches=wrenches), expected)
    assert_close(robot.forward_dynamics(q, v, expected, wrenches=wrenches), a)


@pytest.mark.parametrize(
    ("name", "floating_base"), [("ur5e", False), ("kinova_gen3", False), ("solo12", True)]
)
def test_derivatives(shared_robots, backend, name, floating_base):
    robot, oracle = load_both(shared_robots / f"{name}.urdf", floating_base)
    q, v, a = random_state(robot, np.random.default_rng(3))
    G = oracle.G
    state = oracle.model, oracle.data, oracle.q(q), G @ v, G @ a
    for ours, theirs in (
        (robot.inverse_dynamics_derivatives, pin.computeRNEADerivatives),
        (robot.forward_dynamics_derivatives, pin.computeABADerivatives),
    ):
        by_q, by_v, last = theirs(*state)
        expected = by_q, by_v, np.triu(last) + np.triu(last, 1).T
        for actual, matrix in zip(ours(q, v, a), expected, strict=True):
            assert_close(actual, G.T @ matrix @ G)


@pytest.mark.parametrize(("name", "floating_base"), [("iiwa14", False), ("go2", True)])
def test_energy_momentum_and_coriolis(shared_robots, name, floating_base):
    robot, oracle = load_both(shared_robots / f"{name}.urdf", floating_base)
    q, v, _ = random_state(robot, np.random.default_rng(4))
    G = oracle.G
    state = oracle.model, oracle.data, oracle.q(q), G @ v
    assert_close(robot.kinetic_energy(q, v), pin.computeKineticEnergy(*state))
    assert_close(robot.potential_energy(q), pin.computePotentialEnergy(*state[:3]))
    assert_close(robot.center_of_mass(q), pin.centerOfMass(*state[:3]))
    assert_close(robot.momentum(q, v), pin.computeCentroidalMomentum(*state).vector)
    assert_close(robot.coriolis_matrix(q, v), G.T @ pin.computeCoriolisMatrix(*state) @ G)


@pytest.mark.parametrize("scale", [1e-9, 1e-2, 0.8])
def test_integrate_and_difference(shared_robots, scale):
    robot, oracle = load_both(shared_robots / "solo12.urdf", floating_base=True)
    q, v, _ = random_state(robot, np.random.default_rng(5))
    end = robot.integrate(q, scale * v)
    assert_close(
        oracle.q(end), pin.integrate(oracle.model, oracle.q(q), oracle.G @ v * scale), 1e-12
    )
    assert np.abs(robot.difference(q, end) - scale * v).max() < 1e-12


def test_payload_armature_and_gravity(shared_robots):
    robot, oracle = load_both(shared_robots / "ur5e.urdf")
    tensor, com = (
        np.array([[3.0, 0.2, 0], [0.2, 2, 0.1], [0, 0.1, 4]]) / 100,
        np.array([0.1, 0, 0.05]),
    )
    rotors = np.linspace(0.1, 0.6, 6)
    changed = robot.with_payload("tool0", 1.2, com, tensor).with_armature(rotors)
    tool = oracle.model.frames[oracle.model.getFrameId("tool0")]
    oracle.model.appendBodyToJoint(tool.parentJoint, pin.Inertia(1.2, com, tensor), tool.placement)
    oracle.model.armature[:] = rotors
    oracle.model.gravity.linear = np.array([9.0, 0, 3.9])
    assert_agree(changed.with_gravity([9.0, 0, 3.9]), oracle)
