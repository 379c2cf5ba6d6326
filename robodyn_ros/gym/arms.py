"""What the environments ask of the arms behind them, simulated or running."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ..codegen import Array
from ..control.settings import ControllerSettings
from ..control.step.servo.records import Kind
from ..parameters.arm import Arm

Indices = NDArray[np.intp]


class Starts(NamedTuple):
    """Of new episodes."""

    which: Indices
    randoms: list[np.random.Generator]  # one for each of those
    positions: Array | None = None  # likewise a row, if the user gives them
    asked: bool = True  # by a call to reset


class Actions(NamedTuple):
    """A row for each arm."""

    kind: Kind
    targets: Array
    grips: Array | None


class Arms(Protocol):
    arm: Arm
    settings: ControllerSettings
    count: int

    def reset(self, starts: Starts) -> Mapping[str, Any]:
        """Returns what was drawn, with a row for each start."""

    def step(self, actions: Actions, which: Indices) -> None:
        """Those arms go on for one period."""

    def observe(self) -> dict[str, Array]:
        """With a row for each arm, and with "gripper" if there is one."""

    def faults(self) -> dict[int, str]: ...

    def close(self) -> None: ...
