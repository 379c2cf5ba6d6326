"""Forward dynamics with closed loops: a spanning tree, and the forces that close it (chapter 8).

    M a + bias = tau + K' λ,    K a = k,    so    K M⁻¹ K' λ = k - K a_tree

Redundant constraints make that matrix singular. They leave `a` unique, and get the shortest λ.
"""

from typing import NamedTuple

from ..kinematics.loops import closure_accelerations, closure_jacobian, closure_wrenches
from ..model import Model
from ..scalar import Scalar, Scalars, dot
from ..spatial import Force
from ..spatial.factorisation import Factorisation, Semidefinite
from .crba import crba
from .external import Wrenches
from .rnea import rnea


class Constrained(NamedTuple):
    a: list[Scalar]
    wrenches: list[Force]  # of each closure on its first link, at that origin in world axes
    torque: list[Scalar]  # K' λ


def constrained_dynamics(
    model: Model, q: Scalars, v: Scalars, tau: Scalars, wrenches: Wrenches = ()
) -> Constrained:
    M, K = Factorisation(crba(model, q)), closure_jacobian(model, q)
    bias = rnea(model, q, v, [0.0] * model.nv, wrenches)
    free = M.solve([t - b for t, b in zip(tau, bias, strict=True)])
    responses = [M.solve(row) for row in K]
    solver = Semidefinite([[dot(row, response) for response in responses] for row in K])
    multipliers = solver.solve([-x for x in closure_accelerations(model, q, v, free)])
    a = [x + dot(multipliers, [each[k] for each in responses]) for k, x in enumerate(free)]
    rest = iter(multipliers)
    forces = [
        sum((unit * next(rest) for unit in closure_wrenches(model, q, closure)), Force())
        for closure in model.closures
    ]
    return Constrained(a, forces, [dot(multipliers, [row[k] for row in K]) for k in range(len(a))])
