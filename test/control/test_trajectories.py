"""The contract of joint_trajectory_controller, and where we do better."""

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, largest_step, move, quintic

from robodyn_ros import ArgumentError
from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.motion import Waypoints
from robodyn_ros.rig import LocalRig

ZERO = np.zeros((1, 7))


def accelerations(*traces):
    return np.diff(np.vstack([trace.velocities for trace in traces]), axis=0) * 1e3


def goal(rig, times, *rows, stamp=0, **options):
    arrays = (None if x is None else np.array(x, dtype=float).reshape(-1, 7) for x in rows)
    return JointGoal(rig.arm.names, Waypoints(np.array(times, float), *arrays), stamp, **options)


def test_one_point_at_rest_starts_with_zero_acceleration():
    rig = LocalRig(PANDA)
    rig.send(move(rig, HOME + SWEEP, 2.0))
    assert np.abs(accelerations(rig.advance(0.003))).max() < 0.03


def test_velocities_give_cubics():
    rig, times = LocalRig(PANDA), np.arange(0.0, 2.1, 0.5)[:, None]
    cubic = lambda t: HOME + SWEEP * (0.75 * t**2 - 0.25 * t**3)  # noqa: E731
    rig.send(goal(rig, times[:, 0], cubic(times), SWEEP * (1.5 * times - 0.75 * times**2)))
    trace = rig.advance(2.0)
    assert np.abs(trace.positions - cubic(trace.times[:, None])).max() < 2e-4


def test_a_splice_keeps_the_acceleration_continuous():
    rig = LocalRig(PANDA)
    rig.send(move(rig, HOME + SWEEP, 1.5))
    first = rig.advance(0.4)
    rig.send(goal(rig, [1.5, 3.0], [HOME + 0.5 * SWEEP, HOME]))
    assert np.abs(np.diff(accelerations(first, rig.advance(3.5)), axis=0)).max() < 0.05


def test_ten_goals_each_stamped_ahead_each_move_the_arm():
    rig = LocalRig(PANDA)
    for k in range(1, 11):
        rig.send(move(rig, HOME + 0.1 * k * SWEEP, 0.8, stamp=rig.plant.stamp + 50_000_000))
        assert rig.advance(1.0).positions[-1] == pytest.approx(HOME + 0.1 * k * SWEEP, abs=1e-5)


def test_the_old_motion_goes_on_until_a_future_stamp():
    rig = LocalRig(PANDA)
    rig.send(move(rig, HOME + SWEEP, 1.5))
    rig.send(move(rig, HOME, 2.0, stamp=1_000_000_000))
    trace = rig.advance(1.0)
    assert np.abs(trace.positions - quintic(HOME, HOME + SWEEP, 1.5, trace.times)).max() < 1e-5
    assert rig.advance(2.3).positions[-1] == pytest.approx(HOME, abs=1e-5)


@pytest.mark.parametrize("count", [5, 400])
def test_a_past_stamp_drops_the_past_points_and_joins_smoothly(count):
    rig, times = LocalRig(PANDA), np.linspace(0, 4, count)
    rig.advance(1.3)
    points = quintic(HOME, HOME + SWEEP, 4.0, times)
    rig.send(goal(rig, times, points, stamp=1))
    trace = rig.advance(2.7)
    assert largest_step(trace) < 1.0 and np.abs(accelerations(trace)).max() < 10
    assert trace.positions[-1] == pytest.approx(HOME + SWEEP, abs=1e-4)
    with pytest.raises(ArgumentError, match="all its points are at or before the present"):
        rig.send(goal(rig, times / 2, points, stamp=1))


def test_a_partial_goal_lets_the_other_joints_brake_and_hold():
    rig = LocalRig(PANDA, {"allow_partial_joints_goal": True})
    rig.send(move(rig, HOME + SWEEP, 1.5))
    before = rig.advance(0.5)
    points = Waypoints(np.array([2.0]), np.array([[0.5, -0.2]]))
    rig.send(JointGoal(("panda_joint7", "panda_joint1"), points))
    after = rig.advance(2.5)
    assert after.positions[-1, [6, 0]] == pytest.approx([0.5, -0.2], abs=1e-5)
    assert np.ptp(after.positions[500:, 1:6], axis=0).max() < 1e-4
    assert largest_step(before, after) < 1.0


def test_one_far_point_at_time_zero_is_refused_and_a_near_one_is_eased_to():
    rig = LocalRig(PANDA)
    with pytest.raises(ArgumentError, match="the arm would jump"):
        rig.send(goal(rig, [0], HOME + SWEEP))
    rig.send(goal(rig, [0], HOME + 0.01))
    trace = rig.advance(1.0)
    assert np.abs(accelerations(trace)).max() < 11
    assert trace.positions[-1] == pytest.approx(HOME + 0.01, abs=1e-5)


def test_a_limit_that_is_passed_between_waypoints_is_named_with_its_time():
    rig, first = LocalRig(PANDA, simulator={"initial_positions": [2.8, *HOME[1:]]}), np.eye(7)[0]
    here = HOME + 2.8 * first
    with pytest.raises(
        ArgumentError, match=r"'panda_joint1' would pass its position .* at 1.500 s"
    ):
        rig.send(goal(rig, [1, 2, 3], [here] * 3, [0.5 * first, -0.5 * first, 0 * first]))


@pytest.mark.parametrize("form", ["one point", "window", "velocities alone", "positions alone"])
def test_a_stream_at_100_hz_is_tracked_and_silence_brakes(form):
    rig, random, traces = LocalRig(PANDA), np.random.default_rng(0), []
    rig.advance(0.2)

    def wave(t):
        t = np.maximum(np.reshape(t, (-1, 1)), 0)
        return HOME + 0.25 * SWEEP * (1 - np.cos(2 * t)), 0.5 * SWEEP * np.sin(2 * t)

    for k in range(230):
        if form == "window":  # as Servo has it: from 0.1 s ago to 0.1 s ahead
            times, stamp = np.arange(21) * 0.01, (10 + k) * 10**7
            rig.send(goal(rig, times, *wave(times + 0.01 * k - 0.1), stamp=stamp))
        else:
            q, v = wave(0.01 * k + 0.015)
            rows = {"one point": (q, v), "velocities alone": (ZERO, v), "positions alone": (q,)}
            rig.send(goal(rig, [0.01], *rows[form], rates_only=form == "velocities alone"))
        next_goal = 0.2 + 0.01 * (k + 1) + random.integers(-2, 3) * 1e-3
        traces.append(rig.advance(next_goal - rig.plant.time))
    times, positions = (np.concatenate(x) for x in [*zip(*traces, strict=True)][:2])
    bound = {"window": 0.003, "one point": 0.003, "velocities alone": 0.03, "positions alone": 0.05}
    assert np.abs(positions - wave(times - 0.2)[0]).max() < bound[form]
    assert np.abs(traces[-1].velocities[-1]).min() > 0.4
    silence = rig.advance(1.0)
    assert np.abs(silence.velocities[-1]).max() < 1e-3
    assert np.abs(silence.positions - positions[-1]).max() < 0.1
    assert np.abs(accelerations(*traces, silence)).max() < 11 and rig.fault is None


@pytest.mark.parametrize("integral", [0, 0.1])
def test_sag_does_not_grow_when_a_target_is_sent_again_and_again(integral):
    rig, sags = LocalRig(PANDA, {"gains.integral": integral}, {"payload.mass": 0.5}), []
    for _ in range(3000 if integral == 0 else 300):
        rig.send(goal(rig, [0.01], HOME))
        sags.append(np.abs(rig.advance(0.01).positions[-1] - HOME).max())
    assert max(sags[100:]) <= sags[99] * 1.0001 and max(sags) > 1e-3


def test_torques_beyond_the_limits_are_refused_or_slowed():
    limits = np.array([8, 45, 30, 30, 12, 12, 12.0])
    rig = LocalRig(PANDA, {"limits.effort": limits.tolist()})
    with pytest.raises(
        ArgumentError, match=r"'panda_joint1' would pass its effort limit of 8: .* s"
    ):
        rig.send(move(rig, HOME + SWEEP, 1.0))
    rig.retune({"trajectory.too_fast": "slow"})
    rig.send(move(rig, HOME + SWEEP, 1.0))
    trace = rig.advance(3.0)
    assert 0.9 < (np.abs(trace.efforts) / limits).max() < 1
    assert np.ptp((trace.positions - HOME) * SWEEP, axis=1).max() < 1e-5  # the same line
    assert trace.positions[-1] == pytest.approx(HOME + SWEEP, abs=1e-6)


def test_torques_that_change_too_suddenly_are_refused_or_slowed():
    rig = LocalRig(PANDA, {"limits.effort_rate": 1000})
    sudden = move(rig, HOME + 0.15 * SWEEP, 0.16)
    with pytest.raises(
        ArgumentError, match=r"needs [\d,]+ N·m/s at .* limits\.effort_rate is 1,000\. Slow"
    ):
        rig.send(sudden)
    rig.retune({"trajectory.too_fast": "slow"})
    rig.send(sudden)
    assert np.abs(rig.advance(1.0).velocities).max() < 1.75


def test_a_pose_that_gravity_forbids_is_refused_at_any_speed():
    rig = LocalRig(PANDA, {"limits.effort": 25, "trajectory.too_fast": "slow"})
    with pytest.raises(ArgumentError, match=r"'panda_joint2' would pass .* even when slowed"):
        rig.send(move(rig, HOME + SWEEP, 5.0))


@pytest.mark.parametrize("use", ["add", "replace", "ignore"])
def test_a_waypoints_effort(use):
    rig = LocalRig(PANDA, {"trajectory.effort": use})
    rig.plant.command = lambda *_: None  # so the brakes stay on, and feedback is zero
    gravity, efforts = rig.command[2].copy(), np.outer([1, 3], np.ones(7))
    rig.send(goal(rig, [1, 2], [HOME] * 2, None, None, efforts))
    for wait, effort in (1.5, 2.001), (2.0, 3):
        rig.advance(wait)
        wanted = {"add": gravity + effort, "replace": 0 * gravity + effort, "ignore": gravity}
        assert rig.command[2] == pytest.approx(wanted[use], abs=1e-9)


@pytest.mark.parametrize("feedforward", [True, False])
def test_a_replacing_effort_is_the_whole_feedforward(feedforward):
    values = {"robot_adds_gravity": True, "payload.mass": 1.0, "payload.robot_adds_weight": False}
    rig = LocalRig(PANDA | values, {"trajectory.effort": "replace", "feedforward": feedforward})
    rig.plant.command = lambda *_: None
    rest, a = np.zeros((2, 7)), np.outer([0.2, 0], np.ones(7))
    rig.send(goal(rig, [0.5, 1], [HOME] * 2, rest, a, rest + 1))
    rig.advance(0.5)
    assert rig.host.feedforward == pytest.approx(np.ones(7), abs=0.02)
