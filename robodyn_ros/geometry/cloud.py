"""Points on and in a solid, from triangles that need not be closed or apart from each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array

_MOST_CELLS = 96  # along the solid
_DENSITY = 10  # points on the area of a cell's face
_MOST_POINTS = 150_000  # of each kind


class Cloud:
    """The solid is all cells of a grid that have some of the surface on each of their six sides."""

    def __init__(self, triangles: Array, cell: float) -> None:
        corners, random = triangles.reshape(-1, 3), np.random.default_rng(0)
        self.cell = max(cell, np.ptp(corners, axis=0).max() / _MOST_CELLS)
        self._origin = corners.min(axis=0) - 1.5 * self.cell
        self.surface = self._sampled(triangles, random)
        cells = self._cells(self.surface)
        touched = np.zeros(cells.max(axis=0) + 2, dtype=bool)
        touched[tuple(cells.T)] = True
        self._filled = np.ones_like(touched)
        for axis in range(3):
            self._filled &= np.logical_or.accumulate(touched, axis)
            self._filled &= np.flip(np.logical_or.accumulate(np.flip(touched, axis), axis), axis)
        shifted = [np.roll(self._filled, step, axis) for axis in range(3) for step in (-1, 1)]
        buried = np.logical_and.reduce(shifted)
        # Where shapes overlap, some of their surface is inside.
        self.skin = self.surface[~buried[tuple(cells.T)]]
        self.inside = self._origin + (np.argwhere(self._filled & ~touched) + 0.5) * self.cell

    def holds(self, points: Array) -> NDArray[np.bool_]:
        x, y, z = np.moveaxis(self._cells(points), -1, 0)
        cells = np.ravel_multi_index((x, y, z), self._filled.shape, mode="clip")
        held: NDArray[np.bool_] = self._filled.ravel()[cells]
        return held

    def _cells(self, points: Array) -> NDArray[Any]:
        cells: NDArray[Any] = np.floor((points - self._origin) / self.cell).astype(int)
        return cells

    def _sampled(self, triangles: Array, random: np.random.Generator) -> Array:
        """The corners come first, then the edges, so that thinning keeps what stands out."""
        edges = np.roll(triangles, -1, axis=1) - triangles
        areas = 0.5 * np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1)

        def drawn(counts: Array) -> NDArray[Any]:
            total = np.cumsum(counts)
            return np.searchsorted(total, np.linspace(0, total[-1], _count(total[-1]), False))

        corners, sides = triangles.reshape(-1, 3), edges.reshape(-1, 3)
        k = drawn(np.linalg.norm(sides, axis=1) * 0.5 / self.cell)
        on_edges = corners[k] + sides[k] * random.random((len(k), 1))
        k = drawn(areas * _DENSITY / self.cell**2)
        s, t = np.sqrt(random.random((len(k), 1))), random.random((len(k), 1))
        on_faces = triangles[k, 0] + s * (edges[k, 0] + t * edges[k, 1])
        return np.vstack([thinned(corners, self.cell / 4), on_edges, on_faces])


def _count(wanted: float) -> int:
    return min(int(wanted), _MOST_POINTS)


def thinned(points: Array, spacing: float) -> Array:
    """The first in each cell of a grid."""
    cells = np.floor(points / spacing).astype(np.int64)
    keys = (cells[:, 0] << 42) + (cells[:, 1] << 21) + cells[:, 2]
    kept: Array = points[np.sort(np.unique(keys, return_index=True)[1])]
    return kept
