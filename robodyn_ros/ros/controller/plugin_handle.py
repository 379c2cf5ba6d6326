"""The node's end of the ros2_control plugin, which takes the place of its loop."""

import sys
import threading
from collections import deque
from contextlib import suppress
from time import monotonic, sleep
from typing import Any

import numpy as np
from geometry_msgs.msg import WrenchStamped
from sensor_msgs.msg import JointState

from ...control.joint_states import JointStates
from ...control.mailbox import Request
from ...control.shared_mailbox import Absent, SharedMailbox, path_for
from ...control.status import Status
from ...control.step.codes import Ask
from ...errors import RobodynError
from ...logs.cdr import JointStateReader, read_wrench
from ...parameters.arm import Arm
from .. import full_name
from ..transport import qos
from ..transport.commands import Sender
from ..transport.polling import Inbox
from ..transport.running import Process
from ..transport.steps import StepPublisher
from ..transport.targets import TargetInbox
from .forking import ForkedLoop
from .loop import Assignment

_TURN, _HEARTBEAT, _RETRY = 1e-3, 0.1, 0.1  # s
_STEP_TIMES = 10_000


class PluginHandle:
    """As LoopHandle. A thread carries the topics that the loop would have."""

    def __init__(self, process: Process, unused: ForkedLoop) -> None:
        sys.setswitchinterval(2e-4)  # planning must give way to a stop, and to that thread
        unused.kill()
        unused.wait()
        unused.kernels.remove()
        self._process, self._lock, self._closing = process, threading.RLock(), threading.Event()
        self._relay: threading.Thread | None = None
        self.step_times: deque[float] = deque(maxlen=_STEP_TIMES)

    @property
    def pid(self) -> int:
        return self._mailbox.pid

    @property
    def unsettled(self) -> str | None:
        """Why it cannot be enabled."""
        if self._mailbox.active:
            return None
        return "the plugin is not active: activate it with `ros2 control switch_controllers`"

    def poll(self) -> None:
        """As JointOrder's. The mailbox is always current."""

    def assign(self, assignment: Assignment) -> None:
        self._assignment = assignment

    def await_start(self, node: Any, arm: Arm) -> None:
        assignment = self._assignment
        path = path_for(full_name(assignment.namespace, assignment.name))
        while True:
            try:
                self._mailbox = SharedMailbox(arm, assignment.settings, path)
                break
            except Absent as error:
                node.get_logger().info(
                    f"waiting, since {error}: spawn it on this machine, as the same user, in the "
                    "same namespace and ROS domain",
                    once=True,
                )
                self._process.raise_if_stopped()
                sleep(_RETRY)
        topics = _Topics(node, arm, assignment, self._mailbox)
        self._relay = threading.Thread(target=self._carry, args=[topics], daemon=True)
        self._relay.start()

    def begin(self, first: Request) -> None:
        self.ask(first)

    def ask(self, request: Request) -> Status:
        with self._lock:
            if self._closing.is_set():
                raise RobodynError("the controller is shutting down")
            reply = self._mailbox.serve(request)
        return Status(self._mailbox.arm, self._assignment.settings, reply)

    def close(self) -> None:
        """The plugin then brakes, and holds until another node comes."""
        self._closing.set()
        if self._relay:
            self._relay.join()
            with self._lock:
                self._mailbox.close()

    def _carry(self, topics: "_Topics") -> None:
        """An error reaches the node by its own next request."""
        mailbox, beat = self._mailbox, 0.0
        with suppress(RobodynError):
            while not self._closing.wait(_TURN):
                with self._lock:
                    topics.listen()
                    if mailbox.has_target or monotonic() > beat:
                        mailbox.serve(Request(Ask.REPORT))
                        beat = monotonic() + _HEARTBEAT
                commands = mailbox.commands()
                self.step_times.extend(commands["took"].tolist())
                topics.publish(commands)


class _Topics:
    def __init__(self, node: Any, arm: Arm, assignment: Assignment, mailbox: SharedMailbox) -> None:
        self._mailbox, self._targets = mailbox, TargetInbox(node, assignment.target_topics)
        self._wrenches = Inbox(node, WrenchStamped, [assignment.wrench_topic], qos.NEWEST)
        self._posture = np.zeros(arm.model.nq)
        self._picker = JointStates(arm, self._posture, np.zeros(len(arm.joints)))
        # An earlier node has told it of joints that this one may not have heard of yet.
        self._posture[:] = mailbox.record["inputs"]["posture"]
        others = len(arm.model.independent) > len(arm.commanded)  # which the plugin does not read
        topics, self._read = [assignment.states_topic] * others, JointStateReader().read
        self._states = Inbox(node, JointState, topics, qos.states(arm.model.nv))
        self._sender = Sender(node, assignment.route)
        self._steps = StepPublisher(node, arm.names, assignment.step_topics)

    def listen(self) -> None:
        states = [*filter(None, (self._read(raw) for _, raw in self._states.waiting()))]
        for state in states:
            self._picker.take(state)
        wrench = read_wrench(raw) if (raw := self._wrenches.take()) else None
        if states or wrench:
            self._mailbox.sense(self._posture, wrench[1:] if wrench else None)
        self._targets.deliver(self._mailbox)

    def publish(self, commands: Any) -> None:
        """For those who watch or record. The arm has had them already."""
        self._steps.count_subscribers()
        for seconds, fraction, _, q, v, effort, feedforward, gripper, *seen in commands.tolist():
            stamp = round(seconds) * 10**9 + round(1e9 * fraction)
            command = np.column_stack([[q, v, effort], (0.0, 0.0, gripper)])
            self._sender.send(stamp, command[:, : len(self._mailbox.arm.commanded)])
            self._steps.publish(stamp, (q, v, feedforward), (*seen, effort))
