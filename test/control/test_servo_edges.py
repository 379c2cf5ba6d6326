"""Streams that jump, leave the reach, meet a bound or name only some joints."""

import numpy as np
import pytest
from motions import HOME, PANDA
from streaming import bench, rates, shifted, speeds_along

from benchmarks.streams import joined
from robodyn_ros.control.step.servo.records import Kind
from robodyn_ros.control.targets import Target
from robodyn_ros.rig import LocalRig


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_a_pose_that_comes_back_from_out_of_reach_is_followed_again(name, seed):
    random, usual = np.random.default_rng(seed), bench(name).home
    arm = bench(name, home=usual + random.uniform(-0.3, 0.3, len(usual)))
    start = arm.tool.pose(arm.home)
    way = 0.8 * start[:3, 3] / np.linalg.norm(start[:3, 3])

    def send(t):
        arm.controller.servo_pose(shifted(start, *way * np.sin(np.pi * t / 4) ** 2))

    run = joined(arm.stream(send, 4.0, 30), arm.run(2.0))
    assert np.linalg.norm(arm.places(run.positions) - start[:3, 3], axis=1).max() > 0.1
    assert arm.tool.pose(run.positions[-1]) == pytest.approx(start, abs=1e-3)


@pytest.mark.parametrize("times", [None, [0.05, 0.1, 0.15]])
def test_a_jump_is_approached_at_the_share_to_catch_up(times):
    arm = bench("ur5e", {"servo.speed": 2.0, "servo.catch_up": 0.3})
    far = shifted(arm.tool.pose(arm.home), z=-0.5)
    sent = [far] if times is None else [[far] * 3, times]
    run = arm.stream(lambda _: arm.controller.servo_pose(*sent), 2.0, 10)
    assert 0.5 < speeds_along(arm.places(run.references)).max() < 0.6
    assert arm.places(run.references[-1]) == pytest.approx(far[:3, 3], abs=1e-3)


def test_a_jog_stops_at_the_workspace_and_moves_no_other_joint():
    arm, jog = bench(values={"servo.workspace": [-1, -0.1, 0, 1, 0.1, 1]}), np.eye(7)[0]
    run = arm.stream(lambda _: arm.controller.servo_velocity(jog), 2.0, 50)
    assert 0.09 < arm.places(run.references)[:, 1].max() < 0.1
    assert np.ptp(run.references[:, 1:], axis=0).max() < 1e-6
    assert "workspace" in arm.controller.servo_limits


def test_a_tool_outside_the_workspace_stays_where_its_target_is():
    arm = bench(values={"servo.workspace": [-1, 0.2, 0, 1, 0.5, 1]})
    here = arm.tool.pose(arm.home)
    run = arm.stream(lambda _: arm.controller.servo_pose(here), 1.0, 30)
    assert np.ptp(run.references, axis=0).max() < 1e-6


def test_a_twist_that_a_singular_start_cannot_follow_is_reported():
    arm = bench("ur5e", home=[0, -np.pi / 2, 0, -np.pi / 2, 0, 0])
    run = arm.stream(lambda _: arm.controller.servo_twist([0, 0, 0.1, 0, 0, 0]), 1.0, 50)
    assert "singularity" in arm.controller.servo_limits
    assert np.abs(rates(run.references)[0]).max() < 1.0


def test_two_partial_targets_in_one_step_both_count():
    rig = LocalRig(PANDA, {"allow_partial_joints_goal": True})
    rig.advance(0.1)
    for k in 0, 1:
        target = Target(Kind.JOINTS, np.array([[HOME[k] + 0.1]]), names=(f"panda_joint{k + 1}",))
        rig.aim(target)
    moved = rig.advance(1.5).positions[-1] - HOME
    assert moved == pytest.approx([0.1, 0.1, 0, 0, 0, 0, 0], abs=1e-3)
