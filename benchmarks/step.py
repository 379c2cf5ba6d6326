"""`Controller.step` on a Panda beside one call of Pinocchio's RNEA, and the start of 64 joints."""

import subprocess
import sys
from collections.abc import Callable
from time import perf_counter

import numpy as np
import pinocchio as pin

import robodyn_ros as rd
from robodyn_ros.description import BUNDLED, urdf_text

from .library.first_calls import chain
from .page import machine, report, table

HOME = np.array(BUNDLED["panda"].home)
_RUNS, _STEPS, _EVENT = 7, 1200, 700
_VALUES = {"robot_adds_gravity": False, "collision.reaction": "stop", "wrench_timeout": 60}
Event = Callable[[rd.Controller, list[object]], object]  # may change the time, q and v of one step


def _jump(_: rd.Controller, state: list[object]) -> None:
    state[0] += 5.0


def _not_finite(_: rd.Controller, state: list[object]) -> None:
    state[1] = state[1] * np.nan


_TRANSITIONS: dict[str, tuple[dict[str, object], Event]] = {
    "A new goal": ({}, lambda c, _: c.move(HOME, 2.0)),
    "A stop": ({}, lambda c, _: c.stop()),
    "A change of gains": ({}, lambda c, _: c.retune({"gains.bandwidth": 30})),
    "To impedance mode": ({}, lambda c, _: c.retune({"mode": "impedance"})),
    "To guide mode": ({}, lambda c, _: c.retune({"mode": "guide"})),
    "A collision": ({}, lambda c, _: c.retune({"collision.threshold": 1e-6})),
    "A collision, with a low torque rate": (
        {"limits.effort_rate": 150},
        lambda c, _: c.retune({"collision.threshold": 1e-6}),
    ),
    "To a stream of joints": ({}, lambda c, _: c.servo_joints(HOME)),
    "To a stream of poses": ({}, lambda c, _: c.servo_pose([0.4, 0.1, 0.4, 1, 0, 0, 0])),
    "A jump of the clock": ({}, _jump),
    "A position that is not finite": ({}, _not_finite),
}


def _times(values: dict[str, object], event: Event | None) -> tuple[np.ndarray, np.ndarray]:
    """Ours and Pinocchio's, for each step of a move. The runs are alike, so the least of each step
    is its own time, without the machine's interruptions."""
    model = pin.buildModelFromXML(urdf_text("panda"))
    data, times = model.createData(), np.empty((2, _RUNS, _STEPS))
    for run in range(_RUNS):
        controller = rd.Controller("panda", _VALUES | values)
        simulator, shift = rd.Simulator(rd.load("panda"), HOME), 0.0
        for k in range(_STEPS):
            state = [1e-3 * k + shift, simulator.q, simulator.v]
            if k == 150 and values.get("mode") != "guide":
                controller.move(HOME + 0.6, 1.5)
            if k == _EVENT and event:
                event(controller, state)
            time, q, v = state
            start = perf_counter()
            tau = controller.step(time, q, v)
            between = perf_counter()
            pin.rnea(model, data, q, v, v)
            times[:, run, k] = between - start, perf_counter() - between
            shift = time - 1e-3 * k
            simulator.step(tau)
        assert event or controller.fault is None, controller.fault
    ours, theirs = times.min(axis=1)
    return ours, theirs


def _row(label: str, seconds: float, peer: np.ndarray) -> list[str]:
    return [label, f"{1e6 * seconds:.1f}", f"**{seconds / np.median(peer):.1f}**"]


def _start_of_64_joints() -> float:
    code = (
        "import sys, robodyn_ros as rd; given = {'robot_adds_gravity': False, 'tool_frame': 'l64'};"
        "assert rd.Controller(sys.stdin.read(), given).step(0, [0.1] * 64).any()"
    )
    start = perf_counter()
    subprocess.run([sys.executable, "-c", code], input=chain(64), text=True, check=True)
    return perf_counter() - start


def main() -> None:
    rows = []
    for mode in "joint", "impedance", "hybrid", "guide":
        ours, theirs = _times({"mode": mode}, None)
        rows.append(_row(f"In {mode} mode, the median", np.median(ours[200:]), theirs))
    for label, (values, event) in _TRANSITIONS.items():
        ours, theirs = _times(values, event)
        rows.append(_row(f"{label}, the slowest step", ours[_EVENT:].max(), theirs))
    rows.append(_row("The first step", ours[0], theirs))
    parts = [
        table(["`Controller.step`", "µs", "Times Pinocchio's RNEA"], rows),
        f"A program with a controller of 64 joints has its first command after "
        f"{_start_of_64_joints():.1f} s.",
        machine("numpy", "llvmlite", "pin"),
    ]
    report("step", "\n\n".join(parts))


main()
