"""Arms whose controllers and physics run in one batched kernel."""

import os
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..codegen import Array
from ..codegen.lanes import Batch
from ..codegen.records import blank, dtype_of, span_of
from ..control.controller import given_values
from ..control.host import first_memories
from ..control.mailbox import Reply
from ..control.sensor import mount
from ..control.settings import ControllerSettings
from ..control.setup import structure_of, tuning_of
from ..control.status import Status
from ..control.step import step
from ..control.step.codes import Ask
from ..control.step.records import Controller
from ..errors import ArgumentError
from ..parameters.arm import Arm, described_arm, likely_tool
from ..parameters.declarations import declarations, parse
from ..parameters.robot_settings import Payload, RobotSettings
from ..parameters.simulator_settings import SimulatorSettings
from ..rig import Values
from ..scalar.memory import Floats
from ..simulation.traced_plant import Pattern
from . import kernel
from .arms import Actions, Indices, Starts
from .ranges import Ranges

MAX_ARMS = 16_384
_OBSERVED = "positions", "velocities", "pose", "wrench"


class SimulatedArms:
    def __init__(
        self,
        count: int,
        rate: float,
        urdf: str | os.PathLike[str],
        parameters: Values,
        simulator: Values,
        randomize: Mapping[str, object] | None,
    ) -> None:
        self.count, values = count, _controller_values(urdf, parameters)
        self.settings = parse(ControllerSettings, values)
        self.arm = arm = described_arm(self.settings)
        _require_possible(self.settings)
        self._ranges = Ranges(arm, randomize)
        shared = {*dict(declarations(RobotSettings)), "robot_adds_gravity"}
        given = {**{name: x for name, x in values.items() if name in shared}, **simulator}
        self._plant = plant = parse(SimulatorSettings, given)
        if not 1.0 <= plant.rate / rate <= 1e5:
            raise ArgumentError(
                f"rate must be from {plant.rate / 1e5:g} to {plant.rate:g} Hz, not {rate:g}"
            )
        self._ticks, self._steps = plant.rate / rate, np.zeros(count)
        # The lightest and most damped arm decides how finely all are integrated.
        bounds, worst = self._ranges.bounds, dict(given)
        if "mass_scale" in bounds:
            worst["mass_scale"] = bounds["mass_scale"][0].min()
        if "friction.viscous" in bounds:
            worst["friction.viscous"] = bounds["friction.viscous"][1]
        self._true = described_arm(plant)
        if self._true.commanded != arm.commanded:
            raise ArgumentError("simulator must not change the robot's joints: use parameters")
        self._pattern = Pattern(self._true, parse(SimulatorSettings, worst))
        for positions in bounds.get("initial_positions", ()):
            self._require_range(positions)
        self._inertias = _Inertias(self._true, plant.payload)
        longest = float(bounds["delay"][1]) if "delay" in bounds else plant.delay
        self._pattern.numbers["slots"] = round(longest * plant.rate) + 1
        self._start_batch()

    def _start_batch(self) -> None:
        arm, settings, pattern = self.arm, self.settings, self._pattern
        structure = structure_of(arm, settings)
        sizes = kernel.sizes_of(arm.model, structure, pattern.build)
        self._first, record = blank(Controller, sizes)
        memories = first_memories(
            tuning_of(arm, settings), self._first, np.zeros(sizes["guided_path"]), sizes
        )
        inputs, request = record["inputs"], record["request"]
        mount(inputs["mounting"], arm, settings.sensor, settings.payload, "")
        inputs["simulated"] = inputs["clockless"] = request["flag"] = True
        request["kind"], rest = Ask.ENABLE, [0.0] * len(arm.commanded)
        step.run(arm.model, structure, [*map(Floats, memories)], rest, rest)
        inputs["hear"] = inputs["prepare"] = inputs["command"] = True
        self._first_run, run = blank(kernel.Run, sizes)
        run["ticks"], run["period"] = 1, 1 / self._plant.rate
        line = np.zeros(int(pattern.numbers["slots"]) * len(rest))
        kernels = arm.robot._compiled.kernels
        program = kernels.traced(kernel.program, structure, pattern.build)
        first = [*memories, pattern.flat, line, 0 * self._first_run]
        self._batch = Batch(program, kernels.backend, self.count, first)
        self._state, self._run = (self._batch.memories[k] for k in (step.STATE, kernel.RUN))
        state, runs = dtype_of(Controller, sizes), dtype_of(kernel.Run, sizes)
        self._at = {name: span_of(runs, [name]) for name in runs.names or ()}
        self._at |= {
            name: span_of(state, name.split("."))
            for name in (
                "inputs.target.kind",
                "inputs.target.rows",
                "request.kind",
                "request.flag",
                "request.position",
            )
        }
        self._due = False  # whether a start has yet to run

    def reset(self, starts: Starts) -> dict[str, Array]:
        which, pattern, plant = starts.which, self._pattern, self._plant
        drawn = self._ranges.draw(starts.randoms)
        if starts.positions is not None:
            self._require_range(starts.positions)
            drawn["initial_positions"] = starts.positions
        flat = np.tile(pattern.flat, (len(which), 1))
        numbers, motors = (
            flat.view(pattern.numbers.dtype)[:, 0],
            pattern.motors[: len(self.arm.joints)],
        )
        scale, mass = (
            drawn.get("mass_scale", plant.mass_scale),
            drawn.get("payload.mass", plant.payload.mass),
        )
        self._inertias.fill(numbers["model"], scale, mass)
        if "friction.coulomb" in drawn:
            numbers["friction"][:, motors] = drawn["friction.coulomb"]
        if "friction.viscous" in drawn:
            less = numbers["damping"][:, motors] - drawn["friction.viscous"]
            numbers["damping"][:, motors] = drawn["friction.viscous"]
            implicit = numbers["implicit"][:, motors] - numbers["dt"][:, None] * less
            numbers["implicit"][:, motors] = np.maximum(implicit, 0.0)
        numbers["delay"] = np.rint(drawn.get("delay", plant.delay) * plant.rate)
        positions = drawn.get("initial_positions", pattern.posture[None, self.arm.q_indices])
        numbers["state"] = [*map(pattern.state, positions)]
        everything = slice(None)
        self._batch.memories[kernel.PLANT].put(everything, flat, which)
        self._batch.memories[kernel.LINE].put(everything, 0.0, which)
        self._state.put(everything, self._first, which)
        self._run.put(everything, self._first_run, which)
        self._steps[which], self._due = 0, True
        return drawn

    def step(self, actions: Actions, which: Indices) -> None:
        at, state, targets = self._at, self._state, actions.targets[which]
        self._batch.memories[step.TARGETS].put(slice(1, 1 + targets.shape[1]), targets, which)
        state.put(at["inputs.target.kind"], actions.kind, which)
        state.put(at["inputs.target.rows"], 1.0, which)
        if actions.grips is not None:
            state.put(at["request.kind"], Ask.GRIP, which)
            state.put(at["request.flag"], 0.0, which)
            state.put(at["request.position"], actions.grips[which, None], which)
        steps = self._steps[which]
        ticks = np.rint((steps + 1) * self._ticks) - np.rint(steps * self._ticks)
        self._run.put(at["ticks"], ticks[:, None], which)
        self._steps[which], self._due = steps + 1, True

    def observe(self) -> dict[str, Array]:
        if self._due:
            self._batch.run()
            self._results, self._due = self._run.get(slice(None)), False
        n, seen = len(self.arm.joints), {x: self._results[:, self._at[x]] for x in _OBSERVED}
        if self.arm.gripper is not None:
            seen["gripper"] = seen["positions"][:, n:]
        return seen | {x: seen[x][:, :n] for x in ("positions", "velocities")}

    def faults(self) -> dict[int, str]:
        which = np.flatnonzero(self._results[:, self._at["fault"]])
        records = self._state.get(slice(None), which)
        return {
            int(k): Status(self.arm, self.settings, Reply(record.tobytes())).fault or ""
            for k, record in zip(which, records, strict=True)
        }

    def close(self) -> None:
        """It holds nothing but memory."""

    def _require_range(self, positions: Array) -> None:
        for body, column in zip(self.arm.bodies, np.atleast_2d(positions).T, strict=True):
            lower, upper = body.limits.lower, body.limits.upper
            for x in column[(column < lower) | (column > upper)]:
                raise ArgumentError(
                    f"joint {body.name!r} would start at {x:g}, outside its range of {lower:g} to "
                    f"{upper:g}"
                )


class _Inertias:
    """A model's parameters are linear in each link's scale and in the payload's mass."""

    def __init__(self, arm: Arm, payload: Payload) -> None:
        self._at = slice(3, 3 + 10 * len(arm.model.bodies))  # after gravity
        bare, one, two = (
            np.array(arm.carrying(x)._compiled.model.parameters())[self._at].reshape(-1, 10)
            for x in (Payload(), replace(payload, mass=1.0), replace(payload, mass=2.0))
        )
        self._bare, self._kilogram, self._tensor = bare, two - one, 2 * one - two - bare

    def fill(self, models: Array, scale: Array | float, mass: Array | float) -> None:
        inertias = np.asarray(scale)[..., None] * self._bare + self._tensor
        inertias = inertias + np.asarray(mass)[..., None, None] * self._kilogram
        models[:, self._at] = inertias.reshape(-1, self._bare.size)


def _controller_values(urdf: str | os.PathLike[str], parameters: Values) -> dict[str, object]:
    """The kernel is the host, and its sensor is at the tool. It also drives the gripper."""
    values = {"robot_adds_gravity": False, **given_values(urdf, parameters)}
    values |= {"host": "loop", "gripper.action": "", "sensor.sign": "world_on_tool"}
    arm = described_arm(parse(ControllerSettings, values))
    tool = arm.tool or likely_tool(arm.model)
    return values | {
        "tool_frame": tool,
        "sensor.frame": arm.robot.link_names[0],
        "sensor.point": tool,
    }


def _require_possible(settings: ControllerSettings) -> None:
    if ":" in settings.law or settings.drive_feedback:
        name = "output" if settings.drive_feedback else "law"
        raise ArgumentError(
            f"{name} is {getattr(settings, name)}, which the batched simulation cannot run: leave "
            "it out, or run the two nodes and give their namespace"
        )
