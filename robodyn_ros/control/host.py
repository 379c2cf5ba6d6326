"""Owns the step's memory in a Python process. It copies numbers in and out, and decides nothing."""

from collections.abc import MutableSequence, Sequence
from typing import cast

import numpy as np

from ..codegen import Array
from ..codegen.procedure import Bound
from ..codegen.records import Sizes, dtype_of, place_of
from ..errors import ArgumentError
from ..motion import Spline, State
from ..parameters.arm import Arm
from .joint_states import ABSENT, JointState, JointStates
from .mailbox import Mailbox, Reply, Request
from .own_law import Measured, OwnLaw
from .settings import ControllerSettings
from .setup import Tuning
from .step import step
from .step.codes import Activation, Cause, Law, Mode
from .step.records import Controller


def first_memories(tuning: Tuning, state: Array, guided_path: Array, sizes: Sizes) -> list[Array]:
    """Those of a step that has no plan and no target yet."""
    plan, targets = Spline.holding(np.zeros(sizes["n"]), 0.0), np.zeros(1 + sizes["m"])
    memories = tuning.numbers, state, plan.times, plan.segments, guided_path, targets
    return [x.ravel() for x in memories]


class Host(Mailbox):
    """Between its calls, `call(q, v)` is one whole step at the time in `cells[time_cell]`."""

    def __init__(self, arm: Arm, settings: ControllerSettings, *, simulated: bool = False) -> None:
        super().__init__(arm, settings)
        structure, n = self._structure, len(arm.joints)
        sizes = structure.sizes(arm.model)
        memories = first_memories(self._tuning, self._memory, self._guided_path, sizes)
        procedure = arm.robot._compiled.kernels.procedure(step.program, structure)
        self._bound = Bound(procedure, memories)
        self.call = self._bound.call
        self.cells = cast("MutableSequence[float]", self._memory.data)  # quicker than NumPy

        def cell(*path: str) -> int:
            return place_of(dtype_of(Controller, sizes), path)

        self._parts, self.time_cell = cell("inputs", "hear"), cell("inputs", "fraction")
        self._has_efforts, self._has_wrench = (
            cell("inputs", "has_efforts"),
            cell("inputs", "has_wrench"),
        )
        self._sends, self._mode, self._fault = cell("outputs"), cell("mode"), cell("fault")
        self._heard, self._period = cell("stream", "heard"), cell("stream", "period")
        self._quality, self._commanded = cell("stream", "quality"), cell("commanded")
        self._command = self._memory[cell("outputs", "position") :][: 3 * n].reshape(3, n)
        self.feedforward: Array = self.record["outputs"]["feedforward"]
        inputs = self.record["inputs"]
        inputs["hear"] = inputs["prepare"] = inputs["command"] = True
        inputs["simulated"], self._wrench = simulated, inputs["wrench"]
        self.states = JointStates(arm, inputs["posture"], inputs["efforts"])
        self.own = OwnLaw(settings.law, arm, self._tuning.numbers) if ":" in settings.law else None
        self._own_law = self.robot_error = ""
        self.stamp = 0  # of the state that the last command answers

    @property
    def in_control(self) -> bool:
        return self.cells[self._mode] > Mode.FINISHED

    @property
    def commanded(self) -> bool:
        return self.cells[self._commanded] > 0.0

    @property
    def stopping(self) -> bool:
        return self.cells[self._mode] == Mode.STOPPING

    @property
    def finished(self) -> bool:
        return self.cells[self._mode] == Mode.FINISHED

    @property
    def shutting_down(self) -> bool:
        return bool(self.record["activation"] == Activation.SHUTDOWN)

    @property
    def planner_hangs(self) -> bool:
        return self.cells[self._fault] == Cause.NODE_HUNG and self.record["planner"]["length"] > 0.7

    @property
    def heard(self) -> float:
        """When the last fresh state came."""
        return self.cells[self._heard]

    @property
    def due(self) -> float:
        """When the next one should come."""
        return self.cells[self._heard] + self.cells[self._period]

    def restore(self, snapshot: bytes) -> None:
        self._memory[:] = np.frombuffer(snapshot)

    def go_by_stamps(self) -> None:
        """For a caller that has no clock of its own."""
        self.record["inputs"]["clockless"] = True

    def watch_planner(self) -> None:
        self.record["inputs"]["has_planner"] = True

    def set_wrench(self, frame_id: str, wrench: Sequence[float] | Array) -> None:
        self._hear_of(frame_id)
        self._wrench[:], self.cells[self._has_wrench] = wrench, True

    def set_efforts(self, efforts: Array) -> None:
        self.states.efforts[:], self.cells[self._has_efforts] = efforts, True

    def step(self, messages: Sequence[JointState], now: float) -> Array | None:
        """Call it often, also without messages. `now` is a steady clock in s.

        Returns what to send, if anything: rows of position, velocity and effort.
        """
        cells, states, at = self.cells, self.states, self.time_cell
        cells[at + 1], stamps = now, []
        for message in messages:
            if states.take(message):
                seconds, nanoseconds = divmod(message[0], 1_000_000_000)
                cells[at - 1], cells[at], cells[self._has_efforts] = (
                    seconds,
                    1e-9 * nanoseconds,
                    True,
                )
                if len(messages) == 1:
                    self.stamp = message[0]
                    self.answer(states.q, states.v)
                    break
                before = cells[self._quality]
                self._call_parts(True, False, False)
                stamps.append((cells[self._quality] > before or not self._left_out(), message[0]))
        else:
            self.stamp = next((stamp for counts, stamp in stamps[::-1] if counts), self.stamp)
            self.answer(states.q, states.v, hear=False)
        if not cells[self._sends]:
            return None
        return self._command if self.arm.gripper is None else self._with_gripper()

    def answer(self, q: object, v: object, *, hear: bool = True) -> Array:
        """One step, with the user's law if there is one."""
        if not self.own:
            return self.call(q, v) if hear else self._call_parts(False, True, True)
        self._call_parts(hear, True, False, q, v)
        record, inputs, sent = self.record, self.record["inputs"], self.cells[self._sends]
        if record["stepping"] and record["law"] == Law.OWN:
            stream, wanted = record["stream"], record["reference"]
            copies = stream["q"].copy(), stream["v"].copy(), record["sensing"]["wrench"].copy()
            reference = State(*(wanted[name].copy() for name in "qva"))
            try:
                inputs["own_torque"] = self.own.torque(
                    Measured(float(stream["time"]), *copies), reference, stream["posture"].tolist()
                )
            except ArgumentError as error:
                inputs["own_law_failed"], self._own_law = True, str(error)
        efforts = self._call_parts(False, False, True)
        self.cells[self._sends] = max(self.cells[self._sends], sent)
        return efforts

    def serve(self, request: Request) -> Reply:
        states, reply = self.states, super().serve(request)
        return reply._replace(
            missing=states.missing,
            malformed=states.malformed,
            own_law=self._own_law,
            robot_error=self.robot_error,
        )

    def _with_gripper(self) -> Array:
        """Its state may come in a message of its own, so each counts once."""
        gripper, self.states.q[-1] = self.record["gripper"], ABSENT
        return np.column_stack([self._command, (gripper["target"], 0.0, gripper["effort"])])

    def _put_targets(self, rows: Array) -> None:
        self._bound.replace(step.TARGETS, rows)

    def _put_settings(self, numbers: Array) -> None:
        self._bound.replace(step.SETTINGS, numbers)
        if self.own:
            self.own.retune(numbers)

    def _deliver(self, plan: Spline | None) -> None:
        self._call_parts(False, False, False)
        if plan and not self.record["refusal"]:
            self._bound.replace(step.TIMES, plan.times.ravel())
            self._bound.replace(step.SEGMENTS, plan.segments.ravel())

    def _call_parts(self, hear: bool, prepare: bool, command: bool, *state: object) -> Array:
        cells, at = self.cells, self._parts
        cells[at], cells[at + 1], cells[at + 2] = hear, prepare, command
        try:
            return self.call(*state or (self.states.q, self.states.v))
        finally:
            cells[at] = cells[at + 1] = cells[at + 2] = True

    def _left_out(self) -> bool:
        return bool(self.record["stream"]["suspect_run"])
