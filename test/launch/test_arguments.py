"""What the launch files pass to the nodes, which needs no ROS."""

from pathlib import Path

import pytest
from motions import tracking_error

from benchmarks.geared_arms import bundled
from robodyn_ros import ArgumentError
from robodyn_ros.cli.main import main
from robodyn_ros.parameters.files import parameter_file
from robodyn_ros.rig import LocalRig
from robodyn_ros.ros import CONTROLLER, SIMULATOR, launching
from robodyn_ros.ros.transport.arguments import Arguments

CONFIGS = Path(__file__).parents[2] / "config"


def values(words, node):
    found = Arguments.of(["--ros-args", *words]).values(f"/{node}")
    return {name: value for name, value in found.items() if name != "use_sim_time"}


def simulation(**given):
    controller, simulator = launching.simulation_arguments(given, CONFIGS)
    return LocalRig({}, values(controller, CONTROLLER), values(simulator, SIMULATOR))


def assert_moves(rig, travel=0.2, bound=0.01):
    start = rig.advance(2.0).positions[-1]
    assert tracking_error(rig, start, start + travel) < bound and rig.fault is None


def test_with_no_arguments_it_is_the_panda():
    assert simulation().arm.tool == "panda_hand_tcp"


@pytest.mark.parametrize("config", sorted(path.stem for path in CONFIGS.glob("*.yaml")))
def test_each_configuration_moves_the_simulated_arm(config, tmp_path):
    urdf = "ur5e" if config in ("ur", "geared_ur5e") else "panda"
    if config.startswith("geared"):  # which leave it to `robodyn tune` to tell the controller
        told = parameter_file(bundled(urdf).told, [], "/**/robodyn_controller")
        (tmp_path / "tuned.yaml").write_bytes(told)
        config += f",{tmp_path / 'tuned.yaml'}"
    rig = simulation(config=config, urdf=urdf)
    assert_moves(rig, bound=0.05 if config == "unkind" else 0.01)


@pytest.mark.filterwarnings("ignore::robodyn_ros.RobodynWarning")
@pytest.mark.parametrize("name", ["baxter", "double_pendulum", "kinova_gen3_2f85", "so101"])
def test_a_file_from_init_runs_as_it_stands(shared_robots, tmp_path, name):
    path = tmp_path / "arm.yaml"
    assert main(["init", str(shared_robots / f"{name}.urdf"), "--out", str(path)]) == 0
    assert_moves(simulation(config=str(path)), travel=0.1)
    with pytest.raises(ArgumentError, match="set robot_adds_gravity"):
        launching.hardware_arguments({"config": str(path)}, CONFIGS)


def test_hardware_starts_disabled_whatever_the_file_says(tmp_path):
    (path := tmp_path / "arm.yaml").write_text("/**: {ros__parameters: {start_enabled: true}}")
    given = {"config": str(path), "robot_adds_gravity": "True", "joint_states": "franka/states"}
    words = launching.hardware_arguments(given | {"tool_frame": "no"}, CONFIGS)
    wanted = {"start_enabled": False, "robot_adds_gravity": True, "tool_frame": "no"}
    assert values(words, CONTROLLER) == wanted
    assert words[-2:] == ["-r", "joint_states:=franka/states"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "set robot_adds_gravity"),
        ({"robot_adds_gravity": "maybe"}, "must be true or false"),
        ({"config": "franca"}, "Did you mean 'franka'"),
        ({"config": "/no/such.yaml"}, "cannot be read"),
    ],
)
def test_bad_arguments_are_refused(given, cause):
    with pytest.raises(ArgumentError, match=cause):
        launching.hardware_arguments(given, CONFIGS)


def test_the_simulation_stays_on_this_machine_unless_asked(monkeypatch):
    monkeypatch.setenv("ROS_STATIC_PEERS", "robot.example")
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    local = launching.simulation_environment({})
    assert local["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST" and "ROS_STATIC_PEERS" not in local
    assert "ROS_STATIC_PEERS" in launching.simulation_environment({"localhost_only": "false"})


def test_an_engine_and_a_clock_of_its_own():
    lines = launching.simulation_arguments({"engine": "mujoco", "clock": "clock"}, CONFIGS)
    assert values(lines[1], SIMULATOR)["engine"] == "mujoco" and "engine" not in values(
        lines[0], CONTROLLER
    )
    assert all("/clock:=clock" in words for words in lines)


def test_the_bridge_carries_the_topics_that_the_controller_uses():
    words, topics = launching.gazebo_arguments({"urdf": "two_link", "world": "lab"}, CONFIGS)
    assert values(words, CONTROLLER)["output"] == "float64_per_joint"
    assert {topic["ros_topic_name"]: topic["gz_topic_name"] for topic in topics} == {
        "/clock": "/clock",
        "joint_states": "/world/lab/model/two_link/joint_state",
        "joint_commands/joint1": "/model/two_link/joint/joint1/cmd_force",
        "joint_commands/joint2": "/model/two_link/joint/joint2/cmd_force",
    }
    words, topics = launching.gazebo_arguments({"via": "ros2_control"}, CONFIGS)
    assert "joint_commands:=effort_controller/commands" in words and len(topics) == 1


def test_rviz_gets_the_robot_where_the_launch_names_one():
    words, _ = launching.simulation_arguments({}, CONFIGS)
    assert launching.rviz_wishes({}, words) is None
    assert launching.rviz_wishes({"rviz": "true"}, words)[1:] == ("panda_link0", True)
    words = launching.hardware_arguments({"config": "franka"}, CONFIGS)
    assert launching.rviz_wishes({"rviz": "true"}, words) == ("", "", False)
