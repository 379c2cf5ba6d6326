"""Where the reference should be by now, and how fast that point moves.

The aim runs straight from one target to the next. A chunk's future is known, so it is read ahead by
the delay of a filter, which then takes out its noise and blends it with the last one without lag.
"""

from math import tau
from typing import NamedTuple

from ....scalar import (
    Scalar,
    Scalars,
    clip,
    dot,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    nearest_integer,
    sqrt,
    when,
    where,
    where_each,
)
from ....spatial import Motion, Vector
from ..context import Context
from ..laws.force import length, shortened
from .records import BOUNDS, Kind, Limit
from .tool import Tool, moved, pose_error, spin_of

_STAGE = 0.023  # s, of each of three. The rest of the servo makes up for just their rounding.
_FORWARD = 0.85  # of a single target's velocity: the lag that this leaves shortens a stop
_OVERRUN = 0.064  # s at its velocity by which the reference may pass the last target
_FARTHEST = 0.5  # of the arm's length, and in rad
_STRAYING = 0.1  # s at a twist's own speed by which the tool is led back to its line
_PRESSED = 0.1  # of the speed of catching up, just after a contact
_SPREAD = 3.7 * _STAGE  # s: a step over this is the filter's fastest rate
_QUICKENING, _PACE_TIME = 1.5, 0.3  # of the recent pace, and s in which that is forgotten
_SURFACES = Limit.WORKSPACE, Limit.CONTACT  # along which a twist may leave its line


class Wish(NamedTuple):
    """Of the joints or of the tool. The part that is not meant is zero."""

    joints: Scalars
    tool: Motion


class Heading(NamedTuple):
    error: Wish
    velocity: Wish
    horizon: Scalar  # s at that velocity in which it must be possible to stop


def pace_of(c: Context, twist: Motion) -> Scalar:
    """As a share of the tool's top speed."""
    settings = c.settings.servo
    linear, angular = length(twist.linear), length(twist.angular)
    return maximum(linear / settings.speed, angular / settings.rotational_speed)


def catch_up(c: Context) -> Scalar:
    """The pace at which a target that has jumped is approached."""
    return c.settings.servo.catch_up * (1.0 - (1.0 - _PRESSED) * c.state.servo.pressed)


def heading_of(c: Context, tool: Tool, h: Scalar) -> Heading:
    """Moves the aim on by `h`."""
    servo, settings, n = c.state.servo, c.settings.servo, len(c.structure.joints)
    target, aim = servo.target, servo.aim
    for _ in when(servo.begins):
        _begin(c, tool)
    for _ in when(either(equals(target.kind, Kind.JOINTS), equals(target.kind, Kind.POSE))):
        before, unread = aim.values, equals(aim.rows, 0.0)
        _read_rows(c)
        for _ in when(unread * (1.0 - target.punctual)):
            _take_jump(c, tool, before)
    aim.pace *= 1.0 - h / _PACE_TIME
    values, rates = _advance(c, h)
    by_joints, by_pose = equals(target.kind, Kind.JOINTS), equals(target.kind, Kind.POSE)
    by_twist, fresh = equals(target.kind, Kind.TWIST), less(servo.time, servo.arrivals.due)
    given = [fresh * settings.scaling * x for x in servo.arrivals.newest]
    twist = tool.oriented(Motion.of(given[:6]), target.in_tool_axes) * by_twist

    forward = where(either(target.chunk, target.punctual), 1.0, _FORWARD)
    jogging = equals(target.kind, Kind.VELOCITY)
    errors = [by_joints * (x - q) for x, q in zip(values[:n], servo.q, strict=True)]
    speeds = [by_joints * forward * rates[k] + jogging * given[k] for k in range(n)]
    error = pose_error(values[:7], tool.pose) * (by_pose + by_twist)
    error = Motion(
        shortened(error.linear, _FARTHEST * settings.length), shortened(error.angular, _FARTHEST)
    )
    sides = zip(BOUNDS, servo.bound_sides, strict=True)
    sliding = either(*(magnitude(x) for limit, x in sides if limit in _SURFACES))
    if c.structure.clearance.bodies:
        sliding = either(sliding, c.state.clearance.sliding)
    across = _across(error, twist, settings.length) * (1.0 - sliding)
    for _ in when(by_twist):
        aim.next = aim.values = [*moved(tool.pose, across), *aim.values[7:]]
    error = Motion.of(where_each(by_twist, [*across], [*error]))
    motion = Motion(Vector(*rates[:3]), spin_of(values[3:7], rates[3:7])) * (by_pose * forward)

    last = c.targets.at((target.rows - 1.0) * (1 + len(values)) * target.chunk).read(0)
    known = target.chunk * maximum(aim.zero + last - servo.time, 0.0)
    endless = either(jogging, by_twist, target.punctual * (1.0 - target.chunk))
    horizon = where(endless, 1e3, _OVERRUN + known)
    return Heading(Wish(errors, error), Wish(speeds, motion + twist), horizon)


def _begin(c: Context, tool: Tool) -> None:
    """From the reference, as if the filter had followed it."""
    servo, aim = c.state.servo, c.state.servo.aim
    of_tool, size = less(Kind.JOINTS, servo.target.kind), len(aim.values)
    soon = moved(tool.pose, tool.velocity(servo.v) * _STAGE)

    def chosen(pose: Scalars, joints: Scalars) -> Scalars:
        return where_each(of_tool, *([*x, *[0.0] * (size - len(x))] for x in (pose, joints)))

    start = chosen(tool.pose, servo.q)
    gain = chosen(
        [x - y for x, y in zip(soon, tool.pose, strict=True)], [_STAGE * v for v in servo.v]
    )
    ahead = [
        [x + servo.target.chunk * k * y for x, y in zip(start, gain, strict=True)]
        for k in (3, 2, 1)
    ]
    aim.next = aim.values = ahead[0]
    for stage, values in zip(aim.stages, [*ahead[1:], start], strict=True):
        stage.values = values
    aim.next_time = aim.time = _look_ahead(c) - 1e-6
    servo.begins = 0.0


def _look_ahead(c: Context) -> Scalar:
    return c.state.servo.time + c.state.servo.target.chunk * (3 * _STAGE)


def _read_rows(c: Context) -> None:
    target, aim, settings = c.state.servo.target, c.state.servo.aim, c.settings.servo

    def passed() -> Scalar:
        return less(aim.rows + 0.5, target.rows) * (1.0 - less(_look_ahead(c), aim.next_time))

    for _ in c.as_long_as(passed):
        last = aim.next
        row = c.targets.at(aim.rows * (1 + len(last)))
        time, *values = (row.read(k) for k in range(1 + len(last)))
        joints, pose = [*values], [*values]
        for k, (i, joint) in enumerate(zip(c.structure.joints, c.settings.joints, strict=True)):
            x = values[k] + c.state.stream.turns[k]
            if c.model.bodies[i].continuous:
                x -= settings.nearest_turn * tau * nearest_integer((x - last[k]) / tau)
            joints[k] = clip(x, joint.lower, joint.upper)
        place = shortened(Vector(*values[:3]), 2.0 * settings.reach)
        sign = 1.0 - 2.0 * less(dot(values[3:7], last[3:7]), 0.0)
        lower = map(minimum, settings.lower, c.state.servo.lower)
        pose[:3] = map(clip, place, lower, map(maximum, settings.upper, c.state.servo.upper))
        pose[3:7] = [sign * x for x in values[3:7]]
        aim.values, aim.time = last, aim.next_time
        aim.next = where_each(equals(target.kind, Kind.POSE), pose, joints)
        aim.next_time, aim.rows = aim.zero + time, aim.rows + 1.0


def _on_line(c: Context) -> tuple[Scalars, Scalars]:
    """The aim's present values and their rates."""
    aim = c.state.servo.aim
    left = maximum(aim.next_time - _look_ahead(c), 0.0)
    pace = less(0.0, left) / maximum(aim.next_time - aim.time, 1e-6)
    rates = [(x - y) * pace for x, y in zip(aim.next, aim.values, strict=True)]
    return [x - left * rate for x, rate in zip(aim.next, rates, strict=True)], rates


def _take_jump(c: Context, tool: Tool, before: Scalars) -> None:
    """A way to a new target that is far quicker than the stream has been is no motion to follow.
    The aim is put there at once, which leaves an error to catch up with."""
    servo, aim, n = c.state.servo, c.state.servo.aim, len(c.structure.joints)
    values, rates = _on_line(c)
    inside = less(1.5, aim.rows)  # of a chunk, and not on the way to its first row
    there, left = where_each(inside, values, aim.next), aim.next_time - _look_ahead(c)
    by_joints = tool.velocity([x - y for x, y in zip(there[:n], before[:n], strict=True)])
    way = where_each(
        equals(servo.target.kind, Kind.POSE), [*pose_error(there[:7], before[:7])], [*by_joints]
    )
    span = maximum((1.0 - inside) * left, servo.target.chunk * _SPREAD + 1e-6)
    pace = pace_of(c, Motion.of(way)) / span
    most = catch_up(c) + _QUICKENING * maximum(aim.pace, servo.liveliness)
    aim.pace = minimum(pace, 2.0 * most)
    for _ in when(less(most, pace)):
        aim.values = where_each(inside, aim.values, there)
        for k, stage in enumerate(aim.stages, 1):
            stage.values = [x - inside * k * _STAGE * y for x, y in zip(there, rates, strict=True)]


def _advance(c: Context, h: Scalar) -> tuple[Scalars, Scalars]:
    aim, chunk, time = c.state.servo.aim, c.state.servo.target.chunk, _look_ahead(c)
    values, rates = _on_line(c)
    aim.values = values
    aim.time, smooth = time, values
    for stage in aim.stages:
        gaps = [x - y for x, y in zip(smooth, stage.values, strict=True)]
        slopes = [x * (1.0 / (_STAGE + h)) for x in gaps]
        # The tiny term keeps a stage that runs down to zero from slow, subnormal numbers.
        smooth = [y + h * x + 1e-200 for x, y in zip(slopes, stage.values, strict=True)]
        stage.values = smooth
    return where_each(chunk, smooth, values), where_each(chunk, slopes, rates)


def _across(error: Motion, twist: Motion, length: Scalar) -> Motion:
    """A twist says nothing of how far to go, so only what strays from its line is an error."""

    def product(a: Motion, b: Motion) -> Scalar:
        return a.linear.dot(b.linear) + length * length * a.angular.dot(b.angular)

    square = product(twist, twist)
    across = error - twist * (product(error, twist) / (square + 1e-30))
    return across * minimum(_STRAYING * sqrt(square / (product(across, across) + 1e-30)), 1.0)
