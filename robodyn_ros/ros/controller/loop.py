"""The control loop: wake on a joint state, step once, publish."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from os import sched_yield
from time import monotonic
from typing import Any

from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState

from ...codegen import Array
from ...control.host import Host
from ...control.mailbox import Reply, Request
from ...control.settings import ControllerSettings
from ...logs.cdr import JointStateReader, Reading, read_wrench
from ...parameters.arm import Arm
from ..transport import qos
from ..transport.commands import Route, Sender
from ..transport.polling import Inbox
from ..transport.steps import StepPublisher
from ..transport.targets import TargetInbox
from .channel import Channel

FINISHED = 0  # the exit status of a loop that needs no one to take over
_PATIENCE = 0.004  # s without a state, after which requests and the watchdog get their turn
_ALERT = 3e-4  # s before and after a state is due
_MOST_TIMES = 10_000


@dataclass(frozen=True)
class Assignment:
    """All that a loop needs to know. Topics have the node's remappings applied."""

    name: str
    namespace: str
    settings: ControllerSettings
    description: str
    simulated_time: bool
    states_topic: str
    wrench_topic: str
    route: Route
    diagnostics_topic: str
    step_topics: tuple[str, str]
    identity: str  # of the controller, in its claims
    target_topics: tuple[str, ...]  # none for a loop that only holds the arm


Answer = tuple[Reply, bytes]  # and the step times since the last answer, as floats of s


class Loop:
    """Nothing in a turn compiles, logs or waits for the node."""

    robot_holds = False  # whether the robot holds the arm by itself once this loop has left it

    def __init__(self, node: Any, arm: Arm, assignment: Assignment) -> None:
        self.host = Host(arm, assignment.settings, simulated=assignment.simulated_time)
        self._sender = Sender(node, assignment.route)
        self._attach(node, arm, assignment)
        self._wrenches = Inbox(node, WrenchStamped, [assignment.wrench_topic], qos.NEWEST)
        self._steps = StepPublisher(node, arm.names, assignment.step_topics)
        self._measured = [self.host.record["stream"][name] for name in ("raw", "v")]
        topics = assignment.target_topics
        self._targets = TargetInbox(node, topics) if topics else None
        self._times = array("f")

    def _attach(self, node: Any, arm: Arm, assignment: Assignment) -> None:
        """To the source of the states."""
        queue = qos.states(arm.model.nv)
        self._states = Inbox(node, JointState, [assignment.states_topic], queue)
        self._depth = range(queue.depth)
        self._read = JointStateReader().read
        self._punctual = not assignment.simulated_time

    def connect(self) -> str | None:
        """Only in the loop's own process. Returns a warning, if it has one."""
        return None

    def disconnect(self) -> None:
        """Topics have no connection to end."""

    def turn(self) -> bytes | None:
        """Returns the message that it sent, if any."""
        host, raw, now = self.host, self._next_state(), monotonic()
        if raw:
            self._hear_wrench()
        command = host.step(self._with_backlog(raw), now)
        return None if command is None else self._send(command, now)

    def _hear_wrench(self) -> None:
        if (felt := self._wrenches.take()) and (wrench := read_wrench(felt)):
            self.host.set_wrench(*wrench[1:])

    def _send(self, command: Array, now: float) -> bytes:
        host = self.host
        sent = self._sender.send(host.stamp, command)
        if len(self._times) < _MOST_TIMES:
            self._times.append(monotonic() - now)
        if self._steps.wanted:
            q, v, effort = command[:, : len(host.feedforward)]  # without the gripper
            self._steps.publish(host.stamp, (q, v, host.feedforward), (*self._measured, effort))
        return sent

    def _with_backlog(self, raw: bytes | None) -> list[Reading]:
        states = []
        for _ in self._depth:
            if raw is None:
                break
            if state := self._read(raw):
                states.append(state)
            raw = self._states.take()
        return states

    def _next_state(self) -> bytes | None:
        """Waking a sleeping core takes longer than the step, so it is awake when a state is due."""
        states, due = self._states, self.host.due
        alert = self._punctual and self.host.in_control
        if alert and 0 < (nap := due - _ALERT - monotonic()) < _PATIENCE:
            states.wait(nap)
            while (raw := states.take()) is None and monotonic() < due + _ALERT:
                sched_yield()  # to the thread that brings the state
            return raw
        states.wait(_PATIENCE)
        return states.take()

    def serve(self, channel: Channel, interrupted: Callable[[], bool]) -> bool:
        """Until it has shut down or is interrupted, or until the node hangs, which gives True.

        Raises Closed if the node goes away.
        """
        host = self.host
        while not host.finished and not interrupted():
            if self._targets:  # just after a command, when there is the most time
                self._targets.deliver(host)
            if channel.ready():
                channel.send((self._answer(channel.receive()), self._times.tobytes()))
                del self._times[:]
                self._steps.count_subscribers()
            elif host.planner_hangs:
                return True
            self.turn()
        return False

    def _answer(self, request: Request) -> Reply:
        return self.host.serve(request)

    def discard_states(self) -> None:
        """For a loop that has stood by: its queue holds states of unknown age."""
        self._with_backlog(self._states.take())

    def flush(self) -> None:
        self.disconnect()  # first, since a robot does not wait
        self._sender.flush()
