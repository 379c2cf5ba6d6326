"""Streams in the soft modes, and against a table."""

import numpy as np
import pytest
from motions import HOME, PANDA
from streaming import bench, shifted, speeds_along

import robodyn_ros as rd
from benchmarks.streams import circle, figures
from robodyn_ros.rig import LocalRig

TOOL = rd.load("panda").frame("panda_hand_tcp")
START = TOOL.pose(HOME)
TABLE = {"contact.planes": [0, 0, START[2, 3] - 0.02, 0, 0, 1]}


def streamed(rig, pose, seconds):
    traces = []
    for k in range(round(50 * seconds)):
        rig.servo_pose(pose(0.02 * k))
        traces.append(rig.advance(0.02))
    _, q, _, _, wrenches = map(np.concatenate, zip(*traces, strict=True))
    return TOOL.pose(q)[:, :3, 3], np.linalg.norm(wrenches[:, :3], axis=1)


@pytest.mark.parametrize("mode", ["impedance", "hybrid"])
def test_the_soft_modes_follow_a_stream(mode):
    arm, path = bench(values={"mode": mode}), circle(START)
    arm.run(1.0)
    run = arm.stream(lambda t: arm.controller.servo_pose(path(t)), 3.0, 30)
    found = figures(run.times, arm.places(run.positions), path, 3.0)
    assert found.lag < 0.05 and found.error < 0.003 and arm.controller.fault is None


@pytest.mark.parametrize(("mode", "most"), [("joint", 100), ("impedance", 60), ("hybrid", 60)])
def test_a_target_far_inside_a_wall_gives_a_bounded_force_and_no_leap(mode, most):
    rig = LocalRig(PANDA, {"mode": mode}, TABLE)
    rig.advance(1.0)
    _, forces = streamed(rig, lambda t: shifted(START, z=-0.1 * t), 4.0)
    assert rig.fault is None and "contact" in rig.status.servo_limits
    assert 5 < forces[-1] < most and np.ptp(forces[-1000:]) < 1 and forces.max() < 1.3 * most
    rig.alter({"contact.planes": []})
    places, _ = streamed(rig, lambda _: shifted(START, z=-0.4), 3.0)
    speeds = speeds_along(places)
    assert speeds.max() < 0.65 and speeds[:300].max() < 0.45 and rig.fault is None
    assert places[-1, 2] == pytest.approx(START[2, 3] - 0.4, abs=0.002)


def test_a_stream_slides_the_tool_along_a_table_that_it_presses_on():
    rig = LocalRig(PANDA, {"mode": "hybrid"}, TABLE)
    rig.advance(1.0)
    path, forces = circle(shifted(START, z=-0.02)), []
    for k in range(20):
        rig.apply([0, 0, -10, 0, 0, 0])
        places, force = streamed(rig, lambda t, k=k: path(max(0.1 * k + 0.5 * t - 0.75, 0)), 0.2)
        forces.append(force)
    assert np.concatenate(forces[12:]) == pytest.approx(10 * np.hypot(1, 0.3), abs=1.5)
    assert np.linalg.norm(places[-1] - path(1.25)[:3, 3]) < 0.012 and rig.fault is None


def test_a_change_of_mode_in_contact_keeps_the_force_bounded():
    rig = LocalRig(PANDA, {"mode": "impedance"}, TABLE)
    rig.advance(1.0)
    streamed(rig, lambda t: shifted(START, z=-0.1 * t), 3.0)
    rig.retune({"mode": "hybrid"})
    _, forces = streamed(rig, lambda _: shifted(START, z=-0.3), 2.0)
    assert 5 < forces[-1] < 60 and forces.max() < 80 and rig.fault is None


def test_a_stiff_arm_that_is_held_up_does_not_swerve():
    rig = LocalRig(PANDA, {}, TABLE)
    rig.advance(0.1)
    places, _ = streamed(rig, lambda t: shifted(START, z=-0.1 * t), 4.0)
    assert np.ptp(places[:, :2], axis=0).max() < 0.01 and rig.fault is None
