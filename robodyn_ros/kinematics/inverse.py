"""Inverse kinematics: Levenberg-Marquardt steps inside the joint limits, with restarts.

The damping is proportional to the squared error (Chan and Lawrence 1988). That bounds each step far
from the target, so the search stays on the seed's branch, and it vanishes near the target.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice

from ..model import Link, Model, configuration
from ..scalar import (
    Scalar,
    Scalars,
    clip,
    dot,
    less,
    maximum,
    nearest_integer,
    repeat,
    sqrt,
    where,
    where_each,
)
from ..spatial import Matrix, Vector, rotation
from ..spatial.factorisation import Factorisation
from .forward import link_jacobian, link_pose

_DAMPING = 0.1  # times the squared error
_LEAST_DAMPING = 1e-12
_PROGRESS = 0.8  # a step counts as progress if it brings the squared error under this share
_PATIENCE_AT_SEED = 24  # steps without progress before an attempt is given up
_PATIENCE = 4


@dataclass(frozen=True)
class Target:
    position: Vector
    rotation: Matrix | None = None


@dataclass(frozen=True)
class Search:
    """Which joints may move, between which bounds on q, and how long to try."""

    joints: Sequence[int]  # bodies
    lower: Scalars
    upper: Scalars
    tolerance: Scalar
    max_steps: Scalar
    first_attempt: Scalar  # attempt 0 starts at the seed, and each later one at a point of its own
    last_attempt: Scalar


def residual(model: Model, q: Scalars, link: Link, target: Target) -> list[Scalar]:
    """The motion that would take the link to the target: three entries, or six for a pose."""
    X = link_pose(model, q, link)
    shift = target.position - X.translation
    if target.rotation is None:
        return [*shift]
    return [*shift, *rotation.log(rotation.quaternion_of(target.rotation @ X.rotation.T))]


def distances(error: Scalars) -> tuple[Scalar, Scalar]:
    """In m and rad."""
    return sqrt(dot(error[:3], error[:3])), sqrt(dot(error[3:], error[3:]))


def solve(model: Model, link: Link, target: Target, seed: Scalars, search: Search) -> Scalars:
    """The first configuration found within the tolerance, or else the nearest one met."""
    nq = model.nq
    seed = _inside(seed, search)

    def iterate(state: Scalars) -> tuple[Scalars, Scalar]:
        q, best = state[:nq], state[nq : 2 * nq]
        least, mark, idle, attempt, steps = state[2 * nq :]
        error = residual(model, q, link, target)
        square = dot(error, error)
        worst = maximum(dot(error[:3], error[:3]), dot(error[3:], error[3:]))
        solved = less(worst, search.tolerance * search.tolerance)
        improved = maximum(solved, less(square, least))
        best, least = where_each(improved, q, best), where(improved, square, least)

        progress = less(square, _PROGRESS * mark)
        mark, idle = where(progress, square, mark), where(progress, 0.0, idle + 1.0)
        stuck = less(where(less(0.0, attempt), _PATIENCE, _PATIENCE_AT_SEED), idle)
        attempt, steps = attempt + stuck, steps + 1.0
        q = where_each(
            stuck, _start(model, seed, search, attempt), _step(model, q, link, error, search)
        )
        spent = maximum(less(search.last_attempt, attempt), less(search.max_steps, steps))
        state = [*q, *best, least, where(stuck, math.inf, mark), idle, attempt, steps]
        return state, maximum(solved, spent)

    first = search.first_attempt
    q = where_each(less(0.0, first), _start(model, seed, search, first), seed)
    final = repeat(iterate, [*q, *q, math.inf, math.inf, 0.0, first, 0.0])
    return _turned_toward(model, final[nq : 2 * nq], seed, search)


def _inside(q: Scalars, search: Search) -> list[Scalar]:
    return [clip(x, *bounds) for x, *bounds in zip(q, search.lower, search.upper, strict=True)]


def _step(model: Model, q: Scalars, link: Link, error: Scalars, search: Search) -> list[Scalar]:
    """q + J' (J J' + damping)^-1 error, without the joints that push against a limit."""
    size = len(error)
    jacobian = [list(column)[:size] for column in link_jacobian(model, q, link)]
    columns: list[Scalars] = [[0.0] * size] * model.nv
    for i in search.joints:
        for k in model.v_indices[i]:
            at, pull = model.q_indices[i][0], dot(jacobian[k], error)
            room = where(less(0.0, pull), search.upper[at] - q[at], q[at] - search.lower[at])
            columns[k] = where_each(less(0.0, room), jacobian[k], columns[k])
    rows = [[column[r] for column in columns] for r in range(size)]
    normal = [[dot(a, b) for b in rows] for a in rows]
    for r in range(size):
        normal[r][r] = normal[r][r] + (_DAMPING * dot(error, error) + _LEAST_DAMPING)
    weights = Factorisation(normal).solve(error)
    return _inside(configuration.integrate(model, q, [dot(c, weights) for c in columns]), search)


def _start(model: Model, seed: Scalars, search: Search, attempt: Scalar) -> list[Scalar]:
    """Multiples of irrational numbers fill the joints' ranges evenly, and the same way each run."""
    primes = (n for n in count(2) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    q = list(seed)
    for i, prime in zip(search.joints, islice(primes, len(search.joints)), strict=True):
        if model.bodies[i].joint.nq == 1:
            at, x = model.q_indices[i][0], attempt * math.sqrt(prime)
            # One turn around the seed is enough, where the range is wider than that.
            wide = less(math.tau, search.upper[at] - search.lower[at])
            centred = clip(seed[at], search.lower[at] + math.pi, search.upper[at] - math.pi)
            low = where(wide, centred - math.pi, search.lower[at])
            high = where(wide, centred + math.pi, search.upper[at])
            q[at] = low + (high - low) * (0.5 + x - nearest_integer(x))
    return _inside(q, search)


def _turned_toward(model: Model, q: Scalars, seed: Scalars, search: Search) -> list[Scalar]:
    """The same pose, with whole turns taken off each joint that can come nearer its seed."""
    turned = list(q)
    leaders = {body.mimic.leader for body in model.bodies if body.mimic}
    for i in search.joints:
        if model.bodies[i].joint.periodic and i not in leaders:
            at = model.q_indices[i][0]
            x = q[at] - math.tau * nearest_integer((q[at] - seed[at]) / math.tau)
            turned[at] = where(less(search.lower[at], x) * less(x, search.upper[at]), x, q[at])
    return turned
