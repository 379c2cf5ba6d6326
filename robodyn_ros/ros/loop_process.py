"""The loop's own process, and what it does when it is left alone."""

import gc
import socket
import warnings
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from time import monotonic
from typing import Any

from sensor_msgs.msg import JointState

from ..codegen import set_threads
from ..control import orders
from ..errors import RobodynWarning
from ..recording.cdr import JointStateReader
from ..robot.setup import arm_of
from . import claims, full_name, qos
from .channel import Channel, Closed
from .diagnostics import Diagnostics, level_and_message
from .loop import FINISHED, Assignment, Loop
from .polling import Inbox
from .realtime import favour_process
from .running import Process

_GRACE = 0.5  # s in which the node may pass on a signal that both processes got
# Without a state, an orphan ends after this many s: in real time, and in simulated time.
_SILENCE = 2.0, 10.0
_REPORT_PERIOD = 0.5  # s
_DIED = "the node's process has died, and the loop holds the arm"
_HUNG = "the node's process has died or hung, and the loop holds the arm"


def main(descriptor: int, ros_arguments: list[str]) -> int:
    warnings.simplefilter("ignore", RobodynWarning)  # the node has shown them
    set_threads(1)  # to wake a helper takes longer than a turn may
    channel = Channel(socket.socket(fileno=descriptor))
    with Process(ros_arguments) as process, suppress(Closed):
        assignment: Assignment = channel.receive()
        node = process.create_node(
            f"_{assignment.name}_loop",  # hidden, by the underscore
            namespace=assignment.namespace,
            use_global_arguments=False,
            start_parameter_services=False,
        )
        loop = Loop(node, arm_of(assignment.settings, assignment.description), assignment)
        loop.supervisor.compile_all()
        orphan = _Orphan(loop, process, node, assignment)
        gc.collect()
        gc.freeze()
        if ":" not in assignment.settings.law:  # a turn makes no cycles, but the user's law may
            gc.disable()
        channel.send(favour_process(assignment.settings.realtime))
        try:
            while not channel.ready(0.1) and not process.stopping:
                pass  # the first order says whether to command
            while loop.serve(channel, lambda: process.stopping):
                if not orphan.hold(channel):
                    return FINISHED
            if _brake_and_leave(loop, channel):
                raise Closed
        except Closed:
            orphan.hold(None)
            return FINISHED
        loop.flush()
        return FINISHED if loop.supervisor.finished else 1
    return 1


def _brake_and_leave(loop: Loop, channel: Channel) -> bool:
    """After a signal. Unless the node orders a shutdown, it takes over when this process ends.

    True if the node hangs.
    """
    supervisor, earliest = loop.supervisor, monotonic() + _GRACE
    supervisor.handle(orders.Enable(False))

    def over() -> bool:
        now = monotonic()
        braking = supervisor.phase == "stopping" and now - supervisor.heard < 3 * _GRACE
        return now > earliest and not braking and not supervisor.shutting_down

    return loop.serve(channel, over)


class _Orphan:
    """The loop without its node. It never logs, since a first line takes tens of milliseconds."""

    def __init__(self, loop: Loop, process: Process, node: Any, assignment: Assignment) -> None:
        self._loop, self._process, self._node, self._route = loop, process, node, assignment.route
        self._silence = _SILENCE[assignment.simulated_time]
        name = full_name(assignment.namespace, assignment.name)
        self._diagnostics = Diagnostics(node, name, assignment.diagnostics_topic)
        self._release = claims.releaser(node, assignment.identity)
        self._read = JointStateReader().read

    def hold(self, channel: Channel | None) -> bool:
        """Until a signal, until the states stop, or until another controller takes the arm.

        With `channel`, also until the node is back, which gives True.
        """
        loop, supervisor = self._loop, self._loop.supervisor
        supervisor.abandon(_HUNG if channel else _DIED, for_good=not channel)
        if not supervisor.handle(orders.Report()).commanding:
            return False
        own: deque[bytes] = deque(maxlen=1000)
        own.extend(filter(None, [loop.turn()]))  # braking comes before all else
        heard = Inbox(self._node, self._route.kind, self._route.topics[-1:], qos.NEWEST)
        self._release()
        next_report = started = monotonic()
        while not supervisor.finished:
            if sent := loop.turn():
                own.appendleft(sent)
            raw, now = heard.take(), monotonic()
            if raw and len(own) > 10 and self._is_foreign(raw, own):
                return False
            if channel and channel.ready():
                heard.close()
                return True
            if self._process.stopping or now - max(supervisor.heard, started) > self._silence:
                supervisor.handle(orders.ShutDown())
            if now > next_report:
                next_report, status = now + _REPORT_PERIOD, supervisor.handle(orders.Report())
                values = {"state": status.phase, "fault": status.fault}
                self._diagnostics.publish(*level_and_message(status, []), values)
        loop.flush()
        return False

    def _is_foreign(self, command: bytes, own: Iterable[bytes]) -> bool:
        """Two arms may share a topic that names the joints."""
        if any(command.startswith(message) for message in own):  # a transport may pad it
            return False
        state = self._read(command) if self._route.kind is JointState else None
        return not state or not set(state.names).isdisjoint(self._route.names)
