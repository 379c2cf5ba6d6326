"""Closed loops on arrays: assembly, their forces, and the torques of the joints that drive them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..dynamics import rnea
from ..dynamics.driven import passive_flags
from ..dynamics.loops import constrained_dynamics
from ..errors import ArgumentError, ModelError
from ..kinematics.loops import CLOSED, Projection, assembled, closure_accelerations, closure_gaps
from ..model import Model
from ..scalar import Scalars, dot
from .compiled import CompiledModel
from .kernels import Recipe
from .recipes import state_shapes

_BALANCED = 1e-6  # of the torques: what may be left on a joint without a motor


def gaps(model: Model) -> Recipe:
    return Recipe(lambda m, q: [closure_gaps(m, q)], state_shapes(model), [(len(model.closures),)])


def assembly(model: Model) -> Recipe:
    def closed(m: Model, q: Scalars, v: Scalars, free: Scalars) -> list[Scalars]:
        q = assembled(m, q, free)
        return [q, Projection(m, q, free).velocity(v), closure_gaps(m, q)]

    results = [(model.nq,), (model.nv,), (len(model.closures),)]
    return Recipe(closed, state_shapes(model, "v", "free"), results, lockstep=False)


def forces(model: Model) -> Recipe:
    def solved(m: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalars]:
        a, wrenches, _ = constrained_dynamics(m, q, v, tau)
        return [a, [x for wrench in wrenches for x in wrench]]

    return Recipe(solved, state_shapes(model, "v", "tau"), [(model.nv,), (len(model.closures), 6)])


def _actuation(model: Model) -> Recipe:
    def torques(m: Model, q: Scalars, v: Scalars, a: Scalars, free: Scalars) -> list[Scalars]:
        loops = Projection(m, q, free)
        v = loops.velocity(v)
        a = loops.acceleration(v, a)
        tau, torn = rnea(m, q, v, a), closure_accelerations(m, q, v, a)
        return [loops.torque(tau), [dot(tau, tau), dot(torn, torn) / (1.0 + dot(a, a))]]

    return Recipe(torques, state_shapes(model, "v", "a", "free"), [(model.nv,), (2,)])


def require_loops(model: Model) -> None:
    if not model.closures:
        raise ModelError("this robot has no closed loops; see with_closure")


def assemble(
    compiled: CompiledModel, q: ArrayLike, v: ArrayLike, free: ArrayLike
) -> tuple[Array, Array]:
    closed, moving, left = compiled.function(assembly)(q, v, free)
    if not (left < CLOSED).all():
        worst = np.atleast_2d(left).max(axis=0)
        name = compiled.model.closures[int(worst.argmax())].name
        raise ModelError(f"the loop {name!r} cannot be closed from here: {worst.max():.2g} is left")
    return closed, moving


def joints_named(model: Model, names: Sequence[str]) -> list[int]:
    if isinstance(names, str) or len(set(names)) < len(names):
        raise ArgumentError(f"expected a list of different joints, not {names!r}")
    return [*map(model.joint, names)]


def actuation(
    compiled: CompiledModel, q: ArrayLike, v: ArrayLike, a: ArrayLike, names: Sequence[str]
) -> Array:
    model = compiled.model
    joints = joints_named(model, names)
    own = [k for i in joints for k in model.v_indices[i]]
    tau, report = compiled.function(_actuation)(q, v, a, passive_flags(model, joints))
    square, torn = np.moveaxis(report, -1, 0)
    if (torn > _BALANCED**2).any():
        raise ModelError("this motion of the actuated joints would tear the loops open")
    left = np.abs(tau) / (1e-9 + np.sqrt(square)[..., None])
    left[..., own] = 0.0
    if (left > _BALANCED).any():
        name = model.owners[int(np.atleast_2d(left).max(axis=0).argmax())].name
        raise ModelError(
            f"joint {name!r} would need a torque too: the actuated joints are too few, or the "
            "mechanism is singular here"
        )
    chosen: Array = tau[..., own]
    return chosen
