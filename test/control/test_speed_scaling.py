"""Pause, resume and speed scaling keep to the path."""

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, largest_step, move, quintic

from robodyn_ros.control.planning.active_goal import GoalTolerances
from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.motion import Waypoints
from robodyn_ros.rig import LocalRig


def curved(rig):
    """Joint 3 is a parabola of joint 1, which peaks at 1.5 rad/s after 1 s."""
    times = np.linspace(0, 2, 201)
    q = np.tile(HOME, (len(times), 1))
    q[:, 0] = quintic(0.0, 1.6, 2.0, times)[:, 0]
    q[:, 2] = 0.4 * q[:, 0] ** 2
    return JointGoal(rig.arm.names, Waypoints(times, q))


def assert_on_the_path(traces, acceleration=10.0):
    q, v = (np.vstack([getattr(t, name) for t in traces]) for name in ("positions", "velocities"))
    assert np.abs(q[:, 2] - 0.4 * q[:, 0] ** 2).max() < 1e-5
    assert np.abs(np.diff(v, axis=0)).max() * 1e3 < acceleration * 1.002
    assert largest_step(*traces) < 0.9 and v[:, 0].min() > -1e-4


@pytest.mark.parametrize("limit", [None, 4.0])
def test_a_cancel_at_speed_brakes_along_the_path(limit):
    rig = LocalRig(PANDA, {"limits.acceleration": limit})
    active = rig.goal_manager.start_action(curved(rig), GoalTolerances())
    before = rig.advance(1.0)
    assert before.velocities[-1, 0] == pytest.approx(1.5, abs=1e-3)
    assert rig.goal_manager.cancel(active) and active.outcome.cancelled
    after = rig.advance(2.0)
    assert_on_the_path([before, after], limit or 10.0)
    assert (
        after.positions[-1, 0] < (1.5 if limit else 1.1) and abs(after.velocities[-1]).max() < 1e-5
    )


def test_a_goal_during_the_braking_is_taken():
    rig = LocalRig(PANDA, {"speed_scaling": 0.5})
    active = rig.goal_manager.start_action(curved(rig), GoalTolerances())
    rig.advance(2.0)
    rig.goal_manager.cancel(active)
    rig.advance(0.05)
    rig.send(move(rig, HOME, 2.0))
    assert np.abs(rig.advance(3.0).positions[-1] - HOME).max() > 0.01  # still at half speed
    assert rig.advance(1.2).positions[-1] == pytest.approx(HOME, abs=1e-5)


def test_pause_and_resume_however_they_follow_each_other():
    rig = LocalRig(PANDA)
    active = rig.goal_manager.start_action(curved(rig), GoalTolerances(goal_time=0.1))
    traces = [rig.advance(0.5)]
    for paused, seconds in (
        (True, 5),
        (False, 0.1),
        (True, 0.03),
        (False, 0.4),
        (True, 0.2),
        (False, 3),
    ):
        assert active.outcome is None
        rig.goal_manager.pause(paused)
        traces.append(rig.advance(seconds))
    assert np.ptp(traces[1].positions[1000:], axis=0).max() < 1e-6
    assert_on_the_path(traces)
    assert traces[-1].positions[-1, 0] == pytest.approx(1.6) and active.outcome.code == 0


def test_a_goal_that_comes_in_a_pause_waits():
    rig = LocalRig(PANDA)
    rig.goal_manager.pause(True)
    rig.send(move(rig, HOME + SWEEP, 1.5))
    assert np.abs(rig.advance(2.0).positions - HOME).max() < 1e-9
    rig.goal_manager.pause(False)
    assert rig.advance(2.5).positions[-1] == pytest.approx(HOME + SWEEP, abs=1e-6)


def test_scaling_stretches_time_with_feedforward_to_match():
    rig = LocalRig(PANDA, {"speed_scaling": 0.5})
    rig.send(move(rig, HOME + SWEEP, 1.5))
    trace = rig.advance(3.2)
    assert np.abs(trace.positions - quintic(HOME, HOME + SWEEP, 3.0, trace.times)).max() < 1e-6


def test_scaling_may_change_in_mid_motion():
    rig = LocalRig(PANDA)
    rig.send(curved(rig))
    traces = [rig.advance(0.6)]
    for scaling in 0.2, 0.9, 0.0, 0.5, 1.0:
        rig.retune({"speed_scaling": scaling})
        traces.append(rig.advance(0.4))
    assert np.abs(traces[3].velocities[-1]).max() < 1e-3
    assert_on_the_path([*traces, last := rig.advance(2.0)])
    assert last.positions[-1, 0] == pytest.approx(1.6)
