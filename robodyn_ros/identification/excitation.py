"""A motion about one pose, inside the limits, on which the fit is well conditioned."""

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..motion import Spline, Waypoints
from ..motion.clear_path import PathCheck
from ..motion.retiming import Trajectory
from ..motion.waypoints import segments_through
from ..parameters.arm import Arm
from ..robot.room import Room
from .regressor import Regressor

PERIOD = 0.02  # s between points
_CANDIDATES, _TONES = 24, 5
_FREQUENCIES = 0.08, 0.9  # Hz
_RAMP = 2.0  # s
_LOAD = 0.7  # of the effort limits, which leaves room for a payload that is not known yet
_CLEARANCE = 0.05  # of a joint's range
_FASTEST = 3.0  # rad/s that count as the limit where the file has a higher one
_CHECKED = 400  # points at which a candidate is judged


def excitation(
    arm: Arm,
    start: Array,
    effort: Array,
    duration: float,
    speed: float,
    travel: float,
    room: Room | None = None,
) -> tuple[Trajectory, float]:
    """From rest at `start` and back: the best of some sums of sines, and its condition number.

    `speed` is a share of the velocity limits. `travel` is in rad, and a quarter of it in m.
    With `room`, the motion keeps those margins.
    """
    at, random = arm.q_indices, np.random.default_rng(0)
    lower, upper = arm.robot.lower[at], arm.robot.upper[at]
    unit = np.array([1.0 if body.joint.periodic else 0.25 for body in arm.bodies])
    clearance = _CLEARANCE * np.minimum(upper - lower, 4 * unit)
    span = np.minimum(np.minimum(start - lower, upper - start) - clearance, travel * unit)
    if span.min() <= 0:
        name = arm.names[int(span.argmin())]
        raise ArgumentError(f"joint {name!r} starts too near a limit to move both ways")
    fastest = speed * np.minimum(arm.robot.velocity_limit[arm.v_indices], _FASTEST * unit)
    times = np.linspace(0.0, duration, round(duration / PERIOD) + 1)
    regressor, rest = Regressor(arm, payload=True, links=False), np.zeros(len(start))
    if (np.abs(arm.torques(arm.whole(start), rest, rest)) > 0.95 * _LOAD * effort).any():
        raise ArgumentError("the arm's own weight takes most of an effort limit in the start pose")

    check, posture = room and PathCheck(arm, room), arm.whole(start)
    if room and (least := room.least(posture))[0] < 0:
        pair = " and ".join(room.names(least[1]) or ())
        raise ArgumentError(f"{pair} are inside their clearance in the start pose: move them apart")

    def is_clear(q: Array, v: Array, a: Array) -> bool:
        if not check:
            return True
        segments = segments_through(Waypoints(times, q, v, a))[0]
        return not check.breach(Spline.ending_at(times, segments, start), posture)

    candidates = []
    for _ in range(_CANDIDATES):
        shape = _sines(times, random, len(start))
        size = np.minimum(
            span / np.abs(shape[0]).max(axis=0), fastest / np.abs(shape[1]).max(axis=0)
        )
        for shrunk in 0.8 ** np.arange(30):
            q, v, a = shrunk * size * shape
            whole = arm.whole(start + q)
            if (np.abs(arm.torques(whole, v, a)) <= _LOAD * effort).all() and is_clear(
                start + q, v, a
            ):
                break
        else:
            continue
        some = slice(None, None, 1 + len(times) // _CHECKED)
        Y = regressor(whole[some], v[some], a[some], np.sign(v[some])) * regressor.spread
        Y = (Y / (1e-3 * effort[:, None])).reshape(-1, Y.shape[-1])
        information = np.linalg.eigvalsh(Y.T @ Y) + 1.0  # with the prior's
        motion = Trajectory(times, start + q, v, a)
        candidates.append(
            (np.log(information).sum(), motion, np.sqrt(information[-1] / information[0]))
        )
    if not candidates:
        raise ArgumentError("no motion about the start pose keeps the limits and the clearance")
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _sines(times: Array, random: np.random.Generator, joints: int) -> Array:
    """Position, velocity and acceleration, which a smooth window brings to zero at both ends."""
    edges = np.log(np.geomspace(*_FREQUENCIES, _TONES + 1))
    w = 2 * np.pi * np.exp(random.uniform(edges[:-1], edges[1:], (joints, _TONES)))
    phase = w * times[:, None, None] + random.uniform(0, 2 * np.pi, w.shape)
    x, v, a = ((w ** (k - 1.0) * np.sin(phase + k * np.pi / 2)).sum(axis=2) for k in range(3))
    ramp = min(_RAMP, times[-1] / 2)
    s = np.minimum(np.minimum(times, times[-1] - times) / ramp, 1.0)[:, None]
    window = s**3 * (10 - 15 * s + 6 * s**2)
    rate = 30 * s**2 * (1 - s) ** 2 / ramp * np.sign(times[-1] / 2 - times)[:, None]
    change = 60 * s * (1 - s) * (1 - 2 * s) / ramp**2
    return np.array([window * x, window * v + rate * x, window * a + 2 * rate * v + change * x])
