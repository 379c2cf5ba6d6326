"""Motors that each turn with several joints. The parameters of single joints cannot hold them."""

from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError


class Motors(NamedTuple):
    """Each turns at the speed ratios @ v, and adds to the joints' own armature and friction."""

    ratios: Array  # motors x joints
    terms: Array  # motors x armature, viscous and Coulomb friction

    @staticmethod
    def of(numbers: Array, joints: int) -> "Motors":
        if numbers.size % (joints + 3):
            raise ArgumentError(
                f"coupled_motors has {numbers.size} numbers; give {joints + 3} numbers for each "
                "motor: its ratio to each joint, its armature, and its viscous and Coulomb friction"
            )
        rows = np.reshape(numbers, (-1, joints + 3))
        return Motors(rows[:, :joints], rows[:, joints:])

    def numbers(self) -> Array:
        return np.hstack(self).ravel()

    def inertial_torques(self, a: Array) -> Array:
        return a @ self.ratios.T * self.terms[:, 0] @ self.ratios

    def friction(self, v: Array) -> Array:
        speeds = v @ self.ratios.T
        found: Array = speeds * self.terms[:, 1] + np.sign(speeds) * self.terms[:, 2]
        return found @ self.ratios

    def torques(self, v: Array, a: Array) -> Array:
        return self.inertial_torques(a) + self.friction(v)
