"""Formulation: a robot's dynamics by one of the classical algorithms."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..errors import ArgumentError, ModelError, unknown_name
from ..formulations.catalogue import CATALOGUE
from ..formulations.lagrangian import lagrangian_terms
from ..model import Model
from ..scalar import Scalars
from .compiled import CompiledModel
from .kernels import Recipe
from .recipes import state_shapes


class Cost(NamedTuple):
    """Of the traced graph, after the geometry has folded and repeats are shared."""

    multiplications: int  # and divisions
    additions: int
    depth: int  # the longest path: the time on unlimited processors


def _dynamics(model: Model, name: str, third: str) -> Recipe:
    algorithm = CATALOGUE[name].forward if third == "tau" else CATALOGUE[name].inverse
    assert algorithm
    shapes = state_shapes(model, "v", third)
    return Recipe(lambda m, q, v, x: [algorithm(m, q, v, x)], shapes, [(model.nv,)])


def _terms(model: Model) -> Recipe:
    def terms(m: Model, q: Scalars, v: Scalars) -> list[Scalars]:
        G = np.array([m.joint_rates(unit) for unit in np.eye(m.nv).tolist()], dtype=object)[..., 0]
        q, v = ([x for (x,) in rows] for rows in (m.joint_positions(q), m.joint_rates(v)))
        M, C, g = lagrangian_terms(m.unbound(), q, v)
        return [(G @ M @ G.T).ravel(), (G @ C @ G.T).ravel(), G @ g]

    square = (model.nv, model.nv)
    return Recipe(terms, state_shapes(model, "v"), [square, square, (model.nv,)])


@dataclass(frozen=True, eq=False, repr=False)
class Formulation:
    """Made by `Robot.formulation`. Its calls take batches, as the robot's do."""

    _compiled: CompiledModel
    name: str

    def __post_init__(self) -> None:
        if self.name not in list(CATALOGUE):
            raise ArgumentError(unknown_name("formulation", self.name, CATALOGUE))
        if obstacle := CATALOGUE[self.name].obstacle(self._compiled.model):
            raise ModelError(f"the formulation {self.name} cannot take this robot: {obstacle}")

    def __repr__(self) -> str:
        return f"<Formulation {self.name!r} of {self._compiled.model.name!r}>"

    def forward_dynamics(self, q: ArrayLike, v: ArrayLike, tau: ArrayLike) -> Array:
        self._compiled.require_mass()
        a: Array = self._compiled.function(_dynamics, self.name, "tau")(q, v, tau)
        return a

    def inverse_dynamics(self, q: ArrayLike, v: ArrayLike, a: ArrayLike) -> Array:
        self._require_inverse()
        tau: Array = self._compiled.function(_dynamics, self.name, "a")(q, v, a)
        return tau

    def terms(self, q: ArrayLike, v: ArrayLike) -> tuple[Array, Array, Array]:
        """M, C and g, such that tau = M a + C v + g."""
        if self.name != "lagrangian":
            raise ModelError(
                f"the formulation {self.name} does not form M, C and g; lagrangian does"
            )
        M, C, g = self._compiled.function(_terms)(q, v)
        return M, C, g

    @cached_property
    def forward_cost(self) -> Cost:
        return self._cost("tau")

    @cached_property
    def inverse_cost(self) -> Cost:
        self._require_inverse()
        return self._cost("a")

    def _require_inverse(self) -> None:
        if not CATALOGUE[self.name].inverse:
            raise ModelError(f"the formulation {self.name} has forward dynamics only")

    def _cost(self, third: str) -> Cost:
        program = self._compiled.kernels.program(_dynamics, self.name, third)
        counts, depths = Counter[str](), dict[int, int]()
        for index in program.computed:
            operation, *operands = program.nodes[index]
            counts[operation] += 1
            depths[index] = 1 + max(depths.get(abs(operand), 0) for operand in operands)
        return Cost(counts["mul"] + counts["div"], counts["add"], max(depths.values(), default=0))
