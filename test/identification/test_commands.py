"""`--commands`, on bags that rosbags writes with the topics of real drivers."""

import numpy as np
import pytest

pytest.importorskip("rosbags")
pytest.importorskip("mcap")

from known_logs import MASS, friction, pinocchio_log
from rosbags.rosbag2 import Writer

from robodyn_ros.cli.main import main
from robodyn_ros.logs.bag import ARRAY, STATE, TYPES
from robodyn_ros.logs.reading import read_log
from robodyn_ros.parameters.files import values_for

NAMES, TIMES, Q, V, TAU = pinocchio_log("ur5e", np.arange(2500) * 0.005, gravity=False)
FORWARD, NONE, MIXED = "/forward_effort_controller/commands", np.empty(0), [2, 1, 0, 3, 5, 4]


def joint_state(time, order, q=None, v=None, tau=None):
    stamp = TYPES.types["builtin_interfaces/msg/Time"](*divmod(round(1e9 * (5 + time)), 10**9))
    header = TYPES.types["std_msgs/msg/Header"](stamp, "")
    numbers = (NONE if x is None else x[order] for x in (q, v, tau))
    return TYPES.types[STATE](header, [NAMES[k] for k in order], *numbers)


def array(data):
    size = TYPES.types["std_msgs/msg/MultiArrayDimension"]("joints", len(data), len(data))
    return TYPES.types[ARRAY](TYPES.types["std_msgs/msg/MultiArrayLayout"]([size], 0), data)


SENDERS = {
    "states": lambda k: joint_state(TIMES[k], MIXED, Q[k], V[k], 0 * TAU[k]),
    "stamped": lambda k: joint_state(TIMES[k], MIXED, tau=TAU[k]),
    "own stamp": lambda k: joint_state(TIMES[k] + 3e-4, MIXED, tau=TAU[k]),
    "array": lambda k: array(TAU[k]),
    "mixed array": lambda k: array(TAU[k, MIXED]),
    "positions": lambda k: array(Q[k] + 0.002),
    "other": lambda k: array(-TAU[k]),
    "gripper": lambda k: array(TAU[k, :1]),
}


@pytest.fixture
def identify(tmp_path, capsys):
    def run(topics, *flags):
        random = np.random.default_rng(0)
        with Writer(tmp_path / "bag", version=9) as writer:
            for topic, what in topics.items():
                send, late = SENDERS[what], 0.001 * (what != "states")
                connection = writer.add_connection(topic, send(0).__msgtype__, typestore=TYPES)
                for k in np.flatnonzero(random.random(len(TIMES)) > 0.01):  # some are lost
                    sent = 10**18 + round(1e9 * (TIMES[k] + late + random.uniform(0, 9e-4)))
                    writer.write(connection, sent, TYPES.serialize_cdr(send(k), connection.msgtype))
        words = [str(tmp_path / "bag"), "--urdf", "ur5e", "--out", str(tmp_path / "fit.yaml")]
        status = main(["identify", "--commands", *words, "--robot-adds-gravity", *flags])
        values = None if status else values_for("/robodyn_controller", tmp_path / "fit.yaml")
        return values, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("topics", "flags"),
    [
        (
            {
                "/joint_states": "states",
                FORWARD: "array",
                "/forward_position_controller/commands": "positions",
            },
            [],
        ),
        ({"/franka/joint_states": "states", "/joint_commands": "stamped"}, []),
        ({"/franka/joint_states": "states", "/joint_commands": "own stamp"}, []),
        (
            {
                "/a/joint_states": "states",
                "/a/franka/joint_states": "states",
                f"/a{FORWARD}": "mixed array",
            }
            | {"/a/robodyn_controller/reference": "states"}
            | {"/b/joint_states": "states", f"/b{FORWARD}": "other"},
            ["--topic", "/a/franka/joint_states"],
        ),
        (
            {"/joint_states": "states", FORWARD: "other", "/tau": "array"},
            ["--command-topic", "tau"],
        ),
    ],
)
def test_the_commands_are_found_and_paired_with_their_states(identify, topics, flags):
    values, said = identify(topics, *flags)
    assert values["payload.mass"] == pytest.approx(MASS, rel=0.01)
    assert values["friction.coulomb"] == pytest.approx(friction(6)[1], rel=0.06)
    assert ("names no joints" in said) == ("array" in topics.values())


@pytest.mark.parametrize(
    ("topics", "flags", "cause"),
    [
        ({FORWARD: "array", "/other/commands": "other"}, [], "choose by --command-topic"),
        ({"/forward_position_controller/commands": "positions"}, [], "no commands of effort"),
        ({"/gripper/commands": "gripper"}, [], "has 1 numbers, for the 6 joints"),
        (
            {"/b/joint_states": "states", f"/b{FORWARD}": "array"},
            ["--topic", "joint_states"],
            "no commands",
        ),
    ],
)
def test_commands_that_may_be_anothers_are_refused(identify, topics, flags, cause):
    values, said = identify({"/joint_states": "states", **topics}, *flags)
    assert not values and cause in said


def test_commands_take_no_memory_for_what_they_lack(identify, tmp_path):
    identify({"/joint_states": "states", "/joint_commands": "stamped"})
    commands = read_log(tmp_path / "bag").commands
    assert np.isnan(commands.position).all() and commands.position.strides == (0, 0)
