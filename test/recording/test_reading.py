import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer

from robodyn_ros import ArgumentError, RobodynWarning
from robodyn_ros.recording.bag import STATE, TYPES
from robodyn_ros.recording.bag_writer import BagWriter
from robodyn_ros.recording.log import Series
from robodyn_ros.recording.reading import read_log
from robodyn_ros.recording.table import table_of

CLEAN = "time,Élan.position,Élan.velocity,Élan.effort\n0,0.5,-1.25,1234.5\n0.001,0.75,2e-3,4\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("0.", "0,").replace("1.2", "1,2").replace("4.5", "4,5")


def rows(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    log = read_log(path).states.of(["Élan"])
    return np.c_[log.times, log.position, log.velocity, log.effort].tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        "\ufeff" + SEMICOLONS.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        "Run 7, Tuesday,,\n,,,\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        "sep=;\n" + SEMICOLONS.upper(),
        CLEAN.replace(",", " , ").replace("time", "Time (s)"),
        'élan.effort,note,time,élan.velocity,élan.position\n4,"a, b","0,001","0,002","0,75"\n'
        '"1234,5",,0,"-1,25","0,5"',
        CLEAN + "0.002,0.",
    ],
)
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, content):
    assert rows(tmp_path / "a.csv", content) == [[0, 0.5, -1.25, 1234.5], [0.001, 0.75, 0.002, 4]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SEMICOLONS.replace("1234,5", "1.234"), "line 2: '1.234' is ambiguous"),
        (SEMICOLONS.replace(";", ","), "line 2: has 7 cells.*decimal commas"),
        (CLEAN.replace("0.75", "x"), "line 3: 'x' is not a number"),
        (CLEAN.replace("time", "time [ms]"), "must be in s"),
        (CLEAN.replace("velocity", "Position"), "two columns"),
        (CLEAN.partition("\n")[0], "no rows"),
        ("", "no CSV with a header"),
        (bytes(range(256)), "no CSV with a header"),
    ],
)
def test_a_table_that_is_unclear_is_refused(tmp_path, content, cause):
    with pytest.raises(ArgumentError, match=cause):
        rows(tmp_path / "a.csv", content)


def test_names_stay_text_in_a_table(tmp_path):
    names, x = ('=cmd|"x", y', "a.position"), np.arange(6.0).reshape(3, 2)
    (tmp_path / "a.csv").write_bytes(table_of(Series(names, x[:, 0], x, x, x)))
    assert read_log(tmp_path / "a.csv").states.names == names
    assert ",\"'=cmd" in (tmp_path / "a.csv").read_text()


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
