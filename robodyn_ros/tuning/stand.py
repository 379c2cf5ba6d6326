"""What tuning asks of a running controller, and what it learns from each motion."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..codegen import Array
from ..control.settings import ControllerSettings
from ..errors import RobodynError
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

    @staticmethod
    def joined(parts: Sequence["Steps"]) -> "Steps":
        return Steps(*map(np.concatenate, zip(*parts, strict=True)))

    def rows(self, which: slice) -> "Steps":
        return Steps(*(column[which] for column in self))


class Stand(Protocol):
    """A fault or a refusal raises RobodynError."""

    arm: Arm
    settings: ControllerSettings  # as they were found

    def retune(self, values: Mapping[str, object]) -> None: ...

    def watch(self, seconds: float) -> Steps: ...

    def play(self, motion: Waypoints, lowest: Array, highest: Array) -> Steps:
        """Until it has ended, or `require_inside` raises."""

    def stop(self) -> None: ...


def require_inside(arm: Arm, steps: Steps, lowest: Array, highest: Array) -> None:
    if len(outside := np.argwhere((steps.q < lowest) | (steps.q > highest))):
        row, k = outside[0]
        raise RobodynError(
            f"joint {arm.names[k]!r} is at {steps.q[row, k]:.3f}, and tuning keeps it between "
            f"{lowest[k]:.3f} and {highest[k]:.3f}: check payload.mass, and that nothing pushes it"
        )
