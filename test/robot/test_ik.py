import numpy as np
import pytest
from oracle import Oracle

import robodyn_ros as rd
from robodyn_ros.description import BUNDLED

TOOLS = {"ur5e": "tool0", "panda": "panda_link8", "iiwa14": "iiwa_link_ee"}


def targets(robot, tool, count, seed=0):
    q = np.random.default_rng(seed).uniform(robot.lower, robot.upper, (count, robot.nq))
    return q, robot.frame(tool).pose(q)


@pytest.mark.parametrize("name", TOOLS)
def test_random_reachable_poses_are_solved_inside_the_limits(shared_robots, name):
    robot = rd.load(path := shared_robots / f"{name}.urdf")
    oracle, (_, poses) = (
        Oracle(path.read_text(), robot.joint_names),
        targets(robot, TOOLS[name], 2000),
    )
    found = robot.frame(TOOLS[name]).ik(poses)
    assert found.converged.mean() >= 0.999
    assert (robot.lower <= found.q).all() and (found.q <= robot.upper).all()
    for q, pose in zip(found.q[found.converged], poses[found.converged], strict=True):
        assert np.abs(oracle.pose(q, TOOLS[name]) - pose).max() < 1e-5


def test_it_stays_on_the_branch_of_its_seed(backend):
    tool, home = rd.load("ur5e").frame("tool0"), np.array(BUNDLED["ur5e"].home)
    for offset in np.random.default_rng(1).uniform(-0.6, 0.6, (20, 6)):
        assert tool.ik(tool.pose(home + offset), home).q == pytest.approx(home + offset, abs=1e-3)


def test_the_errors_of_a_target_out_of_reach_are_those_of_the_result(backend):
    tool, target = rd.load("panda").frame("panda_hand_tcp"), np.eye(4)
    target[:3, 3] = 2, 0, 0.3
    found = tool.ik(target, max_steps=200)
    X = tool.pose(found.q)
    assert found.converged is False
    assert found.position_error == pytest.approx(np.linalg.norm(X[:3, 3] - target[:3, 3]))
    assert found.rotation_error == pytest.approx(np.arccos((np.trace(X[:3, :3]) - 1) / 2))


def test_a_call_always_gives_the_same_and_so_does_a_batch():
    robot = rd.load("panda")
    tool, (_, poses) = robot.frame("panda_hand_tcp"), targets(robot, "panda_hand_tcp", 50)
    one_by_one = np.array([tool.ik(pose).q for pose in poses])
    assert (tool.ik(poses).q == one_by_one).all()
    assert tool.ik(poses[:0]).q.shape == (0, 7)


def test_max_steps_and_restarts_bound_the_work():
    robot = rd.load("panda")
    tool, (_, poses) = robot.frame("panda_hand_tcp"), targets(robot, "panda_hand_tcp", 300)
    solved = [
        tool.ik(poses, **k).converged.sum() for k in ({"max_steps": 2}, {"restarts": False}, {})
    ]
    assert solved[0] == 0 < solved[1] < solved[2] == 300


def test_all_eight_solutions_of_a_six_joint_arm_are_found():
    tool = rd.load("ur5e").frame("tool0")
    pose = tool.pose([0.3, -1.9, 1.9, -1.0, -1.2, 0.4])
    solutions = tool.ik_solutions(pose, count=20)
    assert len(solutions) == 8
    assert np.abs(tool.pose(solutions) - pose).max() < 1e-5


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"target": np.zeros((4, 4))}, "not a pose"),
        ({"target": [1, 2]}, "4x4 pose or a 3-vector"),
        ({"target": [1, 2, np.nan]}, "must be finite"),
        ({"target": [1, 0, 0], "seed": [0]}, "seed must have shape"),
        ({"target": [1, 0, 0], "tolerance": 0}, "must be positive"),
        ({"target": [1, 0, 0], "max_steps": 1.5}, "must be an integer"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(rd.ArgumentError, match=cause):
        rd.load("two_link").frame("tool").ik(**arguments)
