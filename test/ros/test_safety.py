"""What is sent when a process ends, and how the services behave."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, move, tracking_error

pytest.importorskip("rclpy")

from geometry_msgs.msg import WrenchStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool, Trigger
from topics import (
    CONTROLLER,
    SIMULATOR,
    PinocchioPlant,
    after,
    newest_states,
    publish,
    record,
    seconds,
)

from robodyn_ros.description import urdf_text

NAMES = [f"panda_joint{k}" for k in range(1, 8)]
BY_SIM_TIME = {**PANDA, "robot_adds_gravity": False, "use_sim_time": True}
# Beside a simulator that does not wait, a busy machine could starve the loop into a fault.
PATIENT = {**BY_SIM_TIME, "start_enabled": True, "faults.state_timeout": 30}


def running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(")")[2].split()[0] != "Z"


def in_mid_move(client, robodyn):
    rig = robodyn(simulator={"lockstep_timeout": 30, "rate": 250})
    rig.send(move(rig, HOME + SWEEP, 1.5))
    here = rig.advance(0.75).positions[-1]
    return rig, here, int(client.report(CONTROLLER)["loop_pid"])


def assert_held_near(rig, here):
    trace = rig.advance(2.0)
    assert np.abs(trace.positions - here).max() < 0.25
    assert np.abs(trace.velocities[-1]).max() < 1e-3
    rig.push([0, 10, 0], 0.1)  # which a braked arm would not yield to
    pushed = rig.advance(1.5)
    assert np.ptp(pushed.positions, axis=0).max() > 1e-3
    assert pushed.positions[-1] == pytest.approx(trace.positions[-1], abs=1e-4)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_the_node_holds_the_arm_if_the_loop_dies(client, robodyn, number):
    rig, here, loop = in_mid_move(client, robodyn)
    os.kill(loop, number)
    assert "loop's process has died" in client.report(CONTROLLER, state="fault")["fault"]
    assert_held_near(rig, here)
    assert "restart the controller" in client.call(Trigger, f"{CONTROLLER}/reset_fault").message
    rig.controller.process.terminate()
    assert rig.controller.process.wait(20) == 0


def test_the_node_replaces_a_loop_that_hangs(client):
    client.start("simulator", {**PANDA, "rate": 250})
    client.start("controller", {**PATIENT, "use_sim_time": False})
    loop = int(client.report(CONTROLLER, state="active")["loop_pid"])
    os.kill(loop, signal.SIGSTOP)
    assert "died or hung" in client.report(CONTROLLER, state="fault")["fault"]
    assert not running(loop)
    client.reports.clear()
    client.report(SIMULATOR, braked_joints="")


def test_the_loop_holds_the_arm_if_the_node_dies_until_a_new_controller_takes_it(client, robodyn):
    rig, here, loop = in_mid_move(client, robodyn)
    client.children.remove(rig.controller)
    rig.controller.process.kill()
    assert "node's process has died" in client.report(CONTROLLER, state="fault")["fault"]
    assert_held_near(rig, here)
    client.start("controller", {**BY_SIM_TIME, "start_enabled": True})
    client.set_parameters(SIMULATOR, {"run_until": ""})
    client.until(lambda: not running(loop), "the old loop to end")
    client.report(CONTROLLER, state="active")


@pytest.mark.parametrize("how", ["SIGINT to both, twice", "SIGTERM to the node"])
def test_a_signal_brakes_and_ends_with_one_command_of_gravity(client, how):
    commands = record(client, JointState, "joint_commands")
    controller = client.start("controller", {**BY_SIM_TIME, "start_enabled": True})
    plant = PinocchioPlant(client, urdf_text("panda"), NAMES, HOME)
    plant.answer()
    loop = int(client.report(CONTROLLER)["loop_pid"])
    wrench = WrenchStamped()
    wrench.wrench.force.x = 50.0
    publish(client, f"{CONTROLLER}/target_wrench", wrench)
    client.report(CONTROLLER, goals_accepted="1")
    for _ in range(3):
        plant.step()
    pushing = plant.answer()
    client.children.remove(controller)
    if how.startswith("SIGINT"):
        os.killpg(controller.process.pid, signal.SIGINT)
        os.kill(controller.process.pid, signal.SIGINT)
    else:
        controller.process.terminate()
    client.until(lambda: controller.process.poll() is not None, "the controller to end")
    client.until(lambda: list(commands[-1].effort) != list(pushing), "the last command")
    gravity = plant.gravity()
    assert np.abs(pushing - gravity).max() > 1
    assert list(commands[-1].effort) == pytest.approx(gravity, abs=0.01)
    assert controller.process.returncode == 0 and not running(loop)
    assert "Traceback" not in controller.log


def test_the_simulator_brakes_when_the_controller_is_killed_in_a_push(client):
    states, commands = (record(client, JointState, f"joint_{x}") for x in ("states", "commands"))
    client.start("simulator", {**PANDA, "rate": 250})
    controller = client.start("controller", PATIENT)
    client.report(CONTROLLER, state="active")
    client.set_parameters(SIMULATOR, {"push.force": [10.0, 0.0, 0.0], "push.duration": 60.0})
    assert client.call(Trigger, f"{SIMULATOR}/push").success
    client.until(lambda: commands, "a command")
    client.children.remove(controller)
    os.killpg(controller.process.pid, signal.SIGKILL)
    client.until(lambda: seconds(states[-1]) > seconds(commands[-1]) + 0.5, "time to pass")
    client.report(SIMULATOR, braked_joints=", ".join(NAMES))
    stopped = seconds(commands[-1])
    late = [state for state in states if seconds(state) > stopped + 0.15]
    assert late and max(np.abs(state.velocity).max() for state in late) < 1e-9


def test_a_late_controller_finds_the_arm_braked_and_starts_disabled(client):
    states, commands = newest_states(client), record(client, JointState, "joint_commands")
    client.start("simulator", {**PANDA, "rate": 250})
    after(client, states, 0.5)
    # With no urdf, the description comes from the simulator's topic.
    client.start("controller", {"robot_adds_gravity": False, "use_sim_time": True})
    client.until(lambda: int(client.report(CONTROLLER)["states"]) > 100, "states to be counted")
    assert client.reports[CONTROLLER]["state"] == "disabled" and not commands
    assert client.call(SetBool, f"{CONTROLLER}/enable", data=True).success
    client.report(SIMULATOR, braked_joints="")
    assert list(after(client, states, 0.5)[-1].position) == pytest.approx(HOME, abs=1e-6)


def test_simulated_time_that_goes_on_without_states_is_a_fault(client):
    client.start("controller", {**BY_SIM_TIME, "start_enabled": True})
    plant = PinocchioPlant(client, urdf_text("panda"), NAMES, HOME)
    clocks, clock = client.node.create_publisher(Clock, "/clock", 1), Clock()
    client.until(clocks.get_subscription_count, "a subscriber to the clock")

    def fault_while_the_clock_stands_at(milliseconds):
        clock.clock.sec, clock.clock.nanosec = divmod(milliseconds * 10**6, 10**9)
        for _ in range(4):  # reports, which take longer than state_timeout
            clocks.publish(clock)
            client.reports.clear()
            client.report(CONTROLLER)
        return client.reports[CONTROLLER]["fault"]

    plant.step()
    assert fault_while_the_clock_stands_at(1) == ""
    for _ in range(200):
        plant.step()
    assert fault_while_the_clock_stands_at(1) == ""
    assert fault_while_the_clock_stands_at(200) == ""  # it has only caught up with the states
    assert "no fresh joint state" in client.until(
        lambda: fault_while_the_clock_stands_at(302), "a fault"
    )
    assert not client.call(Trigger, f"{CONTROLLER}/reset_fault").success
    plant.step()
    assert client.call(Trigger, f"{CONTROLLER}/reset_fault").success
    client.report(CONTROLLER, state="active")


def test_the_simulator_pauses_and_resets(client, robodyn):
    states = record(client, JointState, "joint_states")
    rig = robodyn()
    assert tracking_error(rig, HOME, HOME + SWEEP) < 1e-4
    assert client.call(SetBool, f"{SIMULATOR}/pause", data=True).success
    client.set_parameters(SIMULATOR, {"run_until": 2.5})
    client.reports.clear()
    assert client.report(SIMULATOR)["steps"] == "2000"
    assert client.call(Trigger, f"{SIMULATOR}/reset").success
    client.call(SetBool, f"{SIMULATOR}/pause", data=False)
    client.report(SIMULATOR, steps="2500")
    client.until(lambda: seconds(states[-1]) == 2.5, "the last state")
    assert list(states[-1].position) == pytest.approx(HOME, abs=0.01)
    assert rig.fault is None and "the motion was dropped" in rig.controller.log


def test_an_array_is_not_sent_to_a_receiver_of_another_order(client):
    receiver = client.process.create_node("forward_effort_controller")
    receiver.declare_parameter("joints", NAMES[::-1])
    arrays = []
    receiver.create_subscription(Float64MultiArray, "joint_commands", arrays.append, 10)
    client.start("simulator", {**PANDA, "rate": 250}, ["-r", "joint_commands:=unused"])
    values = {"output": "float64_array", "start_enabled": True}
    controller = client.start("controller", {**BY_SIM_TIME, **values})
    client.children.remove(controller)
    client.until(lambda: controller.process.poll() is not None, "the controller to refuse")
    assert controller.process.returncode == 1 and not arrays
    assert "/forward_effort_controller expects the joints panda_joint7," in controller.log


def test_a_second_publisher_is_diagnosed(client):
    client.start("simulator", {**PANDA, "rate": 250})
    client.start("controller", PATIENT)
    client.report(CONTROLLER, state="active")
    intruder = client.node.create_publisher(JointState, "joint_states", 1)
    client.node.create_timer(
        0.1, lambda: intruder.publish(JointState(name=NAMES, position=[0.0] * 7))
    )
    client.until(lambda: "has 2 publishers" in client.reports[CONTROLLER]["message"], "a warning")
    assert client.reports[CONTROLLER]["state"] == "active"
