"""Lagrange's equations as Uicker (1965) and Kahn (1969) wrote them out, in O(N⁴).

With W[p] the matrix of body p, J[p] its pseudo-inertia, and U the derivatives of W by the joints:

    M[i][j] = Σp tr(U[p, j] J[p] U[p, i]')        C[i][j] = Σp Σk tr(U[p, j, k] J[p] U[p, i]') v[k]
"""

from itertools import product

from ..model import WORLD, Model
from ..scalar import Scalar, Scalars
from .blocks import Block, block, diagonal, solve
from .homogeneous import joint_generator, matrix_of, pseudo_inertia, trace_of


def lagrangian_terms(model: Model, q: Scalars, v: Scalars) -> tuple[Block, Block, Block]:
    """M, C and g. Each joint has one coordinate."""
    n, down = model.nv, block([*model.gravity, 0.0])
    M, C, g = diagonal(model.armature), diagonal([0.0] * n), block([0.0] * n)
    # For each body: W by (), its first derivatives by (j,), and its second by (j, k) with j <= k.
    U: dict[int, dict[tuple[int, ...], Block]] = {WORLD: {(): diagonal([1.0] * 4)}}
    for p, body in enumerate(model.bodies):
        A, Q = matrix_of(body.transform([q[p]])), joint_generator(body)
        U[p] = {by: W @ A for by, W in U[body.parent].items()}
        for order in 0, 1:
            U[p] |= {(*by, p): W @ Q for by, W in U[p].items() if len(by) == order}

        J, joints = pseudo_inertia(body.inertia), list(model.lineage(p))
        for i in joints:
            weighted = J @ U[p][i,].T
            g[i] -= down @ weighted[3]
            for j in joints:
                M[i, j] += trace_of(U[p][j,], weighted)
            for j, k in product(joints, repeat=2):
                C[i, j] += trace_of(U[p][min(j, k), max(j, k)], weighted) * v[k]
    return M, C, g


def lagrangian_inverse(model: Model, q: Scalars, v: Scalars, a: Scalars) -> list[Scalar]:
    M, C, g = lagrangian_terms(model, q, v)
    return [*M @ block(a) + C @ block(v) + g]


def lagrangian_forward(model: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalar]:
    M, C, g = lagrangian_terms(model, q, v)
    return [*solve(M, block(tau) - C @ block(v) - g)]
