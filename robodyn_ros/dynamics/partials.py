"""Whole matrices of derivatives of the dynamics, in O(N depth) (Singh, Russell and Wensing 2022).

All is in one frame: that which the first moving body of each tree has at this instant.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ..kinematics.forward import joint_transforms
from ..model import WORLD, Model
from ..scalar import Scalar, Scalars
from ..spatial import Force, Inertia, Matrix, Motion, Transform, Vector
from ..spatial.factorisation import Factorisation
from .crba import crba
from .external import Wrenches
from .forward import by_mass_matrix

Rows: TypeAlias = list[list[Scalar]]


class _Axis(NamedTuple):
    """A unit change of coordinate `k` changes the motion of all beyond it, as seen from there."""

    k: int
    s: Motion  # its velocity, for a change of v
    ds: Motion  # its velocity, for a change of q
    dds: Motion  # its acceleration, for a change of q
    drift: Motion  # its acceleration, for a change of v


@dataclass(frozen=True)
class _Load:
    """Of a body or a subtree. A change m of its velocity changes its force by B m, where
    B m = (2 m.angular x momentum, gyration m.angular)."""

    inertia: Inertia = Inertia()
    force: Force = Force()
    momentum: Vector = Vector()
    gyration: Matrix = Matrix()

    @staticmethod
    def of(I: Inertia, V: Motion, A: Motion) -> _Load:
        h = I @ V
        force = I @ A + V.cross_force(h)
        half = Matrix.skew(V.angular) @ I.rotational - Matrix.skew(V.linear) @ Matrix.skew(I.moment)
        return _Load(I, force, h.linear, half + half.T - Matrix.skew(h.angular))

    def __add__(self, other: _Load) -> _Load:
        return _Load(
            self.inertia + other.inertia,
            self.force + other.force,
            self.momentum + other.momentum,
            self.gyration + other.gyration,
        )

    def change(self, velocity: Motion, acceleration: Motion) -> Force:
        w = velocity.angular
        return self.inertia @ acceleration + Force(w.cross(self.momentum * 2.0), self.gyration @ w)


def inverse_dynamics_partials(
    model: Model, q: Scalars, v: Scalars, a: Scalars, wrenches: Wrenches = ()
) -> list[Rows]:
    """Of tau, with respect to q, v and a. The wrenches keep their direction in the world."""
    X, count = joint_transforms(model, q), len(model.bodies)

    # Outward: the axes, and each body's own load.
    poses, V, A = [Transform()] * count, [Motion()] * (count + 1), [Motion()] * count
    axes: list[list[_Axis]] = []
    loads = [_Load()] * (count + 1)
    for i, body in enumerate(model.bodies):
        V_above = V[body.parent]
        if body.parent == WORLD:
            A_above = Motion(X[i].inverse_direction(-model.gravity))
        else:
            poses[i], A_above = poses[body.parent] @ X[i], A[body.parent]
        units = (poses[i].motion(s) * model.ratio(i) for s in body.joint.subspace)
        S = dict(zip(model.v_indices[i], units, strict=True))
        V[i], A[i] = sum((s * v[k] for k, s in S.items()), V_above), A_above
        axes.append([])
        for k, s in S.items():
            ds = V_above.cross(s)
            rate = V[i].cross(s) if len(S) > 1 else ds
            axes[i].append(_Axis(k, s, ds, A_above.cross(s) + V_above.cross(ds), ds + rate))
            A[i] = A[i] + s * a[k] + ds * v[k]
        loads[i] = _Load.of(poses[i].inertia(body.inertia), V[i], A[i])

    # Inward: each subtree's load, against its own axes and those above it.
    matrices: list[Rows] = [[[0.0] * model.nv for _ in range(model.nv)] for _ in range(3)]
    by_q, by_v, M = matrices
    for i, body in reversed(list(enumerate(model.bodies))):
        load = loads[i]
        loads[body.parent] = loads[body.parent] + load
        for k, s, ds, dds, drift in axes[i]:
            felt = load.inertia @ s
            turned = load.gyration.T @ s.angular + (load.momentum * 2.0).cross(s.linear)
            for_q, for_v = load.change(ds, dds) + s.cross_force(load.force), load.change(s, drift)
            for j in model.lineage(i):
                for other in axes[j]:
                    by_q[k][other.k] += other.dds.dot(felt) + other.ds.angular.dot(turned)
                    by_v[k][other.k] += other.drift.dot(felt) + other.s.angular.dot(turned)
                    M[k][other.k] += other.s.dot(felt)
                    if j != i:
                        M[other.k][k] += other.s.dot(felt)
                        by_q[other.k][k] += other.s.dot(for_q)
                        by_v[other.k][k] += other.s.dot(for_v)
    for k, rotor in enumerate(model.armature):
        M[k][k] += rotor
        for column in range(k):  # so that rounding leaves it symmetric
            M[column][k] = M[k][column]

    # A wrench keeps its direction, while the link's Jacobian turns and stretches.
    for link, wrench in wrenches:
        if lineage := [*model.lineage(link.body)]:
            here = Transform(X[lineage[-1]].rotation.T).force(wrench)
            point = Transform(translation=poses[link.body].point(link.placement.translation))
            J = [(i, axis.k, point.inverse_motion(axis.s)) for i in lineage for axis in axes[i]]
            for j, column, above in J:
                spun = Force(here.linear.cross(above.angular), here.angular.cross(above.angular))
                for i, row, below in J:
                    if i >= j:
                        by_q[row][column] -= below.dot(spun)
                    if i > j:
                        by_q[column][row] -= below.linear.dot(spun.linear)
    return matrices


def forward_dynamics_partials(
    model: Model, q: Scalars, v: Scalars, tau: Scalars, wrenches: Wrenches = ()
) -> list[Rows]:
    """Of a, with respect to q, v and tau: M da = dtau - d(rnea) at fixed a."""
    a = by_mass_matrix(model, q, v, tau, wrenches)
    solve, each = Factorisation(crba(model, q)).solve, range(model.nv)
    by_state = (
        [[*row] for row in zip(*(solve([-row[k] for row in rows]) for k in each), strict=True)]
        for rows in inverse_dynamics_partials(model, q, v, a, wrenches)[:2]
    )
    inverse = [solve([float(i == k) for i in each]) for k in each]
    return [*by_state, [[inverse[max(r, c)][min(r, c)] for c in each] for r in each]]
