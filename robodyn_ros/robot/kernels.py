"""Builds each kernel on first use, once for all robots that have the same geometry."""

import pickle
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any

import numpy as np

from ..codegen import Kernel, Program, Shape, as_floats, cache, trace
from ..codegen.procedure import Procedure
from ..errors import ArgumentError
from ..model import Model
from ..scalar import Scalars


@dataclass(frozen=True)
class Recipe:
    """`function(model, *arguments) -> results`, and the shapes that `codegen.trace` needs.

    With `settings`, that many more numbers are bound, and follow the model as one argument.
    With `table`, any count of them is, and that argument is a `Memory`. If they follow from
    the model, `tabulate` gives them.
    """

    function: Callable[..., Sequence[Scalars]]
    arguments: Mapping[str, Shape]
    results: Sequence[Shape]
    settings: int | None = None
    columns: int | None = None
    lockstep: bool = True
    table: bool = False
    tabulate: Callable[[Model], list[float]] = lambda _: []


class Kernels:
    def __init__(self, geometry: Model, backend: str) -> None:
        self.backend = backend
        self._geometry = geometry
        self._built: dict[Hashable, Kernel] = {}
        self._recipes: dict[Hashable, Recipe] = {}
        self._procedures: dict[Hashable, Procedure] = {}
        self._lock = threading.Lock()

    def kernel(self, write: Callable[..., Recipe], *options: Hashable) -> Kernel:
        """The kernel of the recipe `write(model, *options)`."""
        key = write, options
        if key not in self._built:
            with self._lock:
                if key not in self._built:
                    recipe = self._recipes[key] = write(self._geometry, *options)
                    program = self._remembered(key, lambda: self._trace(recipe))
                    self._built[key] = Kernel(program, self.backend, lockstep=recipe.lockstep)
        return self._built[key]

    def table(self, model: Model, write: Callable[..., Recipe], *options: Hashable) -> list[float]:
        """What a kernel that has been built takes from `model`, after its parameters."""
        return self._recipes[write, options].tabulate(model)

    def procedure(self, write: Callable[..., Program], *options: Hashable) -> Procedure:
        """Likewise, for a program that works on memory."""
        with self._lock:
            if (key := (write, options)) not in self._procedures:
                self._procedures[key] = Procedure(self.traced(write, *options), self.backend)
            return self._procedures[key]

    def traced(self, write: Callable[..., Program], *options: Hashable) -> Program:
        return self._remembered((write, options), lambda: write(self._geometry, *options))

    def program(self, write: Callable[..., Recipe], *options: Hashable) -> Program:
        return self._trace(write(self._geometry, *options))

    def _remembered(self, key: Hashable, make: Callable[[], Program]) -> Program:
        """Another process may have traced it."""
        if not (text := cache.enabled() and cache.key_of((self._geometry, key))):
            return make()
        program: Program = pickle.loads(cache.remembered(text, lambda: pickle.dumps(make())))
        return program

    def _trace(self, recipe: Recipe) -> Program:
        count = len(self._geometry.parameters())

        def function(parameters: Scalars, *arguments: object) -> Sequence[Scalars]:
            model = self._geometry.with_parameters(parameters[:count])
            settings = [] if recipe.settings is None else [parameters[count:]]
            return recipe.function(model, *settings, *arguments)

        size = count + (recipe.settings or 0)
        shapes = recipe.arguments, recipe.results
        return trace(function, *shapes, size, recipe.columns, table=recipe.table)


@lru_cache(maxsize=16)
def _shared(geometry: Model, backend: str) -> Kernels:
    return Kernels(geometry, backend)


def kernels_for(model: Model, backend: str) -> Kernels:
    """Cached, so that a worker that unpickles a robot for each task compiles only once."""
    return _shared(model.with_parameters([0.0] * len(model.parameters())), backend)


def quaternion_starts(model: Model) -> list[int]:
    starts = (
        (model.q_indices[i][0], model.bodies[i].joint.quaternion_at) for i in model.independent
    )
    return [start + offset for start, offset in starts if offset is not None]


def require_rotations(q: object, starts: Sequence[int]) -> None:
    for at in starts:
        # The usual case is settled by one number.
        if type(q) is np.ndarray and q.ndim == 1 and q.item(at + 3):
            continue
        if not as_floats(q, "q")[..., at : at + 4].any(axis=-1).all():
            raise ArgumentError(f"q[{at}:{at + 4}] is a quaternion, and all zero; use 0, 0, 0, 1")


def with_rotations_checked(call: Callable[..., Any], starts: Sequence[int]) -> Callable[..., Any]:
    """For a function of q and more. A zero quaternion would otherwise give NaN without a word."""
    if not starts:
        return call

    @wraps(call)
    def checked(*arguments: object) -> Any:
        result = call(*arguments)
        require_rotations(arguments[0], starts)
        return result

    return checked
