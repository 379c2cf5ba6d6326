"""The clearance that `robodyn init` writes."""

import math

import numpy as np

from ..geometry import capsules
from ..geometry.sampling import sampled_poses
from ..model import WORLD
from ..parameters.arm import Arm
from ..parameters.clearance import LEAST_MARGIN, Clearance, room_of

_SUNK = 0.05  # m below the root, from which a base counts as a pedestal


def first_clearance(arm: Arm) -> Clearance:
    """Self-collision, and a floor at the root. That is lower if the base reaches lower, or if a
    link could never leave it."""
    room = room_of(arm, Clearance(self_collision=True))
    assert room
    poses, height = sampled_poses(arm.model), 0.0
    for part in room.layout.cover.parts:
        placed = capsules.moved(part.capsules, poses[part.body])
        axes = np.minimum(placed[..., 2], placed[..., 5])
        if part.body != WORLD:
            height = min(height, (axes - placed[..., 6]).min(axis=1).max() - 2 * LEAST_MARGIN)
        elif axes.min() < -_SUNK:  # without the radii, which stand out below a flat foot
            height = min(height, axes.min())
    floor = 0.0, 0.0, math.floor(1e3 * height) / 1e3, 0.0, 0.0, 1.0
    return Clearance(self_collision=True, planes=floor)
