"""The real node on the plugin's host, whose updates come in real time, as far as the machine lets
them. Time is counted in updates, so that load only slows a test."""

import signal
import sys
import threading
from functools import partial
from types import SimpleNamespace

import numpy as np
import pinocchio as pin
import pytest
from exported import Call, Program, built
from motions import HOME, PANDA, SWEEP

from robodyn_ros.description import urdf_text

pytest.importorskip("control_msgs")

from caller import Caller
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger
from topics import CONTROLLER, publish, record, trajectory

pytestmark = pytest.mark.export
NAMES = [f"panda_joint{k}" for k in range(1, 8)]
VALUES = {**PANDA, "robot_adds_gravity": False, "host": "ros2_control"}


class Hardware:
    """A controller manager's loop, with Pinocchio as the arm. It stands still while inactive."""

    def __init__(self, client, command):
        self.client, self.environment = client, client.domain.environment
        self.program = Program(command, 7, f"/{CONTROLLER}", False, self.environment)
        self.model = pin.buildModelFromXML(urdf_text("panda"))
        self.data, self.states = self.model.createData(), [(HOME, 0 * HOME)]
        self.efforts, self.ending, self.thread = [], threading.Event(), None

    def activate(self):
        assert self.program(Call.ACTIVATE, 0.0, *self.states[-1])[0] == 0
        self.ending.clear()
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def deactivate(self):
        self.ending.set()
        if self.thread:
            self.thread.join()
        return self.program(Call.DEACTIVATE)[1]

    def run(self, dt=1e-3):
        while not self.ending.wait(0.8 * dt):
            q, v = self.states[-1]
            self.efforts.append(self.program(Call.UPDATE, 1e3 + dt * len(self.states), q, v)[1])
            a = pin.aba(self.model, self.data, q, v, self.efforts[-1] - self.model.damping * v)
            self.states.append((q + dt * (v + 0.5 * dt * a), v + dt * a))

    def error(self, goal):
        return np.abs(self.states[-1][0] - goal).max()

    def after(self, seconds):
        """The positions in that time."""
        first, count = len(self.states), round(1000 * seconds)
        self.client.until(lambda: len(self.states) >= first + count, "time to pass")
        return np.array(self.states[first : first + count])[:, 0]

    def comes_to_rest(self):
        self.client.until(lambda: np.ptp(self.after(0.2), axis=0).max() < 1e-4, "rest")
        return self.states[-1][0]


@pytest.fixture
def client(robodyn):
    return robodyn.client


@pytest.fixture
def hardware(client, panda, request):
    hardware = Hardware(client, panda(getattr(request, "param", "gcc")))
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(1e-4)  # or each update waits for the test's own callbacks
    with hardware.program:
        yield hardware
        hardware.deactivate()


def enable(client, prefix=CONTROLLER):
    answer = client.call(SetBool, f"{prefix}/enable", data=True)
    assert answer.success, answer.message


def move(client, goal, seconds, prefix=CONTROLLER):
    publish(client, f"{prefix}/joint_trajectory", trajectory(NAMES, goal, seconds))


def next_node(client):
    """With names of its own, since DDS waits for a killed one for 20 s."""
    prefix, names = f"node{len(client.started)}", ("enable", "reset_fault", "joint_trajectory")
    words = [word for name in names for word in ("-r", f"~/{name}:={prefix}/{name}")]
    return client.start("controller", VALUES, words), prefix


@pytest.mark.parametrize("hardware", ["sanitizers"], indirect=True)
def test_the_node_s_topics_services_action_and_parameters_work(client, hardware):
    client.start("controller", VALUES)
    assert "not active" in client.call(SetBool, f"{CONTROLLER}/enable", data=True).message
    hardware.activate()
    hardware.after(0.05)
    enable(client)
    commands = record(client, JointState, "joint_commands")
    references = record(client, JointState, f"{CONTROLLER}/reference")

    def arm():
        return SimpleNamespace(joint_names=NAMES)

    arm.client = client
    caller = Caller(arm)
    assert caller.result(caller.send(HOME + 0.3 * SWEEP, 1.0)) == (4, 0)
    assert hardware.error(HOME + 0.3 * SWEEP) < 1e-3 and caller.feedback
    sent = commands[-1]
    hardware.after(0.01)
    update = round(1000 * (sent.header.stamp.sec - 1e3) + 1e-6 * sent.header.stamp.nanosec)
    assert list(sent.effort) == list(hardware.efforts[update - 1]) and references

    client.set_parameters(CONTROLLER, {"mode": "impedance"})
    client.report(CONTROLLER, mode="impedance", state="active", moving="false")
    stream = client.node.create_publisher(JointState, f"{CONTROLLER}/servo_joints", 1)
    target = JointState(name=NAMES, position=HOME)
    client.until(lambda: stream.publish(target) or hardware.error(HOME) < 0.01, "the target")
    client.report(CONTROLLER, moving="false")

    client.set_parameters(CONTROLLER, {"mode": "joint", "sensor.mass": 0.0})
    felt, wrench = record(client, WrenchStamped, f"{CONTROLLER}/external_wrench"), WrenchStamped()
    sensor, wrench.wrench.force.x = client.node.create_publisher(WrenchStamped, "wrench", 1), 3.0
    client.until(
        lambda: sensor.publish(wrench) or (felt and abs(felt[-1].wrench.force.x - 3) < 0.01),
        "the sensor's wrench",
    )

    hardware.after(0.5)
    client.report(CONTROLLER, mode="joint", state="active", moving="false")
    move(client, HOME + SWEEP, 10.0)
    client.until(lambda: hardware.error(HOME) > 0.03, "the motion")
    assert client.call(Trigger, f"{CONTROLLER}/stop").success
    rest = hardware.comes_to_rest()
    assert hardware.error(HOME + SWEEP) > 0.1

    gravity = pin.computeGeneralizedGravity(hardware.model, hardware.model.createData(), rest)
    assert np.abs(hardware.deactivate() - gravity).max() < 0.01
    client.report(CONTROLLER, state="disabled")
    hardware.activate()
    assert np.abs(hardware.after(0.3) - rest).max() < 1e-3
    enable(client)
    move(client, HOME, 1.0)
    client.until(lambda: hardware.error(HOME) < 1e-3, "the goal")


def test_the_arm_is_held_through_kills_and_stalls_of_the_node_at_random_moments(client, hardware):
    random = np.random.default_rng(0)
    hardware.activate()
    assert np.abs(hardware.after(0.3) - HOME).max() < 1e-6  # without any node
    node, prefix = next_node(client)
    for k, blow in enumerate([signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM, signal.SIGSTOP]):
        enable(client, prefix)
        start, goal = hardware.states[-1][0], HOME + 0.8 * SWEEP * (k % 2 == 0)
        move(client, goal, 8.0 if blow == signal.SIGSTOP else 4.0, prefix)
        client.until(lambda start=start: hardware.error(start) > 1e-3, "the motion")
        hardware.after(random.uniform(0, 0.6))
        client.children.remove(node)
        node.process.send_signal(blow)
        rest = hardware.comes_to_rest()
        assert hardware.error(goal) > 1e-3  # it has braked, and not arrived
        assert np.abs(hardware.after(0.5) - rest).max() < 1e-3
        if k == 1:
            node.process.send_signal(signal.SIGCONT)
            client.children.append(node)
            assert "died or hung" in client.report(CONTROLLER, state="fault")["fault"]
            assert client.call(Trigger, f"{prefix}/reset_fault").success
        else:
            node.process.kill()
            node.process.wait()
            node, prefix = next_node(client)
    enable(client, prefix)
    move(client, HOME, 1.0, prefix)
    client.until(lambda: hardware.error(HOME) < 1e-3, "the goal")
    # It never left the line between the two poses, and no torque jumped.
    shares = (np.array(hardware.states)[:, 0] - HOME) / SWEEP
    assert np.ptp(shares, axis=1).max() < 2e-3
    assert np.abs(np.diff(hardware.efforts, axis=0)).max() < 1.0


def test_a_new_node_keeps_the_other_joints_that_it_has_not_heard_of(client, builds):
    values = {**PANDA, "robot_adds_gravity": False, "joints": NAMES[3:]}
    command, model = (
        built(builds / "forearm", values, "gcc"),
        pin.buildModelFromXML(urdf_text("panda")),
    )
    states, q = (
        client.node.create_publisher(JointState, "joint_states", 1),
        np.r_[0, 0, 0, HOME[3:]],
    )

    def carries_the_arm(state):
        states.publish(state)
        assert program(Call.ACTIVATE, 0.0, q[3:], np.zeros(4))[0] == 0
        program(Call.UPDATE, 0.0, q[3:], np.zeros(4))
        gravity = pin.computeGeneralizedGravity(model, model.createData(), q)[3:]
        return np.abs(program(Call.DEACTIVATE)[1] - gravity).max() < 1e-6

    with Program(command, 4, f"/{CONTROLLER}", False, client.domain.environment) as program:
        for k in 1, 2:
            node, q[k] = client.start("controller", values | VALUES), 0.7
            state = JointState(name=[NAMES[k]], position=[q[k]])
            client.until(partial(carries_the_arm, state), f"the position of {NAMES[k]}")
            client.children.remove(node)
            node.process.terminate()
            assert node.process.wait(60) == 0


def test_a_node_waits_for_the_plugin_and_ends_with_it(client, panda):
    node = client.start("controller", VALUES)
    client.until(lambda: "no plugin has opened" in node.log, "a word")
    with Hardware(client, panda()).program:
        client.until(lambda: "ready" in node.log, "the node")
        other = client.start("controller", VALUES | {"urdf": "ur5e"})
        assert other.process.wait(60) == 1 and "for another robot" in other.log
    assert node.process.wait(60) == 1 and "the plugin has ended" in node.log
    assert "Traceback" not in node.log + other.log
