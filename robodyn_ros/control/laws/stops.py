"""One sample of a stop, and how much of each limit it uses, as the recipe of a kernel.

With u the share of the stop's duration T that has passed, the speed falls as r = 1 - 3u² + 2u³.
On the path, r is the rate of the motion's own clock. Off it, r scales each joint's velocity, and
the acceleration that the joint had fades out.
"""

from functools import reduce
from typing import Any, NamedTuple

from ...dynamics.driven import Driven
from ...model import Model
from ...motion.spline import ROWS
from ...robot.kernels import Recipe
from ...scalar import Scalar, Scalars, less, magnitude, maximum, minimum, where
from .situation import Reference

_HEADROOM = 0.85  # of the torque that gravity leaves
_OVERRUN = 0.01  # rad or m past a position limit that are as bad as twice another limit


class Stopping(NamedTuple):
    """For one joint."""

    q: Any  # where the stop begins
    own: Any  # its velocity, if it does not follow the reference
    following: Any  # a flag
    reference_q: Any
    reference_v: Any
    reference_a: Any
    torque: Any  # the reference's present feedforward, without gravity
    fastest: Any
    lower: Any
    upper: Any
    acceleration: Any
    effort: Any
    viscous: Any


def clock(u: Any) -> Any:
    """The integral of r."""
    return u * (1.0 - u * u * (1.0 - 0.5 * u))


def recipe(model: Model, joints: tuple[int, ...], sends_gravity: bool) -> Recipe:
    """`sample` is u, T, the flag for keeping to the path, and the time in the path's segment.

    The results are rows of position, velocity, acceleration and command, and the largest ratio of
    what the sample needs to what it may.
    """
    n = len(joints)

    def at(
        m: Model, posture: Scalars, starts: Scalars, segment: Scalars, sample: Scalars
    ) -> list[Scalars]:
        each = [Stopping(*starts[k::n]) for k in range(n)]
        (u, T, on_path, t), rest = sample, [0.0] * n
        path, rate, change = (
            Reference.of(segment, n, t),
            1 - u * u * (3 - 2 * u),
            6 * u * (u - 1) / T,
        )
        q, v, a = [], [], []
        for k, x in enumerate(each):
            along, off = on_path * x.following, (1.0 - on_path) * x.following
            straight, fading = x.own + off * x.reference_v, off * x.reference_a
            drift = straight * clock(u) + T * fading * u * u * (0.5 - u * (2 / 3 - 0.25 * u))
            q.append(x.q + along * (path.q[k] - x.reference_q) + T * drift)
            v.append((along * path.v[k] + straight) * rate + T * fading * u * (1 - u) * (1 - u))
            a.append(
                along * path.a[k] * rate * rate
                + (along * path.v[k] + straight) * change
                + fading * (1 - u) * (1 - 3 * u)
            )
        arm = Driven(m, joints, posture, q)
        gravity, rigid = arm.inverse_dynamics(rest, rest), arm.inverse_dynamics(v, a, gravity=False)
        ratios: list[Scalar] = []
        commands = []
        for k, x in enumerate(each):
            moving = rigid[k] + x.viscous * v[k]
            left = x.effort - where(less(0.0, moving), gravity[k], -gravity[k])
            # What the motion already uses is no fault of the stop.
            room = maximum(_HEADROOM * left, minimum(1.01 * magnitude(x.torque), left))
            ratios += [
                1.0 + maximum(x.lower - q[k], q[k] - x.upper) / _OVERRUN,
                magnitude(v[k]) / x.fastest,
                magnitude(a[k]) / x.acceleration,
                magnitude(moving) / maximum(room, 0.05 * x.effort),
            ]
            commands.append(moving + sends_gravity * gravity[k])
        return [[*q, *v, *a, *commands], [reduce(maximum, ratios)]]

    arguments = {
        "q": (model.nq,),
        "starts": (len(Stopping._fields), n),
        "segment": (ROWS, n),
        "sample": (4,),
    }
    return Recipe(at, arguments, [(4, n), (1,)], lockstep=False)  # which needs no second build
