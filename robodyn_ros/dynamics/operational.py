"""Dynamics as a link feels them (Khatib 1987): Λ x'' + bias = F, at its origin in world axes."""

from collections.abc import Sequence

from ..kinematics.forward import body_poses, joint_transforms, link_jacobian
from ..model import WORLD, Link, Model
from ..scalar import Scalar, Scalars, dot
from ..spatial import Force, Transform
from ..spatial.factorisation import Factorisation, reciprocal_pivot
from .crba import crba

UNIT_FORCES = [Force.of([float(i == j) for j in range(6)]) for i in range(6)]


def mobility(
    model: Model, q: Scalars, link: Link, free: Sequence[int] | None = None
) -> list[list[Scalar]]:
    """J M⁻¹ J', which is Λ⁻¹, in O(N). Entries of v that are not `free` are held still.

    Six unit forces on the link go inward through the articulated bodies. The share u that an axis
    of articulated inertia D takes adds u u' / D (Kreutz-Delgado, Jain and Rodriguez 1992).
    """
    free = range(model.nv) if free is None else free
    if any(body.mimic and model.v_indices[i][0] in free for i, body in enumerate(model.bodies)):
        return _coupled_mobility(model, q, link, free)
    X, lineage = joint_transforms(model, q), set(model.lineage(link.body))
    to_body = Transform(body_poses(model, q)[link.body].rotation.T, link.placement.translation)
    forces = [to_body.force(unit) for unit in UNIT_FORCES]
    I, armature = [body.inertia.articulated() for body in model.bodies], model.armature
    total: list[list[Scalar]] = [[0.0] * 6 for _ in range(6)]
    for i, body in reversed(list(enumerate(model.bodies))):
        for k, s in reversed(list(zip(model.v_indices[i], body.joint.subspace, strict=True))):
            if k not in free:
                continue
            U = I[i] @ s
            inverse = reciprocal_pivot(s.dot(U) + armature[k], k)
            I[i] = I[i].minus_outer(U, U * inverse)
            if i in lineage:
                u = [s.dot(force) for force in forces]
                forces = [force - U * (x * inverse) for force, x in zip(forces, u, strict=True)]
                total = [[total[r][c] + u[r] * u[c] * inverse for c in range(6)] for r in range(6)]
        if body.parent != WORLD:
            I[body.parent] = I[body.parent] + X[i].articulated_inertia(I[i])
        if i in lineage:
            forces = [X[i].force(force) for force in forces]
    return total


def _coupled_mobility(
    model: Model, q: Scalars, link: Link, free: Sequence[int]
) -> list[list[Scalar]]:
    """A mimic joint couples branches of the tree, which the recursion cannot follow."""
    M, J = crba(model, q), link_jacobian(model, q, link)
    factors = Factorisation([[M[r][c] for c in free] for r in free])
    rows = list(zip(*(J[k] for k in free), strict=True))
    return [[dot(solved, row) for row in rows] for solved in map(factors.solve, rows)]
