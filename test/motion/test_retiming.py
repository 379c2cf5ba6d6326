import sys

import numpy as np
import pytest
from description.samples import pendulum
from extras import needs
from motions import HOME, PANDA, SWEEP
from oracle import Oracle

import robodyn_ros as rd
from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.description import urdf_text
from robodyn_ros.motion import Waypoints
from robodyn_ros.rig import LocalRig

PATH = [HOME, HOME + 0.5 * SWEEP, HOME + 0.5 * SWEEP, HOME + np.array([1.5, 0.2, 0, 0.3, 0, 0, 1])]


@pytest.mark.parametrize(("speed", "seconds"), [(np.inf, 2 * 1.5**0.5), (0.5, 3.5)])
@needs("toppra")
def test_one_joint_goes_bang_bang_or_cruises(speed, seconds):
    robot = rd.load(pendulum()).with_gravity([0, 0, 0])  # with an inertia of 1.375
    found = rd.retime(robot, [[0], [1.5]], velocity_limit=speed, effort_limit=1.375)
    assert found.times[-1] == pytest.approx(seconds, rel=2e-3)
    assert found.positions[[0, -1], 0] == pytest.approx([0, 1.5])


@needs("toppra")
def test_some_limit_is_always_reached_and_none_is_passed():
    robot = rd.load("panda")
    oracle, (times, q, v, a) = Oracle(urdf_text("panda"), robot.joint_names), rd.retime(robot, PATH)
    tau = np.array([*map(oracle.inverse_dynamics, q, v, a)])
    load = np.maximum(np.abs(tau) / robot.effort_limit, np.abs(v) / robot.velocity_limit).max(
        axis=1
    )
    assert load.max() < 1.001 and np.percentile(load, 2) > 0.99
    assert np.diff(q, axis=0) == pytest.approx(
        (v[1:] + v[:-1]) / 2 * np.diff(times)[:, None], abs=1e-5
    )


@needs("toppra")
def test_the_controller_follows_it():
    rig = LocalRig(PANDA)
    robot = rig.arm.robot
    found = rd.retime(robot, PATH, velocity_limit=0.9 * robot.velocity_limit, acceleration_limit=5)
    rig.send(JointGoal(rig.arm.names, Waypoints(*found)))
    trace = rig.advance(found.times[-1] + 0.5)
    wanted = np.transpose([np.interp(trace.times, found.times, x) for x in found.positions.T])
    assert np.abs(trace.positions - wanted).max() < 0.01 and rig.fault is None


@pytest.mark.parametrize(
    ("path", "options", "cause"),
    [
        (PATH, {"effort_limit": 20}, "cannot hold the robot still"),
        ([HOME, HOME + 3], {}, "leaves its range"),
        ([HOME[:6]], {}, "rows of 7 numbers"),
        ([HOME * np.nan], {}, "must be finite"),
        (PATH, {"velocity_limit": 0}, "must be positive"),
    ],
)
@needs("toppra")
def test_refusals(path, options, cause):
    with pytest.raises(rd.RobodynError, match=cause):
        rd.retime(rd.load("panda"), path, **options)


def test_without_toppra_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "toppra", None)
    with pytest.raises(rd.RobodynError, match="pip install toppra"):
        rd.retime(rd.load("panda"), PATH)
