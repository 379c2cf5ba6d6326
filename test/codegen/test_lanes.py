"""Copies of a program in SIMD lanes, where each takes its own way through it."""

import numpy as np
import pytest

from robodyn_ros.codegen import trace
from robodyn_ros.codegen.lanes import Batch
from robodyn_ros.scalar import less, nearest_integer, only_if, when
from robodyn_ros.scalar.memory import Floats, local


def collatz(memories):
    """Counts its steps, lists the odd numbers on its way, and sums part of a shared table."""
    table, own, odds = memories
    for _ in own.as_long_as(lambda: less(1.5, own.read(0))):
        x = own.read(0)
        odd = less(0.25, x * 0.5 - nearest_integer(x * 0.5 - 0.25))
        for _ in when(odd):
            odds.at(own.read(2)).write(0, own.read(0))
            own.write(2, own.read(2) + 1.0)
        own.write(0, only_if(odd, lambda x=x: [3.0 * x + 1.0], [0.5 * x])[0])
        own.write(1, own.read(1) + 1.0)
    for _ in when(own.read(2)):
        total = local(1, [own.read(0)])
        total.write(0, table.read(0))
        for row in table.rows(0.0 * own.read(2), own.read(2), 1):
            total.write(0, total.read(0) + row.read(1))
        own.write(3, total.read(0))
    return []


@pytest.mark.parametrize("count", [1, 3, 70])
def test_each_copy_gets_what_it_would_alone(count, backend):
    table, first = np.sqrt(np.arange(1.0, 60.0)), [np.zeros(4), np.zeros(50)]
    program = trace(collatz, {}, [], memories=[True, False, False])
    batch, starts = Batch(program, backend, count, [table, *first]), np.arange(count, 0, -1) + 5
    batch.memories[1].put(0, starts)
    batch.run()
    got = [memory.get(slice(None)) for memory in batch.memories[1:]]
    for start, own, odds in zip(starts, *got, strict=True):
        alone = [np.array([start, 0.0, 0.0, 0.0]), np.zeros(50)]
        collatz([Floats(x) for x in (table, *alone)])
        assert own.tolist() == alone[0].tolist() and odds.tolist() == alone[1].tolist()
    assert got[0][-1, :3].tolist() == [1, 8, 2]  # 6, 3, 10, 5, 16, 8, 4, 2, 1
