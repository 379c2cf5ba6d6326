"""The simulated robot as a controller meets it: drives, brakes, sensors and an imperfect link."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..description import BUNDLED
from ..errors import ArgumentError, unknown_name
from ..robot import Robot
from ..robot.setup import Arm
from ..spatial import Inertia
from .settings import SimulatorSettings
from .simulator import Simulator


class Measurement(NamedTuple):
    positions: Array
    velocities: Array
    efforts: Array


class Plant:
    """Commands and measurements cover `names`: every joint of one coordinate, driven or not."""

    def __init__(self, arm: Arm, settings: SimulatorSettings) -> None:
        model = arm.model
        self._arm, self._settings = arm, settings
        simple = [i for i in model.independent if model.bodies[i].joint.nq == 1]
        self.names = tuple(model.bodies[i].name for i in simple)
        self._q_at = np.array([model.q_indices[i][0] for i in simple])
        self._v_at = np.array([model.v_indices[i][0] for i in simple])
        self._index = dict(zip(self.names, self._v_at.tolist(), strict=True))
        self._effort_limit = arm.robot.effort_limit
        self._drives = None
        if settings.input == "drive_setpoints":
            if settings.drives.stiffness is None or settings.drives.damping is None:
                raise ArgumentError(
                    "input drive_setpoints needs drives.stiffness and drives.damping"
                )
            self._drives = [
                arm.per_velocity(f"drives.{name}", getattr(settings.drives, name), 0.0)
                for name in ("stiffness", "damping")
            ]
        self.dt = 1.0 / settings.rate
        self._initial = self._initial_positions()
        self._build(settings, self._initial)
        self.reset()

    def reset(self) -> None:
        """Back to the initial pose at time zero, braked."""
        nv = self._arm.model.nv
        self._simulator.reset(self._initial)
        self._random = np.random.default_rng(self._settings.seed)
        self._in_transit: deque[tuple[int, list[int], Array]] = deque()
        self._setpoints = np.zeros((3, nv))  # position, velocity, effort
        self._commanded_until = np.zeros(nv)  # steps
        self._applied = np.zeros(nv)
        self._wrenches: dict[str, Array] = {}
        self._pushed_until = self.steps = 0
        self._braked = b""

    def configure(self, settings: SimulatorSettings) -> None:
        """Take the parameters that may change while it runs."""
        if settings.push.link:
            self._arm.model.link(settings.push.link)
        if settings.payload != self._settings.payload:
            self._build(settings, self._simulator.q, self._simulator.v)
        self._settings = settings

    @property
    def time(self) -> float:
        return self.steps * self.dt

    @property
    def stamp(self) -> int:
        """The time in ns."""
        return round(self.steps * 1e9 / self._settings.rate)

    def measure(self) -> Measurement | None:
        """None if this state is lost on its way."""
        if self._lost():
            return None
        simulator, noise = self._simulator, self._settings.noise
        values = [simulator.q[self._q_at], simulator.v[self._v_at], self._applied[self._v_at]]
        for array, spread in zip(
            values, (noise.position, noise.velocity, noise.effort), strict=True
        ):
            if spread:
                array += self._random.normal(0.0, spread, len(array))
        return Measurement(*values)

    def wrench(self) -> Array:
        """What a sensor at the tool feels of a push: at the tool's origin, in its axes."""
        felt, model = np.zeros((2, 3)), self._arm.model
        if self.steps < self._pushed_until and self._arm.tool:
            ((link, wrench),), tool = self._wrenches.items(), model.link(self._arm.tool)
            if model.link(link).body == tool.body:
                X, at = (self._arm.pose(each, self._simulator.q) for each in (tool.name, link))
                lever = at[:3, 3] - X[:3, 3]
                felt = np.array([wrench[:3], wrench[3:] + np.cross(lever, wrench[:3])]) @ X[:3, :3]
        return felt.ravel()

    @property
    def braked(self) -> list[str]:
        return [name for name, at in self._index.items() if self._commanded_until[at] <= self.steps]

    def command(
        self,
        names: Sequence[str],
        efforts: Sequence[float] | Array,
        positions: Sequence[float] | Array = (),
        velocities: Sequence[float] | Array = (),
    ) -> None:
        """A command that is malformed is refused whole."""
        try:
            at = [self._index[name] for name in names]
        except KeyError as error:
            raise ArgumentError(unknown_name("joint", error.args[0], self.names)) from None
        rows = [positions, velocities, efforts] if self._drives else [efforts]
        if any(len(row) != len(at) for row in rows):
            wanted = "position, velocity and effort" if self._drives else "effort"
            raise ArgumentError(f"it must have one {wanted} for each of its {len(at)} joints")
        values = np.array(rows, dtype=float)
        if not np.isfinite(values).all():
            raise ArgumentError("it holds a number that is not finite")
        if not self._lost():
            due = self.steps + round(self._settings.delay / self.dt)
            self._in_transit.append((due, at, values))

    def brake(self) -> None:
        """As if every command had timed out."""
        self._in_transit.clear()
        self._commanded_until[:] = 0

    def push(self) -> None:
        """Start the push that the parameters describe."""
        push = self._settings.push
        link = push.link or self._arm.require_tool("a push without push.link")
        self._wrenches = {link: np.array([*push.force, *push.torque])}
        self._pushed_until = self.steps + round(push.duration / self.dt)

    def step(self) -> None:
        while self._in_transit and self._in_transit[0][0] <= self.steps:
            _, at, values = self._in_transit.popleft()
            self._setpoints[-len(values) :, at] = values
            self._commanded_until[at] = self.steps + self._settings.command_timeout / self.dt
        braked = self._commanded_until <= self.steps
        braked[self._passive] = False
        if braked.tobytes() != self._braked:
            self._braked = braked.tobytes()
            self._simulator._set_brakes(braked)
        simulator, tau = self._simulator, self._setpoints[2].copy()
        if self._drives:
            error = np.zeros_like(tau)
            error[self._v_at] = self._setpoints[0, self._v_at] - simulator.q[self._q_at]
            tau += self._drives[0] * error + self._drives[1] * (self._setpoints[1] - simulator.v)
        if self._settings.robot_adds_gravity:
            tau[self._v_at] += self._believed.gravity_torque(simulator.q)[self._v_at]
        self._applied = np.minimum(np.maximum(tau, -self._effort_limit), self._effort_limit)
        if braked.any():
            # A torque sensor behind a brake still feels the weight.
            self._applied[braked] = self._true.gravity_torque(simulator.q)[braked]
        simulator.step(self._applied, self._wrenches if self.steps < self._pushed_until else None)
        self.steps += 1

    def _lost(self) -> bool:
        return bool(self._settings.drop_rate) and self._random.random() < self._settings.drop_rate

    def _build(self, settings: SimulatorSettings, q: Array, v: Array | None = None) -> None:
        arm, friction, model = self._arm, settings.friction, self._arm.model
        self._believed = arm.carrying(settings.payload)
        self._true = replace(arm, robot=_scaled(arm.robot, settings.mass_scale)).carrying(
            settings.payload
        )
        self._simulator = Simulator(
            self._true,
            q,
            self.dt,
            settings.integrator,
            v=v,
            damping=arm.per_velocity("friction.viscous", friction.viscous, model.damping),
            friction=arm.per_velocity("friction.coulomb", friction.coulomb, model.friction),
        )
        self._passive = np.setdiff1d(np.arange(model.nv), self._v_at)  # no message can name them
        self._braked = b""
        # Compile now, and not between two states.
        self._simulator.rollout(self._true.gravity_torque(q)[None])

    def _initial_positions(self) -> Array:
        arm, given = self._arm, self._settings.initial_positions
        bundled = BUNDLED.get(self._settings.urdf)
        q = np.array(bundled.home) if bundled else arm.robot.neutral
        if given is not None and len(given) == len(self.names) != len(arm.joints):
            q[self._q_at] = given
        else:
            q[arm.q_indices] = arm.per_joint("initial_positions", given, q[arm.q_indices])
        for name, at in zip(self.names, self._q_at, strict=True):
            lower, upper = arm.robot.lower[at], arm.robot.upper[at]
            if not lower - 1e-3 <= q[at] <= upper + 1e-3:
                raise ArgumentError(
                    f"initial_positions puts joint {name!r} at {q[at]:g}, outside its range of "
                    f"{lower:g} to {upper:g}"
                )
        return q


def _scaled(robot: Robot, factor: float) -> Robot:
    model = robot._compiled.model
    bodies = tuple(
        replace(body, inertia=Inertia(I.mass * factor, I.moment * factor, I.rotational * factor))
        for body in model.bodies
        for I in [body.inertia]
    )
    return robot._with(replace(model, bodies=bodies))
