"""Our own engine: the library's Simulator, with brakes and contact."""

import math
from collections.abc import Mapping

import numpy as np

from ...codegen import Array
from ...description.frames import plain
from ...errors import ArgumentError
from ..simulator import Simulator
from .engine import Flags, World

_PHASE = 1.0  # rad of the fastest vibration on a surface that one step may take
_MOST_SUBSTEPS = 200


class _Touching(Simulator):
    def __init__(self, world: World, q: Array, v: Array, substeps: int) -> None:
        self._surroundings, dt = world.surroundings, world.dt / substeps
        robot, method = world.arm.robot, world.settings.integrator
        super().__init__(robot, q, dt, method, v=v, damping=world.damping, friction=world.friction)


class Builtin:
    def __init__(self, world: World, q: Array, v: Array) -> None:
        self._substeps = range(_substeps(world, q))
        self._simulator = _Touching(world, q, v, len(self._substeps))
        self._points, self._braked = world.surroundings.points, b""
        self._simulator._kernel()  # compiles

    @property
    def q(self) -> Array:
        return self._simulator.q

    @property
    def v(self) -> Array:
        return self._simulator.v

    def reset(self, q: Array, v: Array) -> None:
        self._simulator.reset(q, v)

    def step(self, tau: Array, braked: Flags, wrenches: Mapping[str, Array]) -> None:
        if braked.tobytes() != self._braked:
            self._braked = braked.tobytes()
            self._simulator._set_brakes(braked)
        for _ in self._substeps:
            self._simulator.step(tau, wrenches or None)

    def contact_forces(self) -> Mapping[str, Array]:
        state, at = self._simulator._state, self._simulator._at_v.stop
        return {name: state[at + 3 * k :][:3] for k, name in enumerate(self._points)}


def _substeps(world: World, q: Array) -> int:
    """A light link on a stiff surface rings faster than one step can follow."""
    robot, around, mobility = world.arm.robot, world.surroundings, 0.0
    if around.points:
        poses = robot.integrate(q, np.random.default_rng(0).normal(0, 0.5, (16, robot.nv)))
        for name in around.points:
            J = robot.frame(name).jacobian(poses)[:, :3]
            response = J @ np.linalg.solve(robot.mass_matrix(poses), J.swapaxes(1, 2))
            mobility += np.linalg.eigvalsh(response).max()
    count = math.ceil(world.dt * math.sqrt(plain(around.stiffness) * mobility) / _PHASE)
    if count > _MOST_SUBSTEPS:
        raise ArgumentError("contact.stiffness is too high for these links at this rate")
    return max(count, 1)


start = Builtin
