"""The arm's newest state, read from its joint states only when it is asked for."""

import threading
from typing import Any, NamedTuple

import numpy as np
from sensor_msgs.msg import JointState

from ...codegen import Array
from ...control.joint_states import ABSENT, JointStates
from ...errors import RobodynError
from ...logs.cdr import JointStateReader
from ...parameters.arm import Arm
from ..transport import calls, qos
from ..transport.polling import Inbox


class Sensed(NamedTuple):
    stamp: int
    positions: Array
    velocities: Array
    posture: Array


class Senses:
    def __init__(self, node: Any, arm: Arm, topic: str) -> None:
        self._arm, self._lock, self._read = arm, threading.Lock(), JointStateReader().read
        self._inbox = Inbox(node, JointState, [topic], qos.states(arm.model.nv))
        self._posture, self._stamp = np.zeros(arm.model.nq), -1
        self._picker = JointStates(arm, self._posture, np.zeros(len(arm.joints)))

    def newest(self, report: calls.Report) -> Sensed:
        """The report is up to 20 ms old, and stands in for whatever the states lack."""
        if not report.positions:
            raise RobodynError(report.lacking)
        picker = self._picker
        with self._lock:
            self._posture[:] = report.posture
            for _, raw in self._inbox.waiting():
                if (state := self._read(raw)) and picker.take(state):
                    self._stamp = state.stamp
            q, v = np.array(report.positions), np.array(report.velocities)
            new_q, new_v = picker.q[: len(q)].copy(), picker.v[: len(q)].copy()
            if fresh := self._stamp >= report.stamp and np.abs(new_q).max() < ABSENT:
                q, v = new_q, new_v if np.abs(new_v).max() < ABSENT else v
            posture = self._arm.whole(q, self._posture)
        return Sensed(self._stamp if fresh else report.stamp, q, v, posture)
