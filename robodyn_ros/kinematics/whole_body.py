"""Inverse kinematics for several links at once, inside the joint limits and on closed loops.

Three stages share one Levenberg-Marquardt descent. The search looks for a configuration that meets
all targets, so it needs no weights. The compromise minimises the weighted errors that are left.
The last stage moves toward the posture, as far as that costs the targets nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from ..model import FLOATING, Link, Model, configuration
from ..scalar import (
    Scalar,
    Scalars,
    clip,
    dot,
    either,
    every,
    less,
    magnitude,
    maximum,
    only_if,
    repeat,
    subroutine,
    where,
    where_each,
)
from ..spatial import Vector, rotation
from .forward import link_jacobian
from .inverse import Search, Target, _inside, _start, _turned_toward, distances, residual
from .least_squares import Equations, bounded_step
from .loops import CLOSED, assembled, closure_errors, closure_gaps, closure_jacobian

_DAMPING = 0.1  # at first; times the squared error of the targets that a joint moves
_PROGRESS = 0.8  # a step counts as progress if it brings the cost under this share
_PATIENCE_AT_SEED, _PATIENCE = 24, 4  # steps without progress before an attempt is given up
_SLOW = 8  # likewise, before a descent gathers momentum
_STATIONARY = 1e-14  # of the cost: a descent ends when a step promises less
_SAME_COST = 1e-9  # likewise
_WORTH_A_JUMP = 0.9  # of the cost near the seed, for a compromise elsewhere
_OPEN = 1e3  # the cost of a gap of 1 m or rad, which is more than any target gains by it
_FINER = 1e-4  # of the tolerance, so that errors do not blur the distance to the posture
_SETTLED = 1e-4  # rad or m: the last move toward the posture


@dataclass(frozen=True)
class Task:
    link: Link
    target: Target
    weights: Scalars  # of each entry of its error, at most 1; an entry of weight 0 is free


class _Found(NamedTuple):
    q: Scalars
    cost: Scalar
    worst: Scalar  # the largest error, in m or rad
    steps: Scalar

    @staticmethod
    def of(entries: Scalars) -> "_Found":
        return _Found(entries[:-3], *entries[-3:])

    def entries(self) -> list[Scalar]:
        return [*self.q, *self[1:]]


def moving_joints(model: Model, links: Sequence[Link]) -> list[int]:
    return sorted(model.looped().union(*(model.chain(link.body) for link in links)))


def largest_errors(model: Model, q: Scalars, tasks: Sequence[Task]) -> tuple[Scalar, Scalar]:
    """In m and rad, among the entries that have a weight. An open loop counts as the former."""
    found = [distances(_weighted(model, q, task, 0.0)) for task in tasks]
    positions = [*(position for position, _ in found), *closure_gaps(model, q)]
    return reduce(maximum, positions), reduce(maximum, (angle for _, angle in found))


def solve(
    model: Model, tasks: Sequence[Task], seed: Scalars, posture: Scalars | None, search: Search
) -> Scalars:
    seed = list(seed)
    for i in set(model.independent) - set(search.joints):
        if posture is not None and model.bodies[i].joint != FLOATING:
            for at in model.q_indices[i]:
                seed[at] = posture[at]
    solver = _Solver(model, tasks, _inside(seed, search), search)
    goal = search.tolerance * (1.0 if posture is None else _FINER)
    found = solver.compromise(*solver.attempts(), goal)
    return found.q if posture is None else solver.toward(posture, found, goal)


def _weights(task: Task, weighted: Scalar) -> list[Scalar]:
    return [where(weighted, weight, less(0.0, weight)) for weight in task.weights]


def _weighted(model: Model, q: Scalars, task: Task, weighted: Scalar) -> list[Scalar]:
    error = residual(model, q, task.link, task.target)
    return [w * x for w, x in zip(_weights(task, weighted), error, strict=True)]


def _rows(model: Model, q: Scalars, task: Task, weighted: Scalar) -> list[list[Scalar]]:
    """How fast each entry of the weighted error falls, for a unit speed of each coordinate."""
    turn = Vector(*residual(model, q, task.link, task.target)[3:])
    J = link_jacobian(model, q, task.link)
    columns = [[*axis.linear, *rotation.unswept(-turn, axis.angular)] for axis in J]
    return [[w * column[r] for column in columns] for r, w in enumerate(_weights(task, weighted))]


class _Solver:
    def __init__(self, model: Model, tasks: Sequence[Task], seed: Scalars, search: Search) -> None:
        self._model, self._tasks, self._seed, self._search = model, tasks, seed, search
        self._moving = [(i, k) for i in search.joints for k in model.v_indices[i]]
        self._descent = subroutine(self._descend)

    def attempts(self) -> tuple[Scalars, Scalars, Scalar]:
        """Where the attempt from the seed ended, where the best did, and whether they differ."""
        model, search, nq = self._model, self._search, self._model.nq

        def attempt(state: Scalars) -> tuple[Scalars, Scalar]:
            first, best, (least, elsewhere, number, steps) = state[:nq], state[nq:-4], state[-4:]
            again = less(0.0, number)
            start = where_each(again, _start(model, self._seed, search, number), self._seed)
            patience = where(again, _PATIENCE, _PATIENCE_AT_SEED)
            found = self._run(start, search.tolerance, steps, patience=patience, weighted=0.0)
            solved = less(found.worst, search.tolerance)
            better = either(solved, less(found.cost, least))
            first, best = where_each(again, first, found.q), where_each(better, found.q, best)
            least, elsewhere = where(better, found.cost, least), where(better, again, elsewhere)
            going = less(number, search.last_attempt) * less(found.steps, search.max_steps)
            state = [*first, *best, least, elsewhere, number + 1.0, found.steps]
            return state, either(solved, 1.0 - going)

        final = repeat(attempt, [*self._seed, *self._seed, math.inf, 0.0, 0.0, 0.0])
        return final[:nq], _turned_toward(model, final[nq:-4], self._seed, search), final[-3]

    def compromise(self, first: Scalars, best: Scalars, elsewhere: Scalar, goal: Scalar) -> _Found:
        found = self._run(best, goal)
        doubtful = elsewhere * (1.0 - less(found.worst, self._search.tolerance))
        near = _Found.of(
            only_if(doubtful, lambda: self._run(first, goal).entries(), found.entries())
        )
        jump = less(found.cost, _WORTH_A_JUMP * near.cost)
        return _Found.of(where_each(jump, found.entries(), near.entries()))

    def toward(self, posture: Scalars, found: _Found, goal: Scalar) -> Scalars:
        """Projected gradient descent, with the step length of Barzilai and Borwein (1988)."""
        model, search = self._model, self._search
        met, allowed = less(found.worst, search.tolerance), found.cost * (1.0 + _SAME_COST)

        def way(q: Scalars) -> list[Scalar]:
            v = configuration.difference(model, q, posture)
            return [0.0 if model.bodies[i].joint == FLOATING else v[k] for i, k in self._moving]

        def move(state: Scalars) -> tuple[Scalars, Scalar]:
            *q, share, steps = state
            before = way(q)
            trial = self._run(q, goal, steps, pull=[share * x for x in before])
            after, moved = way(trial.q), configuration.difference(model, q, trial.q)
            square, gain = dot(moved, moved), 0.5 * (dot(before, before) - dot(after, after))
            kept = where(met, less(trial.worst, search.tolerance), less(trial.cost, allowed))
            taken = kept * less(0.0, gain)
            curvature = 2.0 * (1.0 / share - gain / (square + 1e-300))
            longer = clip(1.0 / maximum(curvature, 1e-2), 0.25 * share, 4.0 * share)
            going = less(_SETTLED**2, square) * less(trial.steps, search.max_steps)
            state = [
                *where_each(taken, trial.q, q),
                where(taken, longer, 0.25 * share),
                trial.steps,
            ]
            return state, 1.0 - going * less(_SETTLED, share)

        return repeat(move, [*found.q, 1.0, 0.0])[:-2]

    def _run(
        self,
        q: Scalars,
        goal: Scalar,
        steps: Scalar = 0.0,
        *,
        pull: Scalars = (),
        patience: Scalar = math.inf,
        weighted: Scalar = 1.0,
    ) -> _Found:
        """A descent from q. With `pull`, its first step follows that, whatever it costs."""
        options = [goal, steps, patience, weighted, float(bool(pull))]
        return _Found.of(self._descent(q, pull or [0.0] * len(self._moving), options))

    def _descend(self, start: Scalars, pull: Scalars, options: Scalars) -> Scalars:
        """Where targets conflict, a heavy one needs much damping, under which a light one would
        creep. So a slow descent gathers momentum, and drops it when a step fails."""
        goal, steps, patience, weighted, pulled = options
        size = self._model.nq + 3

        def step(state: Scalars) -> tuple[Scalars, Scalar]:
            now, pull = _Found.of(state[:size]), state[size:-5]
            factor, mark, idle, streak, forced = state[-5:]
            change, expected = self._step(now.q, weighted, factor, pull)
            trial = self._judged(configuration.integrate(self._model, now.q, change), weighted)
            promised, gained = now.cost - expected, now.cost - trial.cost
            taken = either(forced, less(0.0, gained))
            found = _Found.of(where_each(taken, trial.entries(), now.entries()))
            found = found._replace(steps=now.steps + 1.0)

            plain = 1.0 - either(forced, less(0.0, streak))  # then the step tells of the damping
            scale = where(less(0.75 * promised, gained), 0.4, 1.0)
            scale = where(taken, where(less(gained, 0.25 * promised), 2.0, scale), 5.0)
            factor = where(plain, clip(factor * scale, 1e-3 * _DAMPING, 1e12), factor)
            progress = either(forced, less(found.cost, _PROGRESS * mark))
            mark, idle = where(progress, found.cost, mark), where(progress, 0.0, idle + 1.0)
            slow = less(_SLOW, idle) * less(_STATIONARY * now.cost, gained)
            streak = where(slow, streak + 1.0, 0.0)
            pull = [change[k] * (streak / (streak + 3.0)) for _, k in self._moving]
            going = [
                1.0 - less(found.worst, goal),
                either(1.0 - plain, less(_STATIONARY * now.cost, magnitude(promised))),
                less(idle, patience),
                less(found.steps, self._search.max_steps),
            ]
            return [*found.entries(), *pull, factor, mark, idle, streak, 0.0], 1.0 - every(going)

        found = self._judged(start, weighted)._replace(steps=steps)
        return repeat(step, [*found.entries(), *pull, _DAMPING, found.cost, 0.0, 0.0, pulled])[
            :size
        ]

    def _step(
        self, q: Scalars, weighted: Scalar, factor: Scalar, pull: Scalars
    ) -> tuple[Scalars, Scalar]:
        """As a velocity, with the cost that it would leave if the robot were linear."""
        model, search, moving = self._model, self._search, self._moving
        rows: list[Scalars] = []
        errors: list[Scalar] = []
        damping: list[Scalar] = [0.0] * len(moving)
        for task in self._tasks:
            error = _weighted(model, q, task, weighted)
            rows += _rows(model, q, task, weighted)
            errors += error
            chain = moving_joints(model, [task.link])
            own = factor * dot(error, error)
            damping = [x + own * (i in chain) for x, (i, _) in zip(damping, moving, strict=True)]
        tasks = Equations([[row[k] for _, k in moving] for row in rows], errors)
        K = [[-row[k] for _, k in moving] for row in closure_jacobian(model, q)]
        places = [model.q_indices[i][0] for i, _ in moving]
        low, high = (
            [bounds[at] - q[at] for at in places] for bounds in (search.lower, search.upper)
        )
        x = bounded_step(tasks, Equations(K, closure_errors(model, q)), damping, pull, low, high)
        change, left = dict(zip((k for _, k in moving), x, strict=True)), tasks.left(x)
        return [change.get(k, 0.0) for k in range(model.nv)], dot(left, left)

    def _judged(self, q: Scalars, weighted: Scalar) -> _Found:
        """Brought inside the limits and onto the loops."""
        model = self._model
        q = self._closed(q) if model.closures else _inside(q, self._search)
        errors = [x for task in self._tasks for x in _weighted(model, q, task, weighted)]
        gap = maximum(sum(closure_gaps(model, q)) - 0.1 * CLOSED, 0.0)
        worst = maximum(*largest_errors(model, q, self._tasks))
        return _Found(q, dot(errors, errors) + _OPEN * gap, where(gap, math.inf, worst), 0.0)

    def _closed(self, q: Scalars) -> Scalars:
        """A joint that closing pushes onto a limit stays there, and the others close the rest."""
        model, search = self._model, self._search
        places = [model.q_indices[i][0] for i in model.independent for _ in model.v_indices[i]]

        def close(state: Scalars) -> tuple[Scalars, Scalar]:
            *q, passes = state
            free = [less(search.lower[k], q[k]) * less(q[k], search.upper[k]) for k in places]
            closed = assembled(model, q, free)
            inside = _inside(closed, search)
            cut = [a - b for a, b in zip(closed, inside, strict=True)]
            return [*inside, passes + 1.0], 1.0 - less(0.0, dot(cut, cut)) * less(passes, 3.0)

        return repeat(close, [*_inside(q, search), 1.0])[:-1]
