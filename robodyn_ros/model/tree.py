"""The kinematic tree, and the map between the robot's coordinates and each joint's own."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import cast

from ..errors import ArgumentError, unknown_name
from ..scalar import Scalar, Scalars
from ..spatial import Inertia, Matrix, Transform, Vector
from ..spatial.transform import Factored
from .joints import JointType
from .shapes import Shape

WORLD = -1  # as an index, the last entry: a list of bodies keeps the world's value there


@dataclass(frozen=True)
class Limits:
    """Infinite where none is given. Position limits apply to joints of one coordinate."""

    lower: float = -math.inf
    upper: float = math.inf
    velocity: float = math.inf
    effort: float = math.inf


@dataclass(frozen=True)
class Mimic:
    """position = multiplier * leader's + offset. The leader is a body that mimics no other."""

    leader: int
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Body:
    """A moving joint, with all that is rigidly attached beyond it."""

    name: str  # the joint's; empty for a floating base that the description does not name
    parent: int
    joint: JointType
    placement: Transform  # of the joint's frame in the parent's
    inertia: Inertia
    armature: tuple[Scalar, ...]  # one for each of the joint's velocities; zero on a mimic
    limits: Limits = Limits()
    damping: float = 0.0
    friction: float = 0.0
    mimic: Mimic | None = None

    @property
    def continuous(self) -> bool:
        return self.joint.periodic and self.limits.upper - self.limits.lower == math.inf

    def transform(self, q: Scalars) -> Transform:
        """The pose of this body in its parent."""
        return Factored.of(self.placement, self.joint.transform(q))


@dataclass(frozen=True)
class Link:
    """A named frame, fixed in a body or in the world."""

    name: str
    body: int
    placement: Transform
    # Of the links that it carries, in its frame, with their joints at zero. No kernel reads it.
    beyond: Inertia = field(default=Inertia(), compare=False)
    shapes: tuple[Shape, ...] = field(default=(), compare=False)  # for collisions; likewise
    excluded: frozenset[str] = field(default=frozenset(), compare=False)  # links it may overlap
    has_mass: bool = field(default=False, compare=False)  # in the description: not a mere frame


@dataclass(frozen=True)
class Closure:
    """Closes a loop: the origins of two links coincide, and each pair of directions, one fixed in
    either link, stays at right angles."""

    name: str
    first: str
    second: str
    pairs: tuple[tuple[Vector, Vector], ...]


@dataclass(frozen=True)
class Model:
    """Parents come before their children. Coordinates follow the order of the bodies."""

    name: str
    bodies: tuple[Body, ...]
    links: tuple[Link, ...]  # the root first
    gravity: Vector = Vector(z=-9.81)
    closures: tuple[Closure, ...] = ()
    actuated: tuple[str, ...] = ()  # the joints that drive the loops, if they are declared

    @cached_property
    def independent(self) -> tuple[int, ...]:
        """The bodies whose joints are coordinates: all but the mimics."""
        return tuple(i for i, body in enumerate(self.bodies) if body.mimic is None)

    @cached_property
    def q_indices(self) -> tuple[range, ...]:
        """For each body, the entries of q that move it."""
        return self._indices([body.joint.nq for body in self.bodies])

    @cached_property
    def v_indices(self) -> tuple[range, ...]:
        """For each body, the entries of v that move it."""
        return self._indices([body.joint.nv for body in self.bodies])

    def _indices(self, sizes: list[int]) -> tuple[range, ...]:
        own, start = {}, 0
        for i in self.independent:
            own[i], start = range(start, start + sizes[i]), start + sizes[i]
        return tuple(own[b.mimic.leader if b.mimic else i] for i, b in enumerate(self.bodies))

    @cached_property
    def nq(self) -> int:
        return sum(self.bodies[i].joint.nq for i in self.independent)

    @cached_property
    def nv(self) -> int:
        return len(self.owners)

    @cached_property
    def owners(self) -> tuple[Body, ...]:
        """For each entry of v, the body whose joint it belongs to."""
        return tuple(self.bodies[i] for i in self.independent for _ in self.v_indices[i])

    @cached_property
    def joint_names(self) -> tuple[str, ...]:
        return tuple(name for i in self.independent if (name := self.bodies[i].name))

    def joint(self, name: str) -> int:
        """The body that the named coordinate moves."""
        for i, body in enumerate(self.bodies):
            if body.name and body.name == name:
                if body.mimic:
                    leader = self.bodies[body.mimic.leader].name
                    raise ArgumentError(f"joint {name!r} mimics {leader!r}; name that one")
                return i
        raise ArgumentError(unknown_name("joint", name, self.joint_names))

    def link(self, name: str) -> Link:
        for link in self.links:
            if link.name == name:
                return link
        raise ArgumentError(unknown_name("link", name, (link.name for link in self.links)))

    def first_link(self, body: int) -> Link:
        """The child of the body's joint."""
        return next(link for link in self.links if link.body == body)

    def lineage(self, body: int) -> Iterator[int]:
        """A body, its parent, and so on, short of the world."""
        while body != WORLD:
            yield body
            body = self.bodies[body].parent

    def chain(self, body: int) -> list[int]:
        """The independent joints that move a body, in coordinate order."""
        mimics = ((i, self.bodies[i].mimic) for i in self.lineage(body))
        return sorted({mimic.leader if mimic else i for i, mimic in mimics})

    def ratio(self, body: int) -> float:
        """How fast a body's joint moves for a unit speed of its coordinate."""
        mimic = self.bodies[body].mimic
        return mimic.multiplier if mimic else 1.0

    def joint_positions(self, q: Scalars) -> list[Scalars]:
        """Each body's own position: G q + offset."""
        return [
            [q[at[0]] * b.mimic.multiplier + b.mimic.offset] if b.mimic else q[at.start : at.stop]
            for b, at in zip(self.bodies, self.q_indices, strict=True)
        ]

    def joint_rates(self, v: Scalars) -> list[Scalars]:
        """Each body's own velocity or acceleration: G v."""
        return [[v[k] * self.ratio(i) for k in at] for i, at in enumerate(self.v_indices)]

    def generalised(self, efforts: Sequence[Scalars]) -> list[Scalar]:
        """The torque on each coordinate, from each body's own: G' efforts."""
        tau: list[Scalar] = [0.0] * self.nv
        for i, at in enumerate(self.v_indices):
            for k, effort in zip(at, efforts[i], strict=True):
                tau[k] = tau[k] + effort * self.ratio(i)
        return tau

    @property
    def damping(self) -> list[float]:
        """For each entry of v, with that of its mimics."""
        loads = [[b.damping * self.ratio(i)] * b.joint.nv for i, b in enumerate(self.bodies)]
        return cast(list[float], self.generalised(loads))

    @property
    def friction(self) -> list[float]:
        """For each entry of v, with that of its mimics."""
        bodies = enumerate(self.bodies)
        loads = [[math.copysign(b.friction, self.ratio(i))] * b.joint.nv for i, b in bodies]
        return cast(list[float], self.generalised(loads))

    @property
    def armature(self) -> list[Scalar]:
        return [x for i in self.independent for x in self.bodies[i].armature]

    def with_armature(self, armature: Scalars) -> Model:
        bodies = tuple(
            body if body.mimic else replace(body, armature=tuple(armature[at.start : at.stop]))
            for body, at in zip(self.bodies, self.v_indices, strict=True)
        )
        return replace(self, bodies=bodies)

    def with_link(self, name: str, parent: str, pose: Transform) -> Model:
        """With a massless link that is fixed to `parent`."""
        if not isinstance(name, str) or not name.strip():
            raise ArgumentError(f"a link's name is a string that is not empty, not {name!r}")
        if any(link.name == name for link in self.links):
            raise ArgumentError(f"there is a link {name!r} already; choose another name")
        carrier = self.link(parent)
        added = Link(name, carrier.body, carrier.placement @ pose)
        return replace(self, links=(*self.links, added))

    def with_added_inertia(self, link: Link, inertia: Inertia) -> Model:
        """With `inertia`, given in the link's frame, fixed to that link."""
        added = link.placement.inertia(inertia)
        bodies = tuple(
            replace(body, inertia=body.inertia + added) if i == link.body else body
            for i, body in enumerate(self.bodies)
        )
        return replace(self, bodies=bodies)

    def looped(self) -> set[int]:
        """The independent joints that lie on a loop."""
        ends = ([self.chain(self.link(n).body) for n in (c.first, c.second)] for c in self.closures)
        return {i for first, second in ends for i in {*first} ^ {*second}}

    def unbound(self) -> Model:
        """The bare tree, in which each mimic is a coordinate."""
        bodies = tuple(replace(body, mimic=None) for body in self.bodies)
        return replace(self, bodies=bodies, closures=(), actuated=())

    def without_gravity(self) -> Model:
        return replace(self, gravity=Vector())

    def parameters(self) -> list[Scalar]:
        """What a kernel takes as input and does not fold: gravity, inertias and armature."""
        values = [*self.gravity]
        for body in self.bodies:
            inertia = body.inertia
            values += [inertia.mass, *inertia.moment, *inertia.rotational.upper()]
        return values + self.armature

    def with_parameters(self, values: Scalars) -> Model:
        """The inverse of `parameters`. Entries beyond the model's own are ignored."""
        rest = iter(values)
        gravity = Vector(*islice(rest, 3))
        bodies = []
        for body in self.bodies:
            mass, moment = next(rest), Vector(*islice(rest, 3))
            inertia = Inertia(mass, moment, Matrix.symmetric(*islice(rest, 6)))
            bodies.append(replace(body, inertia=inertia))
        return replace(self, bodies=tuple(bodies), gravity=gravity).with_armature(list(rest))
