"""Our own engine: the library's Simulator, with brakes, contact and gears."""

import math
from collections.abc import Mapping

import numpy as np

from ...codegen import Array
from ...description.frames import plain
from ...errors import ArgumentError
from ...robot import Robot
from ...robot.compiled import CompiledModel
from ..gears import fastest_rate, with_rotors
from ..simulator import Simulator
from .engine import Flags, World

_PHASE = 1.0  # rad of the fastest vibration that one step may take
_MOST_SUBSTEPS = 200


class _Extended(Simulator):
    def __init__(self, robot: Robot, world: World, dt: float, resistance: Array) -> None:
        self._surroundings, self._gearing = world.surroundings, world.gearing
        method, (damping, friction) = world.settings.integrator, resistance
        super().__init__(robot, None, dt, method, damping=damping, friction=friction)


class Builtin:
    def __init__(self, world: World, q: Array, v: Array) -> None:
        self._substeps = range(_substeps(world, q))
        self._simulator = self._simulator_of(world, world.dt / len(self._substeps))
        self._points, self._braked = world.surroundings.points, b""
        self.reset(q, v)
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

    def _simulator_of(self, world: World, dt: float) -> Simulator:
        return _Extended(world.arm.robot, world, dt, np.array([world.damping, world.friction]))


class Geared(Builtin):
    """`q` and `v` are the links'. Torques and brakes act on the rotors."""

    def __init__(self, world: World, q: Array, v: Array) -> None:
        if world.settings.integrator in ("euler", "heun"):
            raise ArgumentError(
                f"integrator {world.settings.integrator} makes the springs of gears.stiffness "
                "gain energy: use rk4"
            )
        arm, nv = world.arm, world.arm.model.nv
        self._arm, self._gearing, self._rotors = arm, world.gearing, slice(-len(arm.joints), None)
        # Where each entry of the simulator's v takes its torque from, and whether it takes any.
        self._source = np.array([*range(nv), *arm.v_indices])
        self._driven = ~np.isin(np.arange(len(self._source)), arm.v_indices)
        super().__init__(world, q, v)

    @property
    def q(self) -> Array:
        return self._simulator.q[: self._rotors.start]

    @property
    def v(self) -> Array:
        return self._simulator.v[: self._rotors.start]

    @property
    def motors(self) -> tuple[Array, Array]:
        """As `q` and `v`, with each rotor in the place of its link."""
        q, v, arm = self._simulator.q, self._simulator.v, self._arm
        q[arm.q_indices], v[arm.v_indices] = q[self._rotors], v[self._rotors]
        return q[: self._rotors.start], v[: self._rotors.start]

    @property
    def gear_torques(self) -> Array:
        """What each spring of the arm passes to its link."""
        inner = self._simulator
        torques = self._gearing.torques(inner._model, inner.q.tolist(), inner.v.tolist())
        return -np.array(torques[self._rotors])

    def reset(self, q: Array, v: Array) -> None:
        """Each spring is wound up to carry its link."""
        arm, (stiffness, _, play) = self._arm, np.array(self._gearing.springs).T
        weight = arm.torques(q, *np.zeros((2, len(play))))
        twist = weight / stiffness + play * np.sign(weight.round(9))
        super().reset(np.append(q, q[arm.q_indices] + twist), v[self._source])

    def take_over(self, other: "Geared") -> None:
        super().reset(other._simulator.q, other._simulator.v)

    def step(self, tau: Array, braked: Flags, wrenches: Mapping[str, Array]) -> None:
        source, driven = self._source, self._driven
        super().step(tau[source] * driven, braked[source] & driven, wrenches)

    def _simulator_of(self, world: World, dt: float) -> Simulator:
        robot = Robot(CompiledModel(with_rotors(world.arm.model, world.arm.joints)))
        resistance = np.array([world.damping, world.friction])[:, self._source] * self._driven
        return _Extended(robot, world, dt, resistance)


def start(world: World, q: Array, v: Array) -> Builtin:
    return (Geared if world.gearing.springs else Builtin)(world, q, v)


def _substeps(world: World, q: Array) -> int:
    """A light link on a stiff surface or gear rings faster than one step can follow."""
    robot, around, mobility = world.arm.robot, world.surroundings, 0.0
    if not around.points and not world.gearing.springs:
        return 1
    poses = robot.integrate(q, np.random.default_rng(0).normal(0, 0.5, (16, robot.nv)))
    gears = fastest_rate(world.arm, world.gearing, poses)
    if gears:  # and a blow meets the links alone
        robot = robot.with_armature(np.zeros(robot.nv))
    for name in around.points:
        J = robot.frame(name).jacobian(poses)[:, :3]
        response = J @ np.linalg.solve(robot.mass_matrix(poses), J.swapaxes(1, 2))
        mobility += np.linalg.eigvalsh(response).max()
    contact = math.sqrt(plain(around.stiffness) * mobility)
    count = math.ceil(world.dt * math.hypot(contact, gears) / _PHASE)
    if count > _MOST_SUBSTEPS:
        name = "contact.stiffness" if contact > gears else "gears.stiffness or gears.damping"
        raise ArgumentError(
            f"{name} is too high for these links at this rate: a step would need {count} "
            f"substeps, and the limit is {_MOST_SUBSTEPS}. Lower it, or raise rate."
        )
    return max(count, 1)
