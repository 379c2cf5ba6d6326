import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, largest_step, move, published, tracking_error
from oracle import Oracle

from robodyn_ros.control.planning.goals import JointGoal, WrenchGoal
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.control.setup import gain_warning
from robodyn_ros.description import urdf_text
from robodyn_ros.motion import Waypoints
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.rig import LocalRig

UNKIND = {
    "mass_scale": 1.1,
    "friction.coulomb": 0.3,
    "noise.position": 2e-5,
    "noise.velocity": 2e-3,
    "delay": 0.002,
    "drop_rate": 0.01,
}


@pytest.mark.parametrize("law", ["feedforward_pd", "computed_torque"])
def test_both_laws_track_a_fast_move(law):
    assert tracking_error(LocalRig(PANDA, {"law": law}), HOME, HOME + SWEEP) < 1e-5


def test_both_back_ends_control(backend):
    rig = LocalRig({"urdf": "two_link"})
    start = rig.advance(0.01).positions[-1]
    assert rig.arm.robot.backend == backend
    assert tracking_error(rig, start, start + 0.5, 1.0) < 1e-5


def test_the_first_command_is_the_holding_torque_and_the_arm_stays():
    rig = LocalRig(PANDA)
    oracle = Oracle(urdf_text("panda"), rig.arm.names)
    assert rig.command[2] == pytest.approx(oracle.inverse_dynamics(HOME, 0 * HOME, 0 * HOME))
    assert np.abs(rig.advance(1.0).positions - HOME).max() < 1e-9


@pytest.mark.parametrize("name", ["panda", "ur5e"])
@pytest.mark.parametrize("force", 50 * np.vstack([np.eye(3), -np.eye(3)]), ids=str)
def test_the_arm_comes_back_after_a_push_of_50_newtons(shared_robots, name, force):
    robot, plant, home = published(shared_robots, name)
    rig = LocalRig(robot, simulator=plant)
    rig.advance(0.1)
    rig.push(force.tolist(), 0.2)
    trace = rig.advance(3.0)
    assert np.abs(trace.positions - home).max() > 0.01
    assert np.abs(trace.positions[-1] - home).max() < 1e-6
    assert np.abs(trace.velocities[-1]).max() < 1e-5
    assert rig.fault is None


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_a_blow_beyond_the_limits_does_not_leave_the_arm_swinging(name):
    random = np.random.default_rng(0)
    for _ in range(8):
        rig = LocalRig({"urdf": name}, simulator={"delay": 0.002})
        rig.advance(0.02)
        direction = random.normal(size=3)
        rig.push((200 * direction / np.linalg.norm(direction)).tolist(), 0.05)
        trace = rig.advance(2.5)
        assert np.abs(trace.velocities[-500:]).max() < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_default_gains_end_a_move_within_10_mrad_on_an_unkind_arm(shared_robots, seed):
    robot, plant, home = published(shared_robots, "panda")
    rig = LocalRig(robot, simulator={**plant, **UNKIND, "seed": seed})
    rig.advance(1.0)
    rig.send(move(rig, home + SWEEP, 1.5))
    rig.advance(1.5)
    trace = rig.advance(3.0)
    assert rig.fault is None
    assert np.abs(trace.positions[500:] - home - SWEEP).max() < 0.01
    assert np.abs(trace.velocities[500:]).max() < 0.1


def test_the_wrist_arrives_despite_rotor_inertia_and_friction_that_the_model_lacks(shared_robots):
    robot, plant, home = published(shared_robots, "panda")
    rig = LocalRig(robot, simulator={**plant, "armature": 0.1, "friction.coulomb": 0.3})
    rig.send(move(rig, home + SWEEP, 1.5))
    rig.advance(2.5)
    assert np.abs(rig.advance(2.0).positions - home - SWEEP).max() < 0.01
    assert rig.fault is None


@pytest.mark.parametrize(
    "term", [{"armature": 0.1}, {"friction.coulomb": 0.3}, {"friction.viscous": 1.0}], ids=str
)
def test_stating_a_term_of_the_plant_cuts_the_error_tenfold(term):
    ignorant = tracking_error(LocalRig(PANDA, {}, term), HOME, HOME + SWEEP)
    assert tracking_error(LocalRig(PANDA, term, term), HOME, HOME + SWEEP) < ignorant / 10


def test_the_integrator_removes_sag_up_to_its_clamp():
    def sag(gains):
        rig = LocalRig(PANDA, gains, {"payload.mass": 0.5})
        return np.abs(rig.advance(3.0).positions[-1] - HOME).max()

    without = sag({"gains.integral": 0})
    assert sag({}) < 1e-6 < 1e-3 < without
    assert 1e-4 < sag({"gains.integral_limit": 0.01}) != without


def test_limits_apply_last():
    effort, rate = np.array([30, 40, 30, 30, 5, 5, 5.0]), 200.0
    rig = LocalRig(PANDA, {"limits.effort": effort.tolist(), "limits.effort_rate": rate})
    before = rig.advance(0.1)
    rig.send(WrenchGoal(np.array([500.0, 500, 0, 0, 0, 50])))
    trace = rig.advance(1.0)
    assert (np.abs(trace.efforts).max(axis=0) <= effort).all()
    assert (np.abs(trace.efforts).max(axis=0) == effort).any()
    assert largest_step(before, trace) == pytest.approx(rate * 1e-3)


def test_a_step_in_acceleration_does_not_whip_the_wrist():
    rig, times = LocalRig(PANDA), np.linspace(0, 0.4, 81)[:, None]
    speed = 3 * np.minimum(times, 0.4 - times)
    travel = np.where(times < 0.2, 1.5 * times**2, 0.12 - 1.5 * (0.4 - times) ** 2)
    rig.send(JointGoal(rig.arm.names, Waypoints(times[:, 0], HOME + travel * SWEEP, speed * SWEEP)))
    assert np.abs(np.diff(rig.advance(1.0).velocities, axis=0)).max() * 1e3 < 6


def test_the_effort_limit_counts_the_gravity_that_the_robot_adds():
    adds = {"robot_adds_gravity": True}
    rig = LocalRig(PANDA, {**adds, "limits.effort": 25.0}, adds)
    rig.push([0, 0, -30.0], 0.3)
    assert np.abs(rig.advance(0.3).efforts).max() == pytest.approx(25.0, abs=0.05)


def test_the_default_bandwidth_follows_the_measured_rate():
    rig = LocalRig(PANDA, simulator={"rate": 100})
    rig.advance(0.5)
    assert rig.status.bandwidth == pytest.approx(0.64 / 3 / (0.002 + 0.005))
    assert tracking_error(rig, HOME, HOME + SWEEP) < 1e-3


@pytest.mark.parametrize(
    ("gains", "period", "warns"),
    [
        ({}, 0.01, False),
        ({"gains.bandwidth": 80}, 0.001, False),
        ({"gains.bandwidth": 80}, 0.004, True),
        ({"gains.bandwidth": 80, "delay": 0.01}, 0.001, True),
        ({"gains.stiffness": 5}, 0.001, False),
        ({"gains.stiffness": 600}, 0.001, True),
        ({"gains.damping": 50}, 0.001, True),
    ],
)
def test_gains_beyond_the_rate_and_delay_get_a_warning(gains, period, warns):
    warning = gain_warning(LocalRig(PANDA).arm, parse(ControllerSettings, gains), HOME, period)
    assert ("may oscillate" in (warning or "")) == warns


def test_stiffness_for_each_joint_is_a_spring():
    rig = LocalRig(
        PANDA, {"gains.stiffness": [600, 600, 600, 600, 50, 50, 10], "gains.integral": 0}
    )
    rig.advance(2.0)
    rig.push([0, 5.0, 0], 10)
    q = rig.advance(5.0).positions[-1]
    torque = Oracle(urdf_text("panda"), rig.arm.names).jacobian(q, rig.arm.tool)[1] * 5
    assert (q - HOME) * [600, 600, 600, 600, 50, 50, 10] == pytest.approx(torque, abs=1e-4)


def test_drives_with_their_own_feedback_get_setpoints_and_feedforward():
    drives = {"input": "drive_setpoints", "drives.stiffness": 300, "drives.damping": 20}
    rig = LocalRig({**PANDA, "armature": 0.1}, {"output": "drive_setpoints"}, drives)
    assert tracking_error(rig, HOME, HOME + SWEEP) < 1e-3
    rig.push([0, 20.0, 0], 1.0)
    q = rig.advance(0.5).positions[-1]
    assert rig.command[0] == pytest.approx(HOME + SWEEP)
    assert rig.command[2] == pytest.approx(rig.arm.robot.gravity_torque(q), abs=0.01)
