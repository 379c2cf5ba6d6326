"""The laws on simulated arms with rotors, gear springs, stiction, play and delay."""

from itertools import product

import numpy as np
import pytest
from contact import floor, points, press, reference
from gears import MOST_ERROR, NAMES, assert_calm, settled

from benchmarks.geared_arms import circle_errors, links, move_error
from robodyn_ros.rig import LocalRig

SOFT = {"mode": "impedance", "impedance.stiffness": 300.0}
STICKY = {"friction.breakaway": 1.3}
SENSING = {"observer.torque": "sensor"}


@pytest.mark.parametrize("name", NAMES)
def test_told_of_its_gears_an_arm_tracks_and_rests(name, geared):
    rig = settled(geared, geared.told)
    assert move_error(rig, geared) < MOST_ERROR[name]
    assert_calm(rig)
    assert rig.fault is None


@pytest.mark.parametrize("name", ["panda"])
def test_the_gains_for_rigid_joints_shake_it_until_a_fault_lowers_them(geared):
    rig = settled(geared, geared.told | {"elastic_joints": False})
    move_error(rig, geared)
    assert "oscillates" in rig.fault
    assert_calm(rig)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("elastic", [False, True])
def test_told_nothing_an_arm_ends_calm_and_any_fault_points_to_tune(geared, elastic):
    rig = settled(geared, {"elastic_joints": elastic})
    if not rig.fault:
        move_error(rig, geared)
    rig.advance(4.0)
    assert_calm(rig)
    assert "robodyn tune" in (rig.fault or "robodyn tune")


@pytest.mark.parametrize("name", NAMES[:2])
def test_the_flag_is_safe_on_an_ideal_arm_without_rotors(name):
    rig = LocalRig({"urdf": name}, {"elastic_joints": True}, {"delay": 0.002})
    rig.advance(0.2)
    goal = rig.status.rest - 0.3
    rig.move(goal, 1.0)
    assert rig.advance(3.0).positions[-1] == pytest.approx(goal, abs=1e-3)
    assert_calm(rig)
    assert rig.fault is None


@pytest.mark.parametrize(
    ("name", "more"),
    [*product(NAMES, [{}]), *product(NAMES[:3], [STICKY]), *product(NAMES[::2], [SENSING])],
)
def test_a_soft_tool_draws_a_slow_circle_against_stiction(geared, more):
    rig = settled(geared, geared.told | SOFT | more)
    assert np.linalg.norm(circle_errors(rig), axis=1).max() < 4e-3
    assert_calm(rig)
    assert rig.fault is None


@pytest.mark.parametrize(
    ("name", "sensing", "within"),
    [("panda", {}, 0.1), ("panda", SENSING, 0.03), ("iiwa14", SENSING, 0.03)],
)
def test_it_still_yields_at_its_stiffness(geared, sensing, within):
    rig = settled(geared, geared.told | SOFT | sensing | {"impedance.max_error": 0.2})
    start = reference(rig)[:3, 3]
    rig.push([0.0, 24.0, 0.0], 10.0)
    moved = points(rig, links(rig, 4.0)[0][-1]) - start
    assert moved[1] == pytest.approx(24.0 / 300.0, rel=within)
    assert rig.fault is None


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("mode", ["impedance", "guide"])
def test_after_a_shove_the_soft_modes_come_to_rest(geared, mode):
    rig = settled(geared, geared.told | {"mode": mode})
    before = rig.plant.engine.q.copy()
    effort = rig.arm.robot.effort_limit[rig.arm.v_indices][0]
    rig.push([0.0, 0.25 * effort, 0.0], 0.15)
    rig.advance(0.3)
    assert np.abs(rig.plant.engine.q - before).max() > 0.01
    assert_calm(rig)
    assert rig.fault is None


@pytest.mark.parametrize("name", NAMES[:2])
def test_hybrid_mode_reaches_its_force_through_the_friction(geared):
    rig = settled(geared, geared.told | {"mode": "hybrid", "wrench_timeout": 60})
    floor(rig, 0.005)
    press(rig, 10.0)
    rig.advance(6.0)
    assert rig.plant.engine.contact_forces()[rig.arm.tool][2] == pytest.approx(10.0, abs=1.5)
    assert rig.fault is None
