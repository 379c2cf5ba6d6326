"""Inverse kinematics on arrays: the whole search is one kernel."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..errors import ArgumentError
from ..kinematics import inverse
from ..model import Model, configuration
from ..scalar import Scalar, Scalars, dot, less, maximum
from ..spatial import Transform, Vector
from .compiled import CompiledModel
from .kernels import Recipe, quaternion_starts, require_rotations
from .values import positive

MAX_STEPS = 5000
_MOST_STEPS = 10_000_000  # a kernel cannot be interrupted
_MOST_SOLUTIONS = 1000
_STARTS_PER_SOLUTION = 32
_FREE_ROUNDS = range(1, 65), range(65, 513)  # attempts, where the first solution collides
_DISTINCT = 0.05  # rad or m, in some joint
_POSE_SLACK = 1e-2  # passes a rotation that was typed with three decimals


class IKResult(NamedTuple):
    """For a batch, each field has a leading axis."""

    q: Array
    converged: Any  # bool
    position_error: Any  # float, m
    rotation_error: Any  # float, rad; 0 when the target is a position


def _defect(entries: Scalars) -> Scalar:
    """How far a 4x4 matrix is from a pose, squared."""
    x, y, z = Transform.from_homogeneous(entries).rotation
    faults = [x.dot(x) - 1.0, y.dot(y) - 1.0, x.dot(y), *(x.cross(y) - z)]
    faults += [*entries[12:15], entries[15] - 1.0]
    return dot(faults, faults)


def _recipe(model: Model, name: str, joints: Sequence[int], full_pose: bool) -> Recipe:
    link, nq = model.link(name), model.nq

    def search(
        m: Model, bounds: Scalars, entries: Scalars, seed: Scalars, options: Scalars
    ) -> list[Scalars]:
        if full_pose:
            X = Transform.from_homogeneous(entries)
            target = inverse.Target(X.translation, X.rotation)
        else:
            target = inverse.Target(Vector(*entries))
        limits = inverse.Search(joints, bounds[:nq], bounds[nq:], *options)
        q = inverse.solve(m, link, target, seed, limits)
        errors = inverse.distances(inverse.residual(m, q, link, target))
        converged = 1.0 - less(limits.tolerance, maximum(*errors))
        return [q, [converged, *errors, _defect(entries) if full_pose else 0.0]]

    arguments = {"target": (4, 4) if full_pose else (3,), "seed": (nq,), "options": (4,)}
    return Recipe(search, arguments, [(nq,), (4,)], settings=2 * nq, lockstep=False)


def _count(value: object, name: str, most: int) -> int:
    if not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ArgumentError(f"{name} must be an integer from 1 to {most:,}, not {value!r}")
    return int(value)


@lru_cache(maxsize=64)
def _options(tolerance: float, restarts: bool, max_steps: int) -> Array:
    steps = _count(max_steps, "max_steps", _MOST_STEPS)
    return np.array([positive(tolerance, "tolerance"), steps, 0, steps if restarts else 0])


class Solver:
    """By default it moves every joint of the link's chain, between the model's limits."""

    def __init__(
        self,
        compiled: CompiledModel,
        link: str,
        joints: Sequence[int] | None = None,
        bounds: tuple[Sequence[float], Sequence[float]] | None = None,
    ) -> None:
        compiled.require_tree("inverse kinematics")
        model = compiled.model
        chain = model.chain(model.link(link).body)
        self._compiled, self._link = compiled, link
        self._joints = tuple(i for i in chain if joints is None or i in joints)
        lower, upper = np.array(bounds or configuration.position_limits(model)).reshape(2, -1)
        bounded = np.isfinite(upper - lower)
        self._middle = np.array(configuration.neutral(model))
        self._middle[bounded] = 0.5 * (lower[bounded] + upper[bounded])
        # A joint that the search does not move keeps its seed, whatever its limits say.
        idle = np.ones(model.nq, dtype=bool)
        idle[[k for i in self._joints for k in model.q_indices[i]]] = False
        self._bounds = [*np.where(idle, -np.inf, lower), *np.where(idle, np.inf, upper)]
        self._quaternions = quaternion_starts(model)
        self._searches: dict[bool, Callable[..., tuple[Array, Array]]] = {}

    def solve(
        self,
        target: ArrayLike,
        seed: ArrayLike | None,
        tolerance: float,
        restarts: bool,
        max_steps: int = MAX_STEPS,
    ) -> IKResult:
        try:
            options = _options(tolerance, restarts, max_steps)
        except TypeError:  # not hashable
            options = _options.__wrapped__(tolerance, restarts, max_steps)
        return self._run(target, self._middle if seed is None else seed, options)

    def solve_free(
        self,
        target: ArrayLike,
        seed: ArrayLike | None,
        tolerance: float,
        restarts: bool,
        max_steps: int,
        is_free: Callable[[Array], Any],
    ) -> IKResult:
        """As `solve`, and converged only where `is_free`, which must also take a batch."""
        found = self.solve(target, seed, tolerance, restarts, max_steps)
        free = found.converged & is_free(found.q)
        if not restarts or np.array_equal(free, found.converged):
            return found._replace(converged=free if found.q.ndim > 1 else bool(free))
        targets = as_floats(target, "target")
        shape = (4, 4) if targets.shape[-2:] == (4, 4) else (3,)
        q, converged, *errors = (np.array(x, ndmin=1) for x in found._replace(converged=free))
        q = q.reshape(len(converged), -1)
        targets = np.broadcast_to(targets, (len(q), *shape))
        seeds = np.broadcast_to(self._middle if seed is None else as_floats(seed, "seed"), q.shape)
        for row in np.flatnonzero(found.converged & ~converged):
            for attempts in _FREE_ROUNDS:
                others = self._from_starts(targets[row], seeds[row], tolerance, max_steps, attempts)
                if (usable := others.converged & is_free(others.q)).any():
                    apart = ((others.q - seeds[row]) ** 2).sum(axis=1)
                    best = np.where(usable, apart, np.inf).argmin()
                    for field, values in zip((q, converged, *errors), others, strict=True):
                        field[row] = values[best]
                    break
        if found.q.ndim > 1:
            return IKResult(q, converged, *errors)
        return IKResult(q[0], converged.item(), *(x.item() for x in errors))

    def solutions(
        self, target: ArrayLike, seed: ArrayLike | None, tolerance: float, count: int
    ) -> Array:
        start = self._middle if seed is None else as_floats(seed, "seed")
        if as_floats(target, "target").shape not in ((4, 4), (3,)) or start.ndim != 1:
            raise ArgumentError("ik_solutions takes one 4x4 pose or 3-vector, and one seed")
        starts = _STARTS_PER_SOLUTION * max(8, _count(count, "count", _MOST_SOLUTIONS))
        found = self._from_starts(target, start, tolerance, MAX_STEPS, range(starts))
        candidates = found.q[found.converged]
        candidates = candidates[np.argsort(((candidates - start) ** 2).sum(axis=1), kind="stable")]
        model = self._compiled.model
        bodies = [(model.bodies[i], model.q_indices[i][0]) for i in model.independent]
        angles = [at for body, at in bodies if body.joint.periodic]
        chosen: list[Array] = []
        while len(candidates) and len(chosen) < count:
            chosen.append(candidates[0])
            apart = candidates - candidates[0]
            apart[:, angles] = (apart[:, angles] + np.pi) % (2 * np.pi) - np.pi
            candidates = candidates[(np.abs(apart) > _DISTINCT).any(axis=1)]
        return np.array(chosen).reshape(len(chosen), model.nq)

    def _from_starts(
        self, target: ArrayLike, seed: Array, tolerance: float, max_steps: int, attempts: range
    ) -> IKResult:
        """A row for each attempt."""
        options = np.tile(_options.__wrapped__(tolerance, False, max_steps), (len(attempts), 1))
        options[:, 2] = options[:, 3] = attempts
        return self._run(target, seed, options)

    def _run(self, target: ArrayLike, seed: ArrayLike, options: Array) -> IKResult:
        entries = target if type(target) is np.ndarray else as_floats(target, "target")
        full_pose = entries.shape[-2:] == (4, 4)
        if not full_pose and entries.shape[-1:] != (3,):
            raise ArgumentError(f"target must be a 4x4 pose or a 3-vector, not {entries.shape}")
        search = self._searches.get(full_pose) or self._build(full_pose)
        q, report = search(entries, seed, options)
        if self._quaternions:
            require_rotations(seed, self._quaternions)
        if q.ndim == 1:
            converged, position_error, rotation_error, defect = report.tolist()
        else:
            converged, position_error, rotation_error, defects = report.T.copy()
            defect = defects.max(initial=0.0)
        if defect > _POSE_SLACK**2:
            raise ArgumentError(
                "target is not a pose: its upper left 3x3 must be a rotation, and its last row "
                "0, 0, 0, 1"
            )
        return IKResult(q, converged > 0, position_error, rotation_error)

    def _build(self, full_pose: bool) -> Callable[..., tuple[Array, Array]]:
        self._searches[full_pose] = self._compiled.bind(
            _recipe, self._link, self._joints, full_pose, settings=self._bounds
        )
        return self._searches[full_pose]
