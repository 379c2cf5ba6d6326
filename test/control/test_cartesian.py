import numpy as np
import pinocchio as pin
import pytest
from motions import HOME, PANDA
from oracle import Oracle

from robodyn_ros import ArgumentError
from robodyn_ros.control.planning.goals import PathGoal
from robodyn_ros.description import urdf_text
from robodyn_ros.motion import Waypoints
from robodyn_ros.motion.poses import pose_of
from robodyn_ros.rig import LocalRig


def tool_poses(rig, rows, name="panda"):
    oracle = Oracle(urdf_text(name), rig.arm.names)
    return np.array([oracle.pose(q, rig.arm.tool) for q in rows])


def shifted(X, shift=(0, 0, 0), turn=(0, 0, 0)):
    return pose_of(
        pin.SE3(pin.exp3(np.array(turn, float)) @ X[:3, :3], X[:3, 3] + shift).homogeneous
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_the_rotation_is_the_shortest_about_one_axis(sign):
    rig, turn = LocalRig(PANDA), np.array([0.3, 0.2, 0.9])
    (start,) = tool_poses(rig, [HOME])
    target = shifted(start, turn=turn) * [1, 1, 1, sign, sign, sign, sign]
    rig.send(PathGoal(Waypoints(np.array([2.0]), target[None])))
    poses = tool_poses(rig, rig.advance(2.2).positions[::20])
    turns = np.array([pin.log3(X[:3, :3] @ start[:3, :3].T) for X in poses])
    assert np.abs(np.cross(turns, turn)).max() < 1e-4 and turns[-1] == pytest.approx(turn, abs=1e-5)
    assert np.abs(poses[:, :3, 3] - start[:3, 3]).max() < 1e-5


def test_a_shallow_corner_between_far_poses_is_not_rounded():
    rig = LocalRig(PANDA)
    (start,) = tool_poses(rig, [HOME])
    corners = [shifted(start, (0, 0.15, 0)), shifted(start, (0.05, 0.3, 0))]
    rig.send(PathGoal(Waypoints(np.array([1.5, 3.0]), np.array(corners))))
    x, y, _ = (tool_poses(rig, rig.advance(3.0).positions[::10])[:, :3, 3] - start[:3, 3]).T
    assert np.abs(x - np.maximum(y - 0.15, 0) / 3).max() < 1e-5


def laps(rig, count):
    """Round a square, and the joints after each lap."""
    (start,) = tool_poses(rig, [HOME])
    square = [
        shifted(start, s) for s in ((0.1, 0, 0), (0.1, 0.25, 0.1), (-0.1, 0.2, -0.1), (0, 0, 0))
    ]
    ends = []
    for _ in range(count):
        rig.send(PathGoal(Waypoints(np.arange(2.0, 9.0, 2.0), np.array(square))))
        ends.append(rig.advance(8.1).positions[-1])
    return np.array(ends)


def test_a_spare_joint_does_not_drift_from_lap_to_lap():
    ends = laps(LocalRig(PANDA), 5)
    assert np.abs(ends[-1] - ends[-2]).max() < 1e-4 and np.abs(ends - HOME).max() < 0.1


def test_a_spare_joint_is_spent_on_the_given_posture():
    posture = HOME + np.array([-0.5, 0, 0.5, 0, 0, 0, 0])
    plain, drawn = (
        laps(LocalRig(PANDA, c), 1)[0] for c in ({}, {"move.posture": posture.tolist()})
    )
    assert np.linalg.norm(drawn - posture) < 0.6 * np.linalg.norm(plain - posture)


def test_a_path_through_a_singularity_is_refused_before_any_motion():
    start = np.array([0.0, -1.6, 1.6, -1.0, -0.3, 0.0])
    rig = LocalRig({"urdf": "ur5e"}, simulator={"initial_positions": start.tolist()})
    ends = tool_poses(rig, [start, start * [1, 1, 1, 1, -1, 1]], "ur5e")
    with pytest.raises(ArgumentError, match=r"meets a singularity at 1\.\d+ s"):
        rig.send(PathGoal(Waypoints(np.array([3.0]), pose_of(ends[1])[None])))
    assert np.abs(rig.advance(0.5).positions - start).max() < 1e-9
