"""Covers a solid with few capsules, which stand out from it by about a tolerance at most.

A segment inside the solid has the radius of its depth plus the tolerance. Segments are added one by
one where most is left out, and after each, all of them move by gradient descent on what is left
out. A last pass over the triangles makes the cover exact.
"""

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array
from .capsules import projections, to_segments
from .cloud import Cloud, thinned

MOST_CAPSULES = 24  # past which they stand out farther
_SEEDS, _STEPS = 96, 20
# In cells of the cloud:
_COARSE, _FINE = 2.5, 1.8  # between points of the skin, and of a fence
_RATE = 0.6  # the first step of a descent
_SPARE = 0.2  # how far inside a capsule the descent wants each point
_LEFT_OUT, _LEFT_OUT_FENCED = 0.4, 0.25  # what the last pass may make up for
_SOFT = 0.15  # the points that limit a radius within about this much share its gradient
_SLACK = 0.02  # by which a radius may grow to take a whole triangle
_CHUNK = 20_000  # triangles at a time


def fit(triangles: Array, cloud: Cloud, tolerance: float, fence: Array) -> Array:
    """The capsules also keep out of the spheres of `fence`, which are rows of centre and radius."""
    return _grown(_Fit(cloud, tolerance, fence).capsules(), triangles, _SLACK * cloud.cell)


class _Fit:
    """In single precision, in cells, and about the solid's middle."""

    def __init__(self, cloud: Cloud, tolerance: float, fence: Array) -> None:
        self._cloud, self._random = cloud, np.random.default_rng(0)
        self._middle, cell = cloud.surface.mean(axis=0), cloud.cell
        skin, fence = thinned(cloud.skin, _COARSE * cell), thinned(fence, _FINE * cell)
        # The fence and the skin limit the radii. The skin and what follows must be covered.
        self._points = self._own(np.vstack([fence[:, :3], skin, thinned(cloud.inside, 5 * cell)]))
        self._limits, self._wanted = slice(len(fence) + len(skin)), slice(len(fence), None)
        allowed = np.append(-fence[:, 3] / cell, np.full(len(skin), max(tolerance / cell, 2)))
        self._allowed = allowed.astype(np.float32)
        self._starts = self._own(cloud.inside if len(cloud.inside) else skin)
        self._dense = np.vstack([self._own(thinned(cloud.surface, cell / 2)), self._starts])

    def capsules(self) -> Array:
        ends: Array = self._points[:0].reshape(0, 6)
        for _ in range(2):
            while len(ends) < MOST_CAPSULES:
                outside = self._outside(ends, self._points[self._wanted])
                if outside.max() < (_LEFT_OUT_FENCED if self._wanted.start else _LEFT_OUT):
                    break
                ends = self._descended(np.vstack([ends, self._added(outside)]), _RATE)
            # The first points were too few to have all that stands out.
            outside = self._outside(ends, self._dense)
            worst = np.argsort(-outside)[: np.count_nonzero(outside > 0)]
            self._points = np.vstack([self._points, thinned(self._dense[worst], 2.0)])
            ends = self._descended(ends, _RATE / 3)
        # No radius is larger than its points need.
        distances, radii = to_segments(ends, self._dense), np.full(len(ends), -1.0)
        owners = (distances - self._radii(ends)).argmin(axis=0)
        np.maximum.at(radii, owners, distances[owners, np.arange(len(owners))])
        found: Array = np.column_stack([ends, radii])[radii >= 0] * self._cloud.cell
        found[:, :6] += np.tile(self._middle, 2)
        return found

    def _own(self, points: Array) -> Array:
        own: Array = ((points - self._middle) / self._cloud.cell).astype(np.float32)
        return own

    def _radii(self, ends: Array) -> Array:
        reach = self._reach(to_segments(ends, self._points[self._limits]))
        radii: Array = reach.min(axis=1, keepdims=True)
        return radii

    def _reach(self, distances: Array) -> Array:
        """The radius that each limiting point allows. Between them, their surface is nearer."""
        depths = np.sqrt(np.maximum(distances * distances - _COARSE**2 / 4, 0))
        reach: Array = depths + self._allowed
        return reach

    def _outside(self, ends: Array, points: Array) -> Array:
        outside: Array = (to_segments(ends, points) - self._radii(ends)).min(axis=0, initial=1e6)
        return outside

    def _within(self, ends: Array) -> NDArray[np.bool_]:
        t = np.arange(9)[:, None, None] / 8
        points = (ends[:, :3] * (1 - t) + ends[:, 3:] * t) * self._cloud.cell + self._middle
        return np.asarray(self._cloud.holds(points).all(axis=0))

    def _added(self, outside: Array) -> Array:
        """The best of some segments, whose ends are near points that are left out."""
        choose, points = self._random.choice, self._points[self._wanted]
        left = points[outside > 0]
        aims, inner = choose(left, (2 * _SEEDS, 1)), choose(self._starts, (2 * _SEEDS, 12))
        near = inner[np.arange(len(inner)), ((inner - aims) ** 2).sum(axis=2).argmin(axis=1)]
        ends = near + (aims[:, 0] - near) * self._random.random((len(near), 1), np.float32) ** 3
        ends = np.vstack([ends.reshape(-1, 6), np.tile(points[outside.argmax()], 2)])
        ends[: _SEEDS // 8, 3:] = ends[: _SEEDS // 8, :3]
        ends = ends[np.append(self._within(ends[:-1]), True)]
        some = self._random.permutation(len(left))[:300]
        before = outside[outside > 0][some]
        after = np.clip(to_segments(ends, left[some]) - self._radii(ends), 0, before)
        best: Array = ends[after.sum(axis=1).argmin()]
        return best

    def _descended(self, ends: Array, rate: float) -> Array:
        """By Adam, with steps that shrink to nothing."""
        mean, square = np.zeros_like(ends), np.zeros_like(ends)
        for k in range(1, _STEPS + 1):
            gradient = self._gradient(ends)
            mean += 0.3 * (gradient - mean)
            square += 0.1 * (gradient * gradient - square)
            step = mean / (1 - 0.7**k) / (np.sqrt(square / (1 - 0.9**k)) + 1e-9)
            moved = ends - rate * (1.05 - k / _STEPS) * step
            ends = np.where(self._within(moved)[:, None], moved, ends)
        return ends

    def _gradient(self, ends: Array) -> Array:
        """Of the sum of the squared distances by which points are left out."""
        distances, shares = projections(ends, self._points)
        reach = self._reach(distances[:, self._limits])
        radii = reach.min(axis=1, keepdims=True)
        outside = distances - radii
        least = outside.min(axis=0)
        slopes = (outside == least) * np.maximum(least + _SPARE, 0)
        slopes[:, : self._wanted.start] = 0
        limiting = np.maximum(1 - (reach - radii) / (3 * _SOFT), 0) ** 2
        pulls = slopes.sum(axis=1, keepdims=True) / limiting.sum(axis=1, keepdims=True)
        slopes[:, self._limits] -= pulls * limiting
        slopes /= distances + 1e-3
        a, u, found = ends[:, :3], ends[:, 3:] - ends[:, :3], []
        for weights in slopes * (1 - shares), slopes * shares:
            along = np.einsum("kj,kj->k", weights, shares)[:, None]
            found.append(a * weights.sum(axis=1)[:, None] + u * along - weights @ self._points)
        return np.hstack(found)


def _grown(capsules: Array, triangles: Array, slack: float) -> Array:
    """A capsule is convex, so it holds a triangle if it holds the corners. Triangles are halved
    until one capsule takes each for little more than its corners need anyway."""
    growth, pending = np.zeros(len(capsules)), [triangles]
    while pending:
        triangles, rest = np.split(pending.pop(), [_CHUNK])
        outside = to_segments(capsules, triangles.reshape(-1, 3)) - capsules[:, 6:]
        outside = outside.reshape(len(capsules), -1, 3)
        whole = np.maximum(np.maximum(outside[..., 0], outside[..., 1]), outside[..., 2])
        taken = whole.min(axis=0) <= outside.min(axis=0).max(axis=1, initial=0.0) + slack
        np.maximum.at(growth, whole.argmin(axis=0)[taken], whole.min(axis=0)[taken])
        pending += filter(len, [rest, _halved(triangles[~taken])])
    return np.column_stack([capsules[:, :6], capsules[:, 6] + growth + 1e-6])


def _halved(triangles: Array) -> Array:
    """Across the longest edge."""
    longest = ((np.roll(triangles, -1, axis=1) - triangles) ** 2).sum(axis=2).argmax(axis=1)
    a, b, c = (triangles[np.arange(len(triangles)), (longest + k) % 3] for k in range(3))
    return np.vstack([np.stack([end, 0.5 * (a + b), c], axis=1) for end in (a, b)])
