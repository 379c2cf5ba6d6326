"""A running controller, as `robodyn tune` drives it."""

from time import monotonic, sleep

import numpy as np
from sensor_msgs.msg import JointState

from ...codegen import Array
from ...control.planning.goals import JointGoal
from ...control.settings import ControllerSettings
from ...errors import RobodynError
from ...logs.cdr import JointStateReader, Reading
from ...motion import Waypoints
from ...parameters.declarations import parse
from ...tuning.stand import Steps, require_inside
from ..client.client import Client
from ..transport import qos, steps
from ..transport.polling import Inbox

_POLL = 0.01  # s
_SILENCE = 5.0  # s


class RosStand:
    def __init__(self, client: Client) -> None:
        self._client, self.arm = client, client.arm
        self.retune, self.stop = client.retune, client.stop
        self.settings = parse(ControllerSettings, client.parameters)
        if unready := client._connection.report().unready:
            raise RobodynError(f"{unready}, and tuning needs it enabled and without a fault")
        topic = f"{client._connection.name}/{steps.TOPIC}"
        self._inbox = Inbox(client._node, JointState, [topic], qos.WHOLE)
        self._read = JointStateReader().read
        self._origin, self._start = client.time, client.positions

    def watch(self, seconds: float) -> Steps:
        self._inbox.waiting()
        parts = [self._next()]
        while parts[-1].times[-1] < parts[0].times[0] + seconds:
            parts.append(self._next())
        return Steps.joined(parts)

    def play(self, motion: Waypoints, lowest: Array, highest: Array) -> Steps:
        client, parts = self._client, list[Steps]()
        self._inbox.waiting()
        client.send(JointGoal(self.arm.names, motion))
        end = np.inf
        while not parts or parts[-1].times[-1] <= end:
            if end == np.inf and client._done():
                end = client.time - self._origin
            parts.append(self._next())
            require_inside(self.arm, parts[-1], lowest, highest)
        return Steps.joined(parts)

    def _next(self) -> Steps:
        """Those that have come, or the first that come."""
        deadline, readings = monotonic() + _SILENCE, list[Reading]()
        while not readings:
            sleep(_POLL)
            self._client._require_no_fault(self._client._connection.report())
            readings = [*filter(None, (self._read(raw) for _, raw in self._inbox.waiting()))]
            if not readings and monotonic() > deadline:
                raise RobodynError(f"the controller has made no step for {_SILENCE:g} s")
        times = 1e-9 * np.array([reading.stamp for reading in readings]) - self._origin
        values = np.array([reading[2:] for reading in readings]).reshape(len(times), 3, 2, -1)
        # A driver may wrap its angles.
        values[:, 0] -= 2 * np.pi * np.round((values[:, 0] - self._start) / (2 * np.pi))
        return Steps(times, *values.transpose(2, 1, 0, 3).reshape(6, len(times), -1))
