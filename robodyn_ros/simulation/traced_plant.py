"""The plant as part of a kernel: its drives, its delay and the built-in engine, on memory.

It follows plant.py step for step, for the parameters that a kernel can have.
"""

from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated

import numpy as np

from ..codegen import Array
from ..codegen.records import Record, Sizes, blank, dtype_of, fill
from ..dynamics import rnea
from ..errors import ArgumentError
from ..kinematics.forward import link_pose
from ..model import Model
from ..parameters.arm import Arm
from ..parameters.declarations import declarations
from ..parameters.simulator_settings import SimulatorSettings
from ..scalar import Scalar, Scalars, clip, less, where
from ..scalar.memory import Memory
from ..spatial import Vector
from .contact import Layout
from .engines.builtin import Builtin
from .gears import GearLayout, with_rotors
from .holding import BRAKE
from .plant import Plant
from .simulator import JOINT_SETTINGS, step_recipe

_LACKING = (
    *("engine", "input", "drives.", "torque_lag", "encoder_step", "drop_rate", "noise.", "drag."),
    *("push.", "sensor.frame", "sensor.bias", "sensor.weighs", "gears.torque_sensor"),
)


class Numbers(Record):
    """One robot's. Those for each entry of v include the rotors of elastic gears."""

    model: Annotated[Scalars, "model"]
    believed: Annotated[Scalars, "believed"]  # by a robot that adds gravity
    dt: Scalar  # of a substep
    damping: Annotated[Scalars, "nv"]
    implicit: Annotated[Scalars, "nv"]
    friction: Annotated[Scalars, "nv"]
    lower: Annotated[Scalars, "nv"]
    upper: Annotated[Scalars, "nv"]
    others: Annotated[Scalars, "others"]  # the gears' and the contacts'
    most_effort: Annotated[Scalars, "commanded"]
    substeps: Scalar
    delay: Scalar  # in steps
    slots: Scalar  # for commands that are on their way
    slot: Scalar  # of the newest
    steps: Scalar
    substep: Scalar
    applied: Annotated[Scalars, "commanded"]
    state: Annotated[Scalars, "state"]


@dataclass(frozen=True)
class Build:
    """What is compiled in."""

    commanded: tuple[int, ...]  # bodies
    integrator: str
    multistep: int  # the integrator's own substeps
    contact: Layout
    gears: GearLayout
    reads_motors: bool
    adds_gravity: bool
    sensor: str | None  # its link

    def whole(self, model: Model) -> Model:
        return with_rotors(model, self.gears.joints) if self.gears.joints else model

    def motors(self, model: Model) -> list[int]:
        """The bodies of the whole model that take the commands."""
        rotors = {i: len(model.bodies) + k for k, i in enumerate(self.gears.joints)}
        return [rotors.get(i, i) for i in self.commanded]

    def sizes(self, model: Model) -> Sizes:
        whole = self.whole(model)
        return {
            "model": len(whole.parameters()),
            "believed": len(model.parameters()) * self.adds_gravity,
            "nv": whole.nv,
            "others": self.gears.settings + self.contact.settings,
            "commanded": len(self.commanded),
            "state": whole.nq + whole.nv + self.contact.memory + 2,
        }


class TracedPlant:
    """`line` holds the commands that are on their way."""

    def __init__(self, model: Model, build: Build, memory: Memory, line: Memory) -> None:
        self._model, self._build, self._line = model, build, line
        self._whole, self._motors = build.whole(model), build.motors(model)
        self.numbers = Numbers(memory, dtype_of(Numbers, build.sizes(model)))

    @property
    def q(self) -> Scalars:
        """Of the links."""
        return self.numbers.state[: self._model.nq]

    def measure(self) -> tuple[Scalars, Scalars]:
        """Of the commanded joints."""
        whole, state = self._whole, self.numbers.state
        bodies = self._motors if self._build.reads_motors else self._build.commanded
        q = [state[whole.q_indices[i][0]] for i in bodies]
        return q, [state[whole.nq + whole.v_indices[i][0]] for i in bodies]

    def wrench(self) -> Scalars:
        """Of the contacts on the sensor, at its origin and in the root's axes."""
        model, q, force, torque = self._model, self.q, Vector(), Vector()
        assert self._build.sensor
        sensor, forces = model.link(self._build.sensor), self._whole.nq + self._whole.nv
        for k, link in enumerate(map(model.link, self._build.contact.points)):
            if sensor.body in model.lineage(link.body):
                touch = Vector(*self.numbers.state[forces + 3 * k :][:3])
                lever = (
                    link_pose(model, q, link).translation - link_pose(model, q, sensor).translation
                )
                force, torque = force + touch, torque + lever.cross(touch)
        return [*force, *torque]

    def command(self, efforts: Scalars) -> None:
        own = self.numbers
        own.slot = (own.slot + 1.0) * less(own.slot + 1.5, own.slots)
        row = self._line.at(own.slot * len(efforts))
        for k, effort in enumerate(efforts):
            row.write(k, effort)

    def step(self) -> None:
        own, whole, build = self.numbers, self._whole, self._build
        slot = own.slot - own.delay
        row = self._line.at((slot + own.slots * less(slot, 0.0)) * len(self._motors))
        efforts = [row.read(k) + x for k, x in enumerate(self._gravity())]
        own.applied = [
            clip(x, -most, most) for x, most in zip(efforts, own.most_effort, strict=True)
        ]
        own.substep = 0.0
        for _ in self._line.as_long_as(lambda: less(own.substep, own.substeps)):
            tau: list[Scalar] = [0.0] * whole.nv
            friction, braked = [*own.friction], less(own.steps, own.delay)
            for body, effort in zip(self._motors, own.applied, strict=True):
                k = whole.v_indices[body][0]
                tau[k], friction[k] = effort, where(braked, BRAKE, friction[k])
            settings = [own.dt, *own.damping, *own.implicit, *friction, *own.lower, *own.upper]
            recipe = step_recipe(
                whole, build.integrator, build.multistep, build.contact, build.gears
            )
            loaded = whole.with_parameters(own.model)
            (own.state,) = recipe.function(loaded, [*settings, *own.others], own.state, tau)
            own.substep += 1.0
        own.steps += 1.0

    def _gravity(self) -> Scalars:
        model = self._model
        torques: Scalars = (rest := [0.0] * model.nv)
        if self._build.adds_gravity:
            torques = rnea(model.with_parameters(self.numbers.believed), self.q, rest, rest)
        return [torques[model.v_indices[i][0]] for i in self._build.commanded]


def require_traceable(settings: SimulatorSettings) -> None:
    for name, declared in declarations(SimulatorSettings):
        if name.startswith(_LACKING) and attrgetter(name)(settings) != declared.default:
            raise ArgumentError(
                f"the batched simulation has no {name}: leave it out, or run the simulator node "
                "and give its namespace"
            )


class Pattern:
    """The numbers of one plant, from which those of others are made."""

    def __init__(self, arm: Arm, settings: SimulatorSettings) -> None:
        require_traceable(settings)
        plant, model = Plant(arm, settings), arm.model
        assert isinstance(plant.engine, Builtin)
        self._arm, self._engine, self.posture = arm, plant.engine, plant.engine.q
        inner = self._simulator = plant.engine._simulator
        commanded = tuple(map(model.joint, arm.commanded))
        self.build = build = Build(
            commanded,
            inner._integrator,
            inner._substeps,
            inner._surroundings.layout,
            inner._gearing.layout,
            settings.gears.encoder == "motor",
            settings.robot_adds_gravity,
            arm.tool if settings.sensor.present else None,
        )
        whole = build.whole(model)
        self.motors = [whole.v_indices[i][0] for i in build.motors(model)]
        driven = [model.v_indices[i][0] for i in commanded]
        inner._set_brakes([k in plant.brakeable and k not in driven for k in range(whole.nv)])
        self.flat, self.numbers = blank(Numbers, build.sizes(model))
        dt, *rest = inner._settings()
        joints, others = rest[: JOINT_SETTINGS * whole.nv], rest[JOINT_SETTINGS * whole.nv :]
        names = "damping", "implicit", "friction", "lower", "upper"
        fill(self.numbers, **dict(zip(names, np.reshape(joints, (len(names), -1)), strict=True)))
        fill(
            self.numbers,
            model=inner._model.parameters(),
            believed=plant._believed._compiled.model.parameters() * build.adds_gravity,
            dt=dt,
            others=others,
            most_effort=arm.robot.effort_limit[driven],
            substeps=len(plant.engine._substeps),
        )
        if (span := settings.gripper.object) and arm.gripper is not None:
            lower, upper, k = self.numbers["lower"], self.numbers["upper"], driven[-1]
            lower[k], upper[k] = np.clip(span, lower[k], upper[k])

    def state(self, positions: Array) -> Array:
        """At rest there."""
        self._engine.reset(self._arm.whole(positions, self.posture), np.zeros(self._arm.model.nv))
        return self._simulator._state
