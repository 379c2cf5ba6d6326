"""The torque as a linear function of what is unknown, and the prior of each unknown."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..dynamics.driven import Driven
from ..model import WORLD, Model
from ..parameters.arm import Arm
from ..robot.kernels import Recipe
from ..robot.recipes import unit_vector
from ..scalar import Scalar, Scalars
from ..spatial import Transform
from . import inertias
from .ridge import Valid

JOINT_TERMS = "armature", "viscous", "coulomb"


def _columns(model: Model, joints: tuple[int, ...], bodies: tuple[int, ...]) -> Recipe:
    """RNEA is linear in the inertias, so a column is the torque with one of them 1 and no other."""

    def column(m: Model, whole: Scalars, v: Scalars, a: Scalars, index: Scalar) -> list[Scalars]:
        unit, parameters = unit_vector(index, 10 * len(bodies)), [*m.gravity]
        for i in range(len(m.bodies)):
            parameters += unit[10 * bodies.index(i) :][:10] if i in bodies else [0.0] * 10
        q, bare = [whole[m.q_indices[i][0]] for i in joints], parameters + [0.0] * m.nv
        return [Driven(m.with_parameters(bare), joints, whole, q).inverse_dynamics(v, a)]

    own, size = (len(joints),), 10 * len(bodies)
    return Recipe(column, {"q": (model.nq,), "v": own, "a": own}, [(*own, size)], columns=size)


class _Part(NamedTuple):
    name: str
    body: int
    frame: Transform  # in which its parameters are given
    prior: Array
    known: Array  # what the arm's model has of it already


class Regressor:
    """The unknowns are ten for each part, and then each of JOINT_TERMS for each joint."""

    def __init__(self, arm: Arm, *, payload: bool, links: bool) -> None:
        self._arm, model, n = arm, arm.model, len(arm.joints)
        self.parts = [*_parts(arm, payload=payload, links=links)]
        described = [
            np.array(x, float)[arm.v_indices]
            for x in (model.armature, model.damping, model.friction)
        ]
        self.prior = np.concatenate([*(part.prior for part in self.parts), *described])
        self.known = np.concatenate(
            [*(part.known for part in self.parts), described[0], np.zeros(2 * n)]
        )
        self.names = [f"{part.name} {name}" for part in self.parts for name in inertias.NAMES]
        self.names += [f"{joint} {term}" for term in JOINT_TERMS for joint in arm.names]

        weight = sum(inertias.ten_of(body.inertia)[0] for body in model.bodies)
        size = max(
            np.linalg.norm(np.array([*b.placement.translation], float)) for b in model.bodies
        )
        lever = np.array([1.0] + [max(0.3 * size, 0.02)] * 3 + [max(0.3 * size, 0.02) ** 2] * 6)
        masses = [0.3 * (p.prior[0] + 0.02 * weight if links else weight) for p in self.parts]
        strength = np.minimum(arm.robot.effort_limit[arm.v_indices], 10 * weight)
        self.spread = np.concatenate(
            [*(m * lever for m in masses), *np.outer([0.02, 0.1, 0.1], strength)]
        )

        first = 10 * len(self.parts)
        self.rules = [Valid(slice(at, at + 10), inertias.PSEUDO) for at in range(0, first, 10)]
        self.rules += [
            Valid(slice(at, at + 1), np.ones((1, 1, 1))) for at in range(first, first + 3 * n)
        ]

    def inside(self) -> Array:
        """The prior, moved to where it keeps every rule strictly."""
        x = self.prior.copy()
        for rule in self.rules:
            room = 1e-2 * self.spread[rule.at][-1]
            values, vectors = np.linalg.eigh(rule.matrix(x))
            wanted = (vectors * np.maximum(values, room)) @ vectors.T
            basis = rule.basis.reshape(len(rule.basis), -1).T
            x[rule.at] = np.linalg.lstsq(basis, wanted.ravel(), rcond=None)[0]
        return x

    def __call__(self, whole: Array, v: Array, a: Array, sign: Array) -> Array:
        """Samples x joints x unknowns. The torque is the arm's own, plus this times x - known."""
        arm, blocks = self._arm, []
        if bodies := tuple(part.body for part in self.parts):
            Y = arm.robot._compiled.function(_columns, arm.joints, bodies)(whole, v, a)
            for part, columns in zip(self.parts, np.split(Y, len(bodies), axis=2), strict=True):
                blocks.append(columns @ inertias.moved_by(part.frame))
        own = [x[:, :, None] * np.eye(len(arm.joints)) for x in (a, v, sign)]
        return np.concatenate([*blocks, *own], axis=2)


def _parts(arm: Arm, *, payload: bool, links: bool) -> Iterator[_Part]:
    for i in arm.joints if links else ():
        link = arm.model.first_link(i)
        own = inertias.ten_of(link.placement.inverse().inertia(arm.model.bodies[i].inertia))
        yield _Part(link.name, i, link.placement, own, own)
    if payload and not links and arm.tool and (tool := arm.model.link(arm.tool)).body != WORLD:
        yield _Part("payload", tool.body, tool.placement, np.zeros(10), np.zeros(10))
