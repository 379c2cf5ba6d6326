"""Forward dynamics of any model."""

import math
from dataclasses import replace

from ..errors import ModelError
from ..model import Model, configuration
from ..scalar import Scalar, Scalars
from ..spatial.factorisation import Factorisation, Singular
from .aba import aba
from .crba import crba
from .external import Wrenches
from .loops import constrained_dynamics
from .rnea import rnea


def forward_dynamics(
    model: Model, q: Scalars, v: Scalars, tau: Scalars, wrenches: Wrenches = ()
) -> list[Scalar]:
    """The `a` for which `rnea` gives `tau`, with the forces of any closed loops."""
    if model.closures:
        return constrained_dynamics(model, q, v, tau, wrenches).a
    # A mimic joint couples branches of the tree, which the recursion of ABA cannot follow.
    algorithm = aba if len(model.independent) == len(model.bodies) else by_mass_matrix
    return algorithm(model, q, v, tau, wrenches)


def by_mass_matrix(
    model: Model, q: Scalars, v: Scalars, tau: Scalars, wrenches: Wrenches = ()
) -> list[Scalar]:
    """By CRBA, and a factorisation that keeps the zeros of the tree's branches."""
    bias = rnea(model, q, v, [0.0] * model.nv, wrenches)
    return Factorisation(crba(model, q)).solve([t - b for t, b in zip(tau, bias, strict=True)])


def require_mass(model: Model) -> None:
    """Refuse a model in which a joint moves no inertia, since its acceleration is undefined."""
    zero = [0.0] * model.nv
    # Away from the neutral pose, where axes often line up by design.
    offset = [0.3 + 0.2 * math.sin(k) for k in range(model.nv)]
    q = configuration.integrate(model, configuration.neutral(model), offset)
    try:
        forward_dynamics(replace(model, closures=()), q, zero, zero)
    except Singular as singular:
        name = model.owners[singular.index].name
        raise ModelError(
            f"{f'joint {name!r}' if name else 'the floating base'} moves no mass of its own, so "
            "forward dynamics is undefined. Give its links an <inertial>, give it armature, "
            "or lock it."
        ) from None
