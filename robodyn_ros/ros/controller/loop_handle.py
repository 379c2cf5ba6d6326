"""The node's end of the loop: assigns it, asks it, and stands in for it if it dies."""

import signal
import sys
import threading
from array import array
from collections import deque
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...control.mailbox import Request
from ...control.status import Status
from ...control.step.codes import Ask, Cause
from ...errors import RobodynError
from ...parameters.arm import Arm
from ..transport.running import Process
from .channel import Channel, Closed, channel_pair
from .forking import ForkedLoop
from .franka.checks import unreachable
from .franka.loop import FrankaLoop
from .loop import FINISHED, Answer, Assignment, Loop

_HUNG, _HUNG_IN_SIMULATION = 0.25, 10.0  # s without an answer
_HUNG_IN_LIBFRANKA = 10.0  # s. Its calls block, and the robot stops by itself without commands.
_SHUTDOWN = 3.0  # s
_SLOWEST = 10.0  # s that a simulation may take for one of braking
_HEARTBEAT = 0.1  # s
_STEP_TIMES = 10_000


class LoopHandle:
    def __init__(self, process: Process, child: ForkedLoop) -> None:
        sys.setswitchinterval(2e-4)  # planning must give way to a stop, and to a stand-in
        self._process, self._child, self._channel = process, child, child.channel
        with suppress(Closed):
            self._channel.send(process.arguments.for_ros)
        self._watcher: threading.Thread | None = None
        self._taken_over = threading.Event()
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._commanding = False
        self._standing: dict[Ask, Request] = {}  # the requests that a stand-in must get too
        self.step_times: deque[float] = deque(maxlen=_STEP_TIMES)

    @property
    def pid(self) -> int:
        return self._child.pid

    def assign(self, assignment: Assignment) -> None:
        self._assignment = assignment
        with suppress(Closed):
            self._channel.send(assignment)

    def await_start(self, node: Any, arm: Arm) -> str | None:
        """Returns the loop's warning, if it has one."""
        self._arm = arm
        # It only ever holds the arm, so it needs no law of the user's.
        settings = self._assignment.settings
        holding = replace(settings, law="feedforward_pd") if ":" in settings.law else settings
        kind = FrankaLoop if settings.host == "franka" else Loop
        standby = kind(node, arm, replace(self._assignment, settings=holding, target_topics=()))
        while not self._channel.ready(0.05):
            self._process.raise_if_stopped()
        try:
            warning: str | RobodynError | None = self._channel.receive()
        except Closed:
            self._process.raise_if_stopped()
            if self._child.wait() == -signal.SIGALRM:
                raise unreachable(settings.robot_address) from None
            raise RobodynError("the loop's process ended as it started") from None
        if isinstance(warning, RobodynError):
            raise warning
        self._child.kernels.remove()
        self._watcher = threading.Thread(target=self._watch, args=[standby], daemon=True)
        self._watcher.start()
        return warning

    def begin(self, first: Request) -> None:
        """The loop waits for this request, and from then on for a heartbeat."""
        self.ask(first)
        threading.Thread(target=self._beat, daemon=True).start()

    def ask(self, request: Request) -> Status:
        with self._lock:
            return self._ask(request)

    def _beat(self) -> None:
        """In a thread, so that a busy node does not pass for a dead one."""
        with suppress(Closed, RobodynError):
            while not self._closing.wait(_HEARTBEAT):
                self.ask(Request(Ask.REPORT))

    def _ask(self, request: Request) -> Status:
        if self._closing.is_set():
            raise RobodynError("the controller is shutting down")
        try:
            reply, times = self._exchange(self._channel, request)
        except Closed:
            self._child.kill()
            if self._child.wait() == FINISHED:
                raise RobodynError("the loop has ended while the node did not answer it") from None
            if not self._taken_over.wait(_SHUTDOWN):
                raise RobodynError("the loop's process does not answer and does not end") from None
            reply, times = self._exchange(self._channel, request)
        status = Status(self._arm, self._assignment.settings, reply)
        self._commanding = status.commanding
        if request.kind is Ask.FOLLOW and not status.refusal:
            self._channel.keep_last()
        if request.kind in (Ask.RETUNE, Ask.SHUT_DOWN):
            self._standing[request.kind] = request
        if (gripper := status.gripper) and gripper.stalled:  # or the stand-in would drop the object
            self._standing[Ask.GRIP] = Request(Ask.GRIP, True, grip=status.grip)
        else:
            self._standing.pop(Ask.GRIP, None)
        self.step_times.extend(array("f", times))
        return status

    def _exchange(self, channel: Channel, request: Request) -> Answer:
        channel.send(request)
        patience = _HUNG_IN_SIMULATION if self._assignment.simulated_time else _HUNG
        if self._assignment.settings.host == "franka":
            patience = _HUNG_IN_LIBFRANKA
        # In parts, so that a stall of the whole machine does not pass for one of the loop.
        answered = any(channel.ready(patience / 5) for _ in range(5))
        if not answered and not self._taken_over.is_set():
            raise Closed
        answer: Answer = channel.receive()
        return answer

    def close(self) -> None:
        """Returns when the arm has stopped and the last command is out."""
        braking = 0.0
        with self._lock, suppress(Closed, RobodynError):
            if self._watcher:
                status = self.ask(Request(Ask.SHUT_DOWN))
                braking = max(status.plan_end - status.time, 0.0)
            self._closing.set()
        if self._watcher:
            self._watcher.join(_SHUTDOWN + _SLOWEST * braking)
        self._channel.close()
        if not self._watcher:  # it has not started, and ends as it finds the channel closed
            (ending := threading.Thread(target=self._child.wait, daemon=True)).start()
            ending.join(_SHUTDOWN)
        self._child.kill()
        self._child.wait()

    def _watch(self, standby: Loop) -> None:
        """In a thread, so that a busy node takes over too."""
        if self._child.wait() == FINISHED:
            return
        standby.discard_states()
        standby.host.serve(Request(Ask.ABANDON, self._commanding, Cause.LOOP_DIED))
        for request in [*self._standing.values()]:
            standby.host.serve(request)
        ours, theirs = channel_pair()
        self._channel = Channel(ours)
        self._taken_over.set()
        with suppress(Closed):
            standby.serve(Channel(theirs), lambda: False)
        standby.flush()
