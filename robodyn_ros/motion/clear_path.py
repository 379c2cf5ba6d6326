"""Whether a motion keeps its margins, between its samples too.

No point of the arm moves farther than the sum of each joint's travel times its longest lever. A
piece of a spline is clear if the room at its two ends is more than that, and otherwise it is cut.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..parameters.arm import Arm
from ..parameters.clearance import LEAST_MARGIN
from ..robot.room import Room
from .spline import Spline

_SLACK = 1e-5  # m
_CUTS, _BATCH = 8, 2048
_POWERS = np.arange(6)
_CHOOSE = np.array([[math.comb(n, k) for k in range(6)] for n in range(6)], dtype=float)
_TO_BEZIER = _CHOOSE / _CHOOSE[5]
# For each cut, from a piece's control points to those of that part of it.
_PARTS = np.array(
    [
        _TO_BEZIER
        @ (_CHOOSE.T * float(k) ** np.maximum(_POWERS - _POWERS[:, None], 0) / _CUTS**_POWERS)
        @ np.linalg.inv(_TO_BEZIER)
        for k in range(_CUTS)
    ]
)


class Breach(NamedTuple):
    time: float  # from the motion's start
    first: str
    second: str
    margin: float
    inside: bool  # whether the two are inside their margin at the start

    def __str__(self) -> str:
        pair, at = f"{self.first} and {self.second}", f"at {self.time:.3f} s"
        if self.inside:
            return (
                f"{pair} are inside their clearance of {1e3 * self.margin:.3g} mm, and would come "
                f"nearer {at}. Move them apart first"
            )
        return (
            f"{pair} would come nearer than their clearance of {1e3 * self.margin:.3g} mm {at}. "
            "Go another way, let a moving arm stop first, or correct the clearance parameters"
        )


class PathCheck:
    """`posture` is the whole robot's q, from which the joints that are not driven are taken."""

    def __init__(self, arm: Arm, room: Room) -> None:
        self._arm, self.room, self._levers = arm, room, _levers(arm, room)

    def allowed(self, q: Array, start: Array, posture: Array) -> Array:
        """The rows of `q` at which a motion from `start` may end."""
        room = self.room.yielding_to(self._arm.whole(start, posture))
        return np.compress(room.least(self._arm.whole(q, posture))[:, 0] >= -_SLACK, q, axis=0)

    def intrusion(self, before: "PathCheck", q: Array, posture: Array) -> Breach | None:
        """If the arm is inside a margin at `q`, and deeper than it was `before`."""
        whole = self._arm.whole(q, posture)
        room, pair = self.room.least(whole)
        if room < min(before.room.least(whole)[0], 0.0) - LEAST_MARGIN:
            return self._breach(0.0, int(pair), inside=True)
        return None

    def breach(self, spline: Spline, posture: Array) -> Breach | None:
        """The first. A pair that starts inside its margin may stay as near, so that it can be led
        out. Between two samples, a margin may be passed by LEAST_MARGIN at most."""
        room = self.room.yielding_to(self._arm.whole(spline.segments[0, 0], posture))
        durations = np.diff(spline.times)
        points = _TO_BEZIER @ (
            spline.segments[:-1, :6] * durations[:, None, None] ** _POWERS[:, None]
        )
        pending, when, pair = [*_batches(spline.times[:-1], durations, points)], np.inf, -1
        while pending:
            times, durations, points = pending.pop()
            ends = np.vstack([points[:, 0], points[:, 5]])
            rooms, pairs = room.least(self._arm.whole(ends, posture)).T.reshape(2, 2, -1)
            hits = np.where(rooms < -_SLACK, [times, times + durations], np.inf)
            if hits.min() < when:
                when, pair = float(hits.min()), int(pairs.flat[hits.argmin()])
            # A curve travels no farther than the lines between its control points.
            travel = np.abs(np.diff(points, axis=1)).sum(axis=1) @ self._levers
            clear = travel <= np.maximum(rooms, 0).sum(axis=0) + 2 * (LEAST_MARGIN - _SLACK)
            cut = ~clear & (times < when)
            shorter = durations[cut, None] / _CUTS
            pending += _batches(
                (times[cut, None] + shorter * np.arange(_CUTS)).ravel(),
                shorter.repeat(_CUTS),
                (_PARTS @ points[cut, None]).reshape(-1, *points.shape[1:]),
            )
        if pair < 0:
            return None
        inside = room.margins[pair] < self.room.margins[pair]
        return self._breach(when - spline.times[0], pair, inside=inside)

    def _breach(self, time: float, pair: int, *, inside: bool) -> Breach:
        names = self.room.layout.names(self.room.obstacles, pair)
        return Breach(time, *names, float(self.room.margins[pair]), inside)


def _batches(*columns: Array) -> Iterator[list[Array]]:
    """The earliest last, so that a stack gives it first."""
    for at in reversed(range(0, len(columns[0]), _BATCH)):
        yield [x[at : at + _BATCH] for x in columns]


def _levers(arm: Arm, room: Room) -> Array:
    """For each driven joint, the most m that a capsule's axis moves for its unit, in any pose."""
    model, reach = arm.model, np.zeros(len(arm.model.bodies) + 1)
    for part in room.layout.cover.parts:
        ends = part.capsules[:, :6].reshape(-1, 3)
        reach[part.body] = max(reach[part.body], np.linalg.norm(ends, axis=1).max())
    levers = np.zeros(model.nv)
    for i, body in reversed([*enumerate(model.bodies)]):
        slides, limits = not body.joint.periodic, body.limits
        levers[model.v_indices[i]] += abs(model.ratio(i)) * (1.0 if slides else reach[i])
        stroke = slides * min(max(abs(limits.lower), abs(limits.upper)), 100.0)
        offset = np.linalg.norm(np.array([*body.placement.translation])) + stroke
        reach[body.parent] = max(reach[body.parent], offset + reach[i])
    return levers[arm.v_indices]
