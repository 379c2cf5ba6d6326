"""`robodyn franka` against franky-sim, which speaks the robot's protocol."""

import os
import signal
import socket
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")
pytest.importorskip("pylibfranka")

from extras import needs
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger
from topics import CONTROLLER, publish, record, trajectory

pytestmark = needs("franky_sim")

NAMES = [f"panda_joint{k}" for k in range(1, 8)]
START = np.array([0.0, -0.4, 0.0, -2.0, 0.0, 1.8, 0.8])
PATIENCE = 120  # s for a process to end, which may have to compile the step first


class Arm:
    def __init__(self, client, robot, command, name=CONTROLLER):
        self.client, self.robot, self.command, self.name = client, robot, command, name
        client.children[:] = [command]
        report = client.report(self.name, PATIENCE, state="disabled")
        self.loop = int(report["loop_pid"])
        self.await_state()

    def await_state(self):
        def heard():
            report = self.client.reports[self.name]
            return report["state"] == "disabled" and int(report["states"])

        self.client.until(heard, "a state")

    def enable(self, enabled=True):
        return self.client.call(SetBool, f"{self.name}/enable", data=enabled)

    def reset(self):
        return self.client.call(Trigger, f"{self.name}/reset_fault")

    def activate(self):
        answer = self.enable()
        assert answer.success, answer.message
        self.client.report(self.name, state="active")

    def move(self, goal, seconds):
        """Returns when the goal is taken."""
        taken = int(self.client.reports[self.name]["goals_accepted"]) + 1
        publish(self.client, f"{self.name}/joint_trajectory", trajectory(NAMES, goal, seconds))
        self.client.report(self.name, goals_accepted=str(taken))

    def run(self, commands):
        end = self.robot.ask()["commands"] + commands
        self.client.until(lambda: self.robot.ask()["commands"] >= end, "commands")

    def stream(self, until, **target):
        publisher = self.client.node.create_publisher(JointState, f"{self.name}/servo_joints", 1)

        def done():
            publisher.publish(JointState(name=NAMES, **target))
            return until(self.robot.ask())

        self.client.until(done, "the stream to take effect")

    def set_off(self):
        """So that what follows meets an arm in motion."""
        self.activate()
        self.stream(lambda now: now["speed"] > 0.25, velocity=[0.3] + [0.0] * 6)

    def fault(self):
        return self.client.report(self.name, state="fault")["fault"]

    def interrupt(self):
        os.killpg(self.command.process.pid, signal.SIGINT)
        assert self.command.process.wait(PATIENCE) == 0
        assert not any(x in self.command.log for x in ("Traceback", "terminate", "cleanly"))


@pytest.fixture
def arm(robodyn, start_robot, launch):
    return Arm(robodyn.client, start_robot(), launch("--urdf", "panda"))


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def assert_smooth(motion):
    """The robot takes 1 N·m in a cycle, and starts from none."""
    assert np.abs(np.diff(motion["torques"], axis=0, prepend=0.0)).max() < 1.0


def assert_handed_back_at_rest(motion):
    assert motion["end"] == "finished"
    assert np.abs(motion["dq"][-1]).max() < 0.05
    assert_smooth(motion)


def test_a_goal_a_stream_and_disabling(arm):
    client, goal, end = arm.client, START + 0.2, START + 0.15
    assert arm.robot.motions() == []  # until it is enabled, the arm is the robot's
    arm.activate()
    states = record(client, JointState, "joint_states", 5000)
    references = record(client, JointState, f"{CONTROLLER}/reference", 5000)
    client.until(lambda: states and references, "states and references")
    arm.move(goal, 1.0)
    client.until(lambda: np.allclose(references[-1].position, goal), "the goal")
    for subscription in [*client.node.subscriptions]:
        if subscription.msg_type is JointState:
            client.node.destroy_subscription(subscription)
    measured = {(x.header.stamp.sec, x.header.stamp.nanosec): x.position for x in states}
    errors = [
        np.subtract(x.position, measured[stamp])
        for x in references
        if (stamp := (x.header.stamp.sec, x.header.stamp.nanosec)) in measured
    ]
    print(f"tracked within {1e3 * np.abs(errors).max():.1f} mrad in {len(errors)} states")
    assert states[-1].name == NAMES and len(errors) > 100 and np.abs(errors).max() < 0.02

    arm.stream(lambda now: np.abs(now["q"] - end).max() < 0.005, position=end.tolist())
    assert arm.enable(False).success
    client.report(CONTROLLER, state="disabled")
    arm.run(100)  # it goes on holding the arm
    arm.activate()
    arm.interrupt()
    (motion,) = arm.robot.motions()
    assert motion["q"][-1] == pytest.approx(end, abs=0.01)
    assert_handed_back_at_rest(motion)


def test_a_reflex_is_a_fault_with_the_robot_s_reason(arm):
    arm.set_off()
    arm.robot.ask("reflex")
    assert "aborted by reflex" in arm.fault() and "cartesian_reflex" in arm.fault()
    assert "reset_fault first" in arm.enable().message

    arm.robot.ask("stick")
    refusal = arm.reset()
    assert not refusal.success and "manual error recovery" in refusal.message
    arm.robot.ask("free")
    assert arm.reset().message == "disabled"
    arm.await_state()
    assert len(arm.robot.motions()) == 1  # a reset moves nothing

    arm.robot.ask("reflex")  # while the arm is the robot's
    refusal = arm.enable()
    assert not refusal.success and "Move command rejected" in refusal.message
    arm.fault()
    assert arm.reset().success
    arm.await_state()

    arm.activate()
    arm.run(200)
    second = arm.robot.motions()[1]
    assert np.ptp(second["q"], axis=0).max() < 0.005  # it does not go back to the old motion
    assert_smooth(second)
    arm.robot.ask("reflex")
    arm.fault()
    arm.interrupt()


def test_a_lost_connection_is_a_fault_and_a_reset_connects_again(arm, start_robot):
    arm.activate()
    arm.move(START + 0.5, 5.0)
    arm.client.until(lambda: arm.robot.ask()["q"][0] > 0.02, "a motion")
    arm.robot.close()
    assert "the robot has stopped: libfranka: " in arm.fault()
    refusal = arm.reset()
    assert not refusal.success and "Connection to FCI refused" in refusal.message

    arm.robot = start_robot()
    assert arm.reset().message == "disabled"
    arm.await_state()
    arm.activate()
    arm.run(100)
    (motion,) = arm.robot.motions()
    assert np.abs(motion["q"] - START).max() < 0.005  # held where it is now, and the goal is gone

    arm.robot.process.send_signal(signal.SIGSTOP)  # silence, as from a cable that is pulled
    assert "UDP receive" in arm.fault()
    arm.interrupt()


def test_without_its_node_the_loop_brakes_and_makes_way(arm, launch):
    arm.set_off()
    arm.client.children.clear()
    arm.command.process.kill()
    arm.client.until(lambda: not running(arm.loop), "the loop to end")
    assert_handed_back_at_rest(*arm.robot.motions())

    renamed = "--ros-args", "-r", "__node:=second"  # since the dead node's services linger
    arm = Arm(arm.client, arm.robot, launch("--urdf", "panda", *renamed), "second")
    arm.activate()
    os.kill(arm.loop, signal.SIGKILL)
    assert "loop's process has died or hung, and the robot stops" in arm.fault()
    assert "restart the controller" in arm.reset().message
    arm.interrupt()


def test_a_hung_node_finds_the_arm_held_and_ctrl_c_brakes_it(arm):
    arm.set_off()
    arm.command.process.send_signal(signal.SIGSTOP)
    assert "has died or hung, and the loop holds" in arm.fault()
    arm.command.process.send_signal(signal.SIGCONT)
    assert arm.reset().message == "enabled"
    arm.client.until(lambda: arm.robot.ask()["speed"] < 0.01, "rest")
    arm.set_off()
    arm.interrupt()
    assert_handed_back_at_rest(*arm.robot.motions())
    assert not running(arm.loop)


@pytest.mark.parametrize(("listens", "words"), [(False, "FCI refused"), (True, "no answer in 5 s")])
def test_an_address_without_a_robot(address, launch, listens, words):
    with socket.socket() as other:
        other.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        other.bind((address, 1337))
        if listens:
            other.listen()
        command = launch("--urdf", "panda")
        assert command.process.wait(PATIENCE) == 1
    assert f"error: cannot connect to the robot at {address}" in command.log
    assert words in command.log and "Traceback" not in command.log


def test_a_config_goes_on_top_of_the_robot_s_facts_and_is_checked(launch, tmp_path):
    config = tmp_path / "arm.yaml"
    config.write_text("/**: {ros__parameters: {urdf: panda, limits: {effort_rate: 2000}}}")
    command = launch("--config", config)
    assert command.process.wait(PATIENCE) == 1
    assert "limits.effort_rate is 2000, but a Franka arm stops at 1000" in command.log
