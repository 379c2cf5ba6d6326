"""Ridge regression toward the description, for one choice of what is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..logs.log import Flags, Indices
from .equations import BLOCKS, EFFORT, GRAVITY, KNOWN, Equations
from .ridge import minimise
from .samples import OVERSAMPLING

FOLDS = 5
_FOLD = np.arange(BLOCKS) * FOLDS // BLOCKS  # of each block


class Unknowns(NamedTuple):
    """All else keeps the file's value. Each joint's armature and friction are unknown too."""

    payload: bool = False
    links: float = 0.0  # how far they may stray, as a multiple of the prior's spread
    offsets: bool = False
    any_friction: bool = False  # also a negative one, as a robot's own compensation may leave
    kept_parts: frozenset[int] = frozenset()


class Efforts(NamedTuple):
    """What the log's efforts stand for."""

    scales: Array  # to torques
    trusted: Flags  # for each joint
    lack_gravity: bool
    payload_mass: float | None = None  # if it is known


@dataclass(frozen=True)
class Problem:
    equations: Equations
    efforts: Efforts
    unknowns: Unknowns

    @cached_property
    def values(self) -> Array:
        """From the whole log."""
        return self._fitted(np.ones(BLOCKS, bool), 1e-7)

    @cached_property
    def trials(self) -> list[Array]:
        """Each from all folds but one."""
        return [self._fitted(np.not_equal(_FOLD, fold), 1e-2) for fold in range(FOLDS)]

    @cached_property
    def deviations(self) -> Array:
        """The jackknife sees errors of the model too, which are not noise."""
        spared = [np.linalg.solve(*self._normal(x)) for x in ~np.eye(BLOCKS, dtype=bool)]
        noise = np.diag(np.linalg.inv(self._normal(np.ones(BLOCKS, bool))[0]))
        found = np.zeros(len(self.spread))
        found[self.free] = np.sqrt(np.maximum(noise, (BLOCKS - 1) * np.var(spared, axis=0)))
        return np.minimum(found, self.spread)

    @cached_property
    def widened(self) -> "Problem":
        """With the whole spread of the links' prior, if they are fitted."""
        narrow = 0 < self.unknowns.links < 1
        return replace(self, unknowns=self.unknowns._replace(links=1.0)) if narrow else self

    @property
    def least_misfit(self) -> Array:
        """Each joint's, for a fit that keeps no rule and sees the whole log."""
        values = self._fixed.copy()
        values[self.free] = np.linalg.solve(*self._normal(np.ones(BLOCKS, bool)))
        return self.misfit(values, self.equations.squares.sum(axis=0))

    def held_out(self, models: Sequence[Array]) -> Array:
        """Squared errors, folds x joints, of a model for each fold."""
        squares = self.equations.squares
        return np.array(
            [self.misfit(x, squares[fold == _FOLD].sum(axis=0)) for fold, x in enumerate(models)]
        )

    @property
    def fold_counts(self) -> Array:
        return np.array([self.equations.counts[fold == _FOLD].sum(axis=0) for fold in range(FOLDS)])

    def misfit(self, values: Array, squares: Array) -> Array:
        """Each joint's sum of squared errors."""
        c = self.combination(values)
        found: Array = np.maximum(np.einsum("ja,jab,jb->j", c, squares, c), 0.0)
        return found

    def combination(self, values: Array) -> Array:
        """For each joint, of the equations' columns: it gives the torque less the model's."""
        c = np.tile(np.append(-values, np.zeros(3)), (len(self.efforts.scales), 1))
        c[:, GRAVITY], c[:, KNOWN] = self.efforts.lack_gravity - 1, -1.0
        c[:, EFFORT] = self.efforts.scales
        return c

    @cached_property
    def free(self) -> Indices:
        e, u = self.equations, self.unknowns
        flags = np.ones(len(e.prior), bool)
        flags[e.parts] = bool(u.links)
        flags[e.parts[len(e.parts) - e.regressor.has_payload :]] = u.payload
        flags[e.parts[[*u.kept_parts]]] = False
        flags[e.terms[-1]] = u.offsets
        flags[e.terms[:, ~self.efforts.trusted]] = False
        return np.flatnonzero(flags)

    @cached_property
    def spread(self) -> Array:
        e, mass = self.equations, self.efforts.payload_mass
        spread = e.spread.copy()
        spread[e.parts[: len(e.parts) - e.regressor.has_payload]] *= self.unknowns.links or 1.0
        if mass and self.unknowns.payload:
            spread[e.parts[-1, 0]] = 1e-6 * mass
        return spread

    def _fitted(self, blocks: Flags, tolerance: float) -> Array:
        e, values = self.equations, self._fixed.copy()
        start = np.append(e.regressor.inside(), e.prior[len(e.regressor.prior) :])
        binding = e.regressor.rules[: -1 if self.unknowns.any_friction else None]
        rules = [rule.among(self.free) for rule in binding]
        values[self.free] = minimise(*self._normal(blocks), start[self.free], rules, tolerance)
        return values

    @cached_property
    def _fixed(self) -> Array:
        """The values that are not fitted, and 0 for the others."""
        e, values = self.equations, self.equations.prior.copy()
        if self.unknowns.links:  # which are all written, and so must all be possible
            values[e.parts] = e.regressor.possible()[e.parts]
        values[self.free] = 0.0
        return values

    @cached_property
    def _squares(self) -> Array:
        """Of the free unknowns' columns, and last the torque that they must explain."""
        e = self.equations
        pick = np.zeros((*e.squares.shape[1:3], len(self.free) + 1))
        pick[:, self.free, np.arange(len(self.free))] = 1.0
        pick[:, :, -1] = self.combination(self._fixed)
        found: Array = pick.swapaxes(1, 2) @ e.fitted_squares @ pick
        return found

    @cached_property
    def _weights(self) -> Array:
        """Each joint is weighted by its own noise."""
        e, total = self.equations, self._squares.sum(axis=0)
        counts, floor = np.maximum(e.counts.sum(axis=0), 1), (1e-6 * e.regressor.strength) ** 2
        weights: Array = self.efforts.trusted.astype(float)
        for _ in range(4):
            c = np.append(np.linalg.solve(*self._with_prior(np.tensordot(weights, total, 1))), -1.0)
            weights = self.efforts.trusted / (
                OVERSAMPLING * np.maximum(total @ c @ c / counts, floor)
            )
        return weights

    def _normal(self, blocks: Flags) -> tuple[Array, Array]:
        return self._with_prior(np.tensordot(np.outer(blocks, self._weights), self._squares, 2))

    def _with_prior(self, squares: Array) -> tuple[Array, Array]:
        e, pull = self.equations, self.spread[self.free] ** -2.0
        centre = e.prior.copy()
        if self.efforts.payload_mass and self.unknowns.payload:
            centre[e.parts[-1, 0]] = self.efforts.payload_mass
        return squares[:-1, :-1] + np.diag(pull), squares[:-1, -1] + pull * centre[self.free]
