"""FlexibleChain: a serial robot some of whose links bend."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..errors import ArgumentError, ModelError
from ..formulations import flexible
from ..formulations.homogeneous import pseudo_inertia
from ..formulations.recursive_lagrangian import by_columns
from ..model import WORLD, Model
from ..scalar import Scalar, Scalars, subroutine
from .kernels import Recipe
from .robot import Robot
from .values import finite, positive

MAX_MODES, MAX_COORDINATES = 6, 100
_OFF_CENTRE = 0.05  # of a beam's length


@dataclass(frozen=True)
class Beam:
    """A link as a uniform beam of its own mass, along its x axis from its origin.

    `rigidity` is E I in N·m²: one number, or one each for bending along y and along z. Each of the
    two gets `modes` modes.
    """

    link: str
    length: float
    rigidity: float | tuple[float, float]
    modes: int = 2
    damping_ratio: float = 0.0
    tip_mass: float = 0.0


class FlexibleChain:
    """Its coordinates are the robot's, and then each mode's deflection of its beam's tip in m:
    beam by beam from the root, along y and then along z."""

    def __init__(self, robot: Robot, beams: Sequence[Beam]) -> None:
        if not isinstance(robot, Robot) or not all(isinstance(beam, Beam) for beam in beams):
            raise ArgumentError("FlexibleChain takes a Robot and a list of Beam")
        self._compiled, model = robot._compiled, robot._compiled.model
        chain = all(b.parent == i - 1 and b.joint.nv == 1 for i, b in enumerate(model.bodies))
        if not chain or model.closures or model.nv != len(model.bodies):
            raise ModelError("flexible links need a serial chain of revolute and prismatic joints")
        self._beams = {model.link(beam.link).body: _bending(model, beam) for beam in beams}
        self.nv = model.nv + sum(len(bending.tips) for bending in self._beams.values())
        if len(self._beams) < len(beams):
            raise ArgumentError("two beams lie between the same two joints")
        if self.nv > MAX_COORDINATES:
            raise ModelError(f"{self.nv} coordinates exceed the limit of {MAX_COORDINATES}")
        self._joints = model.nv
        self._calls: dict[object, Callable[..., Array]] = {}

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_calls": {}}

    def inverse_dynamics(self, q: ArrayLike, v: ArrayLike, a: ArrayLike) -> Array:
        """The joints' torques, and then the force that each mode would need from outside."""
        return self._call(self._inverse, (self.nv,), q=q, v=v, a=a)

    def forward_dynamics(self, q: ArrayLike, v: ArrayLike, tau: ArrayLike) -> Array:
        """For the torques of the joints alone."""
        self._compiled.require_mass()
        return self._call(self._forward, (self.nv,), q=q, v=v, tau=tau)

    def energy(self, q: ArrayLike, v: ArrayLike) -> Any:
        """Kinetic, potential and elastic."""
        return self._call(self._energy, (), q=q, v=v)[()]

    def position(self, link: str, q: ArrayLike) -> Array:
        """Of a link's origin that lies at or beyond the tip of a beam, or on a rigid link."""
        self._compiled.model.link(link)
        return self._call(self._position, (3,), link, q=q)

    def _inverse(self, m: Model, q: Scalars, v: Scalars, a: Scalars) -> Scalars:
        rigid, elastic = (
            flexible.flexible_inverse(m, self._beams, q, v, a),
            flexible.elastic_force(self._beams, q, v),
        )
        return [x + y for x, y in zip(rigid, elastic, strict=True)]

    def _forward(self, m: Model, q: Scalars, v: Scalars, tau: Scalars) -> Scalars:
        rest, still = [0.0] * self.nv, m.without_gravity()
        times = subroutine(lambda q, a: flexible.flexible_inverse(still, self._beams, q, rest, a))
        forces = [*tau, *rest[len(tau) :]]
        return by_columns(lambda a: times(q, a), forces, self._inverse(m, q, v, rest))

    def _energy(self, m: Model, q: Scalars, v: Scalars) -> Scalars:
        return [flexible.flexible_energy(m, self._beams, q, v)]

    def _position(self, m: Model, name: str, q: Scalars) -> list[Scalar]:
        link = m.link(name)
        if link.body == WORLD:
            return [*link.placement.translation]
        return flexible.flexible_point(m, self._beams, q, link.body, link.placement.translation)

    def _call(
        self,
        method: Callable[..., Scalars],
        shape: tuple[int, ...],
        *options: str,
        **given: ArrayLike,
    ) -> Array:
        key = method.__name__, options
        if key not in self._calls:
            shapes = {name: (self._joints if name == "tau" else self.nv,) for name in given}
            recipe = Recipe(lambda m, *x: [method(m, *options, *x)], shapes, [shape])
            self._calls[key] = self._compiled.bind_once(recipe)
        return self._calls[key](*given.values())


def _bending(model: Model, beam: Beam) -> flexible.Bending:
    link, length = model.link(beam.link), positive(beam.length, "length")
    rigidities = as_floats(beam.rigidity, "rigidity").ravel()
    ratio, tip_mass = (
        float(finite(getattr(beam, n), n, ())) for n in ("damping_ratio", "tip_mass")
    )
    if len(rigidities) not in (1, 2) or min(ratio, tip_mass) < 0:
        raise ArgumentError("a beam has one or two rigidities, and no negative damping or tip mass")
    if not isinstance(beam.modes, Integral) or not 1 <= beam.modes <= MAX_MODES:
        raise ArgumentError(f"modes must be an integer from 1 to {MAX_MODES}, not {beam.modes!r}")
    if link.body == WORLD:
        raise ArgumentError(f"no joint moves link {beam.link!r}")
    J = pseudo_inertia(link.placement.inverse().inertia(model.bodies[link.body].inertia))
    J = J.astype(float)
    if not np.abs(J[:3, 3] - J[3, 3] * length * np.array([0.5, 0, 0])).max() < (
        _OFF_CENTRE * length * J[3, 3]
    ):
        raise ModelError(
            f"link {beam.link!r} is no uniform beam: with what is fixed to it, its centre of mass "
            f"must lie near x = {length / 2:g}. Give a load at its end as tip_mass."
        )
    both = [positive(x, "rigidity") for x in np.broadcast_to(rigidities, 2)]
    return flexible.cantilever(link.placement, J, length, both, beam.modes, ratio, tip_mass)
