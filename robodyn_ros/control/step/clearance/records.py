"""What the clearance stage is given, and what it remembers. Without clearance, it has no code."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

from ....codegen.records import Record, Sizes
from ....scalar import Scalar, Scalars

Joints = Annotated[Scalars, "n"]

PLANES, MOST_ACTING = 64, 5


class Coverage(NamedTuple):
    """What is compiled in: the bodies of the cover's parts, and the sizes of its memory."""

    bodies: tuple[int, ...] = ()
    pairs: int = 0
    table: int = 0

    def sizes(self) -> Sizes:
        on = bool(self.bodies)
        counts = {"planes": on * (MOST_ACTING + PLANES), "acting": on * MOST_ACTING}
        return {**counts, "walls": self.pairs, "clearance": self.table}


class ClearanceSettings(Record):
    version: Scalar  # a digest of the table
    pairs: Scalar
    table: Annotated[Scalars, "clearance"]  # see geometry/table.py


class Plane(Record):
    """Near the place where it was found, a pair's room at q is `offset` plus `row` times q."""

    row: Joints
    offset: Scalar
    size: Scalar  # of the row
    expires: Scalar  # by the stage's wear


class Acting(Record):
    """A plane that the velocity is held to."""

    used: Scalar  # a flag
    plane: Plane
    least: Scalar  # rate of its room
    response: Joints  # of the velocity, to a unit push along the row
    push: Scalar


class Wall(Record):
    level: Scalar  # the room at which it begins: less than zero where the arm came to be inside
    depth: Scalar  # beyond that


class Clearance(Record):
    # Of streams:
    time: Scalar
    wear: Scalar  # grows with time and with motion
    probe: Scalar
    scan: Scalar  # a share of the way to rest
    urgency: Scalar  # one over the time in which the arm would meet a plane that is still far
    newest: Scalar  # in the ring
    sliding: Scalar  # a flag
    candidate: Acting
    acting: Annotated[Sequence[Acting], "acting"]
    planes: Annotated[Sequence[Plane], "planes"]  # those that have last acted, and then a ring
    # Of the soft laws:
    walls_version: Scalar
    pairs: Scalar  # that have a wall
    walls_time: Scalar
    q: Joints  # at which the depths were found
    deepest: Scalar  # of them
    walls: Annotated[Sequence[Wall], "walls"]
