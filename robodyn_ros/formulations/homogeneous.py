"""The 4x4 matrices on which the Lagrangian formulations are written."""

from collections.abc import Sequence

import numpy as np

from ..model import Body
from ..scalar import Scalar, dot
from ..spatial import Inertia, Matrix, Transform, Vector
from .blocks import Block, block


def matrix_of(X: Transform) -> Block:
    return block(X.homogeneous()).reshape(4, 4)


def generator(angular: Vector, linear: Vector) -> Block:
    """The rate of a matrix that moves in its own frame, at the identity."""
    rows = [[*row, x] for row, x in zip(Matrix.skew(angular), linear, strict=True)]
    return block([*rows, [0.0] * 4])


def joint_generator(body: Body) -> Block:
    """Q, such that the derivative of the body's matrix A by its position is A Q."""
    (axis,) = body.joint.subspace
    return generator(axis.angular, axis.linear)


def pseudo_inertia(I: Inertia) -> Block:
    """The integral of r r' dm, for r = (x, y, z, 1)."""
    half_trace = 0.5 * (I.rotational.x.x + I.rotational.y.y + I.rotational.z.z)
    second = Matrix.diagonal(half_trace) - I.rotational
    return block(
        [*([*row, x] for row, x in zip(second, I.moment, strict=True)), [*I.moment, I.mass]]
    )


def scaled(A: Block, factor: Scalar) -> Block:
    return A * block([factor])


def trace_of(A: Block, B: Block) -> Scalar:
    """Of A B."""
    return dot(A.ravel(), B.T.ravel())


def world_motion(gravity: Vector) -> tuple[Block, Block, Block]:
    """Its matrix and two derivatives. It accelerates upward, which stands for gravity."""
    return matrix_of(Transform()), block(np.zeros((4, 4)).tolist()), generator(Vector(), -gravity)


def carried(outer: Sequence[Block], inner: Sequence[Block]) -> tuple[Block, Block, Block]:
    """The product of two matrices with two derivatives, from those of each."""
    (W, dW, ddW), (A, dA, ddA) = outer, inner
    return W @ A, dW @ A + W @ dA, ddW @ A + 2.0 * (dW @ dA) + W @ ddA


def joint_motion(body: Body, q: Scalar, v: Scalar, a: Scalar) -> tuple[Block, Block, Block]:
    A, Q = matrix_of(body.transform([q])), joint_generator(body)
    return A, A @ scaled(Q, v), A @ (scaled(Q, a) + scaled(Q @ Q, v * v))
