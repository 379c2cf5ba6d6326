"""What tuning asks of a running controller, and what it learns from each motion."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from ..codegen import Array
from ..control.settings import ControllerSettings
from ..motion import Waypoints
from ..parameters.arm import Arm


class Steps(NamedTuple):
    """Of the controller, as rows. Each command answers the state in its row."""

    times: Array
    q: Array
    v: Array
    command: Array
    q_wanted: Array
    v_wanted: Array
    feedforward: Array

    def rows(self, which: slice) -> "Steps":
        return Steps(*(column[which] for column in self))


class Stand(Protocol):
    """A fault or a refusal raises RobodynError."""

    arm: Arm
    settings: ControllerSettings  # as they were found

    def retune(self, values: Mapping[str, object]) -> None: ...

    def watch(self, seconds: float) -> Steps: ...

    def play(self, motion: Waypoints, lowest: Array, highest: Array) -> Steps:
        """Until it has ended. A joint that leaves those bounds stops it, which raises."""
