"""What the controller would make of some joint states: that part of its step, on floats."""

from ...codegen.records import blank, dtype_of
from ...control.joint_states import JointState, JointStates
from ...control.mailbox import Reply
from ...control.settings import ControllerSettings
from ...control.setup import structure_of
from ...control.status import Status
from ...control.step.codes import StateQuality
from ...control.step.measurement import hear
from ...control.step.records import Controller
from ...parameters.arm import Arm
from ...scalar.memory import Floats


class CleanStates:
    def __init__(self, arm: Arm, settings: ControllerSettings) -> None:
        self._arm, self._settings = arm, settings
        sizes = structure_of(arm, settings).sizes(arm.model)
        self._memory, record = blank(Controller, sizes)
        self._state = Controller(Floats(self._memory), dtype_of(Controller, sizes))
        self._states = JointStates(arm, record["inputs"]["posture"], record["inputs"]["efforts"])

    @property
    def status(self) -> Status:
        reply = Reply(self._memory.tobytes(), b"", self._states.missing, self._states.malformed)
        return Status(self._arm, self._settings, reply)

    def is_fresh(self, message: JointState, now: float) -> bool:
        arm, inputs, stream, states = (
            self._arm,
            self._state.inputs,
            self._state.stream,
            self._states,
        )
        stream.quality = StateQuality.NONE
        if states.take(message):
            inputs.seconds, nanoseconds = divmod(message[0], 10**9)
            inputs.fraction, inputs.now, timeout = (
                1e-9 * nanoseconds,
                now,
                self._settings.faults.state_timeout,
            )
            hear(
                arm.model, arm.joints, timeout, inputs, stream, states.q.tolist(), states.v.tolist()
            )
        return stream.quality == StateQuality.FRESH
