"""Time-optimal plans, as planners sample them."""

import numpy as np
import pytest
from motions import HOME, PANDA

pytest.importorskip("toppra")

from benchmarks import planners
from robodyn_ros import ArgumentError
from robodyn_ros.control.planning.goals import JointGoal, PoseGoal
from robodyn_ros.motion import Waypoints
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.rig import LocalRig


@pytest.mark.parametrize("name", ["panda", "ur5e"])
@pytest.mark.parametrize(
    ("limited", "rate", "off"),
    [(False, None, 0), (True, None, 0), (True, None, 0.005), (False, 1000, 0), (True, 1000, 0)],
)
def test_plans_at_the_limits_are_followed_inside_them(name, limited, rate, off):
    """`off` is how far from the reference the planner has measured the arm."""
    most, random = np.array(planners.ACCELERATIONS[name]), np.random.default_rng(0)
    limits = {"limits.acceleration": most.tolist() if limited else None, "limits.effort_rate": rate}
    rig = LocalRig({"urdf": name}, limits)
    robot, q = rig.arm.robot, rig.advance(0.01).positions[-1]
    for k in range(6):
        start = q + random.uniform(-off, off, len(q))
        path = planners.random_path(random, start, robot.lower, robot.upper)
        planner, period = (planners.trapezoid, planners.curve)[k % 2], (0.1, 0.2, 0.01)[k % 3]
        plan = planner(path, robot.velocity_limit, most, period)
        rig.send(JointGoal(rig.arm.names, Waypoints(*plan)))
        trace = rig.advance(plan.times[-1] + 0.4)
        q = trace.positions[-1]
        assert np.abs(q - path[-1]).max() < 1e-4 and rig.fault is None
        assert (np.abs(trace.velocities) / robot.velocity_limit).max() < 1.01
        if not rate:  # whose ramps take time
            at = np.round(plan.times[1:-1] * 1e3).astype(int) - 1
            assert np.abs(trace.positions[at] - plan.positions[1:-1]).max() < off + 1e-3
        if limited and not rate:  # over 20 ms, since feedback makes up for the torque's rise
            change = np.abs(trace.velocities[20:] - trace.velocities[:-20]) / 0.02
            assert (change / most).max() < 1.1


def test_positions_that_need_more_than_their_velocities_admit_are_refused():
    rig, top = LocalRig(PANDA), np.full(7, 2.175)
    plan = planners.trapezoid(np.array([HOME, HOME + 2.5 * np.eye(7)[0]]), 1.05 * top, 2 * top, 0.1)
    points = Waypoints(plan.times, plan.positions, np.minimum(plan.velocities, top))
    with pytest.raises(ArgumentError, match=r"velocity limit of 2.175: .* raise limits.velocity"):
        rig.send(JointGoal(rig.arm.names, points))


def test_the_rate_of_gravitys_torque_counts():
    rig, goal = LocalRig(PANDA, {"limits.effort_rate": 15}), HOME + np.eye(7)[1]
    points = Waypoints(np.array([4.0]), goal[None])
    with pytest.raises(ArgumentError, match=r"'panda_joint2' needs \d\d N·m/s"):
        rig.send(JointGoal(rig.arm.names, points))
    adds = {"robot_adds_gravity": True}
    LocalRig(PANDA, {"limits.effort_rate": 15, **adds}, adds).send(JointGoal(rig.arm.names, points))


@pytest.mark.parametrize("offsets", [[0.3, 0.3, 0.0], [0.3, 0.3005, 0.6], [0.0, 0.0, 0.4]], ids=str)
def test_a_joint_rests_between_equal_points_while_another_goes_on(offsets):
    rig, points = LocalRig(PANDA), np.tile(HOME, (3, 1))
    points[:, 0], points[:, 2] = offsets, [0.2, 0.4, 0.6]
    rig.send(JointGoal(rig.arm.names, Waypoints(np.array([1.0, 2.0, 3.0]), points)))
    trace = rig.advance(3.0)
    assert np.ptp(trace.positions[1000:2000, 0]) < abs(offsets[1] - offsets[0]) + 1e-5
    assert trace.velocities[1000:2000, 2].min() > 0.1
    assert np.abs(np.diff(trace.velocities, 2, axis=0)).max() * 1e6 < 40  # so no step


def test_a_pose_that_is_sent_again_and_again_is_one_move():
    once, often = LocalRig(PANDA), LocalRig(PANDA)
    goal = PoseGoal(pose_of(once.arm.pose(once.arm.tool, HOME + 0.3)))
    once.send(goal)
    for _ in range(10):
        often.send(goal)
        last = often.advance(0.05).positions[-1]
    assert last == pytest.approx(once.advance(0.5).positions[-1], abs=1e-12)


def test_200_poses_that_wind_the_wrist_up_are_all_reached():
    rig = LocalRig({"urdf": "ur5e"}, {"move.max_travel": 7, "move.speed": 3}, {"rate": 100})
    home, random = rig.advance(0.01).positions[-1], np.random.default_rng(0)
    for k in range(200):
        target = rig.arm.pose("tool0", home + np.append(random.uniform(-0.1, 0.1, 5), 0.1 * k))
        rig.send(PoseGoal(pose_of(target)))
        rig.advance(rig.status.plan_end - rig.status.time + 0.01)
        assert rig.arm.pose("tool0", np.array(rig.status.rest)) == pytest.approx(target, abs=1e-8)


def test_a_refused_pose_names_the_limit_in_its_way():
    rig = LocalRig(PANDA, {"joints": ["panda_joint1"]}, {"initial_positions": [2.8, *HOME[1:]]})
    with pytest.raises(ArgumentError, match="'panda_joint1' would pass its position limit"):
        rig.send(PoseGoal(pose_of(rig.arm.pose(rig.arm.tool, HOME + 3.1 * np.eye(7)[0]))))
