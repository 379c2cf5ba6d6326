"""Logs as ROS 2 bags, in MCAP or SQLite."""

import warnings
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ArgumentError, RobodynError, RobodynWarning
from . import bag_topics
from .bag_goals import GOAL_KINDS, GoalMessages
from .bag_joints import ArrayMessages, JointMessages
from .bag_topics import OWN, holds_commands, holds_states, same
from .cdr import read_wrench
from .commands import are_positions
from .log import Log, Needs, Progress, Series, require_few

try:
    from mcap import records
    from mcap.stream_reader import StreamReader
    from rosbags.rosbag2 import Reader
    from rosbags.serde import SerdeError
    from rosbags.typesys import Stores, get_typestore
except ImportError:  # rosdep cannot bring them
    raise RobodynError("bags need two packages: run `pip install rosbags mcap`") from None

TYPES = get_typestore(Stores.ROS2_JAZZY)
STATE, WRENCH = "sensor_msgs/msg/JointState", "geometry_msgs/msg/WrenchStamped"
REPORT, TEXT = "diagnostic_msgs/msg/DiagnosticArray", "std_msgs/msg/String"
ARRAY = "std_msgs/msg/Float64MultiArray"

_Message = tuple[str, str, int, bytes]  # the topic, the type, when it was recorded, and its bytes


class _Request(NamedTuple):
    topic: str | None
    command_topic: str | None
    needs: Needs

    def is_command(self, topic: str) -> bool:
        if self.topic and same(topic, self.topic):
            return False
        return same(topic, self.command_topic) if self.command_topic else holds_commands(topic)

    def quantities(self, topic: str) -> tuple[str, ...]:
        """To keep of a topic of JointState. Of some, only the names of the joints matter."""
        if self.is_command(topic):
            return ("effort",)
        if same(topic, self.topic) if self.topic else holds_states(topic):
            return self.needs.quantities
        return self.needs.quantities * (self.needs.controller and OWN in topic)

    def wants(self, topic: str, kind: str) -> bool:
        if kind in (STATE, ARRAY) and self.is_command(topic):
            return self.needs.commands
        if kind in (WRENCH, REPORT, *GOAL_KINDS) or topic.endswith(f"{OWN}servo_joints"):
            return self.needs.controller
        return kind in (STATE, TEXT)


def read_bag(
    path: Path, topic: str | None, command_topic: str | None, needs: Needs, progress: Progress
) -> Log:
    request = _Request(topic, command_topic, needs)
    try:
        return _gathered(path, _indexed(path, request.wants, progress), request)
    except RobodynError:
        raise
    except Exception as error:  # rosbags raises many kinds on a file that is cut short
        files = sorted(path.glob("*.mcap")) if path.is_dir() else [path] * (path.suffix == ".mcap")
        if not files:
            raise ArgumentError(f"{path}: is no readable ROS 2 bag: {error}") from None
    words = f"{path} was not closed properly; reading as much as was written"
    warnings.warn(words, RobodynWarning, stacklevel=1)
    messages = (each for file in files for each in _salvaged(file) if request.wants(*each[:2]))
    return _gathered(path, messages, request)


def _indexed(
    path: Path, wants: Callable[[str, str], bool], progress: Progress
) -> Iterator[_Message]:
    with Reader(path) as reader:
        wanted = [each for each in reader.connections if wants(each.topic, each.msgtype)]
        require_few(max((each.msgcount for each in wanted), default=0), path)
        total = max(sum(each.msgcount for each in wanted), 1)
        for count, (connection, time, raw) in enumerate(reader.messages(wanted) if wanted else ()):
            if not count % 20_000:
                progress("reading", count / total)
            yield connection.topic, connection.msgtype, time, bytes(raw)


def _salvaged(file: Path) -> Iterator[_Message]:
    kinds, channels = {}, {}
    with file.open("rb") as stream:
        try:
            for record in StreamReader(stream).records:
                if isinstance(record, records.Schema):
                    kinds[record.id] = record.name
                elif isinstance(record, records.Channel):
                    channels[record.id] = record.topic, kinds[record.schema_id]
                elif isinstance(record, records.Message):
                    yield *channels[record.channel_id], record.log_time, record.data
        except Exception:  # the cut may lie anywhere in a record
            return


def _gathered(path: Path, messages: Iterator[_Message], request: _Request) -> Log:
    joints: dict[str, JointMessages] = {}
    arrays = defaultdict[str, ArrayMessages](lambda: ArrayMessages(request.needs))
    wrenches: dict[str, tuple[str, array[float]]] = {}
    reports, description = [], None
    asked = defaultdict[str, GoalMessages](GoalMessages)  # by the controller's namespace
    for count, (name, kind, arrival, raw) in enumerate(messages):
        namespace, _, own = name.partition(OWN)
        own = own.removeprefix("client/")  # where the controller repeats rd.Client's goals
        if (kind in GOAL_KINDS and own) or (kind, own) == (STATE, "servo_joints"):
            with suppress(SerdeError):  # which leaves the states as good as they are
                asked[namespace].add(own, kind, arrival * 1e-9, TYPES.deserialize_cdr(raw, kind))
        elif kind == STATE:
            if name not in joints:
                joints[name] = JointMessages(request.quantities(name), request.needs)
            joints[name].add(arrival, raw)
        elif kind == ARRAY:
            arrays[name].add(arrival, raw)
        elif kind == WRENCH and (wrench := read_wrench(raw)):
            rows = (wrenches.get(name) or wrenches.setdefault(name, (wrench[1], array("d"))))[1]
            rows.extend((wrench[0] * 1e-9, *wrench[2]))
            if own == "target_wrench":
                asked[namespace].add_wrench(arrival * 1e-9, wrench[2])
        elif kind == TEXT and name.endswith("robot_description"):
            description = TYPES.deserialize_cdr(raw, kind).data
        elif kind == REPORT:
            for status in TYPES.deserialize_cdr(raw, kind).status:
                values = {pair.key: pair.value for pair in status.values}
                if "mode" in values and status.name.endswith("robodyn_controller"):
                    reports.append((arrival * 1e-9, values))
        require_few(count // 8, path)

    others = {name: each for name, each in joints.items() if not request.is_command(name)}
    chosen = bag_topics.states_topic(path, others, request.topic)
    namespace = _controller_of(chosen, others)
    planned = joints.get(f"{namespace}{OWN}reference")
    order = planned.names if planned else ()
    states, reference = joints[chosen].series(), planned.series() if planned else None
    offered = {x: joints[x].series() for x in joints if x not in others}
    offered |= {x: series for x, each in arrays.items() if (series := each.series(order))}
    fitting = {x: each for x, each in offered.items() if _might_command(each, x in arrays, states)}
    topics = bag_topics.nearest([*fitting], chosen, others)
    topics = [x for x in topics if x.endswith("/joint_commands")] or topics
    if request.command_topic:
        topics = [*fitting]
    return Log(
        states,
        fitting[topics[0]] if len(topics) == 1 else None,
        reference if request.needs.controller else None,
        {name: (f, np.frombuffer(rows).reshape(-1, 7)) for name, (f, rows) in wrenches.items()},
        reports,
        description,
        asked[namespace].goals(),
        asked[namespace].tool_poses(),
        tuple(topics),
    )


def _controller_of(states: str, joints: dict[str, JointMessages]) -> str:
    """Its namespace: that of the states, unless they were remapped and one alone fits them."""
    fitting = [
        name
        for name, reference in joints.items()
        if name.endswith(f"{OWN}reference") and {*reference.names} <= {*joints[states].names}
    ]
    near = bag_topics.nearest(fitting, states, joints)
    return near[0].partition(OWN)[0] if len(near) == 1 else states.rpartition("/")[0]


def _might_command(commands: Series, bare: bool, states: Series) -> bool:
    """`bare` is for a topic of arrays."""
    if not (len(commands.times) and len(states.times)):
        return False
    if not bare:
        return bool({*commands.names} & {*states.names})
    return commands.effort.shape[1] <= len(states.names) and not are_positions(commands, states)
