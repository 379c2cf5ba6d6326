"""Streams of targets, sent to a Controller that drives a simulated arm."""

import numpy as np
import pytest
from motions import HOME, SWEEP
from streaming import bench, rates, shifted, speeds_along

import robodyn_ros as rd
from benchmarks.streams import RADIUS, SPEED, circle, figures, joined


def round_the_circle(arm, rate, seconds=3.0, radius=RADIUS):
    path, start = circle(arm.tool.pose(arm.home), radius), arm.time
    run = arm.stream(lambda t: arm.controller.servo_pose(path(t)), seconds, rate)
    rest = arm.run(1.0)
    run = joined(run, rest._replace(times=rest.times - start))
    return run, figures(run.times, arm.places(run.positions), path, seconds)


@pytest.mark.parametrize(("rate", "lag"), [(10, 0.12), (30, 0.05), (100, 0.03)])
@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_a_circle_is_followed_closely_and_its_last_pose_is_held(name, rate, lag):
    arm = bench(name)
    run, found = round_the_circle(arm, rate)
    assert 0 < found.lag <= lag and found.error < 0.003 and found.overshoot < 0.002
    last = circle(arm.tool.pose(arm.home))(3.0)
    assert arm.tool.pose(run.positions[-1]) == pytest.approx(last, abs=1e-4)
    assert not arm.controller.moving


def test_the_lag_follows_the_rate_of_the_stream():
    arm, lags = bench(), []
    for rate in 10, 100, 10:
        lags.append(round_the_circle(arm, rate, 2 * np.pi * RADIUS / SPEED)[1].lag)
    assert lags[1] < 0.03 and 0.1 < lags[2] < 0.12


def test_nine_laps_are_the_same():
    arm, lap = bench(), 2 * np.pi * RADIUS / SPEED
    run, _ = round_the_circle(arm, 30, 9.3 * lap)
    ends = run.references[run.times.searchsorted(lap * (0.2 + np.arange(1, 10)))]
    assert np.ptp(ends, axis=0).max() < 0.01


def test_an_arm_of_five_joints_follows_the_position_first(shared_robots):
    arm = bench("so101", folder=shared_robots)
    run, found = round_the_circle(arm, 30, radius=0.04)
    assert found.error < 0.003 and found.lag < 0.05
    pose = arm.tool.pose(run.positions[-1])
    sideways = shifted(pose, y=0.06)  # for which it must turn the tool too
    arm.controller.servo_pose(sideways)
    reached = arm.tool.pose(arm.run(1.5).positions[-1])
    assert reached[:3, 3] == pytest.approx(sideways[:3, 3], abs=2e-4)
    assert np.abs(reached - sideways).max() > 0.1


def wave(times):
    return HOME + 0.2 * SWEEP * (1 - np.cos(2 * np.maximum(times, 0)))[..., None]


def test_a_stream_that_starts_away_and_drops_out_catches_up():
    arm = bench()
    run = arm.stream(lambda t: 1 < t < 1.1 or arm.controller.servo_joints(wave(t) + 0.1), 2, 100)
    errors = np.abs(run.positions - 0.1 - wave(run.times - 0.022)).max(axis=1)
    assert errors[500:1000].max() < 0.003 and errors[1400:2000].max() < 0.003
    assert errors[1000:1400].max() < 0.05


@pytest.mark.parametrize("late", [0.0, 0.12])
def test_noisy_chunks_that_overlap_are_followed_smoothly_and_without_lag(late):
    arm, random, ahead = bench(), np.random.default_rng(0), 0.02 * np.arange(1, 51) - late
    controller = arm.controller

    def send(t):
        controller.servo_joints(wave(t + ahead) + random.normal(0, 1e-3, (50, 7)), ahead)

    run = arm.stream(send, 4.0, 5, jitter=0.0)
    assert np.abs(run.positions - wave(run.times)).max() < 0.005
    assert np.abs(rates(run.references)[1]).max() < 4  # the wave's is 0.8, and the noise's 20
    assert arm.run(1.5).positions[-1] == pytest.approx(wave(4.0 + ahead[-1]), abs=0.004)


def test_chunks_of_poses_are_followed_without_lag():
    arm, ahead = bench("ur5e"), 0.02 * np.arange(1, 51)
    path = circle(arm.tool.pose(arm.home))
    run = arm.stream(lambda t: arm.controller.servo_pose(path(t + ahead), ahead), 3, 4, jitter=0)
    found = figures(run.times, arm.places(run.positions), path, 3.0)
    assert abs(found.lag) < 0.003 and found.error < 0.001


def test_a_jog_into_a_limit_slows_and_rests_just_inside():
    arm, jog = bench(), np.eye(7)[3]
    run = arm.stream(lambda _: arm.controller.servo_velocity(jog), 4.0, 50)
    speed = rates(run.references)[0][:, 3]
    assert speed[500:1500] == pytest.approx(1.0, abs=1e-3) and speed.min() > -1e-3
    assert 0 < arm.robot.upper[3] - run.positions[:, 3].max() < 0.01 and abs(speed[-1]) < 1e-4
    assert arm.controller.servo_limits == ("position of panda_joint4",)
    assert np.ptp(np.delete(run.references, 3, axis=1), axis=0).max() < 1e-9
    back = arm.stream(lambda _: arm.controller.servo_velocity(-jog), 0.3, 50)
    assert rates(back.references)[0][-1, 3] == pytest.approx(-1.0, abs=0.01)


@pytest.mark.parametrize("timeout", [0.05, 0.15])
def test_a_twist_keeps_its_line_and_brakes_after_the_timeout(timeout):
    arm, twist = bench(values={"servo.timeout": timeout}), np.array([0.05, 0.1, -0.05, 0, 0, 0.3])
    run = arm.stream(lambda _: arm.controller.servo_twist(twist), 1.5, 50, jitter=0)
    v = rates(run.references)[0]
    assert arm.tool.jacobian(run.references[-1]) @ v[-1] == pytest.approx(twist, abs=1e-3)
    way = arm.places(arm.run(timeout + 0.08).references[-1]) - arm.places(HOME)
    assert "timeout" in arm.controller.servo_limits
    assert way == pytest.approx(twist[:3] * (1.5 + timeout), abs=0.002)
    arm.run(1.0)
    assert not arm.controller.moving


@pytest.mark.parametrize("name", ["panda", "ur5e"])
def test_a_pose_that_leaves_the_reach_is_followed_along_its_edge_and_back(name):
    arm = bench(name)
    start = arm.tool.pose(arm.home)
    outward = start[:2, 3] / np.linalg.norm(start[:2, 3])

    def pose(t):
        far, side = (
            0.8 * np.clip(min(t, 8 - t) / 3, 0, 1),
            0.3 * np.sin(np.pi * np.clip(t - 3, 0, 2)),
        )
        return shifted(start, *far * outward + side * outward[::-1] * [-1, 1])

    seen = set()

    def send(t):
        seen.update(arm.controller.servo_limits)
        arm.controller.servo_pose(pose(t))

    run = joined(arm.stream(send, 8.0, 30), arm.run(1.5))
    across = arm.places(run.positions[3000:5000])[:, :2] @ (outward[::-1] * [-1, 1])
    assert np.ptp(across) > 0.2 and seen & {"singularity", "position of panda_joint4"}
    assert run.positions[-1] == pytest.approx(arm.home, abs=0.01)
    assert (np.abs(rates(run.references)[0]) < arm.robot.velocity_limit).all()
    assert arm.controller.fault is None


def test_a_pose_beyond_a_singularity_of_the_wrist_does_not_flip_it():
    arm = bench("ur5e")
    beyond = arm.home * [1, 1, 1, 1, -0.3, 1]
    run = arm.stream(
        lambda t: arm.controller.servo_pose(
            arm.tool.pose(arm.home + min(t / 3, 1) * (beyond - arm.home))
        ),
        4.0,
        30,
    )
    volumes = np.linalg.det(arm.tool.jacobian(run.references))
    assert (volumes * volumes[0] > 0).all() and np.abs(volumes).min() < 0.3 * abs(volumes[0])


def test_the_tool_slides_along_the_workspace_at_no_more_than_its_speed():
    arm = bench(values={"servo.speed": 0.25, "servo.workspace": [-1, -1, 0.4, 1, 1, 1]})
    twist = [0, 0.3, -0.3, 0, 0, 0]
    run = arm.stream(lambda _: arm.controller.servo_twist(twist), 1.5, 50)
    places = arm.places(run.references)
    speeds = speeds_along(places)
    assert 0.4 < places[-1, 2] < 0.405 and places[:, 2].min() > 0.4
    assert 0.23 < speeds.max() < 0.25 and speeds[-1] > 0.15
    assert "workspace" in arm.controller.servo_limits


def test_speed_scaling_and_a_stop_act_on_a_stream():
    arm = bench(values={"speed_scaling": 0.25})
    run = arm.stream(lambda _: arm.controller.servo_velocity(0.4 * SWEEP), 1.0, 50)
    assert rates(run.references)[0][-1] == pytest.approx(0.1 * SWEEP, abs=1e-4)
    arm.controller.servo_joints(HOME + 1)
    here = arm.run(0.3).references[-1]
    arm.controller.stop()
    assert np.abs(arm.run(1.0).references[-1] - here).max() < 0.05 and not arm.controller.moving


@pytest.mark.parametrize(
    ("verb", "arguments", "words"),
    [
        ("servo_joints", [HOME[:6]], r"shape \(7,\), not \(6,\)"),
        ("servo_joints", [HOME * np.nan], "must be finite, not nan"),
        ("servo_joints", [[HOME, HOME], [0.2, 0.1]], "times of a chunk must .* increase"),
        ("servo_joints", [[HOME] * 1001, np.arange(1001)], "1,001 points: send from 1 to 1,000"),
        ("servo_velocity", [np.full(7, np.inf)], "must be finite, not inf"),
        ("servo_pose", [[0.3, 0, 0.5, 0, 0, 0, 0]], "quaternion has length 0"),
        ("servo_pose", [shifted(np.eye(4), np.nan)], "must be finite"),
        ("servo_pose", [[np.eye(4)], [0.1, 0.2]], "2 times need as many poses"),
        ("servo_twist", ["fast"], "twist"),
    ],
)
def test_a_malformed_target_is_refused_and_changes_nothing(verb, arguments, words):
    arm = bench()
    arm.controller.servo_joints(HOME + 0.1)
    with pytest.raises(rd.ArgumentError, match=words):
        getattr(arm.controller, verb)(*arguments)
    assert arm.run(1.0).references[-1] == pytest.approx(HOME + 0.1, abs=1e-6)


@pytest.mark.parametrize("period", [0.004, 0.01, 0.02])
def test_position_array_gives_the_reference_at_any_rate(period):
    controller = rd.Controller("panda", {"output": "position_array"})
    sent = [HOME, HOME]
    for k in range(round(3 / period)):
        if k:
            controller.servo_joints(wave(min(k * period, 2.0)))
        sent.append(controller.step(k * period, sent[-2]))  # an arm that is two periods late
    assert sent[-1] == pytest.approx(wave(2.0), abs=1e-6) and controller.fault is None
    assert np.abs(np.diff(sent, 2, axis=0)).max() / period**2 < 30
