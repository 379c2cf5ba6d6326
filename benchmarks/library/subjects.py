"""The robots, and the states that every library gets."""

from functools import cached_property
from pathlib import Path

import numpy as np

import robodyn_ros as rd

BATCH = 4096
GRAVITY = np.array([0, 0, -9.80665])  # dynibo's, which cannot be changed
# The last link that moves, which every library keeps.
_LINKS = {
    "ur5e": "wrist_3_link",
    "iiwa14": "iiwa_link_7",
    "panda": "panda_link7",
    "g1_29dof": "left_wrist_yaw_link",
}


class Subject:
    def __init__(self, folder: Path, name: str) -> None:
        self.name, self.path, self.link = name, folder / f"{name}.urdf", _LINKS[name]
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
