"""How near the parts of a robot come to each other in random poses."""

from itertools import compress

import numpy as np

from ..codegen import Array
from ..kinematics.forward import body_poses
from ..model import Model, configuration
from . import capsules
from .solids import matrix_of

_SAMPLES = 200
_GAP_SAMPLES = 32
_OFTEN = 0.4  # of the poses
_CLOSE = 0.75  # of the widest gap
_BEYOND = 0.06  # of a range, so that a tenth of the samples are at its ends
_USUAL, _USUAL_HEIGHT = 0.3, 0.75  # shares of the median, below which a gap is not usual


def sampled_positions(model: Model) -> Array:
    lower, upper = np.array(configuration.position_limits(model)).reshape(2, -1)
    lower = np.where(np.isfinite(lower), lower, np.minimum(upper, np.pi) - 2 * np.pi)
    upper = np.where(np.isfinite(upper), upper, lower + 2 * np.pi)
    shares = np.random.default_rng(0).uniform(-_BEYOND, 1 + _BEYOND, (_SAMPLES, model.nq))
    rows: Array = lower + (upper - lower) * np.clip(shares, 0, 1)
    return rows


def sampled_poses(model: Model) -> Array:
    """Of each body and last the world, as 4x4 matrices, for each sample."""
    rows = sampled_positions(model).tolist()
    return np.array([[*map(matrix_of, body_poses(model, q))] for q in rows]).swapaxes(0, 1)


def distances(first: Array, second: Array, X: Array) -> Array:
    """Between two sets of capsules, for each pose X of the first in the frame of the second."""
    return capsules.least_between(capsules.moved(first, X), second)


def usual_gaps(first: Array, second: Array, X: Array, widest: float) -> tuple[Array, Array]:
    """What each of two sets of points has near it, in the poses in which they are about as far
    apart as usual. A row is a point of the other set, in this one's frame, and its distance.
    There are none unless the sets are often close."""
    found, least, X = [], [], X[:_GAP_SAMPLES]
    around_first, around_second = (_sphere_around(points) for points in (first, second))
    near = distances(around_first, around_second, X) < widest
    for R, p in ((pose[:3, :3], pose[:3, 3]) for pose in X[near]):
        a, b = first @ R.T + p, second
        for _ in range(2):  # which leaves the points that face each other
            a, b = _within_box(b, a, widest), a
        if len(a) and len(b):
            squares = (-2 * a).astype(np.float32) @ b.T.astype(np.float32)
            squares += (a * a).sum(axis=1)[:, None]
            squares += (b * b).sum(axis=1)
            of_b, of_a = (np.sqrt(np.abs(squares.min(axis=k))) for k in (0, 1))
            found.append((np.column_stack([(b - p) @ R, of_b]), np.column_stack([a, of_a])))
            least.append(of_a.min())
    if np.count_nonzero(np.less(least, _CLOSE * widest)) < _OFTEN * len(X):
        return np.empty((0, 4)), np.empty((0, 4))
    usual = [*compress(found, least >= _USUAL * np.median(least))]
    gaps = (np.vstack([each[k] for each in usual]) for k in (0, 1))
    of_first, of_second = (rows[rows[:, 3] < widest] for rows in gaps)
    return of_first, of_second


def gaps_to_floor(points: Array, X: Array, widest: float) -> Array:
    """Likewise for the root's plane z = 0, on which most arms stand, unless they mostly pass it."""
    heights = X[:, 2, :3] @ points.T + X[:, 2, 3:]
    lowest, gaps = heights.min(axis=1), [np.empty((0, 4))]
    if np.mean(lowest > 0) > 0.25:
        usual = (lowest >= _USUAL_HEIGHT * np.median(lowest[lowest > 0])) & (lowest < widest)
        for k in np.flatnonzero(usual)[:_GAP_SAMPLES]:
            near = heights[k] < widest
            below = points[near] - heights[k, near, None] * X[k, 2, :3]
            gaps.append(np.column_stack([below, np.full(len(below), lowest[k])]))
    return np.vstack(gaps)


def _sphere_around(points: Array) -> Array:
    centre = points.mean(axis=0)
    return np.array([[*centre, *centre, np.linalg.norm(points - centre, axis=1).max()]])


def _within_box(points: Array, others: Array, margin: float) -> Array:
    lower, upper = others.min(axis=0, initial=np.inf), others.max(axis=0, initial=-np.inf)
    kept: Array = points[((points > lower - margin) & (points < upper + margin)).all(axis=1)]
    return kept
