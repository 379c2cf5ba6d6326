"""The torques that a motion needs, before it is made."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...codegen import Array
from ...motion import Spline, State
from ...parameters.arm import Arm
from ...parameters.residual import MOST_TORQUE
from ..settings import ControllerSettings
from ..setup import effort_limits, effort_rates, residual_of

_SAMPLE_PERIOD = 0.005  # s
_MOST_SAMPLES = 200_000  # beside one at each knot
_BATCH = 20_000  # samples at a time, which bounds the memory
_RATE = 0.7  # of the torque-rate limit; feedback needs the rest
# With a longer lag, feedback meets the rate limit too, and the error grows to many times more.
_LAG = 0.015  # s
_SPEED_ERROR, _LEAST_SPEED_ERROR = 0.05, 0.002  # of the motion's top speed; rad/s or m/s
_SLACK = 1e-3  # a planner may run exactly at a limit


class Overload(NamedTuple):
    words: str
    scale: float  # of the speed, at which the motion would about fit; 0 if none would
    sudden: bool = False  # the torque's rate is at fault, and not its size


def _lags(times: Array, torques: Array, rates: Array) -> Array:
    """How far behind the joints fall, if they change their torques together at up to `rates`."""
    owed = (np.abs(np.diff(torques, axis=0, prepend=torques[:1])) / rates).max(
        axis=1
    ).cumsum() - times
    lag: Array = owed - np.minimum.accumulate(owed)
    return lag


class TorqueCheck:
    """`posture` is the whole robot's q, from which the joints that are not driven are taken."""

    def __init__(self, arm: Arm, settings: ControllerSettings) -> None:
        self._arm = replace(arm, robot=arm.carrying(settings.payload))
        self._limits, self._feedforward = effort_limits(arm, settings), settings.feedforward
        known = self._arm if settings.payload.robot_adds_weight else arm
        self._carried = known if settings.robot_adds_gravity else None  # by the robot itself
        self._viscous, self._coulomb = arm.friction(settings.friction)
        self._residual = residual_of(arm, settings)
        self._rates = effort_rates(arm, settings)
        self._units = ["N·m" if body.joint.periodic else "N" for body in arm.bodies]

    def commands(self, states: State, posture: Array) -> Array:
        """The feedforward at each row of `states`."""
        _, held, smooth, rough = self._torques(states, posture)
        return held + self._feedforward * (smooth + rough)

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
            gravity, held, smooth, rough = self._torques(states, posture)
            columns.append(
                (gravity + spline.effort(part), smooth + rough, held + smooth, *states[1:])
            )
        still, moving, sent, v, a = map(np.concatenate, zip(*columns, strict=True))
        times = np.append(0.0, times - start)
        return self._too_strong(times, still, moving) or self._too_sudden(times, sent, v, a)

    def _too_strong(self, times: Array, still: Array, moving: Array) -> Overload | None:
        tau = still + moving
        over = np.abs(tau) > (1 + _SLACK) * self._limits
        if not over.any():
            return None
        k, j = np.unravel_index((np.abs(tau) / self._limits).argmax(), tau.shape)
        room = np.maximum(self._limits - np.sign(tau) * still, 0.0)[over]
        return Overload(
            f"joint {self._arm.names[j]!r} would pass its effort limit of {self._limits[j]:.5g}: "
            f"{tau[k, j]:.5g} at {times[k]:.3f} s. Slow the motion, lighten the load or raise "
            "limits.effort",
            np.sqrt(room / np.maximum(np.abs(moving[over]), 1e-12)).min(),  # as inertia has it
        )

    def _too_sudden(self, times: Array, sent: Array, v: Array, a: Array) -> Overload | None:
        """Planners make steps in acceleration, so the torque may fall behind a little. It is too
        much if feedback could not make up for it, or if a joint's velocity would be far off."""
        lag = _lags(times, sent, _RATE * self._rates)
        since = np.maximum(np.searchsorted(times, times - lag) - 1, 0)
        errors = 0.5 * lag * np.abs(a - a[since]).max(axis=1)
        excess = np.maximum(lag / _LAG, errors / (_SPEED_ERROR * abs(v).max() + _LEAST_SPEED_ERROR))
        k = int(excess.argmax())
        if excess[k] <= 1:
            return None
        first = np.flatnonzero(lag[:k] == 0)[-1]
        change = np.abs(np.diff(sent[first : k + 1], axis=0)).sum(axis=0)
        j = int((change / self._rates).argmax())
        needed = change[j] / max(times[k] - times[first], 1e-3) / _RATE
        return Overload(
            f"joint {self._arm.names[j]!r} needs {needed:,.0f} {self._units[j]}/s at "
            f"{times[first]:.3f} s, and limits.effort_rate is {self._rates[j]:,.5g}. Slow the "
            "motion or raise the limit",
            max(excess[k] ** -0.25, 0.5),
            sudden=True,
        )

    def _torques(self, states: State, posture: Array) -> tuple[Array, Array, Array, Array]:
        """Gravity, the part of it that we send, and what the motion adds: first what changes with
        it smoothly, and then friction that jumps, where a lag does no harm."""
        q, rest = self._arm.whole(states.q, posture), np.zeros(len(self._limits))
        gravity = self._arm.torques(q, rest, rest)
        held = gravity - self._carried.torques(q, rest, rest) if self._carried else gravity
        smooth = self._arm.torques(q, states.v, states.a) - gravity + self._viscous * states.v
        rough = self._coulomb * np.sign(states.v)
        if self._residual:
            most = MOST_TORQUE * self._limits
            rough += np.clip(self._residual.torques(states.v, states.q, gravity), -most, most)
        return gravity, held, smooth, rough
