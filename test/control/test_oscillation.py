"""Whatever is wrong with the armature, the delay or the gains, the arm ends calm."""

import re

import numpy as np
import pytest
from contact import ready
from motions import HOME, PANDA, SWEEP, move

from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.motion import Waypoints
from robodyn_ros.rig import LocalRig


def moved(name, controller, simulator):
    rig = LocalRig({"urdf": name}, controller, {"rate": 500, **simulator})
    start = rig.advance(0.01).positions[-1]
    rig.send(move(rig, goal := start + SWEEP[: len(start)], 2.0))
    return rig, goal


def test_rotors_that_it_is_not_told_of_only_make_the_arm_soft():
    rig, goal = moved("panda", {}, {"armature": 0.21})
    q = rig.advance(12.0).positions
    assert np.abs(q[1000:] - goal).max() < 0.06 and np.abs(q[-500:] - goal).max() < 2e-3
    assert rig.fault is None


@pytest.mark.parametrize("name", ["panda", "ur5e"])
@pytest.mark.parametrize("armature", [0.1, 1.0, 10.0])
@pytest.mark.parametrize("feedforward", [True, False])
def test_no_hold_diverges_with_any_rotors(name, armature, feedforward):
    rig, _ = moved(name, {"feedforward": feedforward}, {"armature": armature})
    early, _, late = (np.ptp(rig.advance(6.0).positions[-1500:], axis=0).max() for _ in range(3))
    assert late < max(0.8 * early, 0.02)


@pytest.mark.parametrize(
    ("controller", "simulator", "hertz"),
    [
        ({"armature": 0.21}, {"delay": 0.002}, (25, 125)),
        ({"armature": 0.5, "mode": "impedance"}, {"delay": 0.002}, (25, 125)),
        ({"gains.bandwidth": 300}, {"delay": 0.004}, (25, 125)),
        ({}, {"delay": 0.02}, (9, 14)),
        ({"limits.effort_rate": 1000}, {"delay": 0.02}, (9, 14)),
        ({"gains.damping": 0}, {"delay": 0.004}, (6.1, 8.2)),  # 45 rad/s, within 15%
    ],
    ids=str,
)
def test_an_oscillation_is_named_within_half_a_second_and_dies_down(controller, simulator, hertz):
    rig = LocalRig(PANDA, controller, simulator)
    rig.advance(0.025)  # until the first command has released the brakes
    rig.push([0, 5, 5], 0.02)
    rig.advance(0.5)
    named = re.match(r"joint 'panda_joint\d' oscillates at ([\d.]+) Hz", rig.fault)
    assert hertz[0] <= float(named[1]) <= hertz[1]
    trace = rig.advance(5.0)
    assert np.abs(trace.velocities[-500:]).max() < 0.01
    assert np.abs(np.diff(trace.efforts[-500:], axis=0)).max() < 0.01


def test_the_gains_come_back_when_the_fault_is_reset():
    rig = LocalRig(PANDA, {"gains.bandwidth": 300}, {"delay": 0.004})
    rig.push([0, 5, 5], 0.02)
    rig.advance(2.0)
    rig.retune({"gains.bandwidth": 30})
    rig.goal_manager.request(Request(Ask.RESET_FAULT))
    healthy = LocalRig(PANDA, {"gains.bandwidth": 30}, {"delay": 0.004})
    deflections = []
    for each in rig, healthy:
        each.advance(2.0)
        each.push([0, 5, 0], 0.1)
        deflections.append(np.ptp(each.advance(0.5).positions, axis=0).max())
    assert deflections[0] == pytest.approx(deflections[1], rel=0.1) and rig.fault is None


def test_noise_and_a_periodic_reference_are_no_oscillation():
    noise = {"noise.velocity": 0.01, "noise.position": 2e-4, "friction.coulomb": 1, "delay": 0.003}
    rig = ready("panda", {"armature": 0.05}, {"armature": 0.1, "mass_scale": 1.2, **noise})
    times = np.arange(1, 201) * 0.02
    wave = HOME + 0.03 * np.sin(2 * np.pi * times)[:, None] ** 2 * SWEEP
    rig.send(JointGoal(rig.arm.names, Waypoints(times, wave)))
    error = rig.advance(6.0).positions[19:4000:20] - wave
    assert np.ptp(error, axis=0).max() > 0.008 and rig.fault is None


def test_the_lag_of_a_move_without_feedforward_leaves_the_integrator_at_work():
    rig = LocalRig(PANDA, {"feedforward": False})
    rig.advance(0.1)
    rig.send(move(rig, HOME + 1.0, 1.5))
    assert np.abs(rig.advance(2.0).positions[-1] - HOME - 1.0).max() < 2e-4


@pytest.mark.parametrize("hertz", [1.2, 2.0, 3.0])
def test_pushes_by_hand_are_no_oscillation(hertz):
    rig = LocalRig(PANDA, {}, {"payload.mass": 1.0, "rate": 500})
    rig.advance(1.5)
    for _ in range(8):
        rig.push([0, 15, 0], 0.5 / hertz)
        assert np.abs(rig.advance(1 / hertz).positions - HOME).max() > 0.01
    assert rig.advance(2.5).positions[-1] == pytest.approx(HOME, abs=1e-3) and rig.fault is None


@pytest.mark.parametrize("name", ["panda", "ur5e"])
@pytest.mark.parametrize(
    "noise",
    [{"noise.velocity": 0.05}, {"noise.position": 1.5e-3}, {"noise.position": 5e-4, "rate": 500}],
    ids=str,
)
def test_noise_is_no_oscillation_and_leaves_the_integrator_at_work(name, noise):
    rig = LocalRig({"urdf": name}, {}, {"rate": 250, "payload.mass": 1.0, **noise})
    start = rig.plant.engine.q.copy()
    rig.advance(3.0)
    rig.goal_manager.request(Request(Ask.DISABLE))
    assert np.abs(rig.advance(10.0).positions[-500:].mean(axis=0) - start).max() < 0.01
    assert rig.fault is None


def test_drives_that_ring_by_themselves_are_no_fault():
    drives = {"input": "drive_setpoints", "drives.stiffness": 100, "drives.damping": 2}
    rig = LocalRig({**PANDA, "armature": 0.1}, {"output": "drive_setpoints"}, drives)
    rig.push([0, 20, 0], 0.1)
    assert np.ptp(rig.advance(3.0).positions[1000:], axis=0).max() > 0.01 and rig.fault is None


@pytest.mark.parametrize("after", [0.0, 0.013, 0.027, 0.04])
def test_a_stop_of_a_shaking_arm_does_not_follow_the_swing(after):
    gears = {"armature": [0.5, 0.1], "gears.stiffness": [8e3, 2e3], "gears.encoder": "link"}
    gains = {"gains.stiffness": [500.0, 800.0], "gains.damping": 20.0}
    rig = LocalRig({"urdf": "two_link"}, gains, gears | {"delay": 0.002})
    start = rig.advance(0.1).positions[-1]
    rig.push([5, 0, 5], 0.02)
    assert any(rig.advance(0.001) and rig.fault for _ in range(2000))
    rig.advance(after + 0.001)
    rig.goal_manager.stop()
    rig.advance(3.0)
    assert np.abs(rig.status.rest - start).max() < 0.3
