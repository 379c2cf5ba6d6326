"""The environment on a running controller."""

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("rclpy")

from running import start
from std_srvs.srv import SetBool, Trigger
from topics import CONTROLLER, SIMULATOR

import robodyn_ros as rd

ID = "robodyn_ros.gym:Arm-v0"


def test_it_follows_as_the_simulation_does_and_only_a_reset_ends_its_fault(robodyn):
    client, robot = robodyn.client, {"urdf": "ur5e_gripper", "gripper.joint": "finger"}
    start(client, robot, {"start_enabled": False, "collision.reaction": "stop"})
    client.report(CONTROLLER, state="disabled")
    options = {"num_envs": 2, "action": "pose", "rate": 10, "gripper": "finger"}
    with client.domain.entered():
        real = gymnasium.make_vec(ID, namespace="", **options)
    simulated = gymnasium.make_vec(ID, urdf="ur5e_gripper", simulator={"rate": 250}, **options)
    assert real.num_envs == 1 and real.single_action_space == simulated.single_action_space

    def episode(envs):
        first = envs.reset()[0]
        action = np.column_stack([first["pose"], 0.25 * first["gripper"]])
        for k in range(20):
            action[:, 2] -= 0.01 * (k < 10)
            seen = envs.step(action)[0]
        return first, seen, action

    (first, seen, action), (_, wanted, _) = episode(real), episode(simulated)
    for name in "positions", "pose", "gripper":
        assert seen[name][0] == pytest.approx(wanted[name][0], abs=1e-3)
    assert seen["pose"][0, 2] == pytest.approx(first["pose"][0, 2] - 0.1, abs=1e-3)

    client.set_parameters(SIMULATOR, {"push.force": [0.0, 0.0, 150.0], "push.duration": 0.1})
    client.call(Trigger, f"{SIMULATOR}/push")
    assert "collision" in client.until(lambda: real.step(action)[4], "the fault")["fault"][0]
    with pytest.raises(rd.RobodynError, match="only reset"):
        real.step(action)
    client.report(CONTROLLER, moving="false")
    client.until(lambda: abs(real._task.observe()["velocities"]).max() < 1e-3, "the push to end")
    again = real.reset()[0]
    for name in "positions", "gripper":
        assert again[name] == pytest.approx(first[name], abs=1e-3)
    client.call(SetBool, f"{CONTROLLER}/enable", data=False)
    _, _, terminated, _, info = real.step(action)  # with a new grip
    assert terminated[0] and "disabled" in info["fault"][0]
    real.close()
