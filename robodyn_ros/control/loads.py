"""The torques that a motion needs, before it is made."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..learning.residual import MOST_TORQUE
from ..motion import Spline, State
from ..robot.setup import Arm
from .laws.terms import FEEDFORWARD_RATE
from .settings import ControllerSettings
from .setup import effort_limits, effort_rates, envelope_of, residual_of

_SAMPLE_PERIOD = 0.005  # s
_MOST_SAMPLES = 200_000  # beside one at each knot
_BATCH = 20_000  # samples at a time, which bounds the memory
# rad/s or m/s, and at most a tenth of the velocity limit. Past this, feedback meets the rate limit
# too, and in simulation the error grows to tens of times the estimate.
_SPEED_ERROR = 0.06
_SLACK = 1e-3  # a planner may run exactly at a limit


class Overload(NamedTuple):
    words: str
    scale: float  # of the speed, at which the motion would about fit; 0 if none would


class Loads:
    """`posture` is the whole robot's q, from which the joints that are not driven are taken."""

    def __init__(self, arm: Arm, settings: ControllerSettings) -> None:
        self._arm = replace(arm, robot=arm.carrying(settings.payload))
        self._limits, self._feedforward = effort_limits(arm, settings), settings.feedforward
        known = self._arm if settings.payload.robot_adds_weight else arm
        self._carried = known if settings.robot_adds_gravity else None  # by the robot itself
        self._viscous, self._coulomb = arm.friction(settings.friction)
        self._residual = residual_of(arm, settings)
        self._rates = FEEDFORWARD_RATE * effort_rates(arm, settings)
        self._speed_errors = np.minimum(0.1 * envelope_of(arm, settings).velocity, _SPEED_ERROR)

    def commands(self, states: State, posture: Array) -> Array:
        """The feedforward at each row of `states`."""
        still, moving = self._torques(states, posture)
        if self._carried:
            rest = np.zeros(len(self._limits))
            still = still - self._carried.torques(self._arm.whole(states.q, posture), rest, rest)
        return still + self._feedforward * moving

    def overload(
        self, motion: Spline, posture: Array, before: Spline | None = None
    ) -> Overload | None:
        """`before` is the motion that this one takes over from."""
        start, duration = motion.times[0], motion.end - motion.times[0]
        count = min(int(duration / _SAMPLE_PERIOD) + 2, _MOST_SAMPLES)
        times = np.union1d(motion.times, np.linspace(start, motion.end, count))
        pieces = [(before or motion, times[:1])]
        pieces += [(motion, part) for part in np.split(times, range(_BATCH, len(times), _BATCH))]
        columns = []
        for spline, part in pieces:
            states = spline.state(part)
            still, moving = self._torques(states, posture)
            columns.append((still + spline.effort(part), moving, states.a))
        still, moving, a = map(np.concatenate, zip(*columns, strict=True))
        times = np.append(0.0, times - start)
        return self._too_strong(times, still, moving) or self._too_sudden(times, moving, a)

    def _too_strong(self, times: Array, still: Array, moving: Array) -> Overload | None:
        tau = still + moving
        over = np.abs(tau) > (1 + _SLACK) * self._limits
        if not over.any():
            return None
        k, j = np.unravel_index((np.abs(tau) / self._limits).argmax(), tau.shape)
        room = np.maximum(self._limits - np.sign(tau) * still, 0.0)[over]
        return Overload(
            f"joint {self._arm.names[j]!r} would pass its effort limit of {self._limits[j]:.5g}: "
            f"{tau[k, j]:.5g} at {times[k]:.3f} s",
            np.sqrt(room / np.maximum(np.abs(moving[over]), 1e-12)).min(),  # as inertia has it
        )

    def _too_sudden(self, times: Array, moving: Array, a: Array) -> Overload | None:
        """Planners make steps in acceleration, so the torque may fall behind a little. It is too
        much if the lag would put a joint's velocity far off."""
        needed = np.abs(np.diff(moving, axis=0, prepend=moving[:1])) / self._rates
        owed = (needed.max(axis=1) - np.diff(times, prepend=0.0)).cumsum()
        lag = owed - np.minimum.accumulate(owed)
        errors = 0.5 * lag[:, None] * np.abs(a - a[np.searchsorted(times, times - lag)])
        k, j = np.unravel_index((errors / self._speed_errors).argmax(), errors.shape)
        if errors[k, j] <= self._speed_errors[j]:
            return None
        slowest = self._arm.names[
            needed[times.searchsorted(times[k] - lag[k]) : k + 1].sum(axis=0).argmax()
        ]
        return Overload(
            f"joint {slowest!r} would fall {1e3 * lag[k]:.0f} ms behind at {times[k]:.3f} s, since "
            "its torque must change faster than limits.effort_rate",
            (self._speed_errors[j] / errors[k, j]) ** 0.25,
        )

    def _torques(self, states: State, posture: Array) -> tuple[Array, Array]:
        """Gravity, and what the motion adds."""
        q, rest = self._arm.whole(states.q, posture), np.zeros(len(self._limits))
        gravity = self._arm.torques(q, rest, rest)
        friction = self._viscous * states.v + self._coulomb * np.sign(states.v)
        if self._residual:
            most = MOST_TORQUE * self._limits
            friction += np.clip(self._residual.torques(states.v, states.q, gravity), -most, most)
        return gravity, self._arm.torques(q, states.v, states.a) - gravity + friction
