"""The robots, and the states that every library gets."""

import xml.etree.ElementTree as ET
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

import robodyn_ros as rd

BATCH = 4096
GRAVITY = np.array([0, 0, -9.80665])  # dynibo's, which cannot be changed
PREFIX = Path(distribution("cmeel").locate_file("cmeel.prefix"))  # where such wheels install
# Of example-robot-data, and the last link that moves, which every library keeps.
_PUBLISHED = {
    "UR5": ("ur_description/urdf/ur5_robot.urdf", "wrist_3_link"),
    "Panda": ("panda_description/urdf/panda.urdf", "panda_link7"),
    "G1": ("g1_description/urdf/g1_29dof_rev_1_0.urdf", "left_wrist_yaw_link"),
}


class Subject:
    def __init__(self, name: str, path: Path, link: str) -> None:
        self.name, self.path, self.link = name, path, link
        self.robot = rd.load(self.path).with_gravity(GRAVITY)
        self.is_arm = self.robot.nv < 10

    def poses(self, count: int) -> np.ndarray:
        robot = self.robot
        return np.random.default_rng(0).uniform(robot.lower, robot.upper, (count, robot.nq))

    @cached_property
    def batch(self) -> np.ndarray:
        """q, v, and a or tau."""
        rates = np.random.default_rng(1).normal(size=(2, BATCH, self.robot.nv))
        return np.array([self.poses(BATCH), *rates])

    def rows(self, count: int, order: object = slice(None)) -> list[tuple[np.ndarray, ...]]:
        """The first `count` arrays of each of 64 states, with the joints in a peer's order."""
        return [tuple(x[order].copy() for x in self.batch[:count, k]) for k in range(64)]

    def order(self, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The indices that take our order to a peer's, and back."""
        theirs = np.array([self.robot.joint_names.index(name) for name in names])
        return theirs, np.argsort(theirs)


def published(folder: Path) -> list[Subject]:
    """With copies of their files in `folder`. The Panda's fingers are fixed there, since the peers
    treat a mimic joint each in its own way."""
    subjects = []
    for name, (file, link) in _PUBLISHED.items():
        tree = ET.parse(PREFIX / "share/example-robot-data/robots" / file)
        for joint in tree.findall("joint[@type='prismatic']"):
            joint.set("type", "fixed")
            joint[:] = [x for x in joint if x.tag in ("parent", "child", "origin")]
        tree.write(path := folder / f"{name}.urdf")
        subjects.append(Subject(name, path, link))
    return subjects
