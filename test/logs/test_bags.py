import numpy as np
import pytest

pytest.importorskip("rosbags")
pytest.importorskip("mcap")

from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from robodyn_ros import ArgumentError, RobodynWarning
from robodyn_ros.logs.bag import STATE, TEXT, TYPES
from robodyn_ros.logs.bag_writer import BagWriter
from robodyn_ros.logs.reading import read_log


def state(k, names=("a", "b"), little_endian=True):
    kind, numbers = TYPES.types, np.arange(len(names)) + float(k)
    header = kind["std_msgs/msg/Header"](kind["builtin_interfaces/msg/Time"](5, k * 10**6), "")
    message = kind[STATE](header, list(names), numbers, np.empty(0), -numbers)
    return bytes(TYPES.serialize_cdr(message, STATE, little_endian=little_endian))


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_a_bag_that_rosbags_wrote(tmp_path, storage):
    with Writer(tmp_path / "bag", version=9, storage_plugin=storage) as writer:
        topic = writer.add_connection("/arm/joint_states", STATE, typestore=TYPES)
        for k in range(90):
            names = [("a", "b"), ("b", "a"), ("finger",)][k % 3]
            writer.write(topic, 10**18 + k * 10**6, state(k, names, little_endian=k < 50))
    (file,) = (path for path in (tmp_path / "bag").iterdir() if path.suffix != ".yaml")
    for path in tmp_path / "bag", file:
        log = read_log(path).states.of(["b", "a"])
        assert log.times[:3] == pytest.approx([5, 5.001, 5.003]) and len(log.times) == 60
        assert log.position[:2].tolist() == [[1, 0], [1, 2]] and (log.effort == -log.position).all()
        assert np.isnan(log.velocity).all()


def test_a_bag_that_is_cut_anywhere_keeps_what_was_flushed(tmp_path):
    bag = BagWriter(tmp_path / "bag")
    bag.add_topic("/joint_states", STATE)
    for k in range(30):
        bag.write("/joint_states", 10**18 + k, state(k))
        bag.flush()
    bag.close()
    assert len(read_log(tmp_path / "bag").states.times) == 30
    file, counts = tmp_path / "bag" / "bag_0.mcap", []
    whole = file.read_bytes()
    for size in range(len(whole) // 3, len(whole) - 8, 97):
        file.write_bytes(whole[:size])
        with pytest.warns(RobodynWarning, match="not closed properly"):
            counts.append(len(read_log(tmp_path / "bag").states.times))
    assert counts == sorted(counts) and 0 < counts[0] < counts[-1] == 30
    with pytest.raises(ArgumentError, match="exists"):
        BagWriter(tmp_path / "bag")


def test_several_topics_of_states_need_a_choice(tmp_path):
    bag = BagWriter(tmp_path / "bag")
    for topic in "/joint_states", "/franka/joint_states":
        bag.add_topic(topic, STATE)
        bag.write(topic, 1, state(len(topic)))
    bag.close()
    with pytest.raises(ArgumentError, match="choose by --topic"):
        read_log(tmp_path / "bag")
    assert read_log(tmp_path / "bag", "franka/joint_states").states.position[0, 0] == 20


@pytest.mark.parametrize("place", [0, 5])
def test_an_old_latched_message_does_not_lengthen_a_bag(tmp_path, place):
    bag, start = BagWriter(tmp_path / "bag"), 10**18
    bag.add_topic("/joint_states", STATE)
    bag.add_topic("/robot_description", TEXT, latched=True)
    text = bytes(TYPES.serialize_cdr(TYPES.types[TEXT]("<robot/>"), TEXT))
    messages = [("/joint_states", start + k * 10**8, state(k)) for k in range(21)]
    messages.insert(place, ("/robot_description", start - 33 * 10**9, text))
    for message in messages:
        bag.write(*message)
    bag.close()
    for path in tmp_path / "bag", tmp_path / "bag" / "bag_0.mcap":
        with Reader(path) as reader:
            assert reader.start_time == start and reader.duration == pytest.approx(2e9)
        assert read_log(path).description == "<robot/>"
