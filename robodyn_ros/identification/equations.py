"""The normal equations of a log, for each of its blocks and each joint.

They are summed once. After that, a fit to any of the blocks, with any weights and any choice of
unknowns, costs nothing that grows with the log.
"""

import math
from collections.abc import Iterator
from copy import copy
from itertools import pairwise

import numpy as np

from ..codegen import Array
from ..logs.log import Indices, Progress, quietly
from ..parameters.arm import Arm
from .regressor import Regressor
from .samples import Samples

BLOCKS = 10
# After the unknowns come three columns: the file's gravity, the rest of the torque that is known,
# and the logged effort.
GRAVITY, KNOWN, EFFORT = -3, -2, -1
_BATCH = 2**20  # numbers
_OFFSET = 0.03  # of a joint's strength
_LAG = 0.01  # s


class Equations:
    """The unknowns are the regressor's, each joint's offset, and a lag of the efforts."""

    def __init__(
        self, arm: Arm, regressor: Regressor, samples: Samples, progress: Progress
    ) -> None:
        self.arm, self.regressor, self.samples = arm, regressor, samples
        n, first = len(arm.joints), 10 * len(regressor.parts)
        self.prior = np.concatenate([regressor.prior, np.zeros(n + 1)])
        self.spread = np.concatenate([regressor.spread, _OFFSET * regressor.strength, [_LAG]])
        self.parts: Indices = np.arange(first).reshape(-1, 10)
        self.terms: Indices = first + np.arange(4 * n).reshape(4, n)  # JOINT_TERMS, and the offset

        self._whole = arm.whole(samples.q)
        self._gravity = arm.torques(self._whole, np.zeros(n), np.zeros(n))
        self._rigid = arm.torques(self._whole, samples.v, samples.a)
        step = np.median(np.diff(samples.times))
        self._slope = np.gradient(self._rigid, step, axis=0)
        self._slope[np.abs(np.gradient(samples.times) / step - 1) > 0.1] = 0.0  # at a gap

        # The blocks share out the motion, since a log often starts and ends at rest.
        moving = samples.moving
        done = moving.sum(axis=1).cumsum()
        self.edges = [0, *done.searchsorted(np.arange(1, BLOCKS) / BLOCKS * done[-1]), len(done)]
        self.counts = np.array([moving[a:b].sum(axis=0) for a, b in pairwise(self.edges)])
        self._shape = n, len(self.prior) + 3
        self.squares = self._summed(progress)  # by which a model is judged
        self.fitted_squares = self.squares

    def without(self, efforts: Array) -> "Equations":
        """Models are fitted to the logged efforts less these, and still judged by the whole."""
        other = copy(self)
        other.samples = self.samples._replace(tau=self.samples.tau - efforts)
        other.fitted_squares, other.samples = other._summed(quietly), self.samples
        return other

    def mean_product(self, first: Array, second: Array) -> Array:
        """Of two combinations of the columns, for each joint while it moves."""
        total, counts = self.squares.sum(axis=0), np.maximum(self.counts.sum(axis=0), 1)
        found: Array = total @ first @ second / counts
        return found

    def errors(self, combinations: Array) -> Array:
        """Of each sample, for models x joints x columns. The result has the models first."""
        batches = self._batches(0, len(self._whole))
        parts = [np.einsum("sjc,mjc->msj", self._rows(at), combinations) for at in batches]
        return np.concatenate(parts, axis=1)

    def _summed(self, progress: Progress) -> Array:
        squares, moving = np.zeros((BLOCKS, *self._shape, self._shape[1])), self.samples.moving
        for block, ends in enumerate(pairwise(self.edges)):
            for at in self._batches(*ends):
                rows = (self._rows(at) * moving[at, :, None]).transpose(1, 0, 2)
                squares[block] += rows.transpose(0, 2, 1) @ rows
            progress("fitting", (block + 1) / BLOCKS)
        return squares

    def _batches(self, first: int, last: int) -> Iterator[slice]:
        rows = max(_BATCH // math.prod(self._shape), 100)
        return (slice(at, min(at + rows, last)) for at in range(first, last, rows))

    def _rows(self, at: slice) -> Array:
        part, n = self.samples.rows(at), len(self.arm.joints)
        Y = self.regressor(self._whole[at], part.v, part.a, part.sign)
        known = self._rigid[at] - self._gravity[at] - Y @ self.regressor.known
        offsets = np.broadcast_to(np.eye(n), (len(Y), n, n))
        last = np.stack([self._slope[at], self._gravity[at], known, part.tau], axis=2)
        return np.concatenate([Y, offsets, last], axis=2)
