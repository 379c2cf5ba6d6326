"""Planners' motions and goals for the tool. The real nodes run where messages matter."""

import numpy as np
import pytest
from description.samples import WHEEL
from motions import LocalArm

pytest.importorskip("control_msgs.action")
pytest.importorskip("toppra")

from topics import CONTROLLER
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from benchmarks import planners, plans
from robodyn_ros import ArgumentError
from robodyn_ros.ros.transport.messages import joint_goal


@pytest.mark.parametrize("name", ["panda", "ur5e", "iiwa14"])
def test_time_optimal_plans_succeed_in_time_beside_a_gripper(robodyn, request, name):
    if name == "iiwa14":
        request.getfixturevalue("shared_robots")
    arm = robodyn(**plans.ROBOTS[name])
    plans.add_gripper(arm.node)
    for period in 0.1, 0.2:
        for run in plans.runs(arm, name, period, 2):
            assert run.code == 0 and run.miss < 1e-3 and run.off < 1e-3 and run.speed < 1.005


def test_limits_equal_to_the_planners_hold_and_points_past_them_are_refused():
    arm = LocalArm({"urdf": "ur5e"}, {"limits.acceleration": 5.0, "limits.effort_rate": 1000})
    start = arm.advance(0.01).positions[-1]
    path, top = np.array([start, np.add(start, [3.5, 0, -1, 1, 1, 2])]), np.full(6, np.pi)

    def send(velocity, acceleration):
        plan = planners.trapezoid(path, velocity, np.full(6, acceleration), 0.2)
        arm.send(joint_goal(plans.message(arm.joint_names, plan)))
        return plan

    with pytest.raises(ArgumentError, match=r"limit of 3.1416: 3.2673 .* raise limits.velocity"):
        send(1.04 * top, 5.0)
    with pytest.raises(ArgumentError, match=r"limit of 5: .* raise limits.acceleration"):
        send(top, 5.2)
    trace = arm.advance(send(top, 5.0).allowance)
    assert np.abs(trace.positions[-1] - path[-1]).max() < 1e-5
    assert 0.99 < np.abs(trace.velocities).max() / np.pi < 1.005


def test_a_continuous_joint_warns_of_a_dropped_turn_or_makes_it(robodyn):
    arm = robodyn(robot_description=WHEEL, simulator={"rate": 500})
    arm.move([2 * np.pi + 0.1], 1.0)
    robodyn.client.until(lambda: "trajectory.turns" in arm.controller.log, "a warning")
    assert arm.advance(1.2).positions[-1, 0] == pytest.approx(0.1)
    assert "goes 0.1 to the first point and not 6.38" in arm.controller.log
    arm.retune({"trajectory.turns": "literal"})
    arm.move([2 * np.pi + 0.2], 1.0)
    assert arm.advance(1.2).positions[-1, 0] == pytest.approx(2 * np.pi + 0.2)


def test_bare_positions_rest_and_a_pose_at_their_end_replaces_them(robodyn):
    arm = robodyn(simulator={"rate": 500})
    start, first = arm.advance(0.01).positions[-1], np.eye(7)[0]

    def send(offsets):
        points = [JointTrajectoryPoint(positions=(start + x * first).tolist()) for x in offsets]
        for second, point in enumerate(points, 1):
            point.time_from_start.sec = second
        arm.publish(JointTrajectory(joint_names=arm.joint_names, points=points))

    send([0.3, 0.3, 0.3])
    q = arm.advance(3.0).positions[:, 0]
    assert q.max() < 0.3 + 1e-5 and np.ptp(q[500:]) < 1e-5

    send([0.7, 1.1, 0.7, 0.3])
    arm.advance(0.3)
    arm.reach(target := arm.tool_poses(start + 0.3 * first))
    q = arm.advance(1.5).positions
    assert q[:, 0].max() < 0.5 and arm.tool_poses(q[-1]) == pytest.approx(target, abs=1e-5)
    assert robodyn.client.report(CONTROLLER)["goals_accepted"] == "3"


def test_a_wrist_at_its_limit_turns_the_other_way_or_the_refusal_says_so():
    start = np.array([0, -1.57, 1.57, -1.57, -1.57, 6.2])
    arm = LocalArm({"urdf": "ur5e"}, {"move.speed": 3}, {"initial_positions": start})
    target = arm.tool_poses(start + 0.3 * np.eye(6)[5])
    with pytest.raises(ArgumentError, match=r"'wrist_3_joint' would travel 5.98 the other way"):
        arm.reach(target)
    arm.retune({"move.max_travel": 7})
    arm.reach(target)
    assert arm.advance(7.3).positions[-1] == pytest.approx([*start[:5], 6.5 - 2 * np.pi], abs=1e-5)


def test_an_arm_of_five_joints_may_take_the_nearest_orientation(shared_robots):
    arm = LocalArm({"urdf": str(shared_robots / "so101.urdf"), "tool_frame": "gripper_frame_link"})
    target = arm.tool_poses(arm.advance(0.01).positions[-1])
    target[1, 3] += 0.001
    with pytest.raises(ArgumentError, match=r"move\.orientation: nearest"):
        arm.reach(target)
    arm.retune({"move.orientation": "nearest"})
    arm.reach(target)
    reached = arm.tool_poses(arm.advance(1.0).positions[-1])
    assert np.abs(reached - target)[:3, 3].max() < 1e-6 < np.abs(reached - target).max() < 0.004
