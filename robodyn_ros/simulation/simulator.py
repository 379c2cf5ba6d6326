"""Simulator: a robot's state, and the compiled step that advances it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array, as_floats
from ..codegen.arguments import conform, require_finite
from ..dynamics import Wrenches
from ..errors import ArgumentError, DivergenceError, unknown_name
from ..integration import METHODS, MULTISTEP
from ..model import Model
from ..robot import Robot, values
from ..robot.kernels import Recipe, quaternion_starts, require_rotations
from ..robot.recipes import applied, wrench_shapes
from ..scalar import Scalars, dot, subroutine
from . import stepping
from .contact import Layout, Surroundings
from .gears import Gearing, GearLayout
from .holding import BRAKE
from .stiffness import implicit_inertia

MAX_SUBSTEPS = 64
_RUNAWAY = 1e6  # rad/s or m/s
JOINT_SETTINGS = 5  # the fields of stepping.Joint


def step_recipe(
    model: Model, integrator: str, substeps: int, layout: Layout, gears: GearLayout, *links: str
) -> Recipe:
    """A state is q, v, the memory of the contacts, the estimate of the last step's error, and the
    squared length of v, which shows a divergence in one number."""
    nq, nv = model.nq, model.nv
    size, own = nq + nv + layout.memory + 2, 1 + JOINT_SETTINGS * nv

    def step(
        m: Model, settings: Scalars, state: Scalars, tau: Scalars, *w: Scalars
    ) -> list[Scalars]:
        q, v, memory = state[:nq], state[nq : nq + nv], state[nq + nv : -2]
        gearing = Gearing.from_settings(gears, settings[own:][: gears.settings])
        around = Surroundings.from_settings(layout, settings[own + gears.settings :])
        joints = [
            replace(joint, friction=gearing.friction(k, joint.friction, v[k]))
            for k in range(nv)
            for joint in [stepping.Joint(*settings[1 + k : own : nv])]
        ]
        touch = subroutine(lambda q, v: around.touch(m, q, v, memory))

        def tau_at(q: Scalars, v: Scalars) -> Scalars:
            return [a + b for a, b in zip(tau, gearing.torques(m, q, v), strict=True)]

        def wrenches_at(q: Scalars, v: Scalars) -> Wrenches:
            forces = touch(q, v) if memory else []
            touches = [[*forces[3 * k :][:3], 0.0, 0.0, 0.0] for k in range(len(layout.points))]
            return applied(m, [*links, *layout.points], [*w, *touches])

        q, v, error = stepping.step(
            m, joints, integrator, substeps, settings[0], q, v, tau_at, wrenches_at
        )
        return [[*q, *v, *(touch(q, v) if memory else []), error, dot(v, v)]]

    arguments = {"the state": (size,), "tau": (nv,)} | wrench_shapes(links)
    return Recipe(step, arguments, [(size,)], settings=own + gears.settings + layout.settings)


class Simulator:
    """Steps a robot under the description's damping, friction and joint stops.

    `q` defaults to the neutral pose and `v` to rest; with a leading axis, that many copies are
    stepped together. `damping` and `friction` replace the description's: one number, one for each
    joint, or some by name. Torques are applied as given, without the effort limits. A state that
    leaves a loop open is assembled first.
    """

    _surroundings, _gearing = Surroundings(), Gearing()  # the simulator node's engine has some

    def __init__(
        self,
        robot: Robot,
        q: ArrayLike | None = None,
        dt: float = 1e-3,
        integrator: str = "rk4",
        *,
        v: ArrayLike | None = None,
        damping: ArrayLike | Mapping[str, float] | None = None,
        friction: ArrayLike | Mapping[str, float] | None = None,
        substeps: int | None = None,
    ) -> None:
        if not isinstance(robot, Robot):
            raise ArgumentError(f"robot must come from load(), and not be {robot!r:.60}")
        if integrator not in list(METHODS):
            raise ArgumentError(unknown_name("integrator", integrator, METHODS))
        least, usual = (4, 8) if integrator in MULTISTEP else (1, 1)  # three are RK4's
        count: object = usual if substeps is None else substeps
        if not isinstance(count, Integral) or not least <= int(count) <= MAX_SUBSTEPS:
            raise ArgumentError(f"substeps of {integrator} must be from {least} to {MAX_SUBSTEPS}")
        self._substeps = int(count)
        self._robot, self._integrator, self._dt = robot, integrator, values.positive(dt, "dt")
        self._model = model = robot._compiled.model
        self._at_v = slice(model.nq, model.nq + model.nv)
        robot._compiled.require_mass()
        self._damping, self._friction = (
            values.per_velocity(model, {} if given is None else given, name, described)
            for name, given, described in (
                ("damping", damping, model.damping),
                ("friction", friction, model.friction),
            )
        )
        self._implicit = implicit_inertia(robot, self._damping, self._dt)
        self._set_brakes(np.zeros(model.nv, dtype=bool))
        self.reset(q, v)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_kernels": {}}

    @property
    def q(self) -> Array:
        return self._state[..., : self._model.nq].copy()

    @q.setter
    def q(self, q: ArrayLike) -> None:
        self._state = self._packed(q, self.v)

    @property
    def v(self) -> Array:
        return self._state[..., self._at_v].copy()

    @v.setter
    def v(self, v: ArrayLike) -> None:
        self._state = self._packed(self.q, v)

    @property
    def time(self) -> float:
        return self._steps * self._dt

    @property
    def dt(self) -> float:
        return self._dt

    @property
    def error_estimate(self) -> Any:
        """Of the last step, from the gap between predictor and corrector; 0 for other methods."""
        return self._state[..., -2].copy()[()]

    def reset(self, q: ArrayLike | None = None, v: ArrayLike | None = None) -> None:
        """Start again at time zero."""
        rest = np.zeros(self._model.nv)
        self._state = self._packed(
            self._robot.neutral if q is None else q, rest if v is None else v
        )
        self._steps = 0

    def step(self, tau: ArrayLike, wrenches: Mapping[str, ArrayLike] | None = None) -> None:
        """Advance by `dt` with `tau` and `wrenches` held. A step that diverges changes nothing."""
        if wrenches is None:
            state = (self._kernels.get(()) or self._kernel())(self._state, tau)
        else:
            links, loads = values.named_wrenches(wrenches)
            state = self._kernel(*links)(self._state, tau, *loads)
        speed = state.item(-1) if state.ndim == 1 else state[:, -1].max(initial=0.0)
        if not speed < _RUNAWAY**2:
            self._diverged(self._state, state, self.time)
        self._state = state
        self._steps += 1

    def rollout(self, torques: ArrayLike) -> tuple[Array, Array]:
        """q and v after each of a sequence of torques, from the present state, which stays.

        `torques` is steps x nv, or N x steps x nv for N sequences, and the results are alike.
        """
        sequences, nv = as_floats(torques, "torques"), self._model.nv
        if sequences.ndim not in (2, 3) or sequences.shape[-1] != nv:
            raise ArgumentError(
                f"torques must have shape (steps, {nv}) or (N, steps, {nv}), not {sequences.shape}"
            )
        require_finite(["torques"], [sequences])
        by_step = np.ascontiguousarray(np.moveaxis(sequences, -2, 0))
        state, advance = self._state, self._kernel()
        rows = by_step.shape[1:-1] or state.shape[:-1]
        states = np.empty((len(by_step), *rows, state.shape[-1]))
        for n, tau in enumerate(by_step):
            before, state = state, advance(state, tau)
            if not state[..., -1].max(initial=0.0) < _RUNAWAY**2:
                self._diverged(before, state, self.time + n * self._dt)
            states[n] = state
        states = np.moveaxis(states, 0, -2)
        return states[..., : self._model.nq], states[..., self._at_v]

    def _set_brakes(self, braked: ArrayLike) -> None:
        """For each entry of v, whether it is held still."""
        self._braked = np.array(braked, dtype=bool)
        self._kernels: dict[tuple[str, ...], Callable[..., Array]] = {}

    def _kernel(self, *links: str) -> Callable[..., Array]:
        if links not in self._kernels:
            self._kernels[links] = self._robot._compiled.bind(
                step_recipe,
                self._integrator,
                self._substeps,
                self._surroundings.layout,
                self._gearing.layout,
                *links,
                settings=self._settings(),
            )
        return self._kernels[links]

    def _settings(self) -> list[Any]:
        friction = np.where(self._braked, BRAKE, self._friction)
        stopped = [(b.limits, b.joint.nq == 1) for b in self._model.owners]
        lower = [limits.lower if applies else -np.inf for limits, applies in stopped]
        upper = [limits.upper if applies else np.inf for limits, applies in stopped]
        settings = [self._dt, *self._damping, *self._implicit, *friction, *lower, *upper]
        return [*settings, *self._gearing.settings(), *self._surroundings.settings()]

    def _packed(self, q: ArrayLike, v: ArrayLike) -> Array:
        nq, nv = self._model.nq, self._model.nv
        shapes = {"q": (nq,), "v": (nv,)}
        arrays, rows = conform(shapes, (q, v))
        require_finite(shapes, arrays)
        require_rotations(arrays[0], quaternion_starts(self._model))
        if self._model.closures:
            arrays = [*self._robot.assemble(*arrays)]
        size = nq + nv + self._surroundings.layout.memory + 2
        state = np.zeros((size,) if rows is None else (rows, size))
        state[..., :nq], state[..., self._at_v] = arrays
        return state

    def _diverged(self, before: Array, after: Array, time: float) -> NoReturn:
        velocities = np.atleast_2d(after)[:, self._at_v]
        row = int(np.argmin(np.atleast_2d(after)[:, -1] < _RUNAWAY**2))
        speeds = np.abs(velocities[row])
        if np.isnan(speeds).any():  # a NaN spreads to every joint, so look at the step before
            speeds = np.abs(np.broadcast_to(before[..., self._at_v], velocities.shape)[row])
        name = self._model.owners[int(speeds.argmax())].name
        raise DivergenceError(
            f"the simulation diverged at {time:g} s{f' in row {row}' if after.ndim == 2 else ''}: "
            f"{f'joint {name!r}' if name else 'the floating base'} ran away. "
            "Check its inertia and its torque, or take a smaller dt."
        )
