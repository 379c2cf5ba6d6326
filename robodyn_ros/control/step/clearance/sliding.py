"""The velocity nearest to a stream's own that approaches no plane faster than it can stop.

This is a dual active-set method: the plane that is passed most is added, and one that would have to
pull is dropped. It moves the arm as the servo's solver would, so spare joints give way first.
"""

from collections.abc import Callable

from ....codegen.records import copy
from ....scalar import Scalar, Scalars, dot, either, equals, less, maximum, minimum, sqrt, when
from ....scalar.memory import local
from ....spatial.factorisation import Factorisation
from ..context import Context, greatest
from .planes import CUSHION, each_plane
from .records import Plane

_ROUNDS = 12
_TOLERANCE = 2e-4  # of the speed, at which a plane may be passed
_RETREAT = 0.2  # of the speed, at which room that was lost is regained
_DRIFT = 0.01  # of the speed, at which an arm that has no room left may approach
_FIRM = 1e-10


def push_for(
    c: Context, v: Scalars, pace: Scalar, slides: Scalar, respond: Callable[[Scalars], Scalars]
) -> Scalars:
    """The sum of the rows of the planes that act, each times its push. `respond` gives the change
    of `v` that such a sum makes, and `pace` is one over the time to stop. Unless the flag
    `slides` is set, none acts."""
    memory, left = c.state.clearance, local(1, v)
    for acting in memory.acting:
        acting.used = acting.push = 0.0
    left.write(0, slides * _ROUNDS)
    for _ in c.as_long_as(lambda: left.read(0)):
        left.write(0, left.read(0) - 1.0)
        pull, weakest, _ = greatest(*[[-x.push * x.plane.size for x in memory.acting]] * 2)
        for k, acting in enumerate(memory.acting):
            acting.used *= 1.0 - less(0.0, pull) * equals(weakest, k)
        for _ in when(1.0 - less(0.0, pull)):
            added = _add_worst(c, v, pace, respond)
            left.write(0, left.read(0) * added)
        for _ in when(left.read(0)):
            _solve(c, v)
    for acting, kept in zip(memory.acting, memory.planes, strict=False):
        copy(acting.plane, kept)
        kept.expires *= acting.used
    memory.sliding = either(*(x.used for x in memory.acting))
    pushes = [x.used * maximum(x.push, 0.0) for x in memory.acting]
    return [dot(pushes, x) for x in zip(*(x.plane.row for x in memory.acting), strict=True)]


def is_late(c: Context, pace: Scalar) -> Scalar:
    """A flag: a stop that begins now takes half of the cushion, or more."""
    v = c.state.servo.v
    return less(1.0, excess_of(c, v, pace, _DRIFT * sqrt(dot(v, v) + 1e-30), 0.5 * CUSHION))


def excess_of(c: Context, v: Scalars, pace: Scalar, leeway: Scalar, spare: float = 0.0) -> Scalar:
    """By what factor `v` is too fast for any plane. `leeway` is a speed of the joints, and `spare`
    is more room."""
    most = local(1, v)
    most.write(0, 0.0)
    for plane in each_plane(c):
        allowed = pace * maximum(_room(c, plane) + spare, 0.0) + leeway * plane.size + 1e-30
        most.write(0, maximum(most.read(0), -dot(plane.row, v) / allowed))
    return most.read(0)


def _room(c: Context, plane: Plane) -> Scalar:
    return plane.offset + dot(plane.row, c.state.servo.q)


def _add_worst(
    c: Context, free: Scalars, pace: Scalar, respond: Callable[[Scalars], Scalars]
) -> Scalar:
    """A flag: a plane was passed, and there was a place for it."""
    memory, servo, worst = c.state.clearance, c.state.servo, local(1, free)
    pushes = [x.push for x in memory.acting]
    responses = zip(*(x.response for x in memory.acting), strict=True)
    v = [x + dot(pushes, column) for x, column in zip(free, responses, strict=True)]
    retreat = _RETREAT * sqrt(dot(servo.v, servo.v) + 1e-30)
    tolerance, found = _TOLERANCE * sqrt(dot(v, v) + 1e-30) + 1e-12, memory.candidate
    worst.write(0, tolerance)
    for plane in each_plane(c):
        least = minimum(-pace * _room(c, plane), retreat * plane.size)
        lacking = least - dot(plane.row, v)
        for _ in when(less(worst.read(0) * plane.size, lacking)):
            worst.write(0, lacking / plane.size)
            copy(plane, found.plane)
            found.least = least
    spare, place, _ = greatest(*[[1.0 - x.used for x in memory.acting]] * 2)
    adds = spare * less(tolerance, worst.read(0))
    for _ in when(adds):
        found.used, found.response = 1.0, respond(found.plane.row)
        for k, acting in enumerate(memory.acting):
            for _ in when(equals(place, k)):
                copy(found, acting)
    return adds


def _solve(c: Context, v: Scalars) -> None:
    acting = c.state.clearance.acting
    gram = [
        [a.used * b.used * dot(a.plane.row, b.response) for b in acting[: k + 1]]
        for k, a in enumerate(acting)
    ]
    for k, x in enumerate(acting):
        gram[k][k] += 1e-9 * gram[k][k] + _FIRM * x.plane.size * x.plane.size + (1.0 - x.used)
    pushes = Factorisation(gram).solve([x.used * (x.least - dot(x.plane.row, v)) for x in acting])
    for x, push in zip(acting, pushes, strict=True):
        x.push = push
