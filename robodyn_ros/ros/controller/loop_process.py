"""The loop's own process, and what it does when it is left alone."""

import gc
import os
import warnings
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from time import monotonic
from typing import Any

from sensor_msgs.msg import JointState

from ...codegen.cache import Interim
from ...control.mailbox import Request
from ...control.status import ask_here
from ...control.step.codes import Ask, Cause
from ...errors import RobodynError, RobodynWarning
from ...logs.cdr import JointStateReader
from ...parameters.arm import arm_of
from .. import full_name
from ..transport import qos
from ..transport.diagnostics import Diagnostics, level_and_message
from ..transport.polling import Inbox
from ..transport.running import Process
from ..transport.udp import QUIET, loop_environment
from . import claims
from .channel import Channel, Closed
from .franka.loop import FrankaLoop
from .loop import FINISHED, Assignment, Loop
from .realtime import favour_process

_GRACE = 0.5  # s in which the node may pass on a signal that both processes got
# Without a state, an orphan ends after this many s: in real time, and in simulated time.
_SILENCE = 2.0, 10.0
_REPORT_PERIOD = 0.5  # s


def main(channel: Channel, kernels: Interim) -> int:
    gc.disable()
    gc.freeze()  # the modules, which the one collection below need not go through
    warnings.simplefilter("ignore", RobodynWarning)  # the node has shown them
    try:
        ros_arguments: list[str] = channel.receive()  # once ROS has taken them from the node
    except Closed:
        return 1
    os.environ.update(loop_environment())
    with Process(QUIET + ros_arguments) as process, suppress(Closed), ExitStack() as ending:
        assignment: Assignment = channel.receive()
        node = process.create_node(
            f"_{assignment.name}_loop",  # hidden, by the underscore
            namespace=assignment.namespace,
            use_global_arguments=False,
            start_parameter_services=False,
        )
        kind = FrankaLoop if assignment.settings.host == "franka" else Loop
        loop = kind(node, arm_of(assignment.settings, assignment.description), assignment)
        loop.host.watch_planner()
        orphan = _Orphan(loop, process, node, assignment)
        kernels.leave()
        gc.collect()
        gc.freeze()
        if ":" in assignment.settings.law:  # a turn makes no cycles, but the user's law may
            gc.enable()
        try:
            cautions = favour_process(assignment.settings.realtime), loop.connect()
        except RobodynError as error:
            channel.send(error)
            return 1
        ending.callback(loop.disconnect)
        channel.send("; ".join(filter(None, cautions)) or None)
        try:
            while not channel.ready(0.1) and not process.stopping:
                pass  # the first request says whether to command
            while loop.serve(channel, lambda: process.stopping):
                if not orphan.hold(channel):
                    return FINISHED
            if _brake_and_leave(loop, channel):
                raise Closed
        except Closed:
            orphan.hold(None)
            return FINISHED
        loop.flush()
        return FINISHED if loop.host.finished else 1
    return 1


def _brake_and_leave(loop: Loop, channel: Channel) -> bool:
    """After a signal. Unless the node asks for a shutdown, it takes over when this process ends.

    True if the node hangs.
    """
    host, earliest = loop.host, monotonic() + _GRACE
    host.serve(Request(Ask.DISABLE))

    def over() -> bool:
        now = monotonic()
        braking = host.stopping and now - host.heard < 3 * _GRACE
        return now > earliest and not braking and not host.shutting_down

    return loop.serve(channel, over)


class _Orphan:
    """The loop without its node. It never logs, since a first line takes tens of milliseconds."""

    def __init__(self, loop: Loop, process: Process, node: Any, assignment: Assignment) -> None:
        self._loop, self._process, self._node, self._route = loop, process, node, assignment.route
        self._silence = _SILENCE[assignment.simulated_time]
        name = full_name(assignment.namespace, assignment.name)
        self._diagnostics = Diagnostics(node, name, assignment.diagnostics_topic)
        self._release = claims.releaser(node, assignment.identity)
        self._ask = partial(ask_here, loop.host, assignment.settings)
        self._read = JointStateReader().read
        self._next_report = 0.0

    def hold(self, channel: Channel | None) -> bool:
        """Until a signal, until the states stop, or until another controller takes the arm.

        With `channel`, also until the node is back, which gives True.
        """
        loop, host, self._next_report = self._loop, self._loop.host, 0.0
        if not channel and not self._ask(Request(Ask.ABANDON, number=Cause.NODE_DIED)).commanding:
            return False
        if loop.robot_holds:
            return self._hold_alone(channel)
        own: deque[bytes] = deque(maxlen=1000)
        own.extend(filter(None, [loop.turn()]))  # braking comes before all else
        heard = Inbox(self._node, self._route.kind, self._route.topics[-1:], qos.NEWEST)
        self._release()
        started = monotonic()
        while not host.finished:
            if sent := loop.turn():
                own.appendleft(sent)
            raw, now = heard.take(), monotonic()
            if raw and len(own) > 10 and self._is_foreign(raw, own):
                return False
            if channel and channel.ready():
                heard.close()
                return True
            if self._process.stopping or now - max(host.heard, started) > self._silence:
                self._ask(Request(Ask.SHUT_DOWN))
            self._report()
        loop.flush()
        return False

    def _hold_alone(self, channel: Channel | None) -> bool:
        """No controller can take over while this one is connected, so it brakes and leaves."""
        loop = self._loop
        while not loop.host.finished:
            loop.turn()
            if channel and channel.ready():
                return True
            if (self._process.stopping or not channel) and not loop.host.shutting_down:
                self._ask(Request(Ask.SHUT_DOWN))
            self._report()
        loop.flush()
        self._release()
        return False

    def _report(self) -> None:
        if (now := monotonic()) > self._next_report:
            self._next_report, status = now + _REPORT_PERIOD, self._ask(Request(Ask.REPORT))
            values = {"state": status.phase, "fault": status.fault}
            self._diagnostics.publish(*level_and_message(status, []), values)

    def _is_foreign(self, command: bytes, own: Iterable[bytes]) -> bool:
        """Two arms may share a topic that names the joints."""
        if any(command.startswith(message) for message in own):  # a transport may pad it
            return False
        state = self._read(command) if self._route.kind is JointState else None
        return not state or not set(state.names).isdisjoint(self._route.names)
