"""States as real drivers send them, and other controllers on the same topics."""

import os
import signal

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP

pytest.importorskip("rclpy")

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger
from topics import (
    CONTROLLER,
    SIMULATOR,
    PinocchioPlant,
    after,
    newest_states,
    publish,
    record,
    trajectory,
)

from robodyn_ros.description import urdf_text

NAMES = [f"panda_joint{k}" for k in range(1, 8)]
ON_HARDWARE = {**PANDA, "robot_adds_gravity": False}
IN_LOCKSTEP = {**ON_HARDWARE, "start_enabled": True, "use_sim_time": True}


def part(state, indices):
    rows = {f: [getattr(state, f)[k] for k in indices] for f in ("name", "position", "velocity")}
    return JointState(header=state.header, **rows)


def says(client, words, node=CONTROLLER):
    client.until(lambda: words in client.reports.get(node, {}).get("message", ""), words)


def test_each_state_is_answered_beside_a_gripper_that_reports_millimetres(client, shared_robots):
    path = shared_robots / "panda.urdf"
    client.start("controller", {**IN_LOCKSTEP, "urdf": str(path), "tool_frame": "panda_link8"})
    plant = PinocchioPlant(client, path.read_text(), NAMES, HOME)
    plant.answer()
    plant.patience = 5.0  # so that a state is sent again only if it has no answer, not a late one
    gripper = JointState(name=["panda_finger_joint1", "panda_finger_joint2"], position=[35.0, 40.0])
    for messages in (
        lambda state: [state, gripper],
        lambda state: [*(part(state, [k]) for k in range(7)), gripper],
    ):
        plant.messages, plant.sendings = messages, 0
        positions = [plant.step() for _ in range(200)]
        assert plant.sendings < 205
        assert np.abs(positions - HOME).max() < 1e-3
    says(client, "'panda_finger_joint1' is reported at 35, outside its range")


def test_a_jump_of_the_clock_hides_no_jump_of_a_position(client):
    client.start("controller", IN_LOCKSTEP)
    plant = PinocchioPlant(client, urdf_text("panda"), NAMES, HOME)
    for _ in range(20):
        plant.step()
    plant.steps, plant.q = plant.steps + 5000, plant.q + 0.5 * np.eye(7)[2]
    for _ in range(5):
        plant.step()
    assert "'panda_joint3' jumped by 0.5" in client.report(CONTROLLER, state="fault")["fault"]


@pytest.mark.parametrize("simulated", [False, True])
def test_a_still_arm_without_stamps_is_held(client, simulated):
    commands, clock = record(client, JointState, "joint_commands"), Clock()
    states = client.node.create_publisher(JointState, "joint_states", 1)
    clocks = client.node.create_publisher(Clock, "/clock", 1)

    def send():
        states.publish(JointState(name=NAMES, position=HOME.round(3).tolist(), velocity=[0.0] * 7))
        time = 10**9 * clock.clock.sec + clock.clock.nanosec + 10**7
        clock.clock.sec, clock.clock.nanosec = divmod(time, 10**9)
        clocks.publish(clock)

    client.node.create_timer(0.01, send)
    values = {"use_sim_time": simulated, "faults.state_timeout": 1}
    client.start("controller", {**IN_LOCKSTEP, **values})
    client.until(lambda: int(client.report(CONTROLLER)["states"]) > 200, "states to be counted")
    assert client.report(CONTROLLER)["state"] == "active" and commands


def test_enabling_needs_states_that_still_come_and_warns_without_armature(client):
    client.start("simulator", {**PANDA, "rate": 250})
    controller = client.start("controller", {**ON_HARDWARE, "faults.state_timeout": 0.5})
    client.until(lambda: int(client.report(CONTROLLER)["states"]) > 10, "states to be counted")
    client.call(SetBool, f"{SIMULATOR}/pause", data=True)
    for _ in range(10):  # reports, which take longer than state_timeout
        client.reports.clear()
        counted = client.report(CONTROLLER)["states"]
    answer = client.call(SetBool, f"{CONTROLLER}/enable", data=True)
    assert not answer.success and "no fresh joint state" in answer.message
    assert "armature" not in controller.log
    client.call(SetBool, f"{SIMULATOR}/pause", data=False)
    client.until(lambda: client.report(CONTROLLER)["states"] != counted, "states to come back")
    assert client.call(SetBool, f"{CONTROLLER}/enable", data=True).success
    says(client, "no armature is stated")
    assert "no armature is stated" in controller.log


def test_a_second_controller_is_refused_and_both_say_so(client, robodyn):
    arm = robodyn(simulator={"rate": 250})
    arm.move(HOME + SWEEP, 2.0)
    before = arm.advance(0.5)
    client.start("controller", IN_LOCKSTEP, ["-r", "__node:=second"])
    says(client, "another controller, /robodyn_controller, already commands", "second")
    says(client, "a second controller, /second, was refused")
    trace = arm.advance(1.7)
    assert not client.call(SetBool, "second/enable", data=True).success
    assert np.abs(np.diff([before.efforts[-1], *trace.efforts], axis=0)).max() < 0.5
    assert trace.positions[-1] == pytest.approx(HOME + SWEEP, abs=1e-4)

    client.children.remove(arm.controller)
    arm.controller.process.kill()
    client.report(CONTROLLER, state="fault")
    client.until(lambda: client.call(SetBool, "second/enable", data=True).success, "the takeover")


def test_a_node_that_hangs_is_as_one_that_has_died_until_it_is_back(client, robodyn):
    arm = robodyn(simulator={"rate": 250})
    arm.move(HOME + SWEEP, 2.0)
    here = arm.advance(1.0).positions[-1]
    arm.controller.process.send_signal(signal.SIGSTOP)
    try:
        assert "hung" in client.report(CONTROLLER, state="fault")["fault"]
        trace = arm.advance(1.0)
    finally:
        arm.controller.process.send_signal(signal.SIGCONT)
    assert np.abs(trace.positions - here).max() < 0.15 and abs(trace.velocities[-1]).max() < 1e-3
    assert client.call(Trigger, f"{CONTROLLER}/reset_fault").success
    arm.move(HOME, 2.0)
    assert arm.advance(2.2).positions[-1] == pytest.approx(HOME, abs=1e-4)


def test_in_real_time_the_loop_holds_on_through_the_nodes_death_and_its_own_stall(client):
    """With a Franka's timeout, which is shorter than the stall."""
    states = newest_states(client)
    client.start("simulator", {**PANDA, "rate": 250, "command_timeout": 5.0})
    controller = client.start("controller", {**ON_HARDWARE, "faults.state_timeout": 0.02})
    loop = int(client.report(CONTROLLER)["loop_pid"])

    def moving():  # a busy machine can stall the simulator too, which is a fault
        client.call(Trigger, f"{CONTROLLER}/reset_fault")
        client.call(SetBool, f"{CONTROLLER}/enable", data=True)
        publish(client, f"{CONTROLLER}/joint_trajectory", trajectory(NAMES, HOME + SWEEP, 4.0))
        return after(client, states, 0.7)[-1].velocity[0] > 0.1

    client.until(moving, "a motion")
    client.children.remove(controller)
    controller.process.kill()
    client.report(CONTROLLER, state="fault")
    here = after(client, states, 0.3)[-1].position
    os.kill(loop, signal.SIGSTOP)
    after(client, states, 0.06)
    os.kill(loop, signal.SIGCONT)
    commands = record(client, JointState, "joint_commands")
    client.until(lambda: len(commands) > 100, "commands")
    assert np.abs(np.subtract(states[-1].position, here)).max() < 0.02
