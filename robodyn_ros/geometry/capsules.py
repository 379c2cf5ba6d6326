"""Capsules in NumPy, for building covers. Each is a row: its two ends, and its radius."""

import numpy as np

from ..codegen import Array


def moved(capsules: Array, X: Array) -> Array:
    """By a 4x4 pose. Several poses give the result a leading axis."""
    R, p = X[..., :3, :3].swapaxes(-1, -2), X[..., None, :3, 3]
    radii = np.broadcast_to(capsules[:, 6:], (*X.shape[:-2], len(capsules), 1))
    return np.concatenate([capsules[:, :3] @ R + p, capsules[:, 3:6] @ R + p, radii], axis=-1)


def centred(capsules: Array) -> Array:
    """As the centre, the unit axis, half the length and the radius."""
    a, b = capsules[..., :3], capsules[..., 3:6]
    length = np.linalg.norm(b - a, axis=-1, keepdims=True)
    axis = np.where(length > 0, (b - a) / np.maximum(length, 1e-300), (0.0, 0.0, 1.0))
    return np.concatenate([0.5 * (a + b), axis, 0.5 * length, capsules[..., 6:]], axis=-1)


def to_segments(ends: Array, points: Array) -> Array:
    """The distances, with a row for each segment and a column for each point."""
    return projections(ends, points)[0]


def projections(ends: Array, points: Array) -> tuple[Array, Array]:
    """Also where on the segment the nearest point is, from 0 to 1."""
    a, u = ends[:, :3], ends[:, 3:6] - ends[:, :3]
    length = np.sqrt((u * u).sum(axis=1, keepdims=True))
    u = u / np.maximum(length, 1e-12)
    # Products of matrices do most of the work, and the rest is in place.
    lifted = np.vstack([points.T, np.ones_like(points[:, 0]), (points * points).sum(axis=1)])
    along = np.column_stack([u, -(u * a).sum(axis=1)]) @ lifted[:4]
    squares = np.column_stack([-2 * a, (a * a).sum(axis=1), np.ones_like(length)]) @ lifted
    t = np.minimum(np.maximum(along, 0), length)
    along *= 2
    along -= t
    along *= t
    squares -= along
    t /= np.maximum(length, 1e-12)
    return np.sqrt(np.abs(squares, out=squares), out=squares), t


def least_between(first: Array, second: Array) -> Array:
    """The distance between two sets of capsules, of which the first has a leading axis."""
    a, b = centred(first)[..., None, :], centred(second)

    def dot(x: Array, y: Array) -> Array:
        return x[..., 0] * y[..., 0] + x[..., 1] * y[..., 1] + x[..., 2] * y[..., 2]

    offset, u, v = b[:, :3] - a[..., :3], a[..., 3:6], b[:, 3:6]
    cosine, along_a, along_b = dot(u, v), dot(offset, u), dot(offset, v)
    s = (along_a - cosine * along_b) / np.maximum(1 - cosine**2, 1e-12)
    t = np.clip(cosine * np.clip(s, -a[..., 6], a[..., 6]) - along_b, -b[:, 6], b[:, 6])
    s = np.clip(cosine * t + along_a, -a[..., 6], a[..., 6])
    apart = u * s[..., None] - v * t[..., None] - offset
    least: Array = (np.sqrt(dot(apart, apart)) - a[..., 7] - b[:, 7]).min(
        axis=(1, 2), initial=np.inf
    )
    return least


def surface_points(capsules: Array, spacing: float) -> Array:
    random, found = np.random.default_rng(0), [np.empty((0, 3))]
    for *centre, x, y, z, half, radius in centred(capsules):
        count = 1 + min(int(4 * np.pi * radius * (radius + half) / spacing**2), 2000)
        points, axis = random.normal(size=(count, 3)), np.array([x, y, z])
        points *= (radius + half) / np.linalg.norm(points, axis=1, keepdims=True)
        nearest = np.clip(points @ axis, -half, half)[:, None] * axis
        outward = points - nearest
        outward /= np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-12)
        found.append(centre + nearest + radius * outward)
    return np.vstack(found)


def hull_of(capsules: Array) -> Array:
    """One capsule around them all, of small mean width, by a random search."""
    points, radii = capsules[:, :6].reshape(-1, 3), np.repeat(capsules[:, 6], 2)
    random, spread = np.random.default_rng(0), np.ptp(points, axis=0).max()
    tries = np.vstack([capsules[:, :6], random.choice(points, (64, 2)).reshape(-1, 6)])
    for step in np.geomspace(0.2, 0.01, 24):
        radius = (to_segments(tries, points) + radii).max(axis=1)
        best = np.argmin(4 * radius + np.linalg.norm(tries[:, 3:] - tries[:, :3], axis=1))
        hull = np.array([*tries[best], radius[best] + 1e-7])  # above the rounding of to_segments
        tries = np.vstack([hull[:6], random.normal(hull[:6], step * spread, (63, 6))])
    return hull
