"""Joints that share a motor, as in many industrial wrists, found from what a fit leaves."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import nnls

from ..codegen import Array
from .motors import Motors
from .samples import Samples

_MOST_SAMPLES = 10_000
_LARGE = 0.03  # of the joint's effort, below which an error needs no explanation
_RATIOS = np.outer([1, -1], 2.0 ** np.linspace(-3, 3, 25)).ravel()
_FINER = 2.0 ** np.linspace(-0.125, 0.125, 13)


def coupled_joints(samples: Samples, errors: Array) -> Iterator[tuple[int, int]]:
    """Neighbours for which a motor that turns with both explains half of one's squared error."""
    samples, errors = _thinned(samples, errors)
    for k in range(errors.shape[1] - 1):
        if _feels(samples, errors, k, k + 1) or _feels(samples, errors, k + 1, k):
            yield k, k + 1


def _feels(samples: Samples, errors: Array, joint: int, other: int) -> bool:
    rows = samples.moving[:, joint]
    v, w, error = samples.v[rows, joint], samples.v[rows, other], errors[rows, joint]
    if len(v) < 100 or error.std() < _LARGE * samples.tau[rows, joint].std():
        return False

    def left(*columns: Array) -> float:
        A = np.transpose([np.ones(len(v)), v, samples.sign[rows, joint], *columns])
        return float(np.var(error - A @ np.linalg.lstsq(A, error, rcond=None)[0]))

    return left(w, np.sign(v + w), np.sign(v - w)) < 0.5 * left()


def fitted_motors(
    pairs: Sequence[tuple[int, int]], samples: Samples, errors: Array, terms: Array
) -> Motors:
    """Those that explain the `errors` of a model with these `terms`, joints x JOINT_TERMS.

    A pair gets its shared motor, and a correction to each joint's own terms, which had to stand in
    for that motor. No term is negative in the sum.
    """
    samples, errors = _thinned(samples, errors)
    terms, rows = terms.copy(), []
    for pair in map(list, pairs):
        alone = Motors(np.eye(len(terms))[pair], terms[pair])
        torques = errors + alone.torques(samples.v, samples.a)
        found = _three_motors(pair, samples, torques)
        errors = torques - found.torques(samples.v, samples.a)
        terms[pair] = found.terms[:2]
        found.terms[:2] -= alone.terms
        rows.append(found.numbers())
    return Motors.of(np.array(rows), len(terms))


def cross_torques(motors: Motors, samples: Samples, seen: slice) -> Array:
    """What the shared motors need, less what each joint's own terms can take on in those rows."""
    shared = np.count_nonzero(motors.ratios, axis=1) > 1
    ratios, terms = motors.ratios[shared], motors.terms[shared]
    torques = Motors(ratios, terms).torques(samples.v, samples.a)
    torques -= terms[:, 0] @ ratios**2 * samples.a
    for k in np.flatnonzero(ratios.any(axis=0)):
        own, rows = np.c_[samples.v[:, k], samples.sign[:, k]], samples.moving[seen, k]
        torques[:, k] -= own @ np.linalg.lstsq(own[seen][rows], torques[seen, k][rows], None)[0]
    return torques


def _three_motors(pair: list[int], samples: Samples, torques: Array) -> Motors:
    """One for each joint alone, and one that turns with both, in the ratio that fits best."""
    units, used = np.eye(torques.shape[1])[pair], samples.moving[:, pair]

    def trial(ratio: float) -> tuple[float, float, Motors]:
        ratios = np.vstack([units, [ratio, 1.0] @ units])
        speeds = samples.v @ ratios.T
        signals = np.stack([samples.a @ ratios.T, speeds, np.sign(speeds)], axis=2)
        columns = np.einsum("smt,mj->sjmt", signals, ratios[:, pair])[used].reshape(-1, 9)
        terms, misfit = nnls(columns, torques[:, pair][used], maxiter=1000)
        return misfit, ratio, Motors(ratios, terms.reshape(3, 3))

    rough = min(map(trial, _RATIOS))[1]
    return min(map(trial, rough * _FINER))[2]


def _thinned(samples: Samples, errors: Array) -> tuple[Samples, Array]:
    some = slice(None, None, len(errors) // _MOST_SAMPLES + 1)
    return samples.rows(some), errors[some]
