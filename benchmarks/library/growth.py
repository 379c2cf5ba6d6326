"""How the time of a call grows with the joints of a chain."""

import numpy as np

import robodyn_ros as rd

from .first_calls import chain
from .timing import OURS, Contender, take_turns

CHAINS = [75, 150, 300]  # joints
_CALLS = {"RNEA": rd.Robot.inverse_dynamics, "ABA": rd.Robot.forward_dynamics}


def times(turns: int) -> dict[str, np.ndarray]:
    """For each call, the time in s of each turn (a row) and each entry of CHAINS (a column)."""
    states = [(rd.load(chain(n)), *[np.full(n, 0.1)] * 3) for n in CHAINS]
    return {
        work: take_turns([Contender(OURS, call, [state]) for state in states], turns)
        for work, call in _CALLS.items()
    }
