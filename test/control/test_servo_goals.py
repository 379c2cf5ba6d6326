"""Goals and targets that replace each other, and goals that are really a stream."""

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, move
from streaming import bench, rates, shifted

import robodyn_ros as rd
from benchmarks.streams import circle, figures, joined
from robodyn_ros.control.planning.active_goal import Code, GoalTolerances
from robodyn_ros.rig import LocalRig


def test_goals_and_targets_replace_each_other_smoothly():
    arm, runs = bench(), []
    controller = arm.controller
    for sign in 1, -1, 1:
        controller.move(HOME + sign * 0.5 * SWEEP, 1.5)
        runs += arm.run(0.7), arm.stream(lambda _: controller.servo_velocity(-0.4 * SWEEP), 0.4, 50)
    controller.reach(arm.tool.pose(HOME))
    run = joined(*runs, arm.run(3.0))
    _, a, jerk = rates(run.references)
    assert np.abs(a).max() <= 30 and np.abs(jerk).max() <= 3000.001
    assert np.abs(run.positions - run.references).max() < 0.001
    assert arm.tool.pose(run.positions[-1]) == pytest.approx(arm.tool.pose(HOME), abs=1e-5)


@pytest.mark.parametrize("after", [0.2, 0.3, 0.8])
def test_a_smooth_stream_does_not_run_away_with_a_goals_acceleration(after):
    arm, goal = bench(values={"limits.jerk": 10.0}), HOME + 1.1 * np.eye(7)[0]
    arm.controller.move(goal, 1.0)
    before = np.abs(rates(arm.run(after).references)[0][-1]).max()
    run = arm.stream(lambda _: arm.controller.servo_velocity(np.zeros(7)), 2.0, 30)
    v = rates(run.references)[0][:, 0]
    assert v.min() > -0.1 and v.max() < before + 0.1 and arm.controller.fault is None


def test_a_slow_goal_after_a_sudden_target_does_not_swing_out():
    arm = bench()
    arm.controller.servo_joints(HOME + SWEEP)
    here = arm.run(0.02).references[-1]
    arm.controller.move(HOME, 8.0)
    run = arm.run(8.1)
    assert np.abs(run.references - here).max() < 0.15
    assert run.references[-1] == pytest.approx(HOME, abs=1e-9)


def test_a_slow_goal_in_mid_move_brakes_where_one_quintic_would_pass_a_limit():
    arm = bench()
    arm.controller.move(HOME - 0.5 * SWEEP, 1.0)
    arm.run(0.5)
    arm.controller.move(HOME, 15.0)
    run = arm.run(15.1)
    assert np.abs(run.references - HOME).max() < 0.5
    assert run.references[-1] == pytest.approx(HOME, abs=1e-9)


def test_a_refused_goal_leaves_a_stream_as_it_is():
    plain, asked = bench(), bench()
    for arm in plain, asked:
        arm.controller.servo_joints(HOME + 0.5 * SWEEP)
        arm.run(0.2)
    with pytest.raises(rd.ArgumentError, match="position limit"):
        asked.controller.move(HOME + 5, 9.0)
    assert np.array_equal(asked.run(1.0).efforts, plain.run(1.0).efforts)


def test_a_target_ends_a_goal_of_the_action():
    rig = LocalRig(PANDA)
    active = rig.goal_manager.start_action(move(rig, HOME + SWEEP, 2.0), GoalTolerances())
    rig.advance(0.5)
    rig.servo_joints(HOME)
    assert rig.advance(1.0).positions[-1] == pytest.approx(HOME, abs=1e-5)
    assert active.outcome[:2] == (Code.INVALID_GOAL, "a streamed target has replaced it")


def test_a_pause_holds_a_stream_until_it_ends():
    rig = LocalRig(PANDA)
    rig.goal_manager.pause(True)
    rig.servo_joints(HOME + 0.2)
    assert rig.advance(0.5).positions[-1] == pytest.approx(HOME, abs=1e-6)
    rig.goal_manager.pause(False)
    assert rig.advance(1.0).positions[-1] == pytest.approx(HOME + 0.2, abs=1e-5)


def line(t):
    return HOME + 0.1 + 0.5 * SWEEP * t


def test_short_goals_catch_up_and_end_at_the_last_one():
    """As MoveIt Servo sends them. They start 0.1 rad away, drop out, and halt by falling silent."""
    arm = bench()

    def send(t):
        if not 0.8 < t < 0.9:
            arm.controller.follow([0.01], [line(t + 0.01)], [0.5 * SWEEP])

    run, silence = arm.stream(send, 1.5, 100, jitter=0.001), arm.run(1.0)
    errors = np.abs(run.positions - line(run.times[:, None])).max(axis=1)
    assert errors[600:800].max() < 0.006 and errors[1300:1500].max() < 0.006
    assert ((silence.positions - line(1.51)) * SWEEP).max() < 0.03
    assert silence.positions[-1] == pytest.approx(line(1.51), abs=1e-5)


def test_one_short_goal_to_a_far_place_is_still_refused():
    arm = bench()
    with pytest.raises(rd.ArgumentError, match="velocity limit"):
        arm.controller.move(HOME + 0.5, 0.1)
    assert np.ptp(arm.run(0.2).references, axis=0).max() == 0


def test_repeated_poses_are_a_stream_that_may_leave_the_reach():
    arm = bench()
    start = arm.tool.pose(HOME)
    run = arm.stream(lambda t: arm.controller.reach(circle(start)(t)), 3.0, 30)
    found = figures(run.times, arm.places(run.positions), circle(start), 3.0)
    assert found.lag <= 0.05 and found.error < 0.003
    run = arm.stream(lambda t: arm.controller.reach(shifted(start, np.sin(t))), np.pi, 30)
    assert np.abs(rates(run.references)[0]).max() <= 1.0  # move.speed
    assert arm.places(arm.run(2.0).positions[-1]) == pytest.approx(
        shifted(start, np.sin(94 / 30))[:3, 3], abs=1e-4
    )
