"""Logs as ROS 2 bags, in MCAP or SQLite."""

import warnings
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..errors import ArgumentError, RobodynError, RobodynWarning, unknown_name
from .bag_goals import GOAL_KINDS, GoalMessages
from .cdr import JointStateReader, read_wrench
from .log import Log, Progress, Series, require_few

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
_READ = STATE, WRENCH, REPORT, TEXT, *GOAL_KINDS
_OWN = "/robodyn_controller/"  # between a namespace and the name of a private topic

_Message = tuple[str, str, int, bytes]  # the topic, the type, when it was recorded, and its bytes


class _Joints:
    """The messages of one topic, kept apart by the joints that they name."""

    def __init__(self) -> None:
        self._read = JointStateReader().read
        self._rows: dict[tuple[str, ...], array[float]] = {}

    def add(self, arrival: int, raw: bytes) -> None:
        if (state := self._read(raw)) and state.names:
            absent = (np.nan,) * len(state.names)
            row = self._rows.get(state.names) or self._rows.setdefault(state.names, array("d"))
            row.extend((state.stamp * 1e-9, arrival * 1e-9))
            for values in state[2:]:
                row.extend(values if len(values) == len(absent) else absent)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for group in self._rows for name in group))

    def series(self) -> Series:
        names = self.names
        blocks = [np.empty((0, 2 + 3 * len(names)))]
        for group, numbers in self._rows.items():
            rows = np.frombuffer(numbers).reshape(-1, 2 + 3 * len(group))
            at = [2 + k * len(names) + names.index(name) for k in range(3) for name in group]
            blocks.append(np.full((len(rows), 2 + 3 * len(names)), np.nan))
            blocks[-1][:, [0, 1, *at]] = rows
        self._rows.clear()
        table = np.vstack(blocks)
        if len(blocks) > 2:
            table = table[np.argsort(table[:, 1], kind="stable")]
        stamps, arrivals = table[:, 0], table[:, 1]
        times = stamps if len(np.unique(stamps)) > 0.1 * len(stamps) else arrivals
        q, v, tau = np.split(table[:, 2:], 3, axis=1)
        return Series(names, times, q, v, tau, arrivals)


def read_bag(path: Path, topic: str | None, progress: Progress) -> Log:
    try:
        return _gathered(path, _indexed(path, progress), topic)
    except RobodynError:
        raise
    except Exception as error:  # rosbags raises many kinds on a file that is cut short
        files = sorted(path.glob("*.mcap")) if path.is_dir() else [path] * (path.suffix == ".mcap")
        if not files:
            raise ArgumentError(f"{path}: is no readable ROS 2 bag: {error}") from None
    words = f"{path} was not closed properly; reading as much as was written"
    warnings.warn(words, RobodynWarning, stacklevel=1)
    return _gathered(path, (message for file in files for message in _salvaged(file)), topic)


def _indexed(path: Path, progress: Progress) -> Iterator[_Message]:
    with Reader(path) as reader:
        wanted = [each for each in reader.connections if each.msgtype in _READ]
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


def _gathered(path: Path, messages: Iterator[_Message], topic: str | None) -> Log:
    joints: dict[str, _Joints] = {}
    wrenches: dict[str, tuple[str, array[float]]] = {}
    reports, description = [], None
    asked = defaultdict[str, GoalMessages](GoalMessages)  # by the controller's namespace
    for count, (name, kind, arrival, raw) in enumerate(messages):
        namespace, _, own = name.partition(_OWN)
        if (kind in GOAL_KINDS and own) or (kind, own) == (STATE, "servo_joints"):
            with suppress(SerdeError):  # which leaves the states as good as they are
                asked[namespace].add(own, kind, arrival * 1e-9, TYPES.deserialize_cdr(raw, kind))
        elif kind == STATE:
            (joints.get(name) or joints.setdefault(name, _Joints())).add(arrival, raw)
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

    chosen = _states_topic(path, list(joints), topic)
    namespace = _controller_of(chosen, joints)

    def series(name: str) -> Series | None:
        return joints[name].series() if name in joints else None

    beside = f"{chosen.rpartition('/')[0]}/joint_commands"
    return Log(
        joints[chosen].series(),
        series(beside) or series(f"{namespace}/joint_commands"),
        series(f"{namespace}{_OWN}reference"),
        {name: (f, np.frombuffer(rows).reshape(-1, 7)) for name, (f, rows) in wrenches.items()},
        reports,
        description,
        asked[namespace].goals(),
        asked[namespace].tool_poses(),
    )


def _controller_of(states: str, joints: dict[str, _Joints]) -> str:
    """Its namespace: that of the states, unless they were remapped and one alone fits them."""
    fitting = [
        name.partition(_OWN)[0]
        for name, reference in joints.items()
        if name.endswith(f"{_OWN}reference") and {*reference.names} <= {*joints[states].names}
    ]
    among_several = sum(map(_holds_states, joints)) > 1
    return fitting[0] if len(fitting) == 1 and not among_several else states.rpartition("/")[0]


def _holds_states(topic: str) -> bool:
    return _OWN not in topic and not topic.endswith(("joint_commands", "/reference"))


def _states_topic(path: Path, topics: list[str], given: str | None) -> str:
    if given:
        for name in topics:
            if name.strip("/") == given.strip("/"):
                return name
        raise ArgumentError(f"{path}: {unknown_name('topic', given, topics)}")
    states = [*filter(_holds_states, topics)]
    if not states:
        raise ArgumentError(f"{path}: holds no joint states")
    if len(states) > 1:
        raise ArgumentError(f"{path}: has joint states on {', '.join(states)}; choose by --topic")
    return states[0]
