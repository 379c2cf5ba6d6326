"""A controller with its simulator, stepped in lockstep: what demos and tests drive."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .codegen import Array, as_floats
from .control.gripper import GripperState
from .control.host import Host
from .control.mailbox import Request
from .control.planning.goal_manager import Arrival, GoalManager
from .control.planning.goals import Goal
from .control.settings import ControllerSettings
from .control.status import Status, ask_here
from .control.step.codes import Ask
from .control.targets import Target
from .control.verbs import Verbs
from .logs.cdr import Reading
from .parameters.arm import Arm, described_arm
from .parameters.declarations import parse
from .parameters.simulator_settings import SimulatorSettings
from .simulation.plant import Measurement, Plant

Values = Mapping[str, object]  # of parameters, by their dotted names
Row = tuple[float, Measurement, Sequence[float] | Array | None]  # the time, and the two sensors

_POLLING = 20  # steps, as the node has at 1 kHz

# What sim.launch.py sets too.
SIMULATED: Values = {"robot_adds_gravity": False, "start_enabled": True}


class Trace(NamedTuple):
    """The states that the simulator sent, as rows, with a column for each of the arm's joints."""

    times: Array
    positions: Array
    velocities: Array
    efforts: Array  # applied in the step before
    wrenches: Array  # as the force-torque sensor read them, and NaN without one

    @staticmethod
    def of(rows: Sequence[Row], columns: Sequence[int]) -> "Trace":
        if not rows:
            none = np.empty((0, len(columns)))
            return Trace(np.empty(0), none, none, none, np.empty((0, 6)))
        times, states, felt = zip(*rows, strict=True)
        q, v, tau = np.array(states).swapaxes(0, 1)[..., columns]
        wrenches = np.array([[np.nan] * 6 if wrench is None else wrench for wrench in felt])
        return Trace(np.array(times), q, v, tau, wrenches)


class Rig(Verbs):
    """The fixture's arm. Time passes only in `advance`, and a refusal raises ArgumentError."""

    arm: Arm

    @property
    def joint_names(self) -> tuple[str, ...]:
        return self.arm.names

    def tool_poses(self, positions: ArrayLike) -> Array:
        arm = self.arm
        tool = arm.robot.frame(arm.require_tool("tool_poses"))
        return tool.pose(arm.whole(as_floats(positions, "positions")))

    @property
    @abstractmethod
    def fault(self) -> str | None: ...

    @property
    @abstractmethod
    def gripper(self) -> GripperState | None: ...

    @abstractmethod
    def grip(self, position: float, max_effort: float | None = None) -> None: ...

    @abstractmethod
    def advance(self, seconds: float) -> Trace: ...

    @abstractmethod
    def retune(self, values: Values) -> None:
        """Change parameters of the controller."""

    @abstractmethod
    def alter(self, values: Values) -> None:
        """Change parameters of the simulator."""

    @abstractmethod
    def push(self, force: Sequence[float], duration: float) -> None:
        """On the simulated tool, in the root's axes."""

    @abstractmethod
    def tare(self) -> None: ...

    @abstractmethod
    def replay(self) -> float:
        """Of the last guided motion. Returns how long it takes."""


class LocalRig(Rig):
    """In this process, without ROS. `robot` holds the parameters that both sides share."""

    def __init__(
        self,
        robot: Values,
        controller: Values | None = None,
        simulator: Values | None = None,
        *,
        keep_traces: bool = False,
    ) -> None:
        self.traces: list[Trace] | None = [] if keep_traces else None
        self._controller = {**SIMULATED, **robot, **(controller or {})}
        self._simulator = {**robot, **(simulator or {})}
        settings = parse(ControllerSettings, self._controller)
        plant_settings = parse(SimulatorSettings, self._simulator)
        self.arm = described_arm(settings)
        self.plant = Plant(described_arm(plant_settings), plant_settings)
        self.host = Host(self.arm, settings)
        self.ask = partial(ask_here, self.host, settings)
        self.goal_manager = GoalManager(self.arm, settings, self.ask)
        if settings.start_enabled:
            self.ask(Request(Ask.ENABLE, True))
        self.command: Array | None = None  # the last one
        self.now = 0.0  # the controller's steady clock
        self._columns = [self.plant.names.index(name) for name in self.arm.names]
        self._exchange()

    @property
    def parameters(self) -> Values:
        """The controller's."""
        return self._controller

    @property
    def status(self) -> Status:
        return self.ask(Request(Ask.REPORT))

    @property
    def fault(self) -> str | None:
        return self.status.fault

    def send(self, goal: Goal) -> None:
        self.goal_manager.send(goal, Arrival(self.plant.stamp))

    def aim(self, target: Target) -> None:
        self.host.aim(target)

    @property
    def gripper(self) -> GripperState | None:
        return self.status.gripper

    def grip(self, position: float, max_effort: float | None = None) -> None:
        self.goal_manager.grip(position, max_effort)

    def advance(self, seconds: float) -> Trace:
        rows = []
        for _ in range(round(seconds / self.plant.dt)):
            self.plant.step()
            self.now += self.plant.dt
            if row := self._exchange():
                rows.append(row)
            if not self.plant.steps % _POLLING:
                self.goal_manager.poll()
        trace = Trace.of(rows, self._columns)
        if self.traces is not None:
            self.traces.append(trace)
        return trace

    def retune(self, values: Values) -> None:
        self.goal_manager.retune(parse(ControllerSettings, {**self._controller, **values}))
        self._controller.update(values)

    def alter(self, values: Values) -> None:
        self.plant.configure(parse(SimulatorSettings, {**self._simulator, **values}))
        self._simulator.update(values)

    def push(self, force: Sequence[float], duration: float) -> None:
        self.alter({"push.force": force, "push.duration": duration})
        self.plant.push()

    def tare(self) -> None:
        self.goal_manager.request(Request(Ask.TARE))

    def reset_fault(self) -> None:
        self.goal_manager.request(Request(Ask.RESET_FAULT))

    def replay(self) -> float:
        return self.goal_manager.replay()

    def transmit(self, reading: Reading) -> Sequence[Reading]:
        """What the controller gets for a state. Tests replace it, to garble the link."""
        return (reading,)

    def _exchange(self) -> Row | None:
        plant, state, wrench = self.plant, self.plant.measure(), self.plant.wrench()
        if plant.sensor and wrench is not None:
            self.host.set_wrench(plant.sensor.frame, wrench)
        readings: Sequence[Reading] = ()
        if state:
            q, v, tau = map(np.ndarray.tolist, state)
            readings = self.transmit(Reading(plant.stamp, plant.names, q, v, tau))
        self._apply(self.host.step(readings, self.now))
        return (plant.time, state, wrench) if state else None

    def _apply(self, command: Array | None) -> None:
        if command is not None:
            self.command = command.copy()
            self.plant.command(self.arm.commanded, command[2], command[0], command[1])
