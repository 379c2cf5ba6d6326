"""The loop's own process, and what it does when it is left alone."""

import gc
import socket
import warnings
from collections import deque
from contextlib import suppress
from time import monotonic
from typing import Any

from ..control import orders
from ..errors import RobodynWarning
from ..robot.setup import arm_of
from . import full_name, qos
from .channel import Channel, Closed
from .diagnostics import Diagnostics, level_and_message
from .loop import FINISHED, Assignment, Loop
from .polling import Inbox
from .realtime import favour_process
from .running import Process

_GRACE = 0.5  # s in which the node may pass on a signal that both processes got
_SILENCE = 10.0  # s without a state, after which an orphan ends even in simulated time
_REPORT_PERIOD = 0.5  # s
_ORPHANED = "the node's process has died, and the loop holds the arm"


def main(descriptor: int, ros_arguments: list[str]) -> int:
    warnings.simplefilter("ignore", RobodynWarning)  # the node has shown them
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
        diagnostics = Diagnostics(
            node, full_name(assignment.namespace, assignment.name), assignment.diagnostics_topic
        )
        gc.collect()
        gc.freeze()
        if ":" not in assignment.settings.law:  # a turn makes no cycles, but the user's law may
            gc.disable()
        channel.send(favour_process(assignment.settings.realtime))
        try:
            loop.serve(channel, lambda: process.stopping)
            _brake_and_leave(loop, channel)
        except Closed:
            _hold_alone(loop, process, node, assignment, diagnostics)
        loop.flush()
        return FINISHED if loop.supervisor.finished else 1
    return 1


def _brake_and_leave(loop: Loop, channel: Channel) -> None:
    """After a signal. Unless the node orders a shutdown, it takes over when this process ends."""
    supervisor, earliest = loop.supervisor, monotonic() + _GRACE
    supervisor.handle(orders.Enable(False))

    def over() -> bool:
        waited = monotonic() - earliest
        braking = supervisor.phase == "stopping" and waited < 2 * _GRACE
        return waited > 0 and not braking and not supervisor.shutting_down

    loop.serve(channel, over)


def _hold_alone(
    loop: Loop, process: Process, node: Any, assignment: Assignment, diagnostics: Diagnostics
) -> None:
    """Until a signal, until the states stop, or until another controller takes the arm."""
    supervisor, route = loop.supervisor, assignment.route
    supervisor.abandon(_ORPHANED)
    if not supervisor.in_control:
        return
    heard = Inbox(node, route.kind, route.topics[-1:], qos.NEWEST)
    own: deque[bytes] = deque(maxlen=1000)
    node.get_logger().error(_ORPHANED)
    next_report = 0.0
    while supervisor.in_control:
        if sent := loop.turn():
            own.appendleft(sent)
        raw, now = heard.take(), monotonic()
        # A transport may pad a message.
        if raw and len(own) > 10 and not any(raw.startswith(message) for message in own):
            node.get_logger().info("another controller commands the arm, so this loop ends")
            return
        if process.stopping or now - supervisor.heard > _SILENCE:
            supervisor.handle(orders.ShutDown())
        if now > next_report:
            next_report, status = now + _REPORT_PERIOD, supervisor.handle(orders.Report())
            values = {"state": status.phase, "fault": status.fault}
            diagnostics.publish(*level_and_message(status, []), values)
