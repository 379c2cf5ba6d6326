"""`robodyn_step` of an exported Panda, beside `Controller.step` on the same states."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

import robodyn_ros as rd
from robodyn_ros.description import BUNDLED

from .page import machine, report, table
from .replays import build, from_python

_RUNS, _STEPS, _SETTLED = 15, 3000, 1000
_COMPILERS = "gcc", "clang"


def _rows(values: dict[str, object], streams: bool) -> np.ndarray:
    """Of a simulated arm that is held, or that follows poses at 30 Hz."""
    controller, rows = rd.Controller("panda", values), np.zeros((_STEPS, 21))
    simulator = rd.Simulator(rd.load("panda"), BUNDLED["panda"].home)
    for k, row in enumerate(rows):
        row[:14] = *simulator.q, *simulator.v
        if streams and k % 33 == 32:
            row[14:] = 0.3 + 0.1 * np.sin(1e-3 * k), 0.1 - 0.1 * np.cos(1e-3 * k), 0.48, 1, 0, 0, 0
            controller.servo_pose(row[14:])
        simulator.step(controller.step(1e-3 * k, simulator.q, simulator.v))
    return rows


def main() -> None:
    lines, builds = [], dict.fromkeys(_COMPILERS, 0.0)
    for mode in "joint", "impedance":
        values = {"robot_adds_gravity": False, "mode": mode}
        with tempfile.TemporaryDirectory() as folder:
            programs = {x: build(Path(folder), values, x) for x in _COMPILERS}
            builds = {x: max(builds[x], programs[x][1]) for x in _COMPILERS}
            for streams in False, True:
                rows, runs = _rows(values, streams), []
                for _ in range(_RUNS):
                    outputs = (
                        subprocess.check_output(x, input=rows.tobytes())
                        for x, _ in programs.values()
                    )
                    runs.append([*map(np.frombuffer, outputs), from_python(values, rows)])
                times = 1e6 * np.median(np.min(runs, axis=0)[:, _SETTLED:], axis=1)
                label = f"In {mode} mode" + ", with a stream of poses" * streams
                cells = (f"{x:.1f} (**{x / times[-1]:.2f}**)" for x in times[:-1])
                lines.append([label, *cells, f"{times[-1]:.1f}"])
    seconds = " and ".join(f"{x} takes {builds[x]:.0f} s" for x in _COMPILERS)
    parts = [
        table(["µs (over Python's)", *_COMPILERS, "`Controller.step`"], lines),
        f"To build it, {seconds}.",
        machine("llvmlite"),
    ]
    report("export", "\n\n".join(parts))


main()
