import numpy as np
import pinocchio as pin
import pytest
from oracle import Oracle, assert_close, random_state

import robodyn_ros as rd
from robodyn_ros.description import urdf_text

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")


@pytest.mark.parametrize(
    ("name", "link", "floating"),
    [
        ("panda", "panda_leftfinger", False),  # through a mimic's leader
        ("ur5e", "tool0", False),
        ("iiwa14", "iiwa_link_7", False),
        ("solo12", "FL_FOOT", True),
        ("so101", "gripper_link", False),  # five joints
    ],
)
def test_against_the_inverse_of_the_mass_matrix(shared_robots, name, link, floating):
    text = (shared_robots / f"{name}.urdf").read_text()
    robot = rd.load(text, floating_base=floating)
    oracle, frame = Oracle(text, robot.joint_names, floating), robot.frame(link)
    random = np.random.default_rng(1)
    for _ in range(10):
        q, v, tau = random_state(robot, random)
        J, inverse = oracle.jacobian(q, link), np.linalg.inv(oracle.mass_matrix(q))
        inertia = np.linalg.pinv(J @ inverse @ J.T, rcond=1e-13)
        assert_close(frame.operational_inertia(q), inertia, 1e-7)
        assert_close(frame.consistent_inverse(q), inverse @ J.T @ inertia, 1e-7)
        moved = J @ inverse @ frame.null_space(q) @ tau
        assert np.abs(moved).max() < 1e-7 * np.abs(J @ inverse).max()

        a = oracle.forward_dynamics(q, v, J.T @ frame.operational_bias(q, v))
        model, data, G = oracle.model, oracle.data, oracle.G
        pin.forwardKinematics(model, data, oracle.q(q), G @ v, G @ a)
        at = model.getFrameId(link), pin.LOCAL_WORLD_ALIGNED
        left = inertia @ pin.getFrameClassicalAcceleration(model, data, *at).vector
        assert np.abs(left).max() < 1e-7 * np.abs(inertia).max() * (1 + np.abs(a).max())


def test_a_singularity_gives_the_pseudo_inverse(backend):
    robot = rd.load("ur5e")
    oracle, q = Oracle(urdf_text("ur5e"), robot.joint_names), np.zeros(6)
    J = oracle.jacobian(q, "tool0")
    wanted = np.linalg.pinv(J @ np.linalg.solve(oracle.mass_matrix(q), J.T), rcond=1e-13)
    assert np.linalg.matrix_rank(wanted, 1e-9) < 6
    assert_close(robot.frame("tool0").operational_inertia(q), wanted, 1e-7)


def test_it_stays_bounded_on_the_way_into_a_singularity_and_takes_batches():
    tool = rd.load("two_link").frame("tool")
    qs = np.outer(np.append(np.geomspace(1, 1e-12, 200), 0), [0, 1])
    inertias = tool.operational_inertia(qs)
    assert np.abs(inertias).max() <= 1e8
    assert_close(inertias[7], tool.operational_inertia(qs[7]))
    assert tool.null_space(qs).shape == (201, 2, 2)
    assert tool.operational_bias(qs, [1, 0]).shape == (201, 6)
    assert not rd.load("two_link").frame("base_link").operational_inertia([0, 1]).any()
