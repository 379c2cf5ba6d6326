"""`robodyn plot` on bags whose errors are known: two rods of 1 m, turning at 0.5 rad/s."""

import re

import numpy as np
import pytest

pytest.importorskip("rosbags")
pytest.importorskip("mcap")

from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from robodyn_ros import load
from robodyn_ros.cli.main import main

TYPES = get_typestore(Stores.ROS2_JAZZY)
NAMES, CLOCK = list(load("two_link").joint_names), 100.0  # the stamp of the first state


def make(kind, *fields):
    return TYPES.types[kind.replace("/", "/msg/")](*fields)


def time(seconds, kind="Time"):
    return make(f"builtin_interfaces/{kind}", *divmod(round(seconds * 1e9), 10**9))


def header(stamp=0.0, frame=""):
    return make("std_msgs/Header", time(stamp), frame)


def place(angle, reach, vector):
    """On the line of the stretched arm."""
    turn = make("geometry_msgs/Quaternion", 0, 0, np.sin(angle / 2), np.cos(angle / 2))
    return make(f"geometry_msgs/{vector}", reach * np.cos(angle), reach * np.sin(angle), 0), turn


def pose(angle, reach=2.0, **head):
    inner = make("geometry_msgs/Pose", *place(angle, reach, "Point"))
    return make("geometry_msgs/PoseStamped", header(**head), inner)


def path(*points, stamp=0.0):
    steps = [
        make(
            "trajectory_msgs/MultiDOFJointTrajectoryPoint",
            [make("geometry_msgs/Transform", *place(angle, 2.0, "Vector3"))],
            *([], [], time(t, "Duration")),
        )
        for t, angle in points
    ]
    return make("trajectory_msgs/MultiDOFJointTrajectory", header(stamp), ["tool"], steps)


def motion(*points, stamp=0.0, names=NAMES[::-1]):
    empty, kind = [np.empty(0)] * 3, "trajectory_msgs/JointTrajectory"
    steps = [
        make(f"{kind}Point", np.array([0.0, angle]), *empty, time(t, "Duration"))
        for t, angle in points
    ]
    return make(kind, header(stamp), names, steps)


@pytest.fixture
def plot(tmp_path, capsys):
    def plot(messages, *options, states="/joint_states"):
        """Each message has its time and its topic. The recorder's clock runs thrice as fast."""
        rows = [(t, f"/robodyn_controller/{topic}", message) for t, topic, message in messages]
        for t in np.linspace(0, 2, 201):
            fields = header(CLOCK + t), NAMES, np.array([t / 2, 0]), np.empty(0), np.empty(0)
            state = make("sensor_msgs/JointState", *fields)
            rows += [(t, states, state), (t, "/robodyn_controller/reference", state)]
        with Writer(tmp_path / "bag", version=9) as writer:
            topics = {}
            for t, topic, message in sorted(rows, key=lambda row: row[0]):
                kind = message.__msgtype__
                if topic not in topics:
                    topics[topic] = writer.add_connection(topic, kind, typestore=TYPES)
                raw = TYPES.serialize_cdr(message, kind)
                writer.write(topics[topic], 10**18 + round(3e9 * t), raw)
        assert main(["plot", f"{tmp_path}/bag", "--out", f"{tmp_path}/a.png", *options]) == 0
        found = re.findall(r"(.+) from its \w+: at most (\S+)", capsys.readouterr().out)
        return {title: float(most) for title, most in found}

    return plot


def stream(lead, reach=2.0):
    return [(t, "target_pose", pose(t / 2 + lead, reach)) for t in np.linspace(0, 2, 51)]


def reported(reach=2.0):
    return [(t, "current_pose", pose(t / 2, reach, stamp=CLOCK + t)) for t in np.arange(101) / 50]


@pytest.mark.parametrize("states", ["/joint_states", "/driver/joint_states"])
def test_a_tool_that_lags_its_stream(plot, states):
    wanted = {"Distance of tool": 38, "Angle of tool": 19}
    assert plot(stream(0.019), "--urdf", "two_link", states=states) == pytest.approx(wanted, 1e-3)


def test_without_a_description_the_reported_pose_serves(plot):
    assert plot(stream(0.019) + reported())["Distance of the tool"] == pytest.approx(38, 1e-3)


def test_the_reported_pose_overrules_a_wrong_tool(plot):
    found = plot(stream(0.019, 1.0) + reported(1.0), "--urdf", "two_link")
    (distance,) = (most for title, most in found.items() if title.startswith("Distance"))
    assert distance == pytest.approx(19, 1e-3)


def test_a_target_in_a_moving_frame_stays_where_it_was_when_sent(plot):
    found = plot([(1.0, "target_pose", pose(0.1, 0.0, frame="tool"))], "--urdf", "two_link")
    assert found == pytest.approx(
        {"Distance of tool": 4e3 * np.sin(0.25), "Angle of tool": 400}, 1e-3
    )


@pytest.mark.parametrize("stamp", [0.0, CLOCK + 0.5])
def test_points_count_at_their_times_until_they_are_replaced(plot, stamp):
    sent = 0.2 if stamp else 0.5
    goals = [
        (sent, "joint_trajectory", motion((0.2, 0.35), (0.4, 0.457), (0.8, 3.0), stamp=stamp)),
        (1.0, "cartesian_trajectory", path((0.5, 0.753), (5.0, 0.0), stamp=stamp and CLOCK + 1)),
    ]
    wanted = {"Distance of tool": 6, "Angle of tool": 3, "Distance of the farthest joint": 7}
    assert plot(goals, "--urdf", "two_link") == pytest.approx(wanted, 1e-3)


def test_each_point_of_a_stream_of_joints_counts(plot):
    goals = [(t, "joint_trajectory", motion((0.1, t / 2 + 0.06))) for t in np.arange(200) / 100]
    assert plot(goals) == pytest.approx({"Distance of the farthest joint": 10}, 1e-3)


def test_targets_on_the_servo_topics_count_like_goals(plot):
    def target(q):
        none = np.empty(0)
        return make("sensor_msgs/JointState", header(), NAMES, np.array([q, 0.0]), none, none)

    targets = [(t, "servo_joints", target(t / 2 + 0.02)) for t in np.arange(200) / 100]
    assert plot(targets) == pytest.approx({"Distance of the farthest joint": 20}, 1e-3)


def test_malformed_goals_are_passed_over(plot):
    goals = [
        (0.1, "target_pose", pose(np.nan)),
        (0.2, "target_pose", pose(0, frame="moon")),
        (0.3, "joint_trajectory", motion((0.1, 1), names=["a", "b"])),
        (0.4, "joint_trajectory", motion((0.1, 1), names=NAMES[:1])),
        (0.5, "joint_trajectory", motion()),
        (0.6, "joint_trajectory", motion((9, 1))),
    ]
    assert plot(goals, "--urdf", "two_link") == {}


def test_targets_that_cannot_be_placed_are_mentioned(plot, tmp_path, capsys):
    assert plot(stream(0.019)) == {}
    assert main(["plot", f"{tmp_path}/bag", "--out", f"{tmp_path}/b.png"]) == 0
    assert "pass --urdf" in capsys.readouterr().out
