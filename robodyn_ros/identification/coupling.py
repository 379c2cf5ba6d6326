"""Finds joints that share a motor, as in many industrial wrists, from what a fit leaves."""

from collections.abc import Iterator

import numpy as np

from ..codegen import Array
from .samples import Samples

_MOST_SAMPLES = 10_000
_LARGE = 0.03  # of the joint's effort, below which an error needs no explanation


def coupled_joints(samples: Samples, errors: Array) -> Iterator[tuple[int, int]]:
    """Neighbours for which a motor that turns with both explains half of one's squared error."""
    some = slice(None, None, len(errors) // _MOST_SAMPLES + 1)
    samples, errors = samples.rows(some), errors[some]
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
