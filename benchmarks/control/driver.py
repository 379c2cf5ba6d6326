"""A robot's driver: sends a state each millisecond, and times the answers."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import perf_counter
from typing import Any, NamedTuple

from sensor_msgs.msg import JointState

from robodyn_ros.logs.cdr import JointStateReader
from robodyn_ros.parameters.arm import described_arm
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.simulator_settings import SimulatorSettings
from robodyn_ros.ros.transport import qos
from robodyn_ros.ros.transport.polling import Inbox
from robodyn_ros.ros.transport.wire import BLANK, Template
from robodyn_ros.simulation.plant import Plant

_PERIOD = 1e-3


class Timing(NamedTuple):
    round_trips: list[float]  # s
    gaps: list[float]  # s between two commands


@contextmanager
def _punctual() -> Iterator[None]:
    """A real robot is not slowed by its controller's computer."""
    gc.disable()
    with suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(90))
    try:
        yield
    finally:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
        gc.enable()


class Driver:
    def __init__(self, node: Any, namespace: str = "") -> None:
        settings = parse(SimulatorSettings, {"urdf": "panda"})
        self._plant, self._obeys = Plant(described_arm(settings), settings), not namespace
        names, blanks = list(self._plant.names), [BLANK] * 7
        state = JointState(name=names, position=blanks, velocity=blanks, effort=blanks)
        self._state, self._reader = Template(state, stamped=True), JointStateReader()
        self._states = node.create_publisher(JointState, f"{namespace}/joint_states", qos.NEWEST)
        self._commands = Inbox(node, JointState, [f"{namespace}/joint_commands"], qos.ANY_QUEUED)

    def run(self, seconds: float) -> Timing:
        plant, timing, sent, last = self._plant, Timing([], []), {}, None
        with _punctual():
            for _ in range(round(seconds / _PERIOD)):
                due = perf_counter() + _PERIOD
                plant.step()
                raw = self._state.filled(plant.stamp, *plant.measure() or ())
                sent[plant.stamp] = perf_counter()
                self._states.handle.publish_raw(raw)
                while (left := due - perf_counter()) > 6e-5:  # a wait runs over by about this
                    self._commands.wait(left - 6e-5)
                    raw, now = self._commands.take(), perf_counter()
                    if raw and (command := self._reader.read(raw)) and command.stamp in sent:
                        timing.round_trips.append(now - sent.pop(command.stamp))
                        timing.gaps.extend([now - last] if last else [])
                        last = now
                        if self._obeys:
                            plant.command(command.names, command.efforts)
        return timing
