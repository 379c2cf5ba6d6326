from dataclasses import replace

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, largest_step, move, quintic
from oracle import Oracle

from robodyn_ros import ArgumentError
from robodyn_ros.control.planning.goals import JointGoal, PathGoal, PoseGoal, WrenchGoal
from robodyn_ros.description import urdf_text
from robodyn_ros.motion import Waypoints
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.rig import LocalRig


@pytest.fixture
def rig():
    rig = LocalRig(PANDA)
    rig.advance(0.1)
    return rig


@pytest.fixture(scope="module")
def oracle():
    return Oracle(urdf_text("panda"), [f"panda_joint{k}" for k in range(1, 8)])


def tool_pose(oracle, q):
    return oracle.pose(q, "panda_hand_tcp")


def test_joints_match_by_name(rig):
    goal = move(rig, HOME + SWEEP, 1.5)
    rig.send(JointGoal(goal.names[::-1], goal.points.widened([6, 5, 4, 3, 2, 1, 0], HOME)))
    assert rig.advance(2.0).positions[-1] == pytest.approx(HOME + SWEEP, abs=1e-6)


def test_a_new_goal_joins_the_motion_smoothly(rig):
    rig.send(move(rig, HOME + SWEEP, 1.5))
    first = rig.advance(0.6)
    rig.send(move(rig, HOME, 2.0))
    second = rig.advance(2.5)
    assert largest_step(first, second) < 0.15
    assert second.positions[-1] == pytest.approx(HOME, abs=1e-6)


def test_a_future_stamp_starts_then(rig):
    rig.send(move(rig, HOME + SWEEP, 1.5, stamp=600_000_000))
    trace = rig.advance(2.5)
    wanted = quintic(HOME, HOME + SWEEP, 1.5, trace.times - 0.6)
    assert np.abs(trace.positions - wanted).max() < 1e-5


def _with(field, change):
    def edit(goal):
        return replace(
            goal, points=replace(goal.points, **{field: change(getattr(goal.points, field))})
        )

    return edit


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (_with("positions", lambda q: q * np.nan), "positions of point 0 are not finite"),
        (_with("velocities", lambda v: v + np.inf), "velocities of point 0 are not finite"),
        (_with("positions", lambda q: q + 3), "would pass its position limit"),
        (_with("times", lambda t: t / 100), "would pass its velocity limit"),
        (_with("times", lambda t: 0 * t), "the arm would jump"),
        (lambda g: replace(g, points=g.points[[0, 0]]), "does not rise at point 1"),
        (lambda g: replace(g, points=g.points[:0]), "it has 0 points"),
        (lambda g: replace(g, names=("panda_jiont1", *g.names[1:])), "Did you mean 'panda_joint1'"),
        (lambda g: replace(g, names=(g.names[1], *g.names[1:])), "'panda_joint2' twice"),
        (
            lambda g: JointGoal(g.names[1:], Waypoints(g.points.times, HOME[None, 1:])),
            "lacks the joints panda_joint1",
        ),
        (lambda g: replace(g, stamp=1_800_000_000 * 10**9), "do both use the same clock"),
        (lambda g: PoseGoal(np.array([2.0, 0, 0, 0, 0, 0, 1])), "out of reach"),
        (lambda g: PoseGoal(np.array([0.4, 0, 0.4, 0, 0, 0, 0])), "quaternion has length 0"),
        (lambda g: PoseGoal(np.array([np.nan, 0, 0.4, 1, 0, 0, 0])), "not finite"),
        (lambda g: PoseGoal(np.array([0.4, 0, 0.4, 1, 0, 0, 0]), "map"), "unknown link 'map'"),
        (lambda g: WrenchGoal(np.full(6, np.nan)), "must be finite"),
    ],
)
def test_a_bad_goal_is_refused_and_the_motion_goes_on(rig, edit, cause):
    rig.send(move(rig, HOME + SWEEP, 1.5))
    rig.advance(0.5)
    with pytest.raises(ArgumentError, match=cause):
        rig.send(edit(move(rig, HOME, 3.0)))
    trace = rig.advance(1.5)
    wanted = quintic(HOME, HOME + SWEEP, 1.5, trace.times - 0.1)
    assert np.abs(trace.positions - wanted).max() < 1e-5


def test_a_pose_is_reached_on_the_present_branch_under_the_speed_cap(rig, oracle):
    target = tool_pose(oracle, HOME + 0.4 * SWEEP)
    rig.retune({"move.speed": 0.5})
    rig.send(PoseGoal(pose_of(target)))
    trace = rig.advance(4.0)
    assert tool_pose(oracle, trace.positions[-1]) == pytest.approx(target, abs=1e-6)
    assert 0.45 < np.abs(trace.velocities).max() < 0.501
    assert np.abs(trace.positions - HOME).max() < 1.0


def test_a_pose_that_needs_a_long_way_is_refused(rig, oracle):
    rig.retune({"move.max_travel": 0.1})
    with pytest.raises(ArgumentError, match=r"more than move.max_travel \(0.1\)"):
        rig.send(PoseGoal(pose_of(tool_pose(oracle, HOME + 0.4 * SWEEP))))


@pytest.mark.parametrize("frame", ["", "panda_link0", "panda_link4", "panda_hand_tcp"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_present_pose_in_any_frame_moves_nothing(rig, oracle, frame, sign):
    pose = pose_of(
        np.linalg.solve(oracle.pose(HOME, frame or "panda_link0"), tool_pose(oracle, HOME))
    )
    pose[3:] *= sign
    rig.send(PoseGoal(pose, frame))
    assert np.abs(rig.advance(1.0).positions - HOME).max() < 1e-8


def test_a_cartesian_trajectory_keeps_its_line_and_its_times(rig, oracle):
    start = pose_of(tool_pose(oracle, HOME))
    corners = start + np.array([[0.1, 0, 0, 0, 0, 0, 0], [0.1, 0.15, 0, 0, 0, 0, 0]])
    rig.send(PathGoal(Waypoints(np.array([1.0, 2.5]), corners)))
    poses = np.array([tool_pose(oracle, q) for q in rig.advance(3.0).positions])
    assert poses[[999, 2499], :3, 3] == pytest.approx(corners[:, :3], abs=1e-5)
    assert np.abs(poses[:1000, 1:3, 3] - start[1:3]).max() < 1e-5
    assert np.abs(poses[1000:, [0, 2], 3] - corners[1, [0, 2]]).max() < 1e-5
    assert np.abs(poses[:, :3, :3] - poses[0, :3, :3]).max() < 1e-4


def test_a_cartesian_trajectory_that_leaves_the_workspace_is_refused_whole(rig, oracle):
    far = pose_of(tool_pose(oracle, HOME)) + np.array([1.0, 0, 0, 0, 0, 0, 0])
    with pytest.raises(ArgumentError, match=r"the path at .* s is out of reach"):
        rig.send(PathGoal(Waypoints(np.array([5.0]), far[None])))
    assert np.abs(rig.advance(0.5).positions - HOME).max() < 1e-8


@pytest.mark.parametrize("frame", ["", "panda_link3", "panda_hand_tcp"])
def test_a_target_wrench_adds_jacobian_transpose_times_force(oracle, frame):
    rig = LocalRig(PANDA)
    rig.plant.command = lambda *_: None  # so the brakes stay on
    wrench = np.array([3.0, -4, 5, 0.3, 0.2, -0.1])
    rig.send(WrenchGoal(wrench, frame))
    rig.advance(0.3)
    R = oracle.pose(HOME, frame or "panda_link0")[:3, :3]
    pushing = oracle.jacobian(HOME, "panda_hand_tcp").T @ np.append(R @ wrench[:3], R @ wrench[3:])
    gravity = oracle.inverse_dynamics(HOME, 0 * HOME, 0 * HOME)
    assert rig.command[2] == pytest.approx(gravity + pushing, abs=1e-9)
    rig.advance(0.3)
    assert rig.command[2] == pytest.approx(gravity + pushing / 2, abs=1e-9)  # it fades
    rig.advance(0.2)
    assert rig.command[2] == pytest.approx(gravity, abs=1e-9)


def test_goals_for_the_tool_need_a_tool():
    rig = LocalRig({"robot_description": urdf_text("two_link")})
    for goal in (PoseGoal(np.array([1.0, 0, 0, 0, 0, 0, 1])), WrenchGoal(np.ones(6))):
        with pytest.raises(ArgumentError, match="needs the parameter tool_frame"):
            rig.send(goal)


def test_bare_positions_are_passed_at_their_times(rig):
    times = np.array([0.5, 1.0, 1.5, 2.0])
    points = HOME + np.outer([0.1, 0.3, 0.2, 0.4], SWEEP)
    rig.send(JointGoal(rig.arm.names, Waypoints(times, points)))
    trace = rig.advance(2.5)
    assert trace.positions[[499, 999, 1499, 1999]] == pytest.approx(points, abs=1e-5)
    assert largest_step(trace) < 0.3
