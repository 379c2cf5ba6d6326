"""Functions that work on memory in place give the same on floats and on each back end."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pytest

from robodyn_ros.codegen import trace
from robodyn_ros.codegen.procedure import Bound, Procedure
from robodyn_ros.codegen.records import Record, blank, dtype_of
from robodyn_ros.scalar import Scalar, Scalars, less, when
from robodyn_ros.scalar.memory import Floats


class Pair(Record):
    first: Scalar
    second: Scalar


class Tally(Record):
    count: Scalar
    total: Scalar
    pairs: Annotated[Sequence[Pair], "n"]
    ring: Annotated[Scalars, 3]


SIZES = {"n": 300}  # so that a block is cut into pieces


def work(memories, x):
    tally, table = Tally(memories[0], dtype_of(Tally, SIZES)), memories[1]
    for pair in tally.pairs:
        pair.first, pair.second = pair.second + x[0] * x[0], pair.first
    before, tally.count = tally.total, 0.0
    for _ in table.as_long_as(lambda: less(tally.count, x[1])):
        for _ in when(less(0.0, entry := table.at(tally.count).read(1))):
            tally.total += entry
        tally.count += 1.0
    return [before, tally.total, tally.pairs[-1].second]


def test_swaps_branches_loops_and_computed_places(backend):
    table = np.array([99.0, 1.0, -2.0, 4.0, 8.0])
    (memory, record), (floats, _) = blank(Tally, SIZES), blank(Tally, SIZES)
    program = trace(lambda m, x: [work(m, x)], {"x": (2,)}, [(3,)], memories=[False, False])
    call = Bound(Procedure(program, backend), [memory, table]).call
    for x, wanted in ([2, 3], [0, 5, 0]), ([3, 0], [5, 5, 4]), ([1, 4], [5, 18, 9]):
        assert (
            call(np.array(x, float)).tolist() == work([Floats(floats), Floats(table)], x) == wanted
        )
    assert (memory == floats).all() and record["pairs"]["first"][0] == 5 and record["count"] == 4


def test_a_value_that_leaves_a_branch_past_the_memory_is_an_error():
    def leak(memories, x):
        for _ in when(x[0]):
            inside = memories[0].read(0) * x[0]
        return [[inside + 1.0]]

    with pytest.raises(RuntimeError, match="is used after it"):
        trace(leak, {"x": (1,)}, [(1,)], memories=[False])
