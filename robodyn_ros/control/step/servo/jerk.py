"""From a velocity to head for to a jerk, for all joints together so that the direction stays.

With the error's own loop, small motions have a triple pole at the bandwidth. Large ones get only
the acceleration that the jerk can take back in time.
"""

from ....scalar import Scalar, Scalars, clip, less, magnitude, maximum, minimum, sqrt, where
from ..context import Context
from ..settings import JointSettings
from .dynamics import Dynamics
from .records import Acting, Limit

BANDWIDTH = 60.0  # rad/s
LONGEST_ROUND = 0.0025  # s for which a jerk may hold
QUICKEST = 1.0 / (3.0 * BANDWIDTH)  # s in which the acceleration follows
_EASING = 0.6  # of the jerk, on which taking an acceleration back is planned
_HANDOVER = 0.1  # s for which a stream may go on speeding up as a plan did
_SURE = 0.9  # of the limits, on which a last stop is planned


def jerk_for(
    c: Context, dynamics: Dynamics, wanted: Scalars, momentum: Scalar
) -> tuple[Scalars, Acting]:
    servo = c.state.servo
    gap = [x - v for x, v in zip(wanted, servo.v, strict=True)]
    load = dynamics.load(gap)
    eased = maximum(QUICKEST + sqrt(load.second / (2.0 * _EASING)), 1.0 / BANDWIDTH)
    # A joint that is speeding up would go on doing so while the others' needs take all the jerk.
    pace = clip((0.9 - momentum) / 0.2, 0.0, 1.0) / maximum(eased, load.first)
    change = [x * pace - a for x, a in zip(gap, servo.a, strict=True)]
    sudden = dynamics.load(change)
    pace = 1.0 / maximum(sudden.second, QUICKEST)
    states = zip(c.settings.joints, dynamics.jerks, servo.q, servo.v, servo.a, change, strict=True)
    limited, slowed = less(eased, load.first), less(QUICKEST, sudden.second)
    by_effort, by_rate = less(load.acceleration, load.effort), less(sudden.jerk, sudden.effort_rate)
    return [_guarded(joint, most, q, v, a, x * pace) for joint, most, q, v, a, x in states], [
        (Limit.ACCELERATION, limited * (1.0 - by_effort)),
        (Limit.EFFORT, limited * by_effort),
        (Limit.JERK, slowed * (1.0 - by_rate)),
        (Limit.EFFORT_RATE, slowed * by_rate),
    ]


def integrated(
    q: Scalar, v: Scalar, a: Scalar, j: Scalar, h: Scalar
) -> tuple[Scalar, Scalar, Scalar]:
    return q + h * (v + h * (0.5 * a + h * j / 6.0)), v + h * (a + 0.5 * h * j), a + h * j


def bearable(joint: JointSettings, v: Scalar, a: Scalar) -> Scalar:
    """As much of a plan's acceleration as the jerk can take back before it adds much speed."""
    along, jerk = where(less(0.0, a), v, -v), _EASING * joint.servo.jerk
    gain = minimum(joint.velocity - along, maximum(-along, 0.0) + 0.5 * jerk * _HANDOVER**2)
    most = sqrt(2.0 * jerk * maximum(gain, 0.0) + 1e-30)
    return clip(a, -most, most)


def _guarded(
    joint: JointSettings, most: Scalar, q: Scalar, v: Scalar, a: Scalar, jerk: Scalar
) -> Scalar:
    """All before this keeps well inside the limits, by estimates. This is exact: a joint that could
    not otherwise keep its range and its speed brakes as hard as it may."""
    top = maximum(joint.velocity, magnitude(v))
    soon, speed, change = integrated(q, v, a, jerk, LONGEST_ROUND)
    for sign, limit in (1.0, maximum(joint.upper, q)), (-1.0, minimum(joint.lower, q)):
        way = _way_to_rest(
            sign * speed, sign * change, _SURE * joint.servo.acceleration, _SURE * most
        )
        gain = maximum(sign * change, 0.0)
        peak = sign * speed + gain * gain / (2.0 * _SURE * most)
        unsafe = less(1e-9, maximum(sign * (soon - limit) + way, peak - top))
        hardest = clip((-joint.servo.acceleration - sign * a) / LONGEST_ROUND, -most, most)
        jerk = where(unsafe, sign * minimum(sign * jerk, hardest), jerk)
    return jerk


def _way_to_rest(v: Scalar, a: Scalar, deceleration: Scalar, jerk: Scalar) -> Scalar:
    """The farthest that it still gets in the positive direction."""
    turns = (a + sqrt(maximum(a * a + 2.0 * jerk * v, 0.0))) / jerk
    way, left, _ = integrated(
        0.0, v, a, -jerk, maximum(minimum(turns, (a + deceleration) / jerk), 0.0)
    )
    return maximum(way + maximum(left, 0.0) * maximum(left, 0.0) / (2.0 * deceleration), 0.0)
