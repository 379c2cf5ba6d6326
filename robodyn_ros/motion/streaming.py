"""Follow a stream of short goals, such as MoveIt Servo sends.

Each arrives a little early or late. To meet its point exactly, a few milliseconds ahead, would take
huge accelerations. So the reference aims farther ahead, at where the stream is heading.
"""

from dataclasses import replace

import numpy as np

from .envelope import Envelope
from .joining import NEAR
from .spline import Spline, State
from .waypoints import Waypoints

HORIZON = 0.15  # s: a goal that ends sooner is taken as a part of a stream
_AIM = 0.08  # s ahead, at least
_GRACE = 0.04  # s past its last point in which the next goal may still come
_LAG = 0.2  # s of motion by which the reference may be behind


def chase(points: Waypoints, start: State, time: float, envelope: Envelope) -> Spline | None:
    """None if this is no short goal near the reference, or if it cannot be followed gently."""
    ahead, q = points.times[-1] - time, points.positions[-1]
    v = np.zeros_like(q) if points.velocities is None else points.velocities[-1]
    reach = NEAR + _LAG * np.maximum(np.abs(start.v), np.abs(v))
    if not -1e-6 < ahead <= HORIZON or (np.abs(q - start.q) > reach).any():
        return None
    gentle = replace(envelope, acceleration=envelope.deceleration)
    for aim in max(ahead, _AIM) * 1.3 ** np.arange(14):
        target = State(q + v * (aim - ahead), v, np.zeros_like(q))
        spline = Spline.between(start, target, time, aim)
        if v.any():
            cut = time + min(ahead + _GRACE, 0.999 * aim)
            spline = spline.then(envelope.stop(spline.state(cut), cut))
        if not gentle.breach(spline):
            return spline
    return None
