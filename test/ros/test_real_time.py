"""The two nodes on the wall clock. Time is counted in stamps, so that load only slows the test."""

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP

pytest.importorskip("rclpy")

from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger
from topics import CONTROLLER, SIMULATOR, after, newest_states, publish, record, trajectory

NAMES = [f"panda_joint{k}" for k in range(1, 8)]
# An arm that bears its own weight stays where it is while a busy machine delays a command.
ARM = {**PANDA, "robot_adds_gravity": True}


def test_a_goal_is_reached_a_stop_holds_and_silence_is_a_fault(client):
    states = newest_states(client)
    client.start("simulator", {**ARM, "rate": 250, "command_timeout": 5.0})
    client.start("controller", {**ARM, "faults.state_timeout": 1.0, "gains.bandwidth": 15.0})
    client.until(lambda: client.call(SetBool, f"{CONTROLLER}/enable", data=True).success, "states")
    topic = f"{CONTROLLER}/joint_trajectory"

    def error(goal):
        return np.abs(states[-1].position - goal).max()

    publish(client, topic, trajectory(NAMES, HOME + 0.3 * SWEEP, 1.5))
    client.until(lambda: states and error(HOME + 0.3 * SWEEP) < 1e-3, "the goal")
    client.report(CONTROLLER, moving="false")

    publish(client, topic, trajectory(NAMES, HOME + SWEEP, 20.0))
    client.until(lambda: error(HOME + 0.3 * SWEEP) > 0.01, "the next motion")
    assert client.call(Trigger, f"{CONTROLLER}/stop").success
    after(client, states, 0.7)
    assert np.ptp([x.position for x in after(client, states, 0.3)], axis=0).max() < 2e-3
    assert client.report(CONTROLLER)["state"] != "fault"

    commands = record(client, JointState, "joint_commands")
    client.until(lambda: commands, "a command")
    client.call(SetBool, f"{SIMULATOR}/pause", data=True)
    assert "no fresh joint state" in client.report(CONTROLLER, state="fault")["fault"]
    client.until(lambda: not any(commands[-1].effort), "a last command of no torque")
