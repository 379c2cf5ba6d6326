"""Planning's end of the step: it puts requests into the step's record, and reads the answers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..codegen.records import blank
from ..motion import Spline
from ..parameters.arm import Arm
from .sensor import mount
from .settings import ControllerSettings
from .setup import Tuning, structure_of, tuning_of
from .step.codes import Ask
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
    grip: tuple[float, float] = (0.0, 0.0)  # the position and the most effort


class Reply(NamedTuple):
    """The step's whole record, and words that only the host can have."""

    record: bytes
    guided_path: bytes = b""  # the rows since the last report that collected them
    missing: tuple[str, ...] = ()  # joints that no state has had
    malformed: str = ""
    unmounted: str = ""
    own_law: str = ""
    targets: Tally = Tally()
    robot_error: str = ""  # why the robot has stopped by itself, in its own words


class Mailbox(ABC):
    """`record` is the step's own, or a copy of it where the step runs in another process."""

    def __init__(self, arm: Arm, settings: ControllerSettings) -> None:
        self.arm, self._tuning = arm, tuning_of(arm, settings)
        self._structure = structure_of(arm, settings)
        self._memory, self.record = blank(Controller, self._structure.sizes(arm.model))
        self._guided_path, self._collected = np.zeros((GUIDED_ROWS, len(arm.joints) + 2)), 0
        self._frame_id = ""
        self._mount()
        self.targets = Targets(arm, self.record, self._tuning.partial)

    def aim(self, target: Target) -> None:
        """For the next call. A malformed one raises ArgumentError, and changes nothing."""
        self._put_targets(self.targets.take(target))

    def serve(self, request: Request) -> Reply:
        box, plan, tuning = self.record["request"], request.plan, request.tuning
        box["kind"], box["flag"], box["number"] = request[:3]
        box["wrench"], box["duration"] = request.wrench, request.duration
        box["position"], box["max_effort"] = request.grip
        if plan:
            box["deadline"] = -1.0 if request.deadline is None else request.deadline
            box["begins"], box["ends"], box["rest"] = plan.times[0], plan.end, plan.rest
            box["segments"] = len(plan.times)
        if request.target:
            self.aim(request.target)
        if tuning:
            box["flag"] = request.flag or tuning.of_law != self._tuning.of_law
            self._tuning, self.targets.partial = tuning, tuning.partial
            self._put_settings(tuning.numbers)
            self._mount()
        self._deliver(plan)
        guided_path = self._collect() if request.kind is Ask.REPORT and request.flag else b""
        tally = self.targets.tally
        return Reply(self.snapshot(), guided_path, unmounted=self._unmounted, targets=tally)

    def snapshot(self) -> bytes:
        return bytes(self._memory.data)

    @abstractmethod
    def _put_targets(self, rows: Array) -> None: ...

    @abstractmethod
    def _put_settings(self, numbers: Array) -> None: ...

    @abstractmethod
    def _deliver(self, plan: Spline | None) -> None:
        """Lets the step serve the request, and hands it the plan if it takes that."""

    def _hear_of(self, frame_id: str) -> None:
        """That of the wrenches."""
        if frame_id != self._frame_id:
            self._frame_id = frame_id
            self._mount()

    def _mount(self) -> None:
        mounting, (_, sensor, payload, *_) = self.record["inputs"]["mounting"], self._tuning
        self._unmounted = mount(mounting, self.arm, sensor, payload, self._frame_id)

    def _collect(self) -> bytes:
        first, self._collected = self._collected, int(self.record["guided_rows"])
        rows = np.arange(max(first, self._collected - GUIDED_ROWS), self._collected)
        return self._guided_path[rows % GUIDED_ROWS].tobytes()
