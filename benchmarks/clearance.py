"""Covers and rd.Scene beside coal, target poses judged on the meshes, and the step's time."""

import subprocess
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from time import process_time

import numpy as np

import robodyn_ros as rd
from robodyn_ros.description import BUNDLED

from . import meshed
from .library.timing import Contender, take_turns
from .page import machine, report, table
from .replays import build, from_python

_POSES, _BATCH, _TURNS, _GOALS = 10_000, 4096, 31, 100
_RUNS, _STEPS, _SETTLED = 30, 4000, 300
_PERIOD = 0.01  # s
_UR5_HOME = [0, -1.8, 1.6, -1.4, -1.57, 0]


def _parameters(obstacles: dict[str, object]) -> dict[str, object]:
    flat = {f"clearance.{k}": np.ravel(x).tolist() for k, x in obstacles.items()}
    return {"robot_adds_gravity": False, "clearance.self_collision": True, **flat}


def _cover(arm: str, srdf: bool) -> list[object]:
    start = process_time()
    robot, scene = meshed.scene_of(arm, srdf, **meshed.CELL)
    scene.distance(robot.neutral)  # which compiles
    seconds, q = process_time() - start, meshed.random_poses(robot, _POSES)
    collides = np.array([*map(meshed.Coal(arm, srdf, **meshed.CELL).collides, q)])
    free = scene.distance(q) > 0
    counts = f"{collides.sum():,}", (free & collides).sum(), f"{free[~collides].mean():.1%}"
    return [arm, "SRDF" if srdf else "Sampled", f"{seconds:.1f}", *counts]


def _speed(arm: str, label: str, obstacles: dict[str, object]) -> list[str]:
    (robot, scene), coal = (
        meshed.scene_of(arm, **obstacles),
        meshed.Coal(arm, True, True, **obstacles),
    )
    q = meshed.random_poses(robot, _BATCH)
    contenders = [
        Contender("call", scene.distance, [(x,) for x in q[:256]]),
        Contender("batch", scene.distance, [(q,)]),
        Contender(
            "coal", meshed.pin.computeDistances, [(*coal.state, coal.full(x)) for x in q[:256]]
        ),
    ]
    call, batch, peer = 1e6 * take_turns(contenders, _TURNS).T / [[1], [_BATCH], [1]]
    ours = (f"{np.median(x):.2f} (**{np.median(peer / x):.1f}**)" for x in (call, batch))
    return [arm, label, f"{np.median(peer):.0f}", *ours]


class _Ideal:
    """A UR5 that is always at its reference."""

    def __init__(self, values: dict[str, object]) -> None:
        given = {"tool_frame": "tool0", "robot_adds_gravity": False, "output": "position_array"}
        self._controller = rd.Controller(str(meshed.files("ur5")[0]), given | values)
        self._times = count(0.0, _PERIOD)
        self._q = self._controller.step(next(self._times), _UR5_HOME)

    def path_to(self, pose: np.ndarray) -> list[np.ndarray]:
        """It is empty for a refusal. The arm then returns the way that it came."""
        try:
            self._controller.reach(pose)
        except rd.ArgumentError:
            return []
        path = [*self._steps()]
        self._controller.move(_UR5_HOME, 3.0)
        assert np.allclose([*self._steps()][-1], _UR5_HOME), self._controller.fault
        return path

    def _steps(self) -> Iterator[np.ndarray]:
        while self._controller.moving:
            self._q = self._controller.step(next(self._times), self._q)
            yield self._q


def _goals() -> list[list[object]]:
    urdf, srdf = map(str, meshed.files("ur5"))
    plain, guarded = _Ideal({}), _Ideal(_parameters(meshed.CELL) | {"clearance.srdf": srdf})
    tool, coal = rd.load(urdf).frame("tool0"), meshed.Coal("ur5", **meshed.CELL)
    paths: dict[str, list[list[np.ndarray]]] = {"Off": [], "On": []}
    for turn in np.random.default_rng(0).uniform(-1.2, 1.2, (10 * _GOALS, 6)):
        pose = tool.pose(_UR5_HOME + turn)
        if len(paths["Off"]) < _GOALS and (path := plain.path_to(pose)):
            assert np.abs(tool.pose(path[-1]) - pose).max() < 1e-4
            paths["Off"].append(path)
            paths["On"] += filter(None, [guarded.path_to(pose)])
    return [
        [name, len(each), sum(any(map(coal.collides, path)) for path in each)]
        for name, each in paths.items()
    ]


def _recorded(values: dict[str, object]) -> tuple[np.ndarray, float]:
    """A stream, or in guide mode a hand, leads the tool on a circle through the obstacles. Also
    returns the share of the steps in which the arm is at its margin."""
    robot, rows = rd.load("panda"), np.zeros((_STEPS, 21))
    controller, tool = rd.Controller("panda", values), robot.frame(BUNDLED["panda"].tool_frame)
    simulator = rd.Simulator(robot, BUNDLED["panda"].home)
    for k, row in enumerate(rows):
        q, v, push = simulator.q, simulator.v, 0.0
        row[:14], aim = (
            [*q, *v],
            [0.5, 0.15 + 0.15 * np.sin(2e-3 * k), 0.2 + 0.05 * np.cos(2e-3 * k)],
        )
        if values["mode"] == "guide":
            J = tool.jacobian(q)[:3]
            push = J.T @ (100 * (aim - tool.pose(q)[:3, 3]) - 40 * J @ v)
        elif k % 33 == 32:
            row[14:] = *aim, 1, 0, 0, 0
            controller.servo_pose(row[14:])
        simulator.step(controller.step(1e-3 * k, q, v) + push)
    assert controller.fault is None, controller.fault
    scene = rd.Scene(robot, self_collision=False, **meshed.clutter())
    return rows, float(np.mean(scene.distance(rows[:, :7]) < 0.015))


def _step(mode: str) -> list[str]:
    values = _parameters(meshed.clutter()) | {"mode": mode}
    (rows, near), runs = _recorded(values), []
    with tempfile.TemporaryDirectory() as folder:
        program, _ = build(Path(folder), values, "gcc")
        for _ in range(_RUNS):
            in_c = np.frombuffer(subprocess.check_output(program, input=rows.tobytes()))
            runs.append([from_python(values, rows), in_c])
    times = 1e6 * np.min(runs, axis=0)[:, _SETTLED:]
    return [mode, f"{near:.0%}", *(f"{f(x):.1f}" for x in times for f in (np.median, np.max))]


def main() -> None:
    rd.set_threads(1)
    covers = [_cover(arm, srdf) for arm in meshed.FILES for srdf in (True, False)]
    head = ["Arm", "Pairs", "To build, s", "Colliding poses", "Missed", "Free poses kept"]
    report("covers", table(head, covers))
    scenes = {"None": {}, "4": meshed.CELL, "10": meshed.clutter()}
    speeds = [_speed(arm, *each) for arm in meshed.FILES for each in scenes.items()]
    head = ["Arm", "Obstacles", "coal, µs", "A call", "A pose of a batch"]
    report("scene", table(head, speeds))
    report("goals", table(["Clearance", "Accepted", "Colliding"], _goals()))
    head = ["Mode", "At the margin", "Median, µs", "Slowest", "Median in C", "Slowest in C"]
    steps = table(head, [*map(_step, ("joint", "impedance", "guide"))])
    report("clear-step", f"{steps}\n\n{machine('numpy', 'llvmlite', 'pin', 'coal')}")


if __name__ == "__main__":
    main()
