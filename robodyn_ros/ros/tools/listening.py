"""Listen to a running robot. Nothing here publishes to it."""

from collections.abc import Sequence
from pathlib import Path
from time import monotonic

from sensor_msgs.msg import JointState

from ...control.settings import ControllerSettings
from ...errors import ArgumentError
from ...logs.cdr import JointStateReader
from ...parameters.arm import arm_of, description_of
from ...parameters.declarations import parse
from ...parameters.files import merged, own_values, values_for
from ...parameters.simulator_settings import SimulatorSettings
from ...rig import Values
from .. import CONTROLLER, full_name
from ..transport import qos
from ..transport.configured import latched_description
from ..transport.polling import Inbox
from ..transport.running import Process, resolved
from .live_check import Hearing

_DISCOVERY = 5.0  # s


def listen(
    namespace: str, topic: str, config: Sequence[Path], given: Values, seconds: float
) -> Hearing:
    """The robot is what the controller in `namespace` would make of `config` and `given`."""
    with Process(signals=False) as process:
        node = process.create_listener("robodyn_check", namespace)
        name = full_name(namespace, CONTROLLER)
        files = ((file, values_for(name, file)) for file in config)
        values = {**merged(files, ControllerSettings), **given}
        settings = parse(
            ControllerSettings, own_values(values, ControllerSettings, SimulatorSettings)
        )
        description = description_of(settings) or latched_description(process, node, _DISCOVERY)
        if not description:
            raise ArgumentError("nothing has published robot_description; name the robot's file")
        arm = arm_of(settings, description)
        topic = resolved(node, topic)
        inbox, reader = Inbox(node, JointState, [topic], qos.ANY_QUEUED), JointStateReader()
        heard = Hearing(arm, settings, topic)
        end = monotonic() + _DISCOVERY
        while monotonic() < end:
            inbox.wait(0.05)
            if (raw := inbox.take()) and (state := reader.read(raw)):
                end = end if heard.states else monotonic() + seconds
                heard.states.append((monotonic(), state))
        for publisher in node.get_publishers_info_by_topic(topic):
            heard.publishers.append(full_name(publisher.node_namespace, publisher.node_name))
        for other, kinds in sorted(node.get_topic_names_and_types()):
            if "sensor_msgs/msg/JointState" in kinds and node.count_publishers(other):
                heard.other_topics.append(other)
        return heard
