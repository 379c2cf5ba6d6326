"""A serial chain with links that bend, by assumed modes (Book 1984).

A point of a link lies at Σj d[j] r[j], where r[0] is its place at rest, d[0] is 1, and the others
are mode shapes and their amplitudes. The tip's matrix E is linear in them too. So the deflections
must be small: the chain has no foreshortening, and no stiffening by tension.

The coordinates are the joints' positions, and then the amplitudes, link by link.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..model import Model
from ..scalar import Scalar, Scalars
from ..spatial import Transform, Vector
from .blocks import Block, block, diagonal
from .homogeneous import (
    carried,
    generator,
    joint_generator,
    joint_motion,
    matrix_of,
    pseudo_inertia,
    scaled,
    trace_of,
    world_motion,
)


class Bending(NamedTuple):
    """Of one body, in its frame."""

    C: Sequence[Sequence[Block]]  # the integrals of r[j] r[k]' dm
    tips: Sequence[Block]  # E = 1 + Σ d[k] tips[k], for what the tip carries
    stiffness: Scalars
    damping: Scalars


def cantilever(
    frame: Transform,
    J: Block,
    length: float,
    rigidities: Sequence[float],
    modes: int,
    damping_ratio: float,
    tip_mass: float,
) -> Bending:
    """A uniform beam along x of `frame`, with the mass and cross-section of the pseudo-inertia J in
    that frame. It bends along y and along z, in the modes of a clamped Euler-Bernoulli beam that
    are 1 at the tip."""
    nodes, weights = np.polynomial.legendre.leggauss(64)
    s, dm = np.append(0.5 * (nodes + 1), 1.0), np.append(0.5 * weights * J[3, 3], tip_mass)
    T, x = matrix_of(frame).astype(float), Vector(x=1.0)
    tip = matrix_of(frame @ Transform(translation=x * length)).astype(float)
    r, tips, stiffness, damping = [np.array([length * s, 0 * s, 0 * s, 0 * s + 1])], [], [], []
    for axis, rigidity in zip((Vector(y=1.0), Vector(z=1.0)), rigidities, strict=True):
        for b in map(_root, range(modes)):
            ratio = (np.cosh(b) + np.cos(b)) / (np.sinh(b) + np.sin(b))
            shape = np.cosh(b * s) - np.cos(b * s) - ratio * (np.sinh(b * s) - np.sin(b * s))
            slope = b / length * (np.sinh(b) + np.sin(b) - ratio * (np.cosh(b) - np.cos(b)))
            r.append(np.outer(np.array([*axis, 0.0]), shape / shape[-1]))
            tips.append(
                tip @ generator(x.cross(axis) * (slope / shape[-1]), axis) @ np.linalg.inv(tip)
            )
            stiffness.append(rigidity * b**4 / (4 * length**3))  # a quarter is the mean of shape²
            damping.append(2 * damping_ratio * np.sqrt(stiffness[-1] * (J[3, 3] / 4 + tip_mass)))
    C = [[(a * dm) @ b.T for b in r] for a in r]
    C[0][0][1:3, 1:3] += J[1:3, 1:3]
    return Bending(
        [[block((T @ c @ T.T).tolist()) for c in row] for row in C], tips, stiffness, damping
    )


def _root(k: int) -> float:
    """Of cos b cosh b = -1, by Newton's method."""
    b = (k + 0.5) * np.pi
    for _ in range(20):
        b += (np.cos(b) + 1 / np.cosh(b)) / (np.sin(b) + np.tanh(b) / np.cosh(b))
    return float(b)


class _Link(NamedTuple):
    bending: Bending
    amplitudes: Sequence[tuple[Scalar, Scalar, Scalar]]  # with two derivatives, and d[0] first
    A: Block
    W: Sequence[Block]  # with two derivatives
    E: Block
    points: Sequence[Sequence[Block]]  # W d[j], with two derivatives


def _outward(
    model: Model, beams: Mapping[int, Bending], q: Scalars, v: Scalars, a: Scalars
) -> Iterator[_Link]:
    tip, modal = world_motion(model.gravity), iter([*zip(q, v, a, strict=True)][model.nv :])
    one = diagonal([1.0] * 4)
    for i, body in enumerate(model.bodies):
        bending = beams.get(i) or Bending([[pseudo_inertia(body.inertia)]], [], [], [])
        d = [(1.0, 0.0, 0.0), *(next(modal) for _ in bending.tips)]
        joint = joint_motion(body, q[i], v[i], a[i])
        W, shapes = carried(tip, joint), [one, *bending.tips]
        E = [sum(map(scaled, shapes, rates)) for rates in zip(*d, strict=True)]
        points = [carried(W, [scaled(one, x) for x in rates]) for rates in d]
        yield _Link(bending, d, joint[0], W, E[0], points)
        tip = carried(W, E)


def flexible_inverse(
    model: Model, beams: Mapping[int, Bending], q: Scalars, v: Scalars, a: Scalars
) -> list[Scalar]:
    """The joints' torques, and the force on each mode, without its stiffness and damping."""
    beyond, tau, modal = diagonal([0.0] * 4), [], list[Scalar]()
    for i, link in reversed(list(enumerate(_outward(model, beams, q, v, a)))):
        F = [
            sum(C @ point[2].T for C, point in zip(row, link.points, strict=True))
            for row in link.bending.C
        ]
        pairs = zip(F[1:], link.bending.tips, strict=True)
        modal[:0] = [trace_of(link.W[0], force + tip @ beyond) for force, tip in pairs]
        D = sum(map(scaled, F, (d for d, _, _ in link.amplitudes))) + link.E @ beyond
        torque = trace_of(link.W[0] @ joint_generator(model.bodies[i]), D)
        tau.append(torque + model.armature[i] * a[i])
        beyond = link.A @ D
    return tau[::-1] + modal


def elastic_force(beams: Mapping[int, Bending], q: Scalars, v: Scalars) -> list[Scalar]:
    """For each coordinate."""
    modes = [kd for i in sorted(beams) for kd in zip(*beams[i][2:], strict=True)]
    modes = [(0.0, 0.0)] * (len(q) - len(modes)) + modes
    return [k * x + d * rate for (k, d), x, rate in zip(modes, q, v, strict=True)]


def flexible_energy(model: Model, beams: Mapping[int, Bending], q: Scalars, v: Scalars) -> Scalar:
    """Kinetic, potential and elastic."""
    rest, down = [0.0] * len(q), block([*model.gravity, 0.0])
    twice = block(q) @ block(elastic_force(beams, q, rest))
    for i, link in enumerate(_outward(model, beams, q, v, rest)):
        twice += model.armature[i] * v[i] * v[i]
        for row, (position, rate, _) in zip(link.bending.C, link.points, strict=True):
            twice -= 2.0 * (down @ position @ row[0][:, 3])
            for C, other in zip(row, link.points, strict=True):
                twice += trace_of(rate @ C, other[1].T)
    energy: Scalar = 0.5 * twice
    return energy


def flexible_point(
    model: Model, beams: Mapping[int, Bending], q: Scalars, body: int, point: Vector
) -> list[Scalar]:
    """Where a point is that the tip of a body carries."""
    link = [*_outward(model, beams, q, [0.0] * len(q), [0.0] * len(q))][body]
    return [*(link.W[0] @ (link.E @ block([*point, 1.0])))[:3]]
