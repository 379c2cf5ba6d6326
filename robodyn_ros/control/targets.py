"""What a stream may send, and its way into the step's memory. Only a malformed one is refused."""

from dataclasses import dataclass
from math import hypot
from time import time
from typing import Any, NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError, unknown_name
from ..motion.poses import QUATERNION_SLACK, pose_of, require_quaternions
from ..parameters.arm import Arm
from ..spatial import rotation
from .sensor import attachment
from .step.servo.records import Kind

MAX_ROWS = 1000
_LARGEST = 1e6  # beyond which only the direction counts
_FARTHEST_STAMP = 60.0  # s
_STANDSTILL = 0.05  # s for which the states' stamps have not moved: then the system's time counts
_LONGEST = 86_400.0  # s
_NAMES = {
    Kind.JOINTS: "position",
    Kind.VELOCITY: "velocity",
    Kind.POSE: "pose",
    Kind.TWIST: "twist",
}


@dataclass(frozen=True)
class Target:
    """A single one is one row. `times` count from the stamp, which is in ns, or from now for 0."""

    kind: Kind
    values: Array  # rows
    times: Array | None = None
    names: tuple[str, ...] = ()  # of the joints
    frame: str = ""  # a link; empty for the root
    stamp: int = 0
    single: bool = False  # in spite of its time
    flags: tuple[bool, bool, bool] = (False, False, False)  # punctual, gentle and slow


class Tally(NamedTuple):
    taken: int = 0
    dropped: int = 0
    cause: str = ""  # of the last that was


def require_rows(count: int) -> int:
    if not 0 < count <= MAX_ROWS:
        raise ArgumentError(f"a chunk has {count:,} points: send from 1 to {MAX_ROWS:,}")
    return count


def plainly_sound(arm: Arm, target: Target) -> bool:
    """Whether it is a usual single target, which `checked` would pass. This is far quicker."""
    if target.times is not None or target.frame or len(target.values) != 1:
        return False
    (row,) = target.values.tolist()
    if target.kind < Kind.POSE:
        fits = target.names == arm.names and len(row) == len(arm.names)
    else:
        fits = bool(arm.tool) and not arm.model.closures
    if target.kind is Kind.POSE:
        fits = fits and abs(hypot(*row[3:]) - 1) < QUATERNION_SLACK
    return fits and hypot(*row) < _LARGEST


def checked(arm: Arm, target: Target, *, partial: bool = False) -> Target:
    """In the arm's order of joints, with NaN for those that are left out, or in the root link or
    the tool's axes."""
    values, times = target.values, target.times
    require_rows(len(values))
    if times is not None and not ((np.abs(times) < _LONGEST).all() and (np.diff(times) > 0).all()):
        raise ArgumentError("the times of a chunk must be finite, under a day, and increase")
    if target.kind < Kind.POSE:
        values, known = _in_order(arm, target, partial)
    else:
        arm.require_tool(f"a {_NAMES[target.kind]} target")
        if arm.model.closures:
            raise ArgumentError("closed loops rule out targets for the tool; stream the joints")
        known = values
    size = np.abs(known).max()
    if not size < _LARGEST:
        if not np.isfinite(known).all():
            raise ArgumentError(
                f"a {_NAMES[target.kind]} must be finite, not {known[~np.isfinite(known)][0]}"
            )
        if target.kind is Kind.POSE:
            require_quaternions(values[:, 3:])
            scale = _LARGEST / np.maximum(np.abs(values[:, :3]).max(axis=1), _LARGEST)
            values = np.c_[values[:, :3] * scale[:, None], values[:, 3:]]
        elif target.kind is Kind.JOINTS:
            values = np.clip(values, -_LARGEST, _LARGEST)
        else:
            values = values * (_LARGEST / size)
    frame = ""
    if target.kind >= Kind.POSE:
        values, frame = _placed(arm, target, values)
    return Target(
        target.kind, values, times, arm.names, frame, target.stamp, target.single, target.flags
    )


def _in_order(arm: Arm, target: Target, partial: bool) -> tuple[Array, Array]:
    """Joints of others are passed over, such as the gripper of a leading arm."""
    names, values = target.names, target.values
    if values.shape[1] != len(names):
        raise ArgumentError(f"it names {len(names)} joints, and has {values.shape[1]} numbers")
    if names == arm.names:
        return values, values
    if twice := [name for name in arm.names if names.count(name) > 1]:
        raise ArgumentError(f"it names joint {twice[0]!r} twice")
    given = [k for k, name in enumerate(arm.names) if name in names]
    if len(given) < len(arm.names) and not (partial and given):
        strangers = [name for name in names if name not in arm.names]
        if strangers and not given:
            raise ArgumentError(unknown_name("joint", strangers[0], arm.names))
        missing = ", ".join(name for name in arm.names if name not in names)
        raise ArgumentError(
            f"it lacks the joints {missing}, and allow_partial_joints_goal is false"
            if given
            else "it names no joints"
        )
    ordered = np.full((len(values), len(arm.names)), np.nan)
    ordered[:, given] = known = values[:, [names.index(arm.names[k]) for k in given]]
    return ordered, known


def _placed(arm: Arm, target: Target, values: Array) -> tuple[Array, str]:
    if target.kind is Kind.POSE:
        lengths = require_quaternions(values[:, 3:])
        values = np.concatenate([values[:, :3], values[:, 3:] / lengths[:, None]], axis=1)
    if target.frame.removeprefix("/") in ("", arm.model.links[0].name):
        return values, ""
    try:
        placement, moves = attachment(arm, target.frame)
    except ArgumentError as error:
        raise ArgumentError(f"frame_id: {error}") from None
    X = np.array(placement.homogeneous()).reshape(4, 4)
    if target.kind is Kind.TWIST:
        return (values.reshape(2, 3) @ X[:3, :3].T).reshape(1, 6), (arm.tool or "") * moves
    if moves:
        raise ArgumentError(
            f"frame_id {target.frame!r} moves with the tool: give poses in the root link"
        )
    turned = rotation.product(pose_of(X)[3:].tolist(), [*values[:, 3:].T])
    return np.c_[values[:, :3] @ X[:3, :3].T + X[:3, 3], np.array(turned).T], ""


class Targets:
    """`record` is the step's."""

    def __init__(self, arm: Arm, record: Any, partial: bool) -> None:
        self._arm, self._record, self.partial = arm, record, partial
        self._width = 1 + len(record["servo"]["aim"]["values"])
        self._last, self.tally = np.zeros(len(arm.names)), Tally()

    def take(self, target: Target) -> Array:
        """Returns the memory of its rows."""
        target = checked(self._arm, target, partial=self.partial)
        values, rows = target.values, np.zeros((len(target.values), self._width))
        if target.times is not None:
            rows[:, 0] = target.times + self._delay(target.stamp)
        if self.partial and target.kind < Kind.POSE:
            values = np.where(np.isnan(values), self._unchanged(target.kind), values)
        rows[:, 1 : 1 + values.shape[1]], self._last = values, values[-1].copy()
        chunk = target.times is not None and not target.single
        origin = self._record["stream"]["time"] if target.stamp else 0.0
        fields = target.kind, len(rows), chunk, bool(target.frame), *target.flags, origin
        self._record["inputs"]["target"] = fields
        self.tally = self.tally._replace(taken=self.tally.taken + 1)
        return rows.ravel()

    def drop(self, cause: str) -> None:
        self.tally = Tally(self.tally.taken, self.tally.dropped + 1, cause)

    def _delay(self, stamp: int) -> float:
        stream = self._record["stream"]
        now = time() if stream["ahead"] > _STANDSTILL else stream["seconds"] + stream["fraction"]
        delay = float(1e-9 * stamp - now) if stamp else 0.0
        if abs(delay) > _FARTHEST_STAMP:
            raise ArgumentError(
                f"its stamp is {abs(delay):.3g} s from the joint states', and the limit is "
                f"{_FARTHEST_STAMP:g}: use the same clock, or a stamp of 0 for now"
            )
        return delay

    def _unchanged(self, kind: Kind) -> Any:
        """For the joints that a target leaves out."""
        record, n = self._record, len(self._arm.names)
        if kind is Kind.VELOCITY:
            return 0.0
        servo, waiting = record["servo"], record["inputs"]["target"]["kind"]
        streams = (waiting or servo["target"]["kind"]) == Kind.JOINTS
        if streams and (waiting or not servo["aim"]["rows"]):  # the step has yet to read the last
            return self._last
        here = servo["aim"]["next"][:n] if streams else record["reference"]["q"]
        return here - record["stream"]["turns"]
