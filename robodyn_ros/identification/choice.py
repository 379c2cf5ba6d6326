"""The model that does best on data that it has not seen, and nowhere worse than the file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from .equations import Equations
from .problem import FOLDS, Efforts, Problem, Unknowns

_STRAYING = 0.1, 1.0  # of the links: for a file that is nearly right, and for a rough one
# A model with more unknowns must lower the joints' mean error by a standard error, within these.
_BETTER = 0.007, 0.04
WORSE, _WORSE_IN_A_FOLD = 1.05, 1.3  # times the file's error
_LUCKY = 0.25  # of the file's error over all. Its faults may cancel to less than that in one fold.
_SHARES = np.array([1.0, 0.75, 0.5, 0.25, 0.0])
_NEGLIGIBLE = 2e-4  # of a joint's strength
_LEAST_SAMPLES = 10  # of a joint in a fold, for its error to count
_FAR = 0.85  # of a payload's radius


class Restraint(NamedTuple):
    """Of a joint whose fitted armature, friction and offset would do harm."""

    ratio: float  # of the error that they would leave, to the file's
    share: float  # of the way from the file's values to them, that is written


class Model(NamedTuple):
    problem: Problem
    restrained: dict[int, Restraint]

    def written(self, values: Array) -> Array:
        e, values = self.problem.equations, values.copy()
        for k, restraint in self.restrained.items():
            at = e.terms[:, k]
            values[at] = e.prior[at] + restraint.share * (values[at] - e.prior[at])
        return values

    def held_out(self) -> Array:
        return self.problem.held_out([self.written(x) for x in self.problem.trials])


def chosen(equations: Equations, efforts: Efforts, links: bool | None) -> Model:
    """`links` says whether to fit them, and None leaves that open too."""
    best: tuple[Model, Array] | None = None
    for unknowns in _candidates(equations, efforts, links):
        problem = Problem(equations, efforts, unknowns)
        hope = _score(problem, problem.least_misfit / equations.counts.sum(axis=0).clip(1))
        if (not best or hope < best[1][-1] - _BETTER[0]) and _is_plausible(problem):
            model = _no_worse_than_the_file(problem)
            scores = _score(problem, _rms(problem, model.held_out()) ** 2)
            if not best or _is_better(scores, best[1]):
                best = model, scores
    assert best  # some candidate has no payload to doubt
    return best[0]


def _candidates(e: Equations, efforts: Efforts, links: bool | None) -> Iterator[Unknowns]:
    """The simplest first."""
    payloads = [False, True] if e.regressor.has_payload and not links else [False]
    if efforts.payload_mass is not None:
        payloads = [efforts.payload_mass > 0]
    for straying in {False: (0.0,), True: _STRAYING, None: (0.0, *_STRAYING)}[links]:
        for offsets in False, True:
            yield from (Unknowns(payload, straying, offsets) for payload in payloads)


def _is_plausible(problem: Problem) -> bool:
    """A payload that is lost in the noise has an arbitrary centre. One that is pushed to the edge
    of its room stands for an error elsewhere in the file."""
    if not problem.unknowns.payload or problem.efforts.payload_mass:
        return True
    e = problem.equations
    mass, *moment = problem.values[e.parts[-1, :4]]
    near = np.linalg.norm(moment) < _FAR * e.regressor.parts[-1].radius * mass
    if (np.abs(problem.values - e.prior) > 3 * problem.spread)[e.parts[:-1]].any():
        problem = problem.widened  # the links are not as near the file's as this prior has it
    return bool(near and mass > max(3 * problem.deviations[e.parts[-1, 0]], 1e-3))


def _score(problem: Problem, mean_squares: Array) -> Array:
    """The mean logarithm of the joints' errors, for each row."""
    judged = problem.efforts.trusted & problem.fold_counts.any(axis=0)
    floor = (0.1 * _NEGLIGIBLE * problem.equations.regressor.strength) ** 2
    score: Array = 0.5 * np.log(mean_squares + floor)[..., judged].mean(axis=-1)
    return score


def _is_better(scores: Array, others: Array) -> bool:
    *folds, overall = others - scores
    return bool(overall > np.clip(np.std(folds, ddof=1) / np.sqrt(FOLDS), *_BETTER))


def _rms(problem: Problem, squares: Array) -> Array:
    """In each fold, and last over all."""
    found: Array = np.sqrt(_with_sum(squares) / np.maximum(_with_sum(problem.fold_counts), 1))
    return found


def _with_sum(folds: Array) -> Array:
    return np.vstack([folds, folds.sum(axis=0)])


def _no_worse_than_the_file(problem: Problem) -> Model:
    """If restraint cannot save a joint, all that it carries keeps the file's inertia too.

    Then its torque is the file's, so this ends.
    """
    e, settled = problem.equations, set[int]()
    lineages = [{*e.arm.model.lineage(part.body)} for part in e.regressor.parts]
    movable = range(len(lineages) - bool(problem.efforts.payload_mass))
    while True:
        model, lost = _restrained(problem)
        if not (lost := lost - settled):
            return model
        outermost = max(lost, key=lambda k: len([*e.arm.model.lineage(e.arm.joints[k])]))
        settled.add(outermost)
        carried = {p for p in movable if e.arm.joints[outermost] in lineages[p]}
        unknowns = problem.unknowns._replace(kept_parts=problem.unknowns.kept_parts | carried)
        problem = replace(problem, unknowns=unknowns)


def _restrained(problem: Problem) -> tuple[Model, set[int]]:
    """Each joint gets the largest share that is no worse than the file, in any fold or over all.

    Also gives the joints that have no such share.
    """
    e, joints = problem.equations, np.flatnonzero(problem.efforts.trusted).tolist()
    before = _rms(problem, problem.held_out([e.prior] * FOLDS))
    trials = (Model(problem, dict.fromkeys(joints, Restraint(1.0, share))) for share in _SHARES)
    after = np.array([_rms(problem, trial.held_out()) for trial in trials])
    after *= _with_sum(problem.fold_counts) >= _LEAST_SAMPLES
    # The last fold is the one that is reported.
    strict = np.array([_WORSE_IN_A_FOLD] * (FOLDS - 1) + [WORSE] * 2)[:, None] * before
    strict += _NEGLIGIBLE * e.regressor.strength
    passing = [(after <= x).all(axis=1) for x in (strict, np.maximum(strict, _LUCKY * before[-1]))]
    ratios = (after[0] / np.maximum(before, 1e-12)).max(axis=0)
    shares = {k: [*_SHARES[passing[0][:, k]], *_SHARES[passing[1][:, k]]] for k in joints}
    restraints = {k: Restraint(ratios[k], [*x, 0.0][0]) for k, x in shares.items()}
    model = Model(problem, {k: x for k, x in restraints.items() if x.share < 1})
    return model, {k for k in joints if not shares[k]}
