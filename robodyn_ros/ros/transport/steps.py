"""What each step of the controller has seen and done, for those who watch, record or tune."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState

from ...codegen import Array
from . import qos
from .wire import full_template

# Hidden. Its three lists hold the measurement and the command, and then those of ~/reference.
TOPIC = "_steps"


class StepPublisher:
    """`topics` are ~/reference and TOPIC. Each is written only while it has a subscriber."""

    def __init__(self, node: Any, names: Sequence[str], topics: Sequence[str]) -> None:
        self._publishers = [node.create_publisher(JointState, x, qos.RECORDED) for x in topics]
        self._reference, self._step = full_template(names), full_template([*names, *names])
        self._watched = [False, False]
        self.wanted = False

    def count_subscribers(self) -> None:
        self._watched = [x.get_subscription_count() > 0 for x in self._publishers]
        self.wanted = any(self._watched)

    def publish(self, stamp: int, reference: Sequence[Array], actual: Sequence[Array]) -> None:
        """Each has positions, velocities and efforts."""
        references, steps = self._publishers
        if self._watched[0]:
            references.handle.publish_raw(self._reference.filled(stamp, *reference))
        if self._watched[1]:
            steps.handle.publish_raw(self._step.filled(stamp, *np.hstack([actual, reference])))
