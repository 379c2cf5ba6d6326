"""The simulated robot as a controller meets it: drives, brakes, sensors and an imperfect link."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array
from ..description import BUNDLED
from ..errors import ArgumentError, unknown_name
from ..parameters.arm import Arm, gripper_joint
from ..parameters.robot_settings import DRIVE_FORMS
from ..parameters.simulator_settings import Drag, SimulatorSettings
from ..robot import Robot
from ..spatial import Inertia
from .contact import surroundings_of
from .engines import Flags, World, engine_for
from .engines.builtin import Geared
from .gears import gearing_of
from .sensor import Sensor

_NO_TORQUE = np.zeros(3)
_FINEST = 1e-12  # rad or m: the encoder's step on joints that are not the arm's
Indices = slice | NDArray[np.intp]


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
        self._named: tuple[tuple[str, ...], Indices] = (), slice(0)  # by the last command
        self._least_effort, self._most_effort = -arm.robot.effort_limit, arm.robot.effort_limit
        self._drives = None
        if settings.input in DRIVE_FORMS:
            if settings.drives.stiffness is None or settings.drives.damping is None:
                raise ArgumentError(
                    f"input {settings.input} needs drives.stiffness and drives.damping"
                )
            self._drives = [
                arm.per_velocity(f"drives.{name}", getattr(settings.drives, name), 0.0)
                for name in ("stiffness", "damping")
            ]
        self._drag = [
            arm.per_velocity(f"drag.{name}", getattr(settings.drag, name), 0.0)
            for name in ("stribeck", "quadratic")
            if settings.drag != Drag()
        ]
        self.dt = 1.0 / settings.rate
        self._step_size = arm.per_velocity("encoder_step", settings.encoder_step, _FINEST)[
            self._v_at
        ]
        self._initial = self._initial_positions()
        self._passive = np.setdiff1d(np.arange(model.nv), self._v_at)  # no message can name them
        self._passive = np.union1d(self._passive, np.flatnonzero(arm.passive))
        self.brakeable = {*range(model.nv)} - {*self._passive}  # entries of v
        if settings.robot_adds_gravity:
            arm.robot._compiled.require_tree("the simulator's robot_adds_gravity")
        if (gripper := gripper_joint(settings, model)) is not None:
            self._gripper = model.q_indices[gripper][0], model.v_indices[gripper][0]
        self._require_object(settings)
        self._build(settings, self._initial, np.zeros(model.nv))
        self.reset()

    def reset(self) -> None:
        """Back to the initial pose at time zero, braked."""
        nv = self._arm.model.nv
        self.engine.reset(self._initial, np.zeros(nv))
        self._random = np.random.default_rng(self._settings.seed)
        self._sensor_noise = np.random.default_rng([self._settings.seed, 1])
        self._in_transit: deque[tuple[int, Indices, Array]] = deque()
        self._setpoints = np.zeros((3, nv))  # position, velocity, effort
        self._commanded_until = np.zeros(nv)  # steps
        self._applied = np.zeros(nv)
        self._lagging = self._true.gravity_torque(self._initial)
        self._counted, self._count_rate = self._count(), np.zeros(len(self.names))
        self._wrenches: dict[str, Array] = {}
        self._pushed_until = self.steps = 0
        self._around_object = False

    def configure(self, settings: SimulatorSettings) -> None:
        """Take the parameters that may change while it runs."""
        if settings.push.link:
            self._arm.model.link(settings.push.link)
        self._require_object(settings)
        if (settings.payload, settings.contact) != (self._settings.payload, self._settings.contact):
            before = self.engine
            self._build(settings, before.q, before.v)
            if isinstance(before, Geared) and isinstance(self.engine, Geared):
                self.engine.take_over(before)
        if settings.gripper != self._settings.gripper:
            self._around_object = False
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
        engine, noise, efforts = self.engine, self._settings.noise, self._applied
        if isinstance(engine, Geared) and self._settings.gears.torque_sensor:
            efforts = efforts.copy()
            efforts[self._arm.v_indices] = engine.gear_torques
        if self._settings.encoder_step:
            values = [self._counted.copy(), self._count_rate.copy(), efforts[self._v_at]]
        else:
            q, v = self._encoders()
            values = [q[self._q_at], v[self._v_at], efforts[self._v_at]]
        if any(spreads := (noise.position, noise.velocity, noise.effort)):
            for array, spread in zip(values, spreads, strict=True):
                if spread:
                    array += self._random.normal(0.0, spread, len(array))
        return Measurement(*values)

    def wrench(self) -> Array | None:
        """What the force-torque sensor reads, if there is one. Call it once for each state."""
        given, noise = self._settings.sensor, self._settings.noise
        if not self.sensor or not given.present:
            return None
        loads = dict(self._wrenches) if self.steps < self._pushed_until else {}
        for link, force in self.engine.contact_forces().items():
            loads[link] = np.concatenate([force, _NO_TORQUE]) + loads.get(link, 0.0)
        felt = np.array(given.bias)
        if loads or given.weighs:
            felt += self.sensor.wrench(self.engine.q, loads)
        if noise.force or noise.torque:
            felt += self._sensor_noise.normal(size=6) * ((noise.force,) * 3 + (noise.torque,) * 3)
        return felt

    @property
    def braked(self) -> list[str]:
        braked = self._brakes()
        return [name for name, at in self._index.items() if braked[at]]

    def command(
        self,
        names: Sequence[str],
        efforts: Sequence[float] | Array,
        positions: Sequence[float] | Array = (),
        velocities: Sequence[float] | Array = (),
    ) -> None:
        """A command that is malformed is refused whole."""
        at = self._indices_of(tuple(names))
        rows, wanted = [efforts], "effort"
        if self._settings.input == "position_array":
            rows, wanted = [positions, *np.zeros((2, len(names)))], "position"
        elif self._drives:
            rows, wanted = [positions, velocities, efforts], "position, velocity and effort"
        if {*map(len, rows)} != {len(names)}:
            raise ArgumentError(f"it must have one {wanted} for each of its {len(names)} joints")
        values = np.array(rows, dtype=float)
        if np.count_nonzero(np.isfinite(values)) < values.size:  # quicker than all()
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
        braked = self._brakes()
        engine, tau = self.engine, self._setpoints[2].copy()
        if self._drives:
            error, (q, v) = np.zeros_like(tau), self._encoders()
            error[self._v_at] = self._setpoints[0, self._v_at] - q[self._q_at]
            tau += self._drives[0] * error + self._drives[1] * (self._setpoints[1] - v)
        if self._settings.robot_adds_gravity:
            tau[self._v_at] += self._believed.gravity_torque(engine.q)[self._v_at]
        self._applied = np.minimum(np.maximum(tau, self._least_effort), self._most_effort)
        if np.count_nonzero(braked):
            # A torque sensor behind a brake still feels the weight.
            self._applied[braked] = self._true.gravity_torque(engine.q)[braked]
        if self._settings.torque_lag:
            self._applied = self._lagged(self._applied, braked)
        tau = self._applied
        if self._drag:
            v = engine.motors[1] if isinstance(engine, Geared) else engine.v
            (stribeck, quadratic), speed = self._drag, self._settings.drag.speed
            tau = tau - stribeck * np.tanh(10 * v / speed) * np.exp(-((v / speed) ** 2))
            tau -= quadratic * v * np.abs(v)
        if self._settings.gripper.object:
            self._meet_object(tau, braked)
        engine.step(tau, braked, self._wrenches if self.steps < self._pushed_until else {})
        self.steps += 1
        if self._settings.encoder_step:
            before, self._counted = self._counted, self._count()
            self._count_rate = (self._counted - before) / self.dt

    @staticmethod
    def _require_object(settings: SimulatorSettings) -> None:
        if (span := settings.gripper.object) and not (settings.gripper.joint and span[0] < span[1]):
            raise ArgumentError(
                f"gripper.object is {list(span)}: it needs gripper.joint, and must increase"
            )

    def _meet_object(self, tau: Array, braked: Flags) -> None:
        """A brake holds the fingers for as long as they press on the object."""
        (at, k), (least, most) = self._gripper, self._settings.gripper.object or ()
        q, v = self.engine.q[at], self.engine.v[k]
        self._around_object = self._around_object or least <= q <= most
        pressing = (q <= least and min(tau[k], v) < 0) or (q >= most and max(tau[k], v) > 0)
        braked[k] |= self._around_object and pressing

    def _encoders(self) -> tuple[Array, Array]:
        engine = self.engine
        if isinstance(engine, Geared) and self._settings.gears.encoder == "motor":
            return engine.motors
        return engine.q, engine.v

    def _count(self) -> Array:
        counts = np.round(self._encoders()[0][self._q_at] / self._step_size)
        return np.asarray(counts * self._step_size)

    def _lagged(self, tau: Array, braked: Flags) -> Array:
        """The mean of a first-order lag over this step. A brake opens with the torque there."""
        span = self.dt / self._settings.torque_lag
        gap = np.where(braked, 0.0, self._lagging - tau)
        self._lagging = tau + gap * math.exp(-span)
        return tau - gap * math.expm1(-span) / span

    def _brakes(self) -> Flags:
        braked = self._commanded_until <= self.steps
        if len(self._passive):
            braked[self._passive] = False
        return braked

    def _indices_of(self, names: tuple[str, ...]) -> Indices:
        """In v. Commands mostly name the same joints, and in order, where a slice is quickest."""
        if names != self._named[0]:
            try:
                at = [self._index[name] for name in names]
            except KeyError as error:
                raise ArgumentError(unknown_name("joint", error.args[0], self.names)) from None
            in_order = at == [*range(len(at))]
            self._named = names, slice(len(at)) if in_order else np.array(at, np.intp)
        return self._named[1]

    def _lost(self) -> bool:
        return bool(self._settings.drop_rate) and self._random.random() < self._settings.drop_rate

    def _build(self, settings: SimulatorSettings, q: Array, v: Array) -> None:
        arm, friction, model = self._arm, settings.friction, self._arm.model
        scaled = replace(arm, robot=_scaled(arm.robot, settings.mass_scale))
        true = replace(arm, robot=scaled.carrying(settings.payload))
        world = World(
            true,
            settings,
            arm.per_velocity("friction.viscous", friction.viscous, model.damping),
            arm.per_velocity("friction.coulomb", friction.coulomb, model.friction),
            surroundings_of(arm, settings.contact),
            gearing_of(true, settings, self._initial),
        )
        self.sensor = Sensor(arm, settings) if arm.tool or settings.sensor.frame else None
        self.engine = engine_for(world, q, v)
        payload, self._true = settings.payload, world.arm.robot
        self._believed = arm.carrying(payload) if payload.robot_adds_weight else arm.robot
        self._true.gravity_torque(q)  # compiles now, and not between two states

    def _initial_positions(self) -> Array:
        arm, given = self._arm, self._settings.initial_positions
        bundled = BUNDLED.get(self._settings.urdf)
        q = np.array(bundled.home) if bundled else arm.robot.neutral
        if given is not None and len(given) == len(self.names) != len(arm.joints):
            q[self._q_at] = given
        else:
            q[arm.q_indices] = arm.per_joint("initial_positions", given, q[arm.q_indices])
        q = arm.whole(q[arm.q_indices], q)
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
