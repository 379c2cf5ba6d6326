"""Guide mode: the arm floats, with light damping, less friction and soft limits."""

from ...scalar import Scalar, Scalars, clip, dot, magnitude, minimum
from ...spatial.factorisation import Factorisation
from .situation import Situation
from .terms import Demand

_CREEP = 0.05  # rad/s at which friction is fully compensated: far above a sensor's noise
_FREE_SPEED = 0.4  # of the speed that is a fault
_ONSET = 0.2  # of a soft limit's margin, in which its damping builds up


def float_freely(s: Situation) -> Demand:
    w, friction = s.timing.bandwidth, s.friction_at(s.v, _CREEP)
    a = soft_limits(s, w, s.rest, s.rest)
    for k, joint in enumerate(s.joints):
        a[k] -= w * (s.v[k] - clip(s.v[k], -_FREE_SPEED * joint.speed, _FREE_SPEED * joint.speed))
    damping = _damping(s)
    feedforward = [s.settings.guide_friction * x for x in friction]
    return Demand(feedforward, [dot(s.mass[k], a) - damping[k] for k in s.each], s.rest, s.rest)


def soft_limits(s: Situation, w: Scalar, below: Scalars, above: Scalars) -> list[Scalar]:
    """The acceleration that keeps each joint from its limits, which `below` and `above` widen."""
    a = []
    for k, (joint, old) in enumerate(zip(s.joints, s.before, strict=True)):
        depth = s.q[k] - clip(s.q[k], old.soft_lower - below[k], old.soft_upper + above[k])
        engaged = minimum(magnitude(depth) / (_ONSET * joint.margin), 1.0)
        a.append(-w * (w * depth + 2.0 * engaged * s.v[k]))
    return a


def _damping(s: Situation) -> Scalars:
    """D v, in series with the most that the loop can give an inertia: (D⁻¹ + (c M)⁻¹)⁻¹ v."""
    most = [[1.5 * s.timing.fastest * x for x in row] for row in s.mass]
    both = [list(row) for row in most]
    for k, joint in enumerate(s.joints):
        both[k][k] += joint.guide_damping + 1e-12
    rates = Factorisation(both).solve([dot(row, s.v) for row in most])
    return [joint.guide_damping * x for joint, x in zip(s.joints, rates, strict=True)]
