import numpy as np
import pinocchio as pin
import pytest
from oracle import Oracle, assert_close, random_state

import robodyn_ros as rd

pytestmark = pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")

AXES = {"root": pin.LOCAL_WORLD_ALIGNED, "local": pin.LOCAL}
# The last link of the gripper hangs on mimic joints.
CASES = [("ur5e", False), ("kinova_gen3_2f85", False), ("solo12", True), ("g1_29dof", True)]


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize(("name", "floating_base"), CASES)
def test_motion_of_a_frame(shared_robots, backend, name, floating_base, axes):
    path = shared_robots / f"{name}.urdf"
    robot = rd.load(path, floating_base=floating_base)
    oracle = Oracle(path.read_text(encoding="utf-8"), robot.joint_names, floating_base)
    model, data, G = oracle.model, oracle.data, oracle.G
    random = np.random.default_rng(0)
    qs, vs, As = map(np.array, zip(*(random_state(robot, random) for _ in range(5)), strict=True))
    for link in robot.link_names[0], robot.link_names[-1]:
        frame, at = robot.frame(link), model.getFrameId(link, pin.FrameType.BODY)
        calls = (
            (frame.jacobian, [qs]),
            (frame.velocity, [qs, vs]),
            (frame.acceleration, [qs, vs, As]),
        )
        batches = [call(*arguments, axes=axes) for call, arguments in calls]
        for k, (q, v, a) in enumerate(zip(qs, vs, As, strict=True)):
            J = pin.computeFrameJacobian(model, data, oracle.q(q), at, AXES[axes]) @ G
            pin.forwardKinematics(model, data, oracle.q(q), G @ v, G @ a)
            V = pin.getFrameVelocity(model, data, at, AXES[axes]).vector
            A = pin.getFrameClassicalAcceleration(model, data, at, AXES[axes]).vector
            for (call, arguments), batch, expected in zip(calls, batches, (J, V, A), strict=True):
                assert_close(call(*(x[k] for x in arguments), axes=axes), expected)
                assert_close(batch[k], expected)


def test_acceleration_without_one_of_the_joints_is_the_jacobians_rate():
    tool = rd.load("ur5e").frame("tool0")
    q, v = np.random.default_rng(1).normal(size=(2, 6))
    rate = (tool.jacobian(q + 1e-6 * v) - tool.jacobian(q - 1e-6 * v)) / 2e-6
    assert_close(tool.acceleration(q, v, np.zeros(6)), rate @ v)


def test_unknown_axes():
    with pytest.raises(rd.ArgumentError, match='"root" or "local", not \'world\''):
        rd.load("ur5e").frame("tool0").jacobian(np.zeros(6), axes="world")
