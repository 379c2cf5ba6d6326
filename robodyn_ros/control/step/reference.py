"""Reads the reference from the plan, which is a spline in the host's memory.

    q = base + along P(s) + T (straight c(u) + T fading f(u))

While a plan is followed, q is the plan P at its own time s. In a stop of the duration T, of which
the share u has passed, the speed falls as r = 1 - 3u² + 2u³, whose integral is c. A joint that
keeps to the path has `along` set, and r is the rate of s. For another, r scales the velocity
`straight`, and the acceleration `fading` dies away.
"""

from typing import Any, NamedTuple

from ...motion.spline import ROWS
from ...scalar import Scalar, Scalars, clip, either, less, maximum, nearest_integer, when, where
from .context import Context
from .records import Cursor


class Sample(NamedTuple):
    q: Scalars
    v: Scalars
    a: Scalars
    effort: Scalars


class Ramp(NamedTuple):
    """The terms of the equation above, which may be floats, symbols or arrays."""

    duration: Any
    base: Any
    along: Any
    straight: Any
    fading: Any

    def plan_time(self, u: Any) -> Any:
        """Since the stop began."""
        return self.duration * u * (1.0 - u * u * (1.0 - 0.5 * u))

    def joint(self, k: Any, u: Any, q: Any, v: Any, a: Any) -> tuple[Any, Any, Any]:
        """From the plan's state of that joint."""
        T, along, straight, fading = self.duration, self.along[k], self.straight[k], self.fading[k]
        left = 1.0 - u
        rate, change, speed = (
            left * left * (1.0 + 2.0 * u),
            -6.0 * u * left / T,
            along * v + straight,
        )
        drift = straight * self.plan_time(u) + fading * (
            T * T * u * u * (0.5 - u * (2 / 3 - u / 4))
        )
        return (
            self.base[k] + along * q + drift,
            speed * rate + fading * (T * u * left * left),
            along * a * (rate * rate) + speed * change + fading * (left * (1.0 - 3.0 * u)),
        )

    def sample(self, u: Scalar, plan: Sample) -> Sample:
        states = [self.joint(k, u, *state) for k, state in enumerate(zip(*plan[:3], strict=True))]
        return Sample._make([*zip(*states, strict=True), plan.effort])


def plan_at(c: Context, cursor: Cursor, time: Scalar) -> Sample:
    """At the plan's own time, by Horner's rule."""
    for _ in when(either(less(time, cursor.start), 1.0 - less(time, cursor.end))):
        _locate(c, cursor, time)
    n, t = len(c.structure.joints), maximum(time - cursor.start, 0.0)
    segment, joints = c.segments.at(cursor.index * (ROWS * n)), []
    for k in range(n):
        coefficients = [segment.read(row * n + k) for row in range(ROWS)]
        q: Scalar = 0.0
        v: Scalar = 0.0
        half_a: Scalar = 0.0
        for x in reversed(coefficients[:6]):
            q, v, half_a = q * t + x, v * t + q, half_a * t + v
        joints.append((q, v, 2.0 * half_a, coefficients[6] + t * coefficients[7]))
    return Sample(*zip(*joints, strict=True))


def reference_at(c: Context, cursor: Cursor, time: Scalar) -> tuple[Sample, Sample, Scalar]:
    """Also gives the plan's state, and its own time."""
    stored = c.state.reference.ramp
    ramp = Ramp(
        maximum(stored.duration, 1e-9), stored.base, stored.along, stored.straight, stored.fading
    )
    braking, passed = stored.braking, time - stored.start
    u = braking * clip(passed / ramp.duration, 0.0, 1.0)
    plan_time = stored.origin + where(braking, ramp.plan_time(u), passed)
    plan = plan_at(c, cursor, plan_time)
    efforts = [(1.0 - braking) * x for x in plan.effort]
    return ramp.sample(u, plan)._replace(effort=efforts), plan, plan_time


def read_reference(c: Context) -> None:
    reference = c.state.reference
    now, plan, reference.plan_time = reference_at(c, reference.now, c.state.stream.time)
    reference.q, reference.v, reference.a = now[:3]
    reference.plan_q, reference.plan_v = plan[:2]


def _locate(c: Context, cursor: Cursor, time: Scalar) -> None:
    """By bisection, which bounds the work."""
    count = maximum(c.state.reference.segments, 1.0)
    cursor.index, cursor.beyond = 0.0, count
    for _ in c.as_long_as(lambda: less(cursor.index + 1.5, cursor.beyond)):
        middle = nearest_integer(0.5 * (cursor.index + cursor.beyond))
        earlier = less(time, c.times.at(middle).read(0))
        cursor.index = where(earlier, cursor.index, middle)
        cursor.beyond = where(earlier, middle, cursor.beyond)
    index = cursor.index
    last = less(count - 1.5, index)
    cursor.start = c.times.at(index).read(0)
    cursor.end = where(last, 1e300, c.times.at(index + 1.0 - last).read(0))
