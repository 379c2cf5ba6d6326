import numpy as np
import pinocchio as pin
import pytest
from contact import ARMS, points, poses, press, ready, reference
from motions import HOME, SWEEP, largest_step, move, tracking_error

from robodyn_ros import ArgumentError
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.planning.goals import PoseGoal
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.rig import LocalRig

SOFT = {"mode": "impedance"}


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize(
    ("stiffness", "axes"), [(None, "root"), ([1000, 300, 600], "root"), ([200, 1000, 500], "tool")]
)
def test_a_steady_push_deflects_the_tool_by_f_over_k(name, stiffness, axes):
    given = {"impedance.stiffness": stiffness, "impedance.axes": axes}
    rig = ready(name, SOFT | given, {"delay": 0.002})
    start, force, torque = reference(rig), np.array([6.0, -8.0, 5.0]), np.array([0.1, 0.05, 0.02])
    rig.alter({"push.torque": torque})
    rig.push(force, 10.0)
    end = poses(rig, rig.advance(3.0).positions[-1])
    R = start[:3, :3] if axes == "tool" else np.eye(3)
    assert (end - start)[:3, 3] @ R == pytest.approx(force @ R / (stiffness or 500), rel=0.005)
    assert pin.log3(end[:3, :3] @ start[:3, :3].T) == pytest.approx(torque / 30, rel=0.02)


@pytest.mark.parametrize(("ratio", "overshoot"), [(1.0, 0.0), (0.5, 0.163)])
def test_the_damping_ratio_gives_the_overshoot_of_a_mass_on_a_spring(ratio, overshoot):
    rig = ready("panda", SOFT | {"impedance.damping_ratio": ratio})
    start, q = reference(rig)[:3, 3], np.array(rig.status.rest)
    # A push along one mode of vibration excites that mode alone.
    root = np.sqrt([500] * 3 + [30] * 3)
    inertia = rig.arm.robot.frame(rig.arm.tool).operational_inertia(q)
    wrench = 0.1 * root * np.linalg.eigh(inertia / np.outer(root, root))[1][:, -1]
    rig.alter({"push.torque": wrench[3:]})
    rig.push(wrench[:3], 10.0)
    moved = np.linalg.norm(points(rig, rig.advance(3.0).positions) - start, axis=1)
    assert moved.max() / moved[-1] - 1 == pytest.approx(overshoot, abs=0.02)


def test_the_spring_pulls_no_harder_than_at_the_clamp():
    rig = ready("panda", SOFT | {"impedance.max_error": 0.01})
    start = reference(rig)[:3, 3]
    rig.push([0, 6.0, 0], 10.0)
    assert points(rig, rig.advance(4.0).positions[-1])[1] - start[1] > 0.03  # and not 6 / 500


def test_motion_in_the_null_space_leaves_the_tool_still():
    rig = ready("panda", SOFT)
    start = reference(rig)[:3, 3]
    rig.retune({"impedance.posture": HOME + np.array([1, 0, -1, 0, 0, 0, 0])})
    positions = rig.advance(3.0).positions
    assert abs(positions[-1, 0] - HOME[0]) > 0.5
    assert np.linalg.norm(points(rig, positions) - start, axis=1).max() < 1e-4


def test_the_null_space_keeps_a_joint_from_its_limit():
    rig = ready("panda", SOFT | {"guide.margin": [1.4] + [0.1] * 6})  # joint 1 ends at 2.9
    rig.retune({"impedance.posture": HOME + np.array([2.5, 0, -2.5, 0, 0, 0, 0])})
    assert 1.45 < rig.advance(4.0).positions[:, 0].max() < 1.6


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("mode", ["impedance", "hybrid"])
def test_it_follows_the_goals_of_joint_mode(name, mode):
    rig = ready(name, {"mode": mode})
    home = np.array(rig.status.rest)
    goal = home + SWEEP if name == "panda" else home - 0.8 * SWEEP[:6]
    assert tracking_error(rig, home, goal) < 2e-4
    target = poses(rig, 0.7 * goal + 0.3 * home)
    rig.send(PoseGoal(pose_of(target)))
    assert poses(rig, rig.advance(2.0).positions[-1]) == pytest.approx(target, abs=1e-5)


def test_it_passes_through_a_singularity_and_drives_two_joints():
    rig = ready("ur5e", SOFT)
    home = np.array(rig.status.rest)
    assert tracking_error(rig, home, home * [1, 1, -0.3, 1, -0.3, 1], 2.5) < 1e-3
    rig = ready("two_link", SOFT)
    start = reference(rig)[:3, 3]
    rig.push([1, 0, 50], 5.0)
    assert 0 < (points(rig, rig.advance(3.0).positions[-1]) - start)[0] <= 1.02 / 500
    assert rig.fault is None


@pytest.mark.parametrize("name", ARMS)
@pytest.mark.parametrize("mode", ["impedance", "hybrid"])
def test_it_comes_to_rest_after_a_blow(name, mode):
    rig = ready(name, {"mode": mode}, {"delay": 0.002})
    home = np.array(rig.status.rest)
    for force in 40 * np.eye(3):
        rig.push(force, 0.1)
        assert rig.advance(2.0).positions[-1] == pytest.approx(home, abs=2e-3)
    assert rig.fault is None


@pytest.mark.parametrize("mode", ["joint", "impedance"])
def test_seven_joints_do_not_drift_in_a_minute_with_a_wrong_mass(mode):
    rig = LocalRig({"urdf": "panda"}, {"mode": mode}, {"mass_scale": 1.05, "rate": 250})
    rig.advance(2.0)
    assert np.ptp(rig.advance(60.0).positions, axis=0).max() < 1e-3


def test_a_change_of_mode_in_motion_makes_no_jump_and_a_fault_holds_where_the_arm_is():
    rig = ready("panda", simulator={"mass_scale": 1.05})
    rig.send(move(rig, HOME + 0.3 * SWEEP, 1.5))
    before = rig.advance(0.7)
    rig.retune(SOFT)
    assert largest_step(before, rig.advance(2.0)) < 0.3 and rig.status.law == "impedance"
    rig.push([0, 8, 0], 60.0)
    deflected = rig.advance(2.0).positions[-1]
    rig.goal_manager.request(Request(Ask.DISABLE))
    assert rig.advance(2.0).positions[-1] == pytest.approx(deflected, abs=1e-3)


@pytest.mark.parametrize("mode", ["impedance", "guide"])
def test_a_wrong_robot_adds_gravity_is_found_before_the_arm_goes_soft(mode):
    rig = LocalRig({"urdf": "panda"}, {"mode": mode, "robot_adds_gravity": True})
    assert np.ptp(rig.advance(1.0).positions, axis=0).max() < 0.15
    assert "robot_adds_gravity is likely wrong" in rig.fault


def test_what_cannot_work_is_refused():
    with pytest.raises(ArgumentError, match="needs torque control"):
        LocalRig({"urdf": "panda"}, SOFT | {"output": "drive_setpoints"})
    with pytest.raises(ArgumentError, match="from 0 to 1000"):
        LocalRig({"urdf": "panda"}, {"impedance.stiffness": 2000})


@pytest.mark.parametrize(("force", "fault"), [(8, False), (15, True)])
def test_a_target_wrench_that_overcomes_the_spring_is_a_fault(force, fault):
    rig = ready("panda", {"mode": "impedance", "impedance.stiffness": 100}, armature=0.1)
    press(rig, force)
    travel = np.ptp(points(rig, rig.advance(4.0).positions)[:, 2])
    assert ("impedance.max_error" in (rig.fault or "")) == fault
    assert travel == pytest.approx(0.2 if fault else 0.08, abs=0.02)
