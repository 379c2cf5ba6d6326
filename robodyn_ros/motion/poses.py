"""Poses as seven numbers, xyz and an xyzw quaternion, and timed paths through them."""

from itertools import pairwise

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..spatial import Matrix, rotation
from .spline import Spline, State
from .waypoints import Waypoints, segments_through, starting_from

QUATERNION_SLACK = 0.05  # of its length
# A path without velocities stops where it turns more sharply, or a curve would bulge more.
_CORNER, _BULGE = np.radians(40), 5e-4  # rad, m


def require_poses(poses: Array) -> None:
    if not (np.abs(poses) < 1e6).all():
        raise ArgumentError("a pose is not finite")
    require_quaternions(poses[..., 3:])


def require_quaternions(quaternions: Array) -> Array:
    """Returns their lengths."""
    lengths: Array = np.hypot.reduce(quaternions, axis=-1).ravel()
    worst = lengths[np.abs(lengths - 1).argmax()]
    if abs(worst - 1) > QUATERNION_SLACK:
        raise ArgumentError(f"a quaternion has length {worst:.3g}, and must have length 1")
    return lengths


def matrix_of(pose: Array) -> Array:
    X = np.eye(4)
    X[:3, :3] = [[*row] for row in rotation.matrix_of(pose[3:].tolist())]
    X[:3, 3] = pose[:3]
    return X


def pose_of(X: Array) -> Array:
    return np.array([*X[:3, 3], *rotation.quaternion_of(Matrix.from_rows(X[:3, :3].tolist()))])


def _turned(angular: Array, quaternions: Array) -> Array:
    """Half the product of each angular vector and its quaternion."""
    u, w = quaternions[..., :3], quaternions[..., 3:]
    parts = [angular * w + np.cross(angular, u), -(angular * u).sum(axis=-1, keepdims=True)]
    half: Array = 0.5 * np.concatenate(parts, axis=-1)
    return half


def pose_rates(poses: Array, twists: Array, rates: Array) -> State:
    """Poses with the first and second derivatives of their seven numbers."""
    spin = _turned(twists[..., 3:], poses[..., 3:])
    change = _turned(rates[..., 3:], poses[..., 3:]) + _turned(twists[..., 3:], spin)
    return State(
        poses,
        np.concatenate([twists[..., :3], spin], axis=-1),
        np.concatenate([rates[..., :3], change], axis=-1),
    )


def waypoints_of(path: Waypoints, near: Array) -> Waypoints:
    """With unit quaternions, each on the side of the one before it: the shorter rotation."""
    require_poses(path.positions)
    poses = path.positions.copy()
    poses[:, 3:] /= np.linalg.norm(poses[:, 3:], axis=1, keepdims=True)
    agreement = (np.vstack([near[3:], poses[:-1, 3:]]) * poses[:, 3:]).sum(axis=1)
    poses[:, 3:] *= np.cumprod(np.where(agreement < 0, -1.0, 1.0))[:, None]
    if path.velocities is None:
        return Waypoints(path.times, poses)
    _, v, a = pose_rates(
        poses,
        path.velocities,
        0 * path.velocities if path.accelerations is None else path.accelerations,
    )
    return Waypoints(path.times, poses, v, None if path.accelerations is None else a)


def pose_spline(points: Waypoints, start: State, time: float) -> tuple[Spline, State]:
    """From `start` at `time` through the points, and the state at the last.

    Between two stops the line is straight and the rotation is about one axis.
    """
    points = starting_from(start, time, points)
    stops = [0, len(points.times) - 1]
    if points.velocities is None:
        chords = np.diff(points.positions, axis=0)
        lengths = np.linalg.norm(chords, axis=1)
        cosines = (chords[:-1] * chords[1:]).sum(axis=1) / (lengths[:-1] * lengths[1:] + 1e-300)
        turns = np.arccos(np.clip(cosines, -1.0, 1.0))
        bulges = turns * np.maximum(lengths[:-1], lengths[1:]) / 8
        stops[1:1] = (np.flatnonzero((turns > _CORNER) | (bulges > _BULGE)) + 1).tolist()
    runs = [
        segments_through(points[first : last + 1], None if first else start)
        for first, last in pairwise(stops)
    ]
    segments, end = np.concatenate([run for run, _ in runs]), runs[-1][1]
    return Spline.ending_at(points.times, segments, end.q), end
