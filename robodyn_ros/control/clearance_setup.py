"""The numbers of the step's clearance stage."""

import zlib
from typing import Any

from ..codegen.records import fill
from ..geometry.obstacles import WIDTH
from ..parameters.clearance import MAX_OBSTACLES
from ..robot.room import Room
from .step.clearance.records import Coverage


def coverage_of(room: Room | None) -> Coverage:
    if not room:
        return Coverage()
    layout, spare = room.layout, MAX_OBSTACLES - len(room.obstacles.names)
    numbers = len(room.table) + spare * (WIDTH + len(layout.exposed))
    # Rounded up, since another machine may fit a few capsules more than the one that exported.
    return Coverage(layout.bodies, _rounded(layout.pairs(MAX_OBSTACLES)), _rounded(numbers))


def fill_clearance(record: Any, room: Room | None) -> None:
    if room:
        record["table"][: len(room.table)] = room.table
        fill(record, version=zlib.crc32(room.table.tobytes()), pairs=len(room.margins))


def _rounded(count: int) -> int:
    step = 1 << max(count.bit_length() - 2, 0)
    return -(-count // step) * step
