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
_PAYLOAD_REACH = 0.4  # of the arm's length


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
    radius: float  # that its mass keeps from the frame's origin, as a root mean square


class Regressor:
    """The unknowns are ten for each part, and then each of JOINT_TERMS for each joint.

    The parts are each joint's link, and last the payload.
    """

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
        masses = [0.3 * (p.prior[0] + 0.02 * weight) for p in self.parts]
        self.has_links, self.has_payload = links, len(self.parts) > links * n
        masses[links * n :] = [0.3 * weight] * self.has_payload
        self.strength = np.minimum(arm.robot.effort_limit[arm.v_indices], 10 * weight)
        self.spread = np.concatenate(
            [*(m * lever for m in masses), *np.outer([0.02, 0.1, 0.1], self.strength)]
        )

        tens = np.arange(10 * len(self.parts)).reshape(-1, 10)
        compact = [part.radius**2 * np.eye(10)[0] - inertias.SPREAD_OUT for part in self.parts]
        armature, friction = np.split(tens.size + np.arange(3 * n), [n])
        self.rules = [
            Valid(tens, np.tile(inertias.PSEUDO, (len(tens), 1, 1, 1))),
            Valid(tens, np.reshape(compact, (-1, 10, 1, 1))),
            *(Valid(at[:, None], np.ones((len(at), 1, 1, 1))) for at in (armature, friction)),
        ]

    def inside(self) -> Array:
        """The prior, moved to where it keeps every rule strictly."""
        x: Array = np.maximum(self.prior, 1e-2 * self.spread)
        for k, part in enumerate(self.parts):
            values, vectors = np.linalg.eigh(np.tensordot(part.prior, inertias.PSEUDO, 1))
            wanted = (vectors * np.maximum(values, 1e-2 * self.spread[10 * k + 9])) @ vectors.T
            ten = np.linalg.lstsq(inertias.PSEUDO.reshape(10, -1).T, wanted.ravel(), rcond=None)[0]
            ten[0] = max(ten[0], 2 * inertias.SPREAD_OUT @ ten / part.radius**2)
            x[10 * k : 10 * k + 10] = ten
        return x

    def possible(self) -> Array:
        """The prior, but for those of the file's links that no body could have."""
        x, inside = self.prior.copy(), self.inside()
        for at, matrix in zip(self.rules[0].at, self.rules[0].matrices(x), strict=True):
            if np.linalg.eigvalsh(matrix)[0] < -1e-15:
                x[at] = inside[at]
        return x

    def __call__(self, whole: Array, v: Array, a: Array, sign: Array) -> Array:
        """Samples x joints x unknowns. The torque is the arm's own, plus this times x - known."""
        arm, blocks = self._arm, []
        if bodies := tuple(dict.fromkeys(part.body for part in self.parts)):
            Y = arm.robot._compiled.function(_columns, arm.joints, bodies)(whole, v, a)
            columns = dict(zip(bodies, np.split(Y, len(bodies), axis=2), strict=True))
            blocks = [columns[part.body] @ inertias.moved_by(part.frame) for part in self.parts]
        own = [x[:, :, None] * np.eye(len(arm.joints)) for x in (a, v, sign)]
        return np.concatenate([*blocks, *own], axis=2)


def _parts(arm: Arm, *, payload: bool, links: bool) -> Iterator[_Part]:
    model = arm.model
    tool = model.link(arm.tool) if arm.tool else None
    steps = [model.bodies[i].placement for i in arm.joints[1:]] + ([tool.placement] if tool else [])
    lengths = [float(np.linalg.norm(np.array([*X.translation], float))) for X in steps]
    reach = max(_PAYLOAD_REACH * sum(lengths), 0.2)
    for i in arm.joints if links else ():
        link = model.first_link(i)
        own = inertias.ten_of(link.placement.inverse().inertia(model.bodies[i].inertia))
        described = np.sqrt(max(inertias.SPREAD_OUT @ own, 0.0) / max(own[0], 1e-9))
        radius = max(reach + max(lengths, default=0.0), 2 * described)
        yield _Part(link.name, i, link.placement, own, own, radius)
    if payload and tool and tool.body != WORLD:
        yield _Part("payload", tool.body, tool.placement, np.zeros(10), np.zeros(10), reach)
