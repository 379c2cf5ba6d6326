"""One suite for all three engines, with the same controller and parameters."""

import numpy as np
import pytest
from engines import ENGINES
from motions import SWEEP, LocalArm, published, tracking_error

pytest.importorskip("rclpy")

from sensor_msgs.msg import JointState
from topics import record, seconds

pytestmark = [
    pytest.mark.parametrize("engine", ENGINES),
    pytest.mark.parametrize("name", ["panda", "ur5e"]),
]


def test_hold_trajectory_pose_and_wrench(request, shared_robots, engine, name):
    robot, plant, home = published(shared_robots, name)
    if engine == "builtin":  # which test_main_job.py has over topics, with both arms
        arm = LocalArm(robot, simulator=plant)
    else:
        arm = request.getfixturevalue("robodyn")(**robot, simulator={**plant, "engine": engine})
    assert np.abs(arm.advance(0.3).positions - home).max() < 1e-6

    goal = home - SWEEP[:6] if name == "ur5e" else home + SWEEP
    assert tracking_error(arm, home, goal) < 2e-3

    target = arm.tool_poses(0.2 * home + 0.8 * goal)
    arm.reach(target)
    there = arm.advance(1.5).positions[-1]
    assert arm.tool_poses(there) == pytest.approx(target, abs=1e-4)

    def yielded():
        arm.push([0, 6, -8], 0.4)
        return np.abs(arm.advance(0.4).positions[-1] - there).max()

    arm.apply([0, -6, 8, 0, 0, 0])
    resisted = yielded()
    arm.apply(np.zeros(6))
    assert resisted < 0.05 * yielded() and arm.fault is None


def test_it_brakes_when_commands_time_out(client, shared_robots, engine, name):
    robot, plant, _ = published(shared_robots, name)
    states = record(client, JointState, "joint_states")
    commands = client.node.create_publisher(JointState, "joint_commands", 10)
    client.start("simulator", {**robot, **plant, "engine": engine, "lockstep": True})

    def answered_all():
        if states:  # one command of zero torque, among answers that name no joint
            names = states[-1].name * (seconds(states[-1]) == 0.01)
            commands.publish(
                JointState(header=states[-1].header, name=names, effort=[0.0] * len(names))
            )
        return states and seconds(states[-1]) >= 0.15

    client.until(answered_all, "the states")
    moving = {
        round(1e3 * seconds(state)) for state in states if np.abs(state.velocity).max() > 1e-6
    }
    assert moving == set(range(11, 111))
