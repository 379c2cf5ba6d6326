"""From the numbers that a robot logs to the joints' own positions and torques."""

from typing import NamedTuple

import numpy as np

from ..codegen import Array


class Transmission(NamedTuple):
    """The log has the positions ratios @ (q - offsets), in units of `position_units`.

    Its efforts, times `effort_scales`, are the torques that do work on those positions.
    """

    ratios: Array
    offsets: Array
    position_units: Array
    effort_scales: Array

    @staticmethod
    def direct(joints: int) -> "Transmission":
        return Transmission(np.eye(joints), np.zeros(joints), np.ones(joints), np.ones(joints))

    def positions(self, logged: Array) -> Array:
        return self.velocities(logged) + self.offsets

    def velocities(self, logged: Array) -> Array:
        return logged @ (np.linalg.inv(self.ratios) * self.position_units).T

    def torques(self, logged: Array) -> Array:
        return logged @ (self.effort_scales[:, None] * self.ratios)
