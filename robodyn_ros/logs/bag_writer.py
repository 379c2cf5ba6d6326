"""Writes a ROS 2 bag in MCAP, in such a way that what was flushed survives a kill."""

from collections import Counter
from copy import deepcopy
from pathlib import Path

import yaml

from ..errors import ArgumentError
from ..files import write_new
from .bag import TYPES

# As rosbag2 writes the QoS of a latched topic, which makes a replay latch it too.
_LATCHED = yaml.safe_dump(
    [
        {"history": 1, "depth": 1, "reliability": 1, "durability": 1, "liveliness": 1}
        | {n: {"sec": 0, "nsec": 0} for n in ("deadline", "lifespan", "liveliness_lease_duration")}
        | {"avoid_ros_namespace_conventions": False}
    ]
)


class BagWriter:
    def __init__(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True)
            self._folder, self._name = folder, f"{folder.name}_0.mcap"
            self._file = (folder / self._name).open("xb")
        except FileExistsError:
            raise ArgumentError(f"{folder} exists; choose another name") from None
        except OSError as error:
            raise ArgumentError(f"cannot write {folder}: {error.strerror}") from None
        from mcap.writer import CompressionType, Writer  # after bag.py has said if it is missing

        self._writer = Writer(self._file, compression=CompressionType.NONE)
        self._writer.start(profile="ros2")
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, int] = {}
        self._topics: list[dict[str, str]] = []
        self._first = self._last = 0
        self._latched: set[str] = set()
        self._held: dict[str, tuple[int, bytes]] = {}  # latched messages, before any other
        self.counts = Counter[str]()

    def add_topic(self, topic: str, kind: str, *, latched: bool = False) -> None:
        if kind not in self._schemas:
            definition = TYPES.generate_msgdef(kind, ros_version=2)[0].encode()
            self._schemas[kind] = self._writer.register_schema(kind, "ros2msg", definition)
        self._latched.update([topic] * latched)
        qos = {"offered_qos_profiles": _LATCHED * latched}
        self._channels[topic] = self._writer.register_channel(
            topic, "cdr", self._schemas[kind], qos
        )
        self._topics.append({"name": topic, "type": kind, "serialization_format": "cdr", **qos})
        self._describe()

    def write(self, topic: str, time: int, raw: bytes) -> None:
        """A latched message may be far older than the rest. It is dated to their start."""
        if topic not in self._latched:
            self._release(time)
            self._add(topic, time, raw)
        elif self.counts:
            self._add(topic, max(time, self._first), raw)
        else:
            self._held[topic] = time, raw

    def _release(self, time: int) -> None:
        while self._held:
            topic, (_, raw) = self._held.popitem()
            self._add(topic, time, raw)

    def _add(self, topic: str, time: int, raw: bytes) -> None:
        self._writer.add_message(self._channels[topic], time, raw, time)
        self._first, self._last = min(self._first or time, time), max(self._last, time)
        self.counts[topic] += 1

    def flush(self) -> None:
        self._writer.flush()

    def close(self) -> None:
        self._release(max((time for time, _ in self._held.values()), default=0))
        self._writer.finish()
        self._file.close()
        self._describe()

    def _describe(self) -> None:
        span = {
            "starting_time": {"nanoseconds_since_epoch": self._first},
            "duration": {"nanoseconds": self._last - self._first},
            "message_count": sum(self.counts.values()),
        }
        information = {
            "version": 5,  # which Humble reads too
            "storage_identifier": "mcap",
            **span,
            "topics_with_message_count": [
                {"topic_metadata": topic, "message_count": self.counts[topic["name"]]}
                for topic in self._topics
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._name],
            "files": [{"path": self._name, **deepcopy(span)}],
        }
        text = yaml.safe_dump({"rosbag2_bagfile_information": information}, sort_keys=False)
        write_new(self._folder / "metadata.yaml", text.encode(), overwrite=True)
