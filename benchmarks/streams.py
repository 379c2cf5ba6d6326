"""An arm that follows a stream in a loop of 1 kHz, streams to send it, and their figures."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

import robodyn_ros as rd
from robodyn_ros.codegen import Array
from robodyn_ros.description import urdf_text

DT = 1e-3  # s
RADIUS, SPEED, JITTER = 0.075, 0.16, 0.003  # m, m/s and s


class Run(NamedTuple):
    times: Array
    references: Array
    positions: Array
    efforts: Array


class Bench:
    """`values` are the controller's parameters. Joints that do not move the tool are fixed,
    unless the file is taken `whole`."""

    def __init__(
        self,
        urdf: str,
        tool: str,
        home: Any,
        values: Mapping[str, Any] = {},
        *,
        whole: bool = False,
    ) -> None:
        self.text = text = urdf if whole else _chain_alone(urdf_text(urdf), tool)
        given = {"tool_frame": tool, "robot_adds_gravity": False, **values}
        self.controller = rd.Controller(text, given)
        self.robot = rd.load(text).with_armature(values.get("armature", 0.0))
        self.tool, self.home = self.robot.frame(tool), np.array(home, dtype=float)
        self.simulator, self.steps = rd.Simulator(self.robot, self.home), 0
        self.run(0.3)

    @property
    def time(self) -> float:
        return self.steps * DT

    def run(self, seconds: float) -> Run:
        controller, simulator, rows = self.controller, self.simulator, []
        first = self.steps
        for self.steps in range(first + 1, first + round(seconds / DT) + 1):
            q = simulator.q
            tau = controller.step(self.time, q, simulator.v)
            rows.append((controller.reference, q, tau))
            simulator.step(tau)
        table = np.reshape(rows, (-1, 3, len(self.home))).swapaxes(0, 1)
        return Run(DT * np.arange(first + 1, self.steps + 1), *table)

    def stream(
        self, send: Callable[[float], object], seconds: float, rate: float, jitter: float = JITTER
    ) -> Run:
        """`send` gets the time at which its target was sampled. Times count from the start."""
        start, runs = self.time, []
        for sampled, arrival in arrivals(seconds, rate, jitter):
            runs.append(self.run(start + arrival - self.time))
            send(sampled)
        runs.append(self.run(1 / rate))
        run = joined(*runs)
        return run._replace(times=run.times - start)

    def places(self, q: Array) -> Array:
        return self.tool.pose(q)[..., :3, 3]


def _chain_alone(text: str, tool: str) -> str:
    root = ElementTree.fromstring(text)
    others = {joint.find("child").get("link"): joint for joint in root.findall("joint")}
    while tool in others:
        tool = others.pop(tool).find("parent").get("link")
    for joint in others.values():
        joint.set("type", "fixed")
        for mimic in joint.findall("mimic"):
            joint.remove(mimic)
    return ElementTree.tostring(root, encoding="unicode")


def arrivals(seconds: float, rate: float, jitter: float) -> Array:
    """Rows of when a target is sampled and when it arrives, which is no later on average."""
    sampled = np.arange(round(seconds * rate) + 1) / rate
    late = np.random.default_rng(0).normal(0.0, jitter, len(sampled))
    return np.c_[sampled, np.maximum.accumulate(np.maximum(sampled + late, 0.0))]


def joined(*runs: Run) -> Run:
    return Run(*map(np.concatenate, zip(*runs, strict=True)))


def circle(start: Array, radius: float = RADIUS) -> Callable[[Any], Array]:
    """Poses by time, at SPEED on a level circle that begins at `start` and lies toward the root."""
    inward = -start[:2, 3] / np.linalg.norm(start[:2, 3])
    axes = radius * np.array([[*inward, 0.0], [-inward[1], inward[0], 0.0]])

    def pose(time: Any) -> Array:
        angle = np.asarray(time) * SPEED / radius
        poses = np.broadcast_to(start, (*angle.shape, 4, 4)).copy()
        poses[..., :3, 3] += np.stack([1 - np.cos(angle), np.sin(angle)], axis=-1) @ axes
        return poses

    return pose


class Figures(NamedTuple):
    lag: float  # s: the delay of the path that fits best
    error: float  # m: the farthest from the circle, at any delay
    overshoot: float  # m past the last target


def figures(times: Array, places: Array, path: Callable[[Any], Array], end: float) -> Figures:
    """Of a stream that has followed `path` until `end`. Its first half second is left out."""
    steady = (times > 0.5) & (times < end)
    misses = [
        np.linalg.norm(places[steady] - path(times[steady] - lag)[:, :3, 3], axis=1).mean()
        for lag in np.arange(-0.05, 0.4, 5e-4)
    ]
    line = path(np.arange(0.0, end, 5e-4))[:, :3, 3]
    error = max(np.linalg.norm(line - x, axis=1).min() for x in places[steady][::5])
    last, before = path(end)[:3, 3], path(end - 1e-3)[:3, 3]
    beyond = (places[times >= end] - last) @ (last - before) / math.dist(last, before)
    return Figures(-0.05 + 5e-4 * float(np.argmin(misses)), error, max(beyond.max(), 0.0))
