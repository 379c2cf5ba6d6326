"""The simulator node: the plant's topics and services."""

from time import monotonic, time
from typing import Any

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from ...control.planning.goals import WrenchGoal
from ...control.settings import ControllerSettings
from ...errors import ArgumentError
from ...logs.cdr import Reading
from ...parameters.arm import arm_of
from ...parameters.simulator_settings import SimulatorSettings
from ...simulation.plant import Plant
from .. import SIMULATOR
from ..transport import qos
from ..transport.commands import Receiver, Route
from ..transport.configured import Configured
from ..transport.diagnostics import OK, Diagnostics
from ..transport.messages import message_of
from ..transport.running import Process, offer, steady_timer
from ..transport.wire import BLANK, Template, full_template

_SERVICE_PERIOD, _REPORT_PERIOD = 0.02, 0.5  # s
_RESEND_PERIOD = 0.05  # s, of a state that has no answer: a new subscriber has not heard it
_BACKLOG = 0.05  # s that real time may get ahead, and still be caught up with


def run(process: Process) -> None:
    simulator = Simulator(process)
    while not process.stopping:
        simulator.turn()


class Simulator(Configured[SimulatorSettings]):
    def __init__(self, process: Process) -> None:
        super().__init__(process, SIMULATOR, SimulatorSettings, ControllerSettings)
        node, settings, description = self.node, self.settings, self.description()
        self._arm = arm = arm_of(settings, description)
        self._plant = Plant(arm, settings)
        route = Route.of(node, settings.input, arm.commanded, settings.command_topics)
        self._commands = Receiver(node, route)
        self._needed = max(len(route.topics), settings.lockstep_controllers)  # in one answer
        self._open_topics(description)
        self.use_sim_time = False  # it makes its own time
        self.offer_parameters(arm.names)
        offer(node, SetBool, "~/pause", self._pause)
        offer(node, Trigger, "~/reset", self._reset)
        offer(node, Trigger, "~/push", self._plant.push)
        self._diagnostics = Diagnostics(node, node.get_fully_qualified_name())
        steady_timer(node, _REPORT_PERIOD, self._report)
        self._paused = self._resting = self._commanded = False
        self._served, self._due = 0.0, monotonic()
        self._epoch = time() - monotonic()
        self._complaint, self._last_stamp = "", -1
        self.log.info(
            f"simulating {arm.robot.name} at {settings.rate:g} Hz, "
            f"in {'lockstep' if settings.lockstep else 'real time'}"
        )
        self._publish()

    def turn(self) -> None:
        """Wait for the present state's answer or time, and then go on to the next state."""
        if self._awaited:
            self._await_answer()
        elif self._halted:
            self._rest()
        else:
            if not self.settings.lockstep:
                self._await_time()
            self._resting = False
            self._plant.step()
            self._publish()
        if monotonic() - self._served > _SERVICE_PERIOD:
            self.process.spin(0.0)
            self._served = monotonic()

    def reconfigure(self, settings: SimulatorSettings) -> None:
        self._plant.configure(settings)

    @property
    def _halted(self) -> bool:
        end = self.settings.run_until
        return self._paused or (end is not None and self._plant.time > end - 0.5 * self._plant.dt)

    def _open_topics(self, description: str) -> None:
        node, self._state = self.node, full_template(self._plant.names)
        self._states = node.create_publisher(JointState, "joint_states", qos.RECORDED)
        self._clock = Template(Clock(), stamped=True)
        self._clocks = self._wrenches = None
        if self.settings.publish_clock:
            self._clocks = node.create_publisher(Clock, "/clock", qos.COMMANDS)
        if self._plant.sensor:
            wrench = message_of(WrenchGoal(np.full(6, BLANK), self._plant.sensor.frame))
            self._wrench = Template(wrench, stamped=True)
            self._wrenches = node.create_publisher(WrenchStamped, "wrench", qos.RECORDED)
        self._descriptions = node.create_publisher(String, "robot_description", qos.LATCHED)
        self._descriptions.publish(String(data=description))

    def _publish(self) -> None:
        plant, state = self._plant, self._plant.measure()
        simulated = self._clocks or self.settings.lockstep
        stamp = plant.stamp if simulated else round(1e9 * (self._epoch + self._due))
        self._outgoing: list[tuple[Any, bytes]] = []
        self._answers: list[Reading] = []
        if (wrench := plant.wrench()) is not None:  # first, so that the state's step has it
            self._outgoing.append((self._wrenches, self._wrench.filled(stamp, wrench)))
        if state:
            self._outgoing.append((self._states, self._state.filled(stamp, *state)))
            self._last_stamp = stamp
        if self._clocks:
            self._outgoing.append((self._clocks, self._clock.filled(stamp)))
        self._send()
        self._awaited = self._needed if self.settings.lockstep and state else 0
        self._first_sent, self._resent = self._sent, False

    def _send(self) -> None:
        for publisher, message in self._outgoing:
            publisher.handle.publish_raw(message)
        self._sent = monotonic()

    def _await_answer(self) -> None:
        self._take_commands(_SERVICE_PERIOD)
        now = monotonic()
        if not self._awaited:
            self._commanded = True
            # Without stamps, the answers to its copies would pass for answers to the next states.
            ambiguous = self._resent and self._answers[-1].stamp <= 0
            while ambiguous and monotonic() < now + 2 * _RESEND_PERIOD:
                self._take_commands(_RESEND_PERIOD)
        elif self._commanded and now - self._first_sent > self.settings.lockstep_timeout:
            self.log.warning("commands have stopped, so the brakes are applied")
            self._plant.brake()
            self._commanded, self._awaited = False, 0
        elif now - self._sent > _RESEND_PERIOD:
            self._send()
            self._resent = True

    def _await_time(self) -> None:
        """It catches up at double speed at most, so that each state can still be answered."""
        dt, now = self._plant.dt, monotonic()
        self._due = max(self._due + dt, now - _BACKLOG)
        deadline = max(self._due, self._sent + 0.5 * dt)
        while True:
            self._take_commands(max(deadline - now, 0.0))
            if (now := monotonic()) >= deadline:
                return

    def _rest(self) -> None:
        if not self._resting:
            self._resting = True
            self._report()
        self.process.spin(_SERVICE_PERIOD)
        self._take_commands(0.0)
        self._due = monotonic()
        if self._due - self._sent > _RESEND_PERIOD and self._clocks:
            self._clocks.handle.publish_raw(self._clock.filled(self._plant.stamp))
            self._sent = self._due

    def _take_commands(self, timeout: float) -> None:
        for command in self._commands.messages(timeout):
            if self.settings.lockstep:
                # One without a stamp answers whichever state is waiting.
                if command in self._answers or 0 < command.stamp != self._last_stamp:
                    continue
                self._answers.append(command)
                self._awaited = max(self._awaited - 1, 0)
            try:
                self._plant.command(
                    command.names, command.efforts, command.positions, command.velocities
                )
            except ArgumentError as error:
                if str(error) != self._complaint:
                    self._complaint = str(error)
                    self.log.warning(f"refused a command: {error}")

    def _report(self) -> None:
        state = "paused" if self._resting and self._halted else "running"
        values = {
            "state": state,
            "steps": self._plant.steps,
            "last_stamp_ns": self._last_stamp,
            "braked_joints": self._plant.braked,
        }
        self._diagnostics.publish(OK, state, values)

    def _pause(self, paused: bool) -> None:
        self._paused = paused

    def _reset(self) -> None:
        self._plant.reset()
        self._commanded = self._resting = False
        self._publish()
