"""Each formulation by name, with what it cannot take."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..dynamics import forward_dynamics, rnea
from ..dynamics.forward import by_mass_matrix
from ..model import Model
from ..scalar import Scalar, Scalars, dot
from ..spatial import Motion
from ..spatial.factorisation import Factorisation
from .baraff import baraff
from .constraint_force import constraint_force
from .divide_and_conquer import divide_and_conquer
from .lagrangian import lagrangian_forward, lagrangian_inverse
from .operators import operator_forward, operator_inverse
from .recursive_lagrangian import recursive_forward, recursive_inverse

Dynamics = Callable[[Model, Scalars, Scalars, Scalars], list[Scalar]]
Obstacles = Callable[[Model], Iterator[str]]

_MOST_TRIPLES = 20_000  # of a joint and two more that move a body: a chain of 16


def _of_one_coordinate(model: Model) -> Iterator[str]:
    for body in model.bodies:
        if body.joint.nv > 1:
            yield f"it needs joints of one coordinate, and one is {body.joint.name}"


def _few_triples(model: Model) -> Iterator[str]:
    if sum(len([*model.lineage(i)]) ** 3 for i in range(len(model.bodies))) > _MOST_TRIPLES:
        yield "its work grows as N⁴, and is limited to that of a chain of 16 joints"


def _solid_bodies(model: Model) -> Iterator[str]:
    for body in model.bodies:
        matrix = [[*body.inertia @ Motion.of(unit)] for unit in np.eye(6).tolist()]
        least, *_, most = np.linalg.eigvalsh(np.array(matrix, dtype=float))
        if least <= max(1e-12 * most, 1e-14):
            yield (
                f"it inverts each body's inertia, and that of joint {body.name!r} is singular, as "
                "for a thin rod, a point mass or a link without mass"
            )


def _chain(model: Model) -> Iterator[str]:
    for i, body in enumerate(model.bodies):
        if body.parent != i - 1:
            yield f"it needs a chain, and joint {body.name!r} starts a branch; lock that branch"


def _coupled_forward(forward: Dynamics) -> Dynamics:
    """A mimic is a constraint on the tree, which takes one more solution for its multiplier."""

    def coupled(model: Model, q: Scalars, v: Scalars, tau: Scalars) -> list[Scalar]:
        tree, q, v = model.unbound(), _flat(model.joint_positions(q)), _flat(model.joint_rates(v))
        own = [k for i in model.independent for k in tree.v_indices[i]]
        given = dict(zip(own, tau, strict=True))
        a = forward(tree, q, v, [given.get(k, 0.0) for k in range(tree.nv)])
        rows = []
        for i, body in enumerate(model.bodies):
            if body.mimic:
                rows.append(row := [0.0] * tree.nv)
                row[tree.v_indices[i][0]] = 1.0
                row[tree.v_indices[body.mimic.leader][0]] = -body.mimic.multiplier
        responses = [forward(tree.without_gravity(), q, [0.0] * tree.nv, row) for row in rows]
        factors = Factorisation([[dot(row, x) for x in responses] for row in rows])
        forces = factors.solve([dot(row, a) for row in rows])
        return [a[k] - dot(forces, [x[k] for x in responses]) for k in own]

    return coupled


def _coupled_inverse(inverse: Dynamics) -> Dynamics:
    def coupled(model: Model, q: Scalars, v: Scalars, a: Scalars) -> list[Scalar]:
        tree, state = model.unbound(), (model.joint_positions(q), *map(model.joint_rates, (v, a)))
        tau = inverse(tree, *map(_flat, state))
        return model.generalised([tau[at.start : at.stop] for at in tree.v_indices])

    return coupled


def _flat(by_joint: list[Scalars]) -> list[Scalar]:
    return [x for joint in by_joint for x in joint]


@dataclass(frozen=True)
class Entry:
    forward: Dynamics
    inverse: Dynamics | None = None
    needs: tuple[Obstacles, ...] = ()
    most_joints: int = 100  # beyond which it would take minutes to compile

    def obstacle(self, model: Model) -> str | None:
        if model.closures:
            return "it needs a tree, and this robot has closed loops"
        if len(model.bodies) > self.most_joints:
            return f"it is limited to {self.most_joints} joints"
        return next((words for need in self.needs for words in need(model)), None)


CATALOGUE = {
    "aba": Entry(forward_dynamics, rnea, most_joints=10_000),
    "crba": Entry(by_mass_matrix, rnea),
    "operator": Entry(_coupled_forward(operator_forward), _coupled_inverse(operator_inverse)),
    "lagrangian": Entry(
        _coupled_forward(lagrangian_forward),
        _coupled_inverse(lagrangian_inverse),
        (_of_one_coordinate, _few_triples),
    ),
    "recursive_lagrangian": Entry(
        _coupled_forward(recursive_forward),
        _coupled_inverse(recursive_inverse),
        (_of_one_coordinate,),
        most_joints=64,
    ),
    "baraff": Entry(_coupled_forward(baraff), needs=(_solid_bodies,)),
    "divide_and_conquer": Entry(_coupled_forward(divide_and_conquer), needs=(_solid_bodies,)),
    "constraint_force": Entry(_coupled_forward(constraint_force), needs=(_chain, _solid_bodies)),
}
