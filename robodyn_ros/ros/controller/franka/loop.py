"""The control loop with libfranka at both ends: read a state, step once, write, then publish."""

import signal
import sys
from time import monotonic, sleep
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from ....control.mailbox import Reply, Request
from ....control.step.codes import Ask, Cause
from ....logs.cdr import Reading
from ....parameters.arm import Arm
from ...transport import qos
from ...transport.wire import full_template
from ..loop import Assignment, Loop
from .checks import PATIENCE, timing_warning, unreachable
from .link import Link, RobotError

_NAP = 0.004  # s of a turn without a robot


class FrankaLoop(Loop):
    """Only `connect` reaches the robot, so the node's stand-in reports and does nothing else."""

    robot_holds = True

    def _attach(self, node: Any, arm: Arm, assignment: Assignment) -> None:
        self._node, self._topic = node, assignment.states_topic
        self._address = assignment.settings.robot_address
        self._link = Link(self._address, arm.names)
        self._state = full_template(arm.names)
        self.host.states.missing = ()

    def connect(self) -> str | None:
        self._publisher = self._node.create_publisher(JointState, self._topic, qos.RECORDED)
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

    def disconnect(self) -> None:
        try:
            self._link.close()
        except RobotError as error:
            print(f"robodyn_loop: the motion did not end cleanly: {error}", file=sys.stderr)

    def turn(self) -> bytes | None:
        host, state, sent = self.host, self._next_reading(), None
        now = monotonic()
        self._hear_wrench()
        command = host.step([state] if state else [], now)
        # The step's parting command drops the feedback at once, which the robot may refuse.
        if command is not None and self._link.controlling and not host.finished:
            try:
                self._link.write(command[2].tolist())
                sent = self._send(command, now)
            except RobotError as error:
                self._stopped(error)
        if state:
            message = self._state.filled(state.stamp, *np.array(state[2:]))
            self._publisher.handle.publish_raw(message)
        return sent

    def discard_states(self) -> None:
        """None wait for a loop that has never connected."""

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
        try:
            if request.kind is Ask.RESET_FAULT and host.robot_error:
                link.recover()
                host.robot_error = ""
                return host.serve(request._replace(flag=True))
            reply = host.serve(request)
            if request.kind is Ask.ENABLE and not (host.record["refusal"] or link.controlling):
                link.start()
            elif request.kind is Ask.WITHDRAW:
                link.finish()
        except RobotError as error:
            self._stopped(error)
            return host.serve(request)  # which the step now refuses, with the robot's reason
        return reply

    def _stopped(self, error: RobotError) -> None:
        self.host.robot_error = str(error)
        self.host.serve(Request(Ask.LET_GO))
        self.host.serve(Request(Ask.ABANDON, number=Cause.ROBOT_STOPPED))
