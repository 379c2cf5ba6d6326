import numpy as np
import pytest
from contact import ARMS, points, ready
from motions import HOME, move

from robodyn_ros import ArgumentError
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.motion.smoothing import smoothed

GUIDE = {"mode": "guide"}


def lead(rig, force, seconds):
    rig.push(force, seconds)
    return rig.advance(seconds).positions


@pytest.mark.parametrize("name", ARMS)
def test_it_floats_and_then_holds_where_it_was_led(name):
    rig = ready(name, GUIDE, armature=0.1)
    home = np.array(rig.status.measured[0])
    assert rig.advance(1.0).positions[-1] == pytest.approx(home, abs=1e-9)
    with pytest.raises(ArgumentError, match="being guided"):
        rig.send(move(rig, home, 1.0))
    lead(rig, [0, 5, 0], 1.2)
    there = rig.advance(4.0).positions[-1]
    assert np.abs(there - home).max() > 0.5
    rig.retune({"mode": "joint"})
    assert np.abs(rig.advance(1.0).positions - there).max() < 1e-3 and rig.fault is None


def test_stated_friction_is_mostly_taken_away():
    def travel(**controller):
        rig = ready("panda", GUIDE | controller, {"friction.coulomb": 1.0}, armature=0.1)
        return np.ptp(points(rig, lead(rig, [0, 4, 0], 0.6))[:, 1])

    assert travel(**{"friction.coulomb": 1.0}) > 1.5 * travel() > 0


def test_a_soft_limit_stops_a_joint_that_is_pushed_toward_its_end():
    start = HOME + np.array([2.4, 0, 0, 0, 0, 0, 0])
    rig = ready("panda", GUIDE, {"initial_positions": start, "push.link": "panda_link1"})
    rig.alter({"push.torque": [0, 0, 10]})
    angles = lead(rig, [0, 0, 0], 2.0)[:, 0]
    assert 2.8973 - 0.15 < angles.max() < 2.8973 - 0.03 and rig.fault is None


def test_an_arm_that_starts_inside_a_soft_limit_is_not_thrown_out():
    start = HOME + np.array([2.88, 0, 0, 0, 0, 0, 0])
    rig = ready("panda", GUIDE, {"initial_positions": start})
    assert rig.advance(0.5).positions[-1] == pytest.approx(start, abs=1e-6)


def test_a_guided_motion_is_replayed_without_its_tremor():
    rig = ready("panda", GUIDE, armature=0.1)
    with pytest.raises(ArgumentError, match="being guided"):
        rig.replay()
    rig.advance(1.0)  # which is left out
    shaky = [lead(rig, [8 * (-1) ** k, 3, 0], 0.05) for k in range(20)]
    guided = np.vstack([*shaky, rig.advance(3.0).positions])
    rig.retune({"mode": "joint"})
    rig.advance(0.2)
    motion, duration = rig.goal_manager.guided, rig.replay()
    replayed = rig.advance(duration).positions[-round(1e3 * motion.times[-1]) :]
    assert replayed[0] == pytest.approx(HOME, abs=3e-3)
    assert replayed[-1] == pytest.approx(guided[-1], abs=3e-3)
    apart = np.abs(guided[::10, None] - replayed[::5]).max(axis=2).min(axis=1)
    assert apart.max() < 0.02 and rig.fault is None
    assert (
        np.abs(np.diff(replayed, 2, axis=0)).max() < 0.3 * np.abs(np.diff(guided, 2, axis=0)).max()
    )


def test_there_is_nothing_to_replay_of_an_arm_that_stood_still():
    rig = ready("panda", GUIDE)
    rig.advance(0.3)
    rig.retune({"mode": "joint"})
    with pytest.raises(ArgumentError, match="has not been moved"):
        rig.replay()


def test_a_creep_of_three_milliradians_is_no_motion():
    times = np.linspace(0, 3, 300)
    trail = np.c_[times, HOME + 1e-3 * times[:, None]]
    assert smoothed(trail, 0.1, ready("panda").goal_manager._planner.limits) is None


def test_a_move_during_a_loss_of_states_is_not_replayed():
    rig = ready("panda", GUIDE, armature=0.1)
    lead(rig, [0, 5, 0], 0.3)
    rig.advance(2.0)
    rig.transmit = lambda _: []
    rig.advance(0.5)
    rig.plant.reset()
    del rig.transmit
    rig.advance(0.3)
    rig.goal_manager.request(Request(Ask.RESET_FAULT))
    rig.advance(0.3)
    taught = np.vstack([lead(rig, [0, -5, 0], 0.3), rig.advance(2.0).positions])
    rig.retune({"mode": "joint"})
    replay = rig.goal_manager.guided.positions
    assert np.abs(replay[:, None] - taught).max(axis=2).min(axis=1).max() < 0.01
