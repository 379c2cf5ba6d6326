"""How a goal of the action ends."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from motions import HOME, PANDA, SWEEP, largest_step, move

from robodyn_ros import ArgumentError
from robodyn_ros.control.mailbox import Request
from robodyn_ros.control.planning.active_goal import GoalTolerances
from robodyn_ros.control.planning.goals import JointGoal, PoseGoal
from robodyn_ros.control.step.codes import Ask
from robodyn_ros.motion import Waypoints
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.rig import LocalRig

WRIST = "panda_joint7"


def pursue(rig, travel=1.0, duration=1.5, **wishes):
    return rig.goal_manager.start_action(
        move(rig, HOME + travel * SWEEP, duration), GoalTolerances(**wishes)
    )


def blocked(controller=None):
    return LocalRig(PANDA, controller, {"friction.coulomb": [0, 0, 0, 0, 0, 0, 100]})


def test_success_comes_at_the_end_and_not_before():
    rig = LocalRig(PANDA)
    active = pursue(rig, goal=[(WRIST, 1e-4, 0)], path=[(WRIST, 1e-4, 0.01)])
    rig.advance(1.49)
    assert active.outcome is None
    rig.advance(0.04)
    assert active.outcome.code == 0 and not rig.goal_manager.cancel(active)


@pytest.mark.parametrize("travel", [0.05, 1.0])
def test_a_blocked_joint_ends_its_goal_in_finite_time(travel):
    rig = blocked()
    active = pursue(rig, travel, goal=[(WRIST, 0.001, 0)])
    rig.advance(5.0)
    assert active.outcome.code == -5 and WRIST in active.outcome.words


@pytest.mark.parametrize(
    ("wishes", "code", "seconds"),
    [
        ({}, -5, 2.0),
        ({"goal": [(WRIST, 0, 0)], "goal_time": 1.0}, -5, 2.5),
        ({"goal": [(WRIST, 0.1, 0)]}, 0, 1.5),
        ({"goal": [(WRIST, -1, 0)]}, 0, 1.5),
        ({"path": [(WRIST, 0.025, 0)]}, -4, 0.75),
    ],
)
def test_a_goals_tolerances_override_the_parameters(wishes, code, seconds):
    rig = blocked({f"constraints.{WRIST}.goal": 0.01, "constraints.goal_time": 0.5})
    active = pursue(rig, 0.05, **wishes)
    rig.advance(seconds - 0.03)
    assert active.outcome is None
    rig.advance(0.08)
    assert active.outcome.code == code


def test_a_violation_between_two_polls_is_seen_and_stops_the_arm():
    rig = LocalRig(PANDA, {"constraints.panda_joint1.trajectory": 0.005})
    active = pursue(rig)
    rig.advance(0.5)
    rig.transmit = lambda s: [s._replace(positions=[s.positions[0] + 0.01, *s.positions[1:]])]
    rig.advance(0.001)
    del rig.transmit
    trace = rig.advance(2.0)
    assert active.outcome.code == -4 and "'panda_joint1' has a position" in active.outcome.words
    assert trace.positions[-1, 0] < 0.5 and rig.fault is None


@pytest.mark.parametrize("by_action", [True, False])
def test_a_new_goal_aborts_the_old_one_at_once(by_action):
    rig = LocalRig(PANDA)
    first, before = pursue(rig, duration=10.0), rig.advance(1.0)
    pursue(rig, -0.2) if by_action else rig.send(move(rig, HOME - 0.2 * SWEEP, 1.5))
    assert first.outcome.code == -1
    assert largest_step(before, rig.advance(2.0)) < 0.1


def test_disabling_aborts_it():
    rig = LocalRig(PANDA)
    active = pursue(rig)
    rig.goal_manager.request(Request(Ask.DISABLE))
    rig.advance(0.02)
    assert active.outcome == (-1, "the controller was disabled", False)


@pytest.mark.parametrize(
    ("wishes", "cause"),
    [({"goal": [("wrist", 0.1, 0)]}, "unknown joint 'wrist'"), ({"goal_time": np.nan}, "positive")],
)
def test_bad_tolerances_are_refused_and_the_old_goal_goes_on(wishes, cause):
    rig = LocalRig(PANDA)
    first = pursue(rig)
    with pytest.raises(ArgumentError, match=cause):
        pursue(rig, 0.5, **wishes)
    rig.advance(1.6)
    assert first.outcome.code == 0


def test_a_constraint_on_an_unknown_joint_is_refused_at_the_start():
    with pytest.raises(ArgumentError, match="Did you mean 'panda_joint7'"):
        LocalRig(PANDA, {"constraints.panda_jiont7.goal": 0.01})


def random_goal(rig, random):
    robot, count = rig.arm.robot, random.integers(1, 5)
    here = np.array(rig.status.reference[0])
    spread = random.choice([0.01, 0.2, 0.6])
    q = np.clip(here + random.normal(0, spread, (count, 7)).cumsum(0), robot.lower, robot.upper)
    times = random.uniform(0.2, 2, count).cumsum() * random.choice([0.03, 0.5, 1])
    rates = [random.normal(0, 0.3, (count, 7)) * (times < times[-1])[:, None] for _ in range(2)]
    stamp = random.choice([0, 0, 1]) * (rig.plant.stamp + int(random.uniform(-0.3, 0.5) * 1e9))
    return JointGoal(rig.arm.names, Waypoints(times, q, *rates[: random.integers(3)]), int(stamp))


def malformed(goal, random):
    points = goal.points
    return [
        replace(goal, points=replace(points, positions=points.positions * np.nan)),
        replace(goal, points=points[[0, 0]]),
        replace(goal, points=replace(points, times=-points.times)),
        replace(goal, names=(*goal.names[:6], goal.names[0])),
    ][random.integers(4)]


@pytest.mark.parametrize("seed", range(8))
def test_random_requests_break_no_limit_and_each_accepted_goal_ends_once(seed):
    random, limit = np.random.default_rng(seed), [None, 5.0][seed % 2]
    settings = {
        "limits.acceleration": limit,
        "limits.effort_rate": 1000,
        "trajectory.too_fast": ["refuse", "slow"][seed % 3 > 0],
    }
    rig, results, traces = LocalRig(PANDA, settings), {}, []
    goal_manager, robot = rig.goal_manager, rig.arm.robot
    for _ in range(150):
        kind, goal = random.integers(10), random_goal(rig, random)
        if kind == 0:
            with pytest.raises(ArgumentError):
                goal_manager.start_action(malformed(goal, random), GoalTolerances())
        with suppress(ArgumentError):
            if kind in (1, 2, 3):
                active = goal_manager.start_action(goal, GoalTolerances())
                active.on_end = results.setdefault(active, []).append
            elif kind == 4:
                rig.send(replace(goal, points=goal.points[: random.integers(1, 3)]))
            elif kind == 5:
                rig.send(PoseGoal(pose_of(rig.arm.pose(rig.arm.tool, goal.points.positions[0]))))
            elif kind == 6 and results:
                goal_manager.cancel([*results][-1])
            elif kind in (7, 8):
                goal_manager.pause(random.random() < 0.4)
            elif kind == 9:
                rig.retune({"speed_scaling": random.choice([0.4, 1.0])})
        traces.append(rig.advance(random.choice([0.002, 0.05, 0.3, 0.8])))
    rig.retune({"speed_scaling": 1.0})
    goal_manager.pause(False)
    traces.append(rig.advance(10.0))

    _, q, v, tau, _ = (np.concatenate(x) for x in zip(*traces, strict=True))
    assert len(results) >= 5 and all(len(outcomes) == 1 for outcomes in results.values())
    assert rig.fault is None
    assert (robot.lower <= q).all() and (q <= robot.upper).all()
    assert (np.abs(v) / robot.velocity_limit).max() < 1.01
    assert (np.abs(tau) < robot.effort_limit).all()
    assert np.abs(np.diff(tau, axis=0)).max() < 1 + 1e-9
    assert np.abs(np.diff(v, axis=0)).max() * 1e3 < 1.05 * (limit or np.inf)
