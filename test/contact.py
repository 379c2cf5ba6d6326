"""What the tests of work in contact share."""

import numpy as np

from robodyn_ros.control.planning.goals import WrenchGoal
from robodyn_ros.rig import LocalRig

ARMS = ["panda", "ur5e"]


def ready(name, controller=None, simulator=None, **shared):
    """Past the first tenth of a second, in which every mode holds by the joints."""
    controller = {"wrench_timeout": 60, **(controller or {})}
    rig = LocalRig({"urdf": name, **shared}, controller, simulator)
    rig.advance(0.15)
    return rig


def poses(rig, positions):
    return rig.arm.robot.frame(rig.arm.tool).pose(rig.arm.whole(np.array(positions)))


def points(rig, positions):
    return poses(rig, positions)[..., :3, 3]


def reference(rig):
    return poses(rig, rig.status.rest)


def press(rig, force):
    rig.send(WrenchGoal(np.array([0, 0, -force, 0, 0, 0.0])))


def floor(rig, gap, degrees=0.0):
    normal = [np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))]
    rig.alter({"contact.planes": [*(reference(rig)[:3, 3] - [0, 0, gap]), *normal]})


def depths(rig, positions):
    """In the simulator's plane, from the geometry alone."""
    point, normal = np.reshape(rig._simulator["contact.planes"], (2, 3))
    return np.maximum((point - points(rig, positions)) @ normal, 0.0)
