"""Inverse kinematics for several frames, on arrays: the whole search is one kernel."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import islice
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, Shape, as_floats
from ..codegen.arguments import conform, require_finite
from ..errors import ArgumentError, ModelError, unknown_name
from ..kinematics import whole_body
from ..kinematics.inverse import Search, Target
from ..kinematics.loops import CLOSED, closure_gaps
from ..model import Model, configuration
from ..scalar import Scalars, less, maximum
from .compiled import CompiledModel
from .ik import IKResult, _options
from .kernels import Recipe, quaternion_starts, require_rotations
from .poses import POINT, form_of, no_pose, read_pose
from .values import joined

Forms: TypeAlias = tuple[tuple[str, Shape], ...]  # each frame, and the shape of its target
_LONGEST_CHAIN = 100  # joints. The code grows as their cube, and then takes 15 s to build.


def _size(form: Shape) -> int:
    """Of the error."""
    return 3 if form == POINT else 6


def _recipe(model: Model, forms: Forms, has_posture: bool) -> Recipe:
    nq = model.nq

    def search(
        m: Model,
        bounds: Scalars,
        targets: Scalars,
        weights: Scalars,
        seed: Scalars,
        posture: Scalars,
        options: Scalars,
    ) -> list[Scalars]:
        entries, scale = iter(targets), 1.0 / reduce(maximum, weights)
        shares, tasks, faults = (weight * scale for weight in weights), [], []
        for name, form in forms:
            X, faulty = read_pose([*islice(entries, math.prod(form))])
            target = Target(X.translation, None if form == POINT else X.rotation)
            tasks.append(whole_body.Task(m.link(name), target, [*islice(shares, _size(form))]))
            faults.append(faulty)
        joints = whole_body.moving_joints(m, [task.link for task in tasks])
        limits = Search(joints, bounds[:nq], bounds[nq:], *options)
        q = whole_body.solve(m, tasks, seed, posture if has_posture else None, limits)
        errors = whole_body.largest_errors(m, q, tasks)
        closed = less(sum(closure_gaps(m, q)), CLOSED)
        return [q, [closed * less(maximum(*errors), limits.tolerance), *errors, *faults]]

    arguments = {
        "targets": (sum(math.prod(form) for _, form in forms),),
        "weights": (sum(_size(form) for _, form in forms),),
        "seed": (nq,),
        "posture": (nq,),
        "options": (4,),
    }
    return Recipe(search, arguments, [(nq,), (3 + len(forms),)], settings=2 * nq, lockstep=False)


def _weights(weights: Mapping[str, ArrayLike], forms: Forms) -> Array:
    if not isinstance(weights, Mapping):
        raise ArgumentError(f"weights must map the names of frames to numbers, not {weights!r:.60}")
    for name in weights.keys() - dict(forms).keys():
        raise ArgumentError(f"weights: {unknown_name('target', name, dict(forms))}")
    shapes = {f"weights[{name!r}]": (_size(form),) for name, form in forms}
    given = [
        as_floats(weights.get(name, 1.0), at) for (name, _), at in zip(forms, shapes, strict=True)
    ]
    pairs = zip(given, shapes.values(), strict=True)
    found = joined(shapes, [x if x.ndim else np.full(shape, x) for x, shape in pairs])
    if (found < 0).any():
        raise ArgumentError(f"a weight must not be negative, and one is {found.min():g}")
    if not found.any(axis=-1).all():
        raise ArgumentError("all weights are zero, so there is no target")
    return found


class WholeBodySolver:
    def __init__(self, compiled: CompiledModel) -> None:
        self._compiled, model = compiled, compiled.model
        lower, upper = configuration.position_limits(model)
        self._bounds, self._quaternions = [*lower, *upper], quaternion_starts(model)
        ranges = zip(lower, upper, configuration.neutral(model), strict=True)
        self._middle = np.array([0.5 * (a + b) if b - a < math.inf else x for a, b, x in ranges])
        self._searches: dict[tuple[Forms, bool], Callable[..., tuple[Array, Array]]] = {}

    def solve(
        self,
        targets: Mapping[str, ArrayLike],
        seed: ArrayLike | None,
        posture: ArrayLike | None,
        weights: Mapping[str, ArrayLike] | None,
        options: tuple[float, bool, int],
    ) -> IKResult:
        if not isinstance(targets, Mapping) or not targets:
            raise ArgumentError("targets must map the names of frames to poses or positions")
        # In one order, so that each set of frames needs one kernel.
        labels = {name: f"targets[{name!r}]" for name in sorted(targets, key=str)}
        poses = [as_floats(targets[name], label) for name, label in labels.items()]
        pairs = zip(labels.values(), poses, strict=True)
        shapes = {label: form_of(pose, label, point=True) for label, pose in pairs}
        forms = tuple(zip(labels, shapes.values(), strict=True))
        search = self._searches.get(key := (forms, posture is not None)) or self._build(*key)
        if posture is not None:  # checked by its own name, since it may stand for the seed
            given = conform(shape := {"posture": self._middle.shape}, [posture])[0]
            require_finite(shape, given)
        if seed is None:
            seed = self._middle if posture is None else posture
        posture = seed if posture is None else posture
        q, report = search(
            joined(shapes, poses),
            np.ones(sum(map(_size, shapes.values())))
            if weights is None
            else _weights(weights, forms),
            seed,
            posture,
            _options.__wrapped__(*options),
        )
        require_rotations(seed, self._quaternions)
        require_rotations(posture, self._quaternions)
        converged, position, rotation, *faults = report.tolist() if q.ndim == 1 else report.T.copy()
        for label, faulty in zip(shapes, faults, strict=True):
            if faulty if q.ndim == 1 else faulty.any():
                raise no_pose(label)
        return IKResult(q, converged > 0, position, rotation)

    def _build(self, forms: Forms, has_posture: bool) -> Callable[..., tuple[Array, Array]]:
        model = self._compiled.model
        chains = {name: whole_body.moving_joints(model, [model.link(name)]) for name, _ in forms}
        if not any(chains.values()):
            raise ArgumentError(f"no joint moves {', '.join(map(repr, chains))}")
        for name, chain in chains.items():
            if len(chain) > _LONGEST_CHAIN:
                raise ModelError(
                    f"{len(chain)} joints move {name!r} or lie on loops, and robot.ik takes "
                    f"at most {_LONGEST_CHAIN}; lock some, or use the frame's own ik"
                )
        search = self._compiled.bind(_recipe, forms, has_posture, settings=self._bounds)
        return self._searches.setdefault((forms, has_posture), search)
