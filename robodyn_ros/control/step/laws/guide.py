"""Guide mode: the arm floats, with light damping, less friction and soft limits."""

from ....scalar import (
    Scalar,
    Scalars,
    clip,
    dot,
    equals,
    less,
    magnitude,
    minimum,
    nearest_integer,
    when,
    where,
)
from ..context import Context
from ..factors import solver
from ..faults import SPEED_MARGIN
from ..inputs import StepInputs
from ..settings import GUIDED_ROWS

_GUIDED_PERIOD = 0.0095  # s
_CREEP = 0.05  # rad/s at which friction is fully compensated: far above a sensor's noise
_FREE_SPEED = 0.4 * SPEED_MARGIN  # of the velocity limit
_ONSET = 0.2  # of a soft limit's margin, in which its damping builds up


def float_freely(s: StepInputs) -> None:
    a = soft_limits(s, s.timing.bandwidth, s.rest, s.rest)
    for k, (joint, w) in enumerate(zip(s.joints, s.bearable(s.timing.bandwidth), strict=True)):
        a[k] -= w * (
            s.v[k] - clip(s.v[k], -_FREE_SPEED * joint.velocity, _FREE_SPEED * joint.velocity)
        )
    damping = _damping(s)
    feedforward = [
        where(joint.rotor.observed, joint.rotor.pull, s.settings.guide_friction * x)
        for joint, x in zip(s.state, s.friction_at(s.v, _CREEP), strict=True)
    ]
    s.put(feedforward, [dot(s.mass[k], a) - damping[k] for k in s.each], s.rest)


def record_path(c: Context) -> None:
    """In a ring of rows: a flag for the first of a motion, the time, and the positions."""
    state, time = c.state, c.state.stream.time
    for _ in when((1.0 - c.in_fault) * less(state.guided_time + _GUIDED_PERIOD, time)):
        values = [equals(state.guided_time, 0.0), time, *state.stream.q]
        place = state.guided_rows - GUIDED_ROWS * nearest_integer(
            (state.guided_rows + 0.5) / GUIDED_ROWS - 0.5
        )
        row = c.guided_path.at(nearest_integer(place) * len(values))
        for offset, value in enumerate(values):
            row.write(offset, value)
        state.guided_rows, state.guided_time = state.guided_rows + 1.0, time


def soft_limits(s: StepInputs, bandwidth: Scalar, below: Scalars, above: Scalars) -> list[Scalar]:
    """The acceleration that keeps each joint from its limits, which `below` and `above` widen."""
    a = []
    for k, (joint, old, w) in enumerate(zip(s.joints, s.state, s.bearable(bandwidth), strict=True)):
        depth = s.q[k] - clip(s.q[k], old.soft_lower - below[k], old.soft_upper + above[k])
        engaged = minimum(magnitude(depth) / (_ONSET * joint.margin), 1.0)
        a.append(-w * (w * depth + 2.0 * engaged * s.v[k]))
    return a


def _damping(s: StepInputs) -> Scalars:
    """D v, in series with the most that the loop can give an inertia: (D⁻¹ + (c M)⁻¹)⁻¹ v."""
    most = [[1.5 * s.timing.fastest * x for x in row] for row in s.mass]
    both = [list(row) for row in most]
    given = [
        joint.guide_damping / (1.0 + s.settings.elastic * joint.guide_damping / bound)
        for joint, bound in zip(s.joints, s.most_damping, strict=True)
    ]
    for k, damping in enumerate(given):
        both[k][k] += damping + 1e-12
    rates = solver(both)([dot(row, s.v) for row in most])
    return [damping * x for damping, x in zip(given, rates, strict=True)]
