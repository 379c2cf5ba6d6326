"""How the time of a call grows with the joints of a chain."""

import numpy as np

import robodyn_ros as rd

from .first_calls import chain
from .timing import Contender, take_turns

# The joints of each. Every chain has a kernel of its own, so the last two have equally much code.
CHAINS = {"75": [75], "150": [150], "300": [300], "Four of 75, in turn": [75] * 4}
_CALLS = {"RNEA": rd.Robot.inverse_dynamics, "ABA": rd.Robot.forward_dynamics}


def times(turns: int) -> dict[str, np.ndarray]:
    """For each call, the time in s of each turn (a row) and each entry of CHAINS (a column)."""
    states = {
        name: [(rd.load(chain(n, 1 + k / 10)), *[np.full(n, 0.1)] * 3) for k, n in enumerate(sizes)]
        for name, sizes in CHAINS.items()
    }
    found = {}
    for work, call in _CALLS.items():
        field = [Contender(name, call, arguments) for name, arguments in states.items()]
        found[work] = take_turns(field, turns) * [len(sizes) for sizes in CHAINS.values()]
    return found
