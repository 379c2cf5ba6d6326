"""Every kind of stop, on arms of any size, through the real nodes."""

import os
import signal
import sys

import numpy as np
import pytest
from motions import HOME, LocalArm

pytest.importorskip("control_msgs.action")
pytest.importorskip("toppra")

import arms
from action_msgs.msg import GoalStatus
from caller import Caller
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger
from topics import CONTROLLER, SIMULATOR, publish, seconds, trajectory

from benchmarks import plans
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.planning.goals import PathGoal
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.motion import Waypoints
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.ros.transport.messages import message_of

# Runs as a node starts. The planner traces a path again and again while the file is there.
PROLONGING = """
from pathlib import Path
from robodyn_ros.motion.cartesian import Tool

def trace(*arguments, once=Tool.trace, busy=Path(__file__).with_name("busy")):
    busy.touch()
    while busy.exists():
        once(*arguments)
    return once(*arguments)

Tool.trace = trace
"""


class SlowPath:
    """Its planning keeps the node busy until the test ends it, at any speed of the machine."""

    def __init__(self, client, folder):
        self.client, self._busy = client, folder / "busy"
        (folder / "sitecustomize.py").write_text(PROLONGING)
        client.domain.environment["PYTHONPATH"] = os.pathsep.join([str(folder), *sys.path])

    def begin(self, pose):
        path = Waypoints(np.array([1.0, 10.0]), np.tile(pose_of(pose), (2, 1)))
        publish(self.client, f"{CONTROLLER}/cartesian_trajectory", message_of(PathGoal(path)))
        self.client.until(self._busy.exists, "planning to begin")

    def end(self):
        self._busy.unlink()


class Watch:
    """The states and references of the same stamps."""

    def __init__(self, client):
        self.client = client
        self.states = self._kept("joint_states")
        self.references = self._kept(f"{CONTROLLER}/reference")

    def _kept(self, topic):
        kept = {}

        def keep(message):
            kept[seconds(message)] = message.position, message.velocity

        self.client.node.create_subscription(JointState, topic, keep, QoSProfile(depth=10_000))
        return kept

    def assert_followed(self, until, planned_speed):
        both = self.states, self.references
        self.client.until(lambda: all(max(x, default=0) >= until for x in both), "the messages")
        times = sorted(self.states.keys() & self.references.keys())
        measured, reference = (np.array([x[t] for t in times]) for x in both)
        q, v = np.abs(measured - reference).max(axis=(0, 2))
        assert len(times) > 50 and q < 0.02 and v < 0.1 * planned_speed
        assert np.abs(measured[:, 1]).max() < 1.1 * planned_speed
        assert np.abs(measured[-1, 1]).max() < 0.02
        self.states.clear()
        self.references.clear()


@pytest.mark.parametrize(("seed", "kilograms", "end"), [(1, 1, "shutdown"), (4, 500, "death")])
def test_each_kind_of_stop_keeps_to_its_reference(client, robodyn, seed, kilograms, end):
    random, watch = np.random.default_rng(seed), Watch(client)
    case = arms.case(random, kilograms)
    simulator = {**case.simulator, "rate": 500, "lockstep_timeout": 30, "sensor.present": False}
    caller = Caller(robodyn, controller=case.controller, simulator=simulator, **case.shared)
    arm = caller.rig
    client.until(lambda: arm.advance(0.2) and watch.references, "references")
    for how in "cancel", "disable", "fault", end:
        handle, start = None, arm.advance(0.01).positions[-1]
        while not (handle and handle.accepted):
            plan = arms.plan(random, start, case.robot, case.acceleration)
            handle = plan.times[-1] > 0.6 and caller.follow(plans.message(arm.joint_names, plan))
        before = arm.advance(random.uniform(0.2, 0.8) * plan.times[-1])
        if how == "cancel":
            assert caller.wait(handle.cancel_goal_async()).goals_canceling
        elif how == "disable":
            client.call(SetBool, f"{CONTROLLER}/enable", data=False)
        elif how == "fault":
            arm.retune({"collision.reaction": "stop", "collision.threshold": 1e-6})
            arm.push([0, 0, 1e-3 * kilograms], 0.01)
        else:
            client.children.remove(arm.controller)
            arm.controller.process.send_signal(signal.SIGKILL if how == "death" else signal.SIGTERM)
            client.report(CONTROLLER, state="fault" if how == "death" else "stopping")
        if how == "shutdown":
            client.set_parameters(SIMULATOR, {"run_until": ""})
            client.until(lambda: arm.controller.process.poll() == 0, "the controller to end")
            client.until(lambda: max(watch.states) > max(watch.references), "the last state")
            watch.assert_followed(0, arms.top_speed(plan, start))
            continue
        watch.assert_followed(arm.advance(1.5).times[-1] - 1e-6, arms.top_speed(plan, start))
        assert np.abs(before.velocities[-1]).max() > 0.1
        if how in ("disable", "fault"):
            assert (arm.fault is None) == (how == "disable")
            arm.retune({"collision.reaction": "none"})
            client.call(Trigger, f"{CONTROLLER}/reset_fault")
            client.call(SetBool, f"{CONTROLLER}/enable", data=True)


def test_a_heavy_arm_with_a_low_torque_rate_is_not_thrown_by_disabling():
    text = arms.scaled("ur5e", 2.05, 3.2, [738, 738, 433, 107, 107, 107])
    arm = LocalArm(
        {"robot_description": text, "tool_frame": "tool0", "payload.mass": 20.0},
        controller={"limits.effort_rate": 1000},
        simulator={"initial_positions": [0, -1.57, 1.57, -1.57, -1.57, 0], "rate": 500},
    )
    start = arm.advance(0.01).positions[-1]
    arm.move(start + 1.76 * np.eye(6)[0], 3.0)
    assert arm.advance(1.5).velocities[-1, 0] == pytest.approx(1.1, abs=1e-3)
    arm.goal_manager.request(Request(Ask.DISABLE))
    trace = arm.advance(2.0)
    assert np.abs(trace.velocities).max() < 1.101 and np.abs(trace.velocities[-1]).max() < 1e-4
    assert np.abs(trace.positions - start)[:, 1:].max() < 1e-3
    assert (
        np.abs(np.diff(trace.efforts, axis=0)).max() < 0.8 * 1000 / 500
    )  # the rest is for feedback


@pytest.mark.parametrize("how", ["disable", "cancel"])
def test_a_stop_does_not_wait_for_a_long_goal_to_be_planned(client, robodyn, tmp_path, how):
    path = SlowPath(client, tmp_path)
    caller = Caller(robodyn, simulator={"rate": 250})
    arm, running = caller.rig, caller.send(HOME + 0.3 * np.eye(7)[5], 1.5)
    path.begin(arm.tool_poses(arm.advance(0.5).positions[-1]))
    publish(client, f"{CONTROLLER}/joint_trajectory", trajectory(arm.joint_names, HOME, 2.0))
    if how == "cancel":
        assert caller.wait(running.cancel_goal_async()).goals_canceling
    else:
        assert client.call(SetBool, f"{CONTROLLER}/enable", data=False).success
    assert arm.fault is None  # which takes a fresh report
    report = client.report(CONTROLLER)
    assert (report["goals_accepted"], report["goals_refused"]) == ("1", "0")
    assert np.abs(arm.advance(0.4).velocities[-1]).max() < 1e-3
    if how == "disable":
        client.call(SetBool, f"{CONTROLLER}/enable", data=True)
        path.end()
        assert "was disabled or" in client.report(CONTROLLER, goals_refused="2")["last_refusal"]


@pytest.mark.parametrize("change", ["fault", "payload"])
def test_a_goal_is_not_taken_on_what_held_before_it_was_planned(client, robodyn, tmp_path, change):
    path = SlowPath(client, tmp_path)
    arm = robodyn(simulator={"rate": 250})
    arm.advance(0.2)
    path.begin(arm.tool_poses(HOME + 0.1))
    assert arm.fault is None
    if change == "fault":
        arm.retune({"collision.reaction": "stop"})
        arm.push([0, 40, 0], 0.05)
        arm.advance(1.0)
        assert client.call(Trigger, f"{CONTROLLER}/reset_fault").success
    else:
        arm.retune({"payload.mass": 12.0})
    path.end()
    refusal = client.report(CONTROLLER, goals_refused="1")["last_refusal"]
    assert {"fault": "had a fault", "payload": "effort limit"}[change] in refusal


@pytest.mark.parametrize("how", ["abort", "disable"])
def test_a_blocked_joint_is_held_where_it_is(client, robodyn, how):
    blocked = {"friction.coulomb": [500, 0, 0, 0, 0, 0, 0], "rate": 500}
    goal = {"constraints.panda_joint1.goal": 0.001, "constraints.goal_time": 0.5}
    caller = Caller(robodyn, controller=goal if how == "abort" else {}, simulator=blocked)
    arm, handle = caller.rig, caller.send(HOME + 0.018 * np.eye(7)[0], 0.5)
    assert arm.advance(1.1).efforts[-1, 0] > 15
    if how == "abort":
        assert caller.result(handle) == (GoalStatus.STATUS_ABORTED, -5)
    else:
        client.call(SetBool, f"{CONTROLLER}/enable", data=False)
    assert np.abs(arm.advance(2.0).efforts[250:, 0]).max() < 1.5 and arm.fault is None
