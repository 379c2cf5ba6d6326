"""What a plant asks of an engine."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...codegen import Array
from ...parameters.arm import Arm
from ...parameters.simulator_settings import SimulatorSettings
from ..contact import Surroundings
from ..gears import Gearing

Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class World:
    """All that an engine simulates. The arm's robot has its true masses, payload included."""

    arm: Arm
    settings: SimulatorSettings
    damping: Array  # for each entry of v
    friction: Array
    surroundings: Surroundings
    gearing: Gearing

    @property
    def dt(self) -> float:
        return 1.0 / self.settings.rate


class Engine(Protocol):
    """Arrays are in the robot's own coordinates."""

    @property
    def q(self) -> Array: ...

    @property
    def v(self) -> Array: ...

    def reset(self, q: Array, v: Array) -> None: ...

    def step(self, tau: Array, braked: Flags, wrenches: Mapping[str, Array]) -> None:
        """A wrench acts at its link's origin, in the root's axes."""

    def contact_forces(self) -> Mapping[str, Array]:
        """On each point of contact, in the root's axes."""


def engine_for(world: World, q: Array, v: Array) -> Engine:
    """Ready to step without delay."""
    engine: Engine = import_module(f"{__package__}.{world.settings.engine}").start(world, q, v)
    return engine
