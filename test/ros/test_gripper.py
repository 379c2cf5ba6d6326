"""The gripper on the node, and one that has its own driver."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.importorskip("control_msgs")

from action_msgs.msg import GoalStatus
from control_msgs.action import GripperCommand
from rclpy.action import ActionClient, ActionServer, GoalResponse
from running import connect, start
from std_msgs.msg import Float64
from topics import CONTROLLER, publish

import robodyn_ros as rd

HAND = {"urdf": "ur5e_gripper", "gripper.joint": "finger"}
OBJECT = {"gripper.object": [0.02, 1.0]}


def test_the_action_and_the_topic_on_the_fixture(robodyn):
    arm = robodyn(**HAND, simulator={**OBJECT, "rate": 250})
    client = arm.client
    action = ActionClient(arm.node, GripperCommand, f"{CONTROLLER}/gripper_cmd")
    client.until(action.server_is_ready, "the action")

    def done(future):
        client.until(future.done, "an answer")
        return future.result()

    def send(position, max_effort=0.0):
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort = position, max_effort
        return done(action.send_goal_async(goal))

    def outcome(handle, seconds):
        arm.advance(seconds)
        end = done(handle.get_result_async())
        return end.status, end.result.stalled, end.result.reached_goal, end.result

    assert not send(float("nan")).accepted
    *flags, result = outcome(send(0.03), 0.5)
    assert flags == [GoalStatus.STATUS_SUCCEEDED, False, True]
    assert result.position == pytest.approx(0.03, abs=4e-4)
    replaced, grasp = send(0.04), send(0.0, 7.0)
    *flags, result = outcome(grasp, 0.7)
    assert flags == [GoalStatus.STATUS_SUCCEEDED, True, False]
    assert (result.position, result.effort) == pytest.approx((0.02, -7.0), abs=1e-3)
    assert outcome(replaced, 0.0)[:3] == (GoalStatus.STATUS_ABORTED, False, False)

    cancelled = send(0.04)
    arm.advance(0.1)
    assert done(cancelled.cancel_goal_async()).goals_canceling
    assert outcome(cancelled, 0.5)[:3] == (GoalStatus.STATUS_CANCELED, False, False)
    assert 0.021 < arm.gripper.position < 0.035

    def taken():  # the topic is best effort
        publish(client, f"{CONTROLLER}/gripper", Float64(data=0.04))
        return arm.gripper.moving

    client.until(taken, "the gripper to take the target")
    arm.advance(0.5)
    assert arm.gripper.position == pytest.approx(0.04, abs=4e-4)

    arm.grip(0.0, 9.0)
    arm.advance(0.8)
    os.kill(int(client.report(CONTROLLER, gripper="stalled")["loop_pid"]), signal.SIGKILL)
    client.report(CONTROLLER, state="fault")
    for _ in range(5):  # the node stands in for its loop, and does not drop the object
        arm.advance(0.02)
        assert arm.gripper.effort == pytest.approx(-9.0, abs=0.1)


def test_a_script_waits_for_its_grips(client):
    form = "float64_array"  # which has no names, and the gripper last
    start(client, HAND, {"output": form}, {**OBJECT, "input": form})
    client.report(CONTROLLER, state="active")
    with connect(client) as arm:
        arm.grip(0.0, max_effort=15)
        assert arm.gripper.moving
        arm.wait()
        assert arm.gripper.stalled and arm.gripper.position == pytest.approx(0.02, abs=1e-3)
        arm.disable()
        with pytest.raises(rd.ArgumentError, match="disabled"):
            arm.grip(0.04)
        assert arm.gripper.effort == pytest.approx(-15, abs=0.1)
        arm.enable()
        arm.retune({"gripper.speed": 1e-4})
        arm.grip(0.04)
        with connect(client) as other:
            other.retune({"gripper.speed": ""})
            other.grip(0.03)
            other.wait()
        with pytest.raises(rd.RobodynError, match="halted or replaced"):
            arm.wait()


def test_the_same_verb_calls_a_gripper_s_own_driver(client):
    commands = []

    def execute(handle):
        """As ros2_control's GripperActionController, which aborts on a stall."""
        commands.append(command := handle.request.command)
        stalled, reached = command.position < 0.01, 0.01 <= command.position < 0.5
        handle.succeed() if reached else handle.abort()
        position = max(command.position, 0.01)
        return GripperCommand.Result(position=position, stalled=stalled, reached_goal=reached)

    def judge(goal):
        return GoalResponse.ACCEPT if goal.command.position < 1 else GoalResponse.REJECT

    ActionServer(client.node, GripperCommand, "/cell/hand/cmd", execute, goal_callback=judge)
    start(client, {"urdf": "ur5e"}, {"gripper.action": "hand/cmd"}, namespace="cell")

    def program(arm):
        arm.grip(0.0, 20)
        arm.wait()
        assert arm.gripper == (0.01, 0.0, False, True, False)
        arm.retune({"gripper.max_effort": 8})
        arm.grip(0.04)
        arm.wait()
        assert arm.gripper.reached_goal
        with pytest.raises(rd.ArgumentError, match="/cell/hand/cmd has refused"):
            arm.grip(2.0)
        arm.grip(0.6)
        with pytest.raises(rd.RobodynError, match="has not finished"):
            arm.wait()

    with connect(client, "cell") as arm, ThreadPoolExecutor() as pool:
        running = pool.submit(program, arm)
        client.until(running.done, "the program")
        running.result()
    assert [(x.position, x.max_effort) for x in commands] == [(0, 20), (0.04, 8), (0.6, 8)]
