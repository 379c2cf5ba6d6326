"""The control loop with libfranka at both ends: read a state, step once, write, and then publish."""

import signal
import sys
from time import monotonic, sleep
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from ....control.host import Reply, Request
from ....control.step.codes import Ask, Cause, Mode
from ....logs.cdr import Reading
from ....parameters.arm import Arm
from ...transport import qos
from ...transport.wire import full_template
from ..loop import Assignment, Loop
from .checks import PATIENCE, timing_warning, unreachable
from .link import Link, RobotError

_NAP = 0.004  # s of a turn without a robot
_MOST_TURNS = 20  # in which the step takes hold of the arm again


class FrankaLoop(Loop):
    """Only `connect` reaches the robot, so the node's stand-in reports and does nothing else.

    Once the robot has stopped, the step gets no states, as if a driver had gone silent. So it lets
    go of the arm, and takes hold of it wherever it is when they come back.
    """

    def _attach(self, node: Any, arm: Arm, assignment: Assignment) -> None:
        self._address = assignment.settings.robot_address
        self._link = Link(self._address, arm.names)
        self._publisher = node.create_publisher(JointState, assignment.states_topic, qos.RECORDED)
        self._state = full_template(arm.names)
        self.host.states.missing = ()

    def connect(self) -> str | None:
        # libfranka waits for ever for an answer, and no handler of Python's can run meanwhile.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(PATIENCE)
        try:
            self._link.connect()
        except RobotError as error:
            raise unreachable(self._address, str(error)) from None
        finally:
            signal.alarm(0)
        return timing_warning()

    def turn(self) -> bytes | None:
        host, state = self.host, self._next_reading()
        now = monotonic()
        self._hear_wrench()
        command = host.step([state] if state and not host.robot_error else [], now)
        sent = None
        # The step's parting command drops the feedback at once, which the robot may refuse.
        if command is not None and self._link.controlling and not host.finished:
            try:
                self._link.write(command[2].tolist())
                sent = self._send(command, now)
            except RobotError as error:
                self._stopped(error)
        if state:
            self._publisher.handle.publish_raw(self._state.filled(state.stamp, *np.array(state[2:])))
        return sent

    def discard_states(self) -> None:
        """None wait for a loop that has never connected."""

    def disconnect(self) -> None:
        try:
            if self._link.controlling:
                self._link.finish()
        except RobotError as error:
            print(f"robodyn_loop: the motion did not end cleanly: {error}", file=sys.stderr)

    @property
    def _engaged(self) -> bool:
        return bool(self.host.record["mode"] != Mode.IDLE)

    def _next_reading(self) -> Reading | None:
        if not self._link.connected:
            sleep(_NAP)
            return None
        try:
            return self._link.read()
        except RobotError as error:
            self._stopped(error)
            return None

    def _answer(self, request: Request) -> Reply:
        host, link = self.host, self._link
        if request.kind is Ask.RESET_FAULT and host.robot_error and not self._recover():
            return self._refusal()
        reply = host.serve(request)
        try:
            if request.kind is Ask.WITHDRAW and link.controlling:
                link.finish()
            elif request.kind is Ask.ENABLE and not (host.record["refusal"] or link.controlling):
                link.start()
        except RobotError as error:
            host.serve(Request(Ask.WITHDRAW))
            self._stopped(error)
            return self._refusal()
        return reply

    def _stopped(self, error: RobotError) -> None:
        host = self.host
        host.robot_error = str(error)
        host.serve(Request(Ask.ABANDON, number=Cause.ROBOT_STOPPED))
        if host.in_control:
            host.serve(Request(Ask.STATES_STOPPED, number=int(host.record["stream"]["count"])))
            host.step([], monotonic())

    def _recover(self) -> bool:
        """Whether the fault can be reset. An arm that was never enabled stays the robot's."""
        host = self.host
        try:
            self._link.recover()
            if self._engaged:
                self._link.start()
        except RobotError as error:
            self._stopped(error)
            return False
        reason, host.robot_error = host.robot_error, ""
        if not self._engaged:  # the step resets only the faults of an arm that it holds
            host.record["fault"]["cause"] = Cause.NONE
            return True
        for _ in range(_MOST_TURNS):
            self.turn()
            if host.in_control or host.robot_error:
                return host.in_control
        self.disconnect()
        host.robot_error = reason
        return False

    def _refusal(self) -> Reply:
        reply = self.host.serve(Request(Ask.REPORT))
        self.host.record["refusal"] = Cause.IN_FAULT
        return reply._replace(record=self.host.snapshot())
