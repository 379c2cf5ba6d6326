"""The torques that a motion needs, before it is made."""

from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..motion import Spline, State
from ..robot.setup import Arm
from .settings import ControllerSettings
from .setup import effort_limits, friction_of

_SAMPLE_PERIOD = 0.005  # s
_MOST_SAMPLES = 200_000  # beside one at each knot
_BATCH = 20_000  # samples at a time, which bounds the memory
_SLACK = 1e-3  # a planner may run exactly at a limit


class Overload(NamedTuple):
    words: str
    scale: float  # of the speed, at which the motion would about fit; 0 if none would


class Loads:
    """`posture` is the whole robot's q, from which the joints that are not driven are taken."""

    def __init__(self, arm: Arm, settings: ControllerSettings) -> None:
        self._arm, self._robot = arm, arm.carrying(settings.payload)
        self._limits, self._adds_gravity = effort_limits(arm, settings), settings.robot_adds_gravity
        self._viscous, self._coulomb = friction_of(arm, settings)

    def commands(self, states: State, posture: Array) -> Array:
        """The feedforward at each row of `states`."""
        still, moving = self._torques(states, posture)
        return moving if self._adds_gravity else still + moving

    def overload(self, motion: Spline, posture: Array) -> Overload | None:
        start, duration = motion.times[0], motion.end - motion.times[0]
        count = min(int(duration / _SAMPLE_PERIOD) + 2, _MOST_SAMPLES)
        times = np.union1d(motion.times, np.linspace(start, motion.end, count))
        words, scale = None, 1.0
        for part in np.split(times, range(_BATCH, len(times), _BATCH)):
            still, moving = self._torques(motion.state(part), posture)
            still += motion.effort(part)
            over = np.abs(still + moving) > (1 + _SLACK) * self._limits
            if over.any():
                k, j = np.unravel_index(
                    (np.abs(still + moving) / self._limits).argmax(), over.shape
                )
                words = words or (
                    f"joint {self._arm.names[j]!r} would pass its effort limit of "
                    f"{self._limits[j]:.5g}: {still[k, j] + moving[k, j]:.5g} "
                    f"at {part[k] - start:.3f} s"
                )
                # Inertial torques fall with the square of the speed.
                room = np.maximum(self._limits - np.sign(still + moving) * still, 0.0)[over]
                scale = min(scale, np.sqrt(room / np.maximum(np.abs(moving[over]), 1e-12)).min())
        return Overload(words, scale) if words else None

    def _torques(self, states: State, posture: Array) -> tuple[Array, Array]:
        """Gravity, and what the motion adds."""
        at, q = self._arm.v_indices, self._arm.whole(states.q, posture)
        v, a, rest = np.zeros((3, len(q), self._robot.nv))
        v[:, at], a[:, at] = states.v, states.a
        gravity = self._robot.inverse_dynamics(q, rest, rest)[:, at]
        friction = self._viscous * states.v + self._coulomb * np.sign(states.v)
        return gravity, self._robot.inverse_dynamics(q, v, a)[:, at] - gravity + friction
