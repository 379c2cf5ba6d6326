"""Owns the step's memory in a Python process. It copies numbers in and out, and decides nothing."""

from collections.abc import MutableSequence, Sequence
from typing import NamedTuple, cast

import numpy as np

from ..codegen import Array
from ..codegen.procedure import Bound
from ..codegen.records import blank, dtype_of, place_of
from ..errors import ArgumentError
from ..motion import Spline, State
from ..parameters.arm import Arm
from .joint_states import JointState, JointStates
from .own_law import Measured, OwnLaw
from .sensor import mount
from .settings import ControllerSettings
from .setup import Tuning, structure_of, tuning_of
from .step import step
from .step.codes import Activation, Ask, Cause, Law, Mode
from .step.records import Controller
from .step.settings import GUIDED_ROWS
from .targets import Tally, Target, Targets


class Request(NamedTuple):
    """The fields of the step's record of that name, and the memory that goes with them."""

    kind: Ask
    flag: bool = False
    number: int = 0
    plan: Spline | None = None
    deadline: float | None = None
    wrench: Sequence[float] = (0.0,) * 12
    duration: float = 0.0
    tuning: Tuning | None = None
    target: Target | None = None


class Reply(NamedTuple):
    """The step's whole record, and words that only the host can have."""

    record: bytes
    guided_path: bytes = b""  # the rows since the last report that collected them
    missing: tuple[str, ...] = ()  # joints that no state has had
    malformed: str = ""
    unmounted: str = ""
    own_law: str = ""
    targets: Tally = Tally()


class Host:
    """Between its calls, `call(q, v)` is one whole step at the time in `cells[time_cell]`."""

    def __init__(self, arm: Arm, settings: ControllerSettings, *, simulated: bool = False) -> None:
        self.arm, self._tuning, structure = (
            arm,
            tuning_of(arm, settings),
            structure_of(arm, settings),
        )
        sizes, n = structure.sizes(arm.model), len(arm.joints)
        self._memory, self.record = blank(Controller, sizes)
        self._guided_path, self._collected = np.zeros((GUIDED_ROWS, n + 2)), 0
        plan = Spline.holding(np.zeros(n), 0.0)
        memories = [
            self._tuning.numbers,
            self._memory,
            plan.times,
            plan.segments,
            self._guided_path,
            np.zeros(1 + sizes["m"]),
        ]
        procedure = arm.robot._compiled.kernels.procedure(step.program, structure)
        self._bound = Bound(procedure, [x.ravel() for x in memories])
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
        self._frame_id = self._own_law = ""
        self._mount()
        self.targets = Targets(arm, self.record, self._tuning.partial)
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

    def snapshot(self) -> bytes:
        return bytes(self._memory.data)

    def restore(self, snapshot: bytes) -> None:
        self._memory[:] = np.frombuffer(snapshot)

    def go_by_stamps(self) -> None:
        """For a caller that has no clock of its own."""
        self.record["inputs"]["clockless"] = True

    def watch_planner(self) -> None:
        self.record["inputs"]["has_planner"] = True

    def set_wrench(self, frame_id: str, wrench: Sequence[float] | Array) -> None:
        if frame_id != self._frame_id:
            self._frame_id = frame_id
            self._mount()
        self._wrench[:], self.cells[self._has_wrench] = wrench, True

    def set_efforts(self, efforts: Array) -> None:
        self.states.efforts[:], self.cells[self._has_efforts] = efforts, True

    def aim(self, target: Target) -> None:
        """For the next call. A malformed one raises ArgumentError, and changes nothing."""
        self._bound.replace(step.TARGETS, self.targets.take(target))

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
        return self._command if cells[self._sends] else None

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
        box, plan, tuning = self.record["request"], request.plan, request.tuning
        box["kind"], box["flag"], box["number"] = request[:3]
        box["wrench"], box["duration"] = request.wrench, request.duration
        if plan:
            box["deadline"] = -1.0 if request.deadline is None else request.deadline
            box["begins"], box["ends"], box["rest"] = plan.times[0], plan.end, plan.rest
            box["segments"] = len(plan.times)
        if request.target:
            self.aim(request.target)
        if tuning:
            box["flag"] = tuning.of_law != self._tuning.of_law
            self._retune(tuning)
        self._call_parts(False, False, False)
        if plan and not self.record["refusal"]:
            self._bound.replace(step.TIMES, plan.times.ravel())
            self._bound.replace(step.SEGMENTS, plan.segments.ravel())
        guided_path = self._collect() if request.kind is Ask.REPORT and request.flag else b""
        words = self.states.malformed, self._unmounted, self._own_law, self.targets.tally
        return Reply(self.snapshot(), guided_path, self.states.missing, *words)

    def _call_parts(self, hear: bool, prepare: bool, command: bool, *state: object) -> Array:
        cells, at = self.cells, self._parts
        cells[at], cells[at + 1], cells[at + 2] = hear, prepare, command
        try:
            return self.call(*state or (self.states.q, self.states.v))
        finally:
            cells[at] = cells[at + 1] = cells[at + 2] = True

    def _left_out(self) -> bool:
        return bool(self.record["stream"]["suspect_run"])

    def _retune(self, tuning: Tuning) -> None:
        self._tuning, self.targets.partial = tuning, tuning.partial
        self._bound.replace(step.SETTINGS, tuning.numbers)
        self._mount()
        if self.own:
            self.own.retune(tuning.numbers)

    def _mount(self) -> None:
        mounting, (_, sensor, payload, *_) = self.record["inputs"]["mounting"], self._tuning
        self._unmounted = mount(mounting, self.arm, sensor, payload, self._frame_id)

    def _collect(self) -> bytes:
        first, self._collected = self._collected, int(self.record["guided_rows"])
        rows = np.arange(max(first, self._collected - GUIDED_ROWS), self._collected)
        return self._guided_path[rows % GUIDED_ROWS].tobytes()
