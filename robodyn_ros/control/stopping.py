"""The quickest stop that the arm's torques can follow. The loop finds it without the node.

Along the path, the motion's own clock slows to a halt. That keeps every limit of position and
speed, and a slow enough ramp needs little more torque than the motion did. Where it would take
much longer than a stop in joint space, the joints brake straight ahead.
"""

from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..motion import Spline, State, Waypoints
from ..motion.braking import stopping_time
from ..motion.spline import ROWS
from ..motion.waypoints import segments_through
from ..robot.setup import Arm
from .laws import stops
from .laws.terms import ROW
from .loads import lags
from .settings import ControllerSettings
from .setup import Tuning, effort_limits, effort_rates, envelope_of
from .tracker import Tracker

_U = np.linspace(0.0, 1.0, 33)  # the samples of a stop
# Each is a multiple of the usual time to stop, and whether it keeps to the path, the best first.
# The last ones are harder than the usual, for a position limit that is in the way.
_CHOICES = sorted(
    [(1.3**k, on_path) for k in range(15) for on_path in (True, False)],
    key=lambda choice: choice[0] * (1 if choice[1] else 3),
) + [(1.3**-k, False) for k in range(1, 6)]
_ROUNDS = [np.transpose(_CHOICES[part]) for part in (slice(1), slice(1, 10), slice(10, None))]
_SHORTEST = 0.02  # s
_STILL = 0.05  # rad/s or m/s: a measured velocity under this is noise, and is left to feedback
_ASTRAY, _HELD_UP = 0.02, 0.003  # rad or m from the reference, at its speed and at another
_RATE, _LAG = 0.6, 0.005  # of the torque-rate limit, and the s by which it may fall behind that
_UNLIMITED = 1e9


class Start(NamedTuple):
    """Each joint goes on from `q`: like the reference if it is `following`, or else at `v`."""

    q: Array
    v: Array
    following: Array  # flags


def start_of_stop(reference: State, q: Array, v: Array, top: Array) -> tuple[Start, bool]:
    """From the measured `q` and `v`, and whether the arm has left its reference."""
    error = np.abs(reference.q - q)
    following = np.abs(reference.v - v) <= _STILL + 0.3 * np.abs(reference.v)
    astray = (error > np.where(following, _ASTRAY, _HELD_UP)).any()
    return Start(q, np.clip(v, -top, top) * (np.abs(v) > _STILL), following.astype(float)), bool(
        astray
    )


def spline_of(stop: Waypoints) -> Spline:
    return Spline.ending_at(stop.times, segments_through(stop)[0], stop.positions[-1])


class Brakes:
    def __init__(self, arm: Arm, settings: ControllerSettings, tuning: Tuning) -> None:
        self.envelope, self._size = envelope_of(arm, settings), len(arm.model.parameters())
        self._kernel = arm.robot._compiled.kernels.kernel(
            stops.recipe, arm.joints, not settings.robot_adds_gravity
        )
        self._effort, self._viscous = (
            effort_limits(arm, settings),
            arm.friction(settings.friction)[0],
        )
        self._rates = _RATE * effort_rates(arm, settings)
        self.retune(tuning)
        # The first batch compiles.
        n, fields = len(arm.joints), len(stops.Stopping._fields)
        self._sample(arm.robot.neutral, np.ones((fields, n)), np.zeros((ROWS, n)), np.ones((2, 4)))

    def retune(self, tuning: Tuning) -> None:
        self._sample = self._kernel.bind(tuning.parameters[: self._size])

    def stop(self, start: Start, tracker: Tracker, time: float, posture: Array) -> Waypoints | None:
        """None if the arm is at rest."""
        reference, limits, n = tracker.reference(time), self.envelope, len(start.q)
        own = start.v * (1 - start.following)
        now = State(start.q, own + reference.v * start.following, reference.a * start.following)
        if not (now.v.any() or now.a.any()):
            return None
        usual = max(stopping_time(now, limits.deceleration), _SHORTEST)
        # The path may end before the ramp does.
        longest = np.inf if own.any() else max(2 * (tracker.ends - time), _SHORTEST)
        planned = np.abs(tracker.reference(time + 3 * usual * _U[::2]).v).max(axis=0)
        fastest = np.maximum(abs(now.v), planned * start.following)
        joints = stops.Stopping(
            start.q,
            own,
            start.following,
            *reference,
            tracker.memory[ROW.asked],
            np.minimum(fastest + 0.03 * fastest.max() + 1e-3, 1.002 * limits.velocity),
            np.minimum(limits.lower, start.q) - 1e-5,
            np.maximum(limits.upper, start.q) + 1e-5,
            1.001 * np.maximum(limits.acceleration, abs(now.a)),
            self._effort,
            self._viscous,
        )
        starts = np.clip(joints, -_UNLIMITED, _UNLIMITED)
        best: tuple[float, Array, Array] | None = None
        for factors, on_path in _ROUNDS:
            T, samples = usual * factors[:, None], np.empty((len(factors), len(_U), 4))
            u = _U * np.where(on_path[:, None], np.minimum(longest / T, 1.0), 1.0)
            segments, elapsed = tracker.segments_at((time + T * stops.clock(u)).ravel())
            for column, values in enumerate((u, T, on_path[:, None], elapsed.reshape(u.shape))):
                samples[..., column] = values
            rows, ratios = self._sample(posture, starts, segments, samples.reshape(-1, 4))
            rows, times = rows.reshape(*u.shape, 4, n), time + T * u
            lag = lags(times, rows[:, :, 3], self._rates)
            excess = np.maximum(ratios.reshape(u.shape), np.sqrt(lag / _LAG)).max(axis=1)
            for k, worst in enumerate(np.fmin(excess, _UNLIMITED).tolist()):
                if worst <= 1:
                    return Waypoints(times[k], *rows[k, :, :3].swapaxes(0, 1))
                if not best or worst < 0.95 * best[0]:  # a slower stop must be clearly better
                    best = worst, times[k], rows[k]
        assert best
        return Waypoints(best[1], *best[2][:, :3].swapaxes(0, 1))
