"""The mass matrix by the composite-rigid-body algorithm (table 6.2), in O(N depth)."""

from ..kinematics.forward import joint_transforms
from ..model import WORLD, Model
from ..scalar import Scalar, Scalars


def crba(model: Model, q: Scalars) -> list[list[Scalar]]:
    """M(q), with both triangles filled."""
    bodies = model.bodies
    X = joint_transforms(model, q)
    M: list[list[Scalar]] = [[0.0] * model.nv for _ in range(model.nv)]

    # Inward: the inertia of each subtree, taken as one rigid body.
    composite = [body.inertia for body in bodies]
    for i, body in reversed(list(enumerate(bodies))):
        if body.parent != WORLD:
            composite[body.parent] = composite[body.parent] + X[i].inertia(composite[i])

    # The force that accelerates a subtree about its own joint loads every joint above it.
    for i, body in enumerate(bodies):
        for row, axis in zip(model.v_indices[i], body.joint.subspace, strict=True):
            F = composite[i] @ axis * model.ratio(i)
            for j in model.lineage(i):
                for column, load in zip(model.v_indices[j], bodies[j].joint.effort(F), strict=True):
                    M[row][column] = M[row][column] + load * model.ratio(j)
                    if j != i:
                        M[column][row] = M[column][row] + load * model.ratio(j)
                F = X[j].force(F)

    for k, rotor in enumerate(model.armature):
        M[k][k] = M[k][k] + rotor
    return [[M[max(r, c)][min(r, c)] for c in range(model.nv)] for r in range(model.nv)]
