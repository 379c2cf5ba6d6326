"""A robot in terms of its driven joints. Those of closed loops follow, and the rest stand still."""

from collections.abc import Sequence

from ..kinematics.forward import link_acceleration, link_jacobian, link_pose
from ..kinematics.loops import Projection, assembled
from ..model import Link, Model
from ..scalar import Scalar, Scalars, dot
from ..spatial import Motion, Transform
from ..spatial.factorisation import Factorisation
from .crba import crba
from .energy import kinetic_gradients
from .operational import mobility
from .rnea import rnea


def passive_flags(model: Model, joints: Sequence[int]) -> list[float]:
    """For each entry of v, whether its joint lies on a loop and is not one of these."""
    passive = model.looped() - set(joints)
    return [float(i in passive) for i in model.independent for _ in model.v_indices[i]]


class Driven:
    """At one position `q` of the driven joints. `posture` is the whole robot's q, or near it."""

    def __init__(self, model: Model, joints: Sequence[int], posture: Scalars, q: Scalars) -> None:
        self._model, self._rows = model, [model.v_indices[i][0] for i in joints]
        self.whole = list(posture)
        for i, x in zip(joints, q, strict=True):
            self.whole[model.q_indices[i][0]] = x
        self._loops = None
        if model.closures:
            passive = passive_flags(model, joints)
            self.whole = assembled(model, self.whole, passive)
            self._loops = Projection(model, self.whole, passive)

    def inverse_dynamics(self, v: Scalars, a: Scalars, *, gravity: bool = True) -> list[Scalar]:
        model = self._model if gravity else self._model.without_gravity()
        return self.reduced(rnea(model, self.whole, *self.rates(v, a)))

    def mass_matrix(self) -> list[list[Scalar]]:
        columns = [self.reduced(row) for row in crba(self._model, self.whole)]
        return [self.reduced(row) for row in zip(*columns, strict=True)]

    def kinetic_gradients(self, v: Scalars) -> tuple[Scalars, Scalars]:
        """The momentum, and its rate when no torque acts."""
        rest = [0.0] * len(v)
        p, by_q = kinetic_gradients(self._model, self.whole, self.rates(v, rest)[0])
        drift = self.reduced(by_q)
        for k in range(len(v)) if self._loops else ():  # the rate of column k of G
            up, down = (
                self.rates([x + s * (i == k) for i, x in enumerate(v)], rest)[1] for s in (1, -1)
            )
            drift[k] += 0.25 * (dot(p, up) - dot(p, down))
        return self.reduced(p), drift

    def pose(self, link: Link) -> Transform:
        return link_pose(self._model, self.whole, link)

    def acceleration(self, v: Scalars, a: Scalars, link: Link) -> Motion:
        return link_acceleration(self._model, self.whole, *self.rates(v, a), link)

    def jacobian(self, link: Link) -> list[Motion]:
        rows = zip(*link_jacobian(self._model, self.whole, link), strict=True)
        return [Motion.of(column) for column in zip(*map(self.reduced, rows), strict=True)]

    def mobility(self, link: Link) -> Sequence[Scalars]:
        """J M⁻¹ J'"""
        if not self._loops:
            return mobility(self._model, self.whole, link, self._rows)
        rows = list(zip(*self.jacobian(link), strict=True))
        solved = map(Factorisation(self.mass_matrix()).solve, rows)
        return [[dot(x, row) for row in rows] for x in solved]

    def rates(self, v: Scalars, a: Scalars) -> tuple[Scalars, Scalars]:
        """The whole robot's v and a."""
        given = [dict(zip(self._rows, x, strict=True)) for x in (v, a)]
        v, a = ([rate.get(k, 0.0) for k in range(self._model.nv)] for rate in given)
        if not self._loops:
            return v, a
        v = self._loops.velocity(v)
        return v, self._loops.acceleration(v, a)

    def reduced(self, tau: Scalars) -> list[Scalar]:
        """G' tau, where G takes the driven joints' velocity to the whole robot's."""
        carried = self._loops.torque(tau) if self._loops else tau
        return [carried[k] for k in self._rows]
