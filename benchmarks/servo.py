"""Lag, error and jerk of a stream by its rate, beside Ruckig's online generator."""

from collections.abc import Callable

import numpy as np
from ruckig import InputParameter, OutputParameter, Ruckig

from robodyn_ros.codegen import Array
from robodyn_ros.description import BUNDLED

from .page import machine, report, table
from .streams import DT, JITTER, Bench, arrivals, circle, figures, joined

_SECONDS, _REST = 6.0, 2.0
_ACCELERATION, _JERK = 30.0, 3000.0  # our defaults
_AHEAD = 0.02 * np.arange(1, 51)  # s, of a chunk's points
Path = Callable[[object], Array]


def _arm() -> Bench:
    return Bench("panda", BUNDLED["panda"].tool_frame, BUNDLED["panda"].home)


def _ours(send: Callable[[Bench, float], object], rate: float) -> Array:
    arm = _arm()
    run = arm.stream(lambda time: send(arm, time), _SECONDS, rate)
    assert arm.controller.fault is None
    return joined(run, arm.run(_REST)).references


def _ruckig(arm: Bench, targets: Array, rate: float, *, velocities: bool) -> Array:
    """With `velocities`, each target has the velocity that it shows since the one before, until the
    stream has been silent for two periods."""
    n, due = len(arm.home), arrivals(_SECONDS, rate, JITTER)[:, 1]
    generator, given, output = Ruckig(n, DT), InputParameter(n), OutputParameter(n)
    given.current_position, given.max_velocity = arm.home, arm.robot.velocity_limit
    given.max_acceleration, given.max_jerk = [_ACCELERATION] * n, [_JERK] * n
    speeds, rows = velocities * rate * np.diff(targets, axis=0, prepend=targets[:1]), []
    for time in DT * np.arange(round((_SECONDS + _REST) / DT)):
        k = max(due.searchsorted(time, "right") - 1, 0)
        given.target_position = targets[k]
        given.target_velocity = speeds[k] * (time < due[k] + 2 / rate)
        generator.update(given, output)
        output.pass_to_input(given)
        rows.append(output.new_position)
    return np.array(rows)


def _solved(arm: Bench, poses: Array) -> Array:
    rows = [arm.home]
    for pose in poses:
        rows.append(arm.tool.ik(pose, rows[-1], 1e-10, restarts=False).q)
    return np.array(rows[1:])


def _row(label: list[str], arm: Bench, path: Path, q: Array, end: float = _SECONDS) -> list[str]:
    found = figures(DT * np.arange(1, len(q) + 1), arm.places(q), path, end)
    jerks = np.abs(np.diff(q, 3, axis=0)).max(axis=1)[500 : round(_SECONDS / DT) - 3] / DT**3
    lengths = [f"{1e3 * x:.2f}" for x in found[1:]]
    return [*label, f"{1e3 * found.lag:.0f}", *lengths, f"{np.sqrt(np.mean(jerks**2)):,.0f}"]


def main() -> None:
    arm, rows = _arm(), []
    path = circle(arm.tool.pose(arm.home))
    for rate in 10, 30, 100:
        targets = _solved(arm, path(arrivals(_SECONDS, rate, JITTER)[:, 0]))

        def joints(arm: Bench, time: float, targets: Array = targets, rate: int = rate) -> None:
            arm.controller.servo_joints(targets[round(time * rate)])

        references = {
            "`servo_pose`": _ours(lambda arm, time: arm.controller.servo_pose(path(time)), rate),
            "`servo_joints`": _ours(joints, rate),
            "Ruckig, to rest at each target": _ruckig(arm, targets, rate, velocities=False),
            "Ruckig, with velocities": _ruckig(arm, targets, rate, velocities=True),
        }
        rows += [_row([f"{rate} Hz", name], arm, path, q) for name, q in references.items()]
    q = _ours(lambda arm, time: arm.controller.servo_pose(path(time + _AHEAD), _AHEAD), 5)
    rows.append(_row(["5 Hz", "Chunks of 50 poses"], arm, path, q, _SECONDS + _AHEAD[-1]))
    head = ["Rate", "Follower", "Lag, ms", "Off the path, mm", "Overshoot, mm", "RMS jerk, rad/s³"]
    report("servo", f"{table(head, rows)}\n\n{machine('ruckig')}")


main()
