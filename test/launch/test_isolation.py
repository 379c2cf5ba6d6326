"""A simulation, a demo or a test stays on this machine under each middleware, or says so."""

import json
import socket
import subprocess
import sys
import warnings
from contextlib import closing
from time import monotonic

import pytest

from robodyn_ros import RobodynWarning
from robodyn_ros.ros import launching
from robodyn_ros.ros.transport.isolation import PrivateDomain

PEER = """<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="lab" is_default_profile="true"><rtps><builtin><initialPeersList>
    <locator><udpv4><address>127.0.0.1</address><port>{port}</port></udpv4></locator>
  </initialPeersList></builtin></rtps></participant>
</profiles>"""


def private_environment():
    with closing(PrivateDomain()) as domain:
        return domain.environment


def simulation_environment():
    return launching.simulation_environment({})


BOTH = pytest.mark.parametrize("environment", [simulation_environment, private_environment])


def test_under_zenoh_localhost_only_warns_with_the_remedy(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    with pytest.warns(RobodynWarning, match="rmw_zenoh_cpp ignores localhost_only.*ROS_DOMAIN_ID"):
        simulation_environment()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        launching.simulation_environment({"localhost_only": "false"})


@BOTH
def test_an_unknown_middleware_gets_a_warning(monkeypatch, environment):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_gurumdds_cpp")
    with pytest.warns(RobodynWarning, match="rmw_gurumdds_cpp is not known to obey"):
        environment()


@BOTH
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("middleware", "variable"),
    [
        ("rmw_fastrtps_cpp", "FASTDDS_ENVIRONMENT_FILE"),
        ("rmw_fastrtps_dynamic_cpp", "ROS_DISCOVERY_SERVER"),
        ("rmw_cyclonedds_cpp", "CYCLONEDDS_URI"),
        ("rmw_connextdds", "RMW_CONNEXT_INITIAL_PEERS"),
        ("rmw_connextdds", "NDDS_DISCOVERY_PEERS"),
    ],
)
def test_dds_loses_its_peers_in_silence(monkeypatch, environment, middleware, variable):
    monkeypatch.setenv("RMW_IMPLEMENTATION", middleware)
    monkeypatch.setenv(variable, "robot.example")
    assert variable not in environment()


@pytest.mark.filterwarnings("error")
def test_under_zenoh_a_private_domain_has_no_router_and_stays_on_loopback(monkeypatch):
    monkeypatch.setenv("RMW_IMPLEMENTATION", "rmw_zenoh_cpp")
    monkeypatch.setenv("ZENOH_SESSION_CONFIG_URI", "lab.json5")
    monkeypatch.setenv("ZENOH_CONFIG_OVERRIDE", 'connect/endpoints=["tcp/robot.example:7447"]')
    meeting_places = set()
    with closing(PrivateDomain()) as one, closing(PrivateDomain()) as other:
        for environment in one.environment, other.environment:
            pairs = (pair.split("=") for pair in environment["ZENOH_CONFIG_OVERRIDE"].split(";"))
            settings = {name: json.loads(value) for name, value in pairs}
            assert "ZENOH_SESSION_CONFIG_URI" not in environment
            assert settings["connect/endpoints"] == []
            assert settings["listen/endpoints"] == ["tcp/127.0.0.1:0"]
            assert settings["scouting/multicast/interface"] == "127.0.0.1"
            meeting_places.add(settings["scouting/multicast/address"])
    assert len(meeting_places) == 2


@pytest.fixture
def fast_dds():
    if "fastrtps" not in pytest.importorskip("rclpy").get_rmw_implementation_identifier():
        pytest.skip("needs Fast DDS")


def test_the_loop_keeps_the_user_s_range_beside_a_profile_that_would_replace_ours(
    fast_dds, monkeypatch, tmp_path
):
    from robodyn_ros.ros.transport.udp import loop_environment

    monkeypatch.setattr("os.environ", {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"})
    monkeypatch.chdir(tmp_path)
    assert "FASTDDS_DEFAULT_PROFILES_FILE" in loop_environment()
    (tmp_path / "DEFAULT_FASTDDS_PROFILES.xml").write_text(PEER.format(port=7410))
    assert loop_environment() == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def test_a_private_domain_goes_on_greeting_a_latecomer_such_as_the_loop(fast_dds, robodyn):
    """One that misses the reply to its own greeting hears nothing until the next of the others."""
    domain, greetings = int(robodyn.client.domain.environment["ROS_DOMAIN_ID"]), []
    first_greetings_end = monotonic() + 3.0
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as latecomer:
        latecomer.bind(("127.0.0.1", 7410 + 250 * domain + 2 * 3))  # as the fourth participant
        latecomer.settimeout(60)
        while len(greetings) < 5:
            if latecomer.recv(4) == b"RTPS" and monotonic() > first_greetings_end:
                greetings.append(monotonic())
    assert greetings[-1] - greetings[0] < 3.0  # which by default lies between two of them


@BOTH
def test_a_peer_in_the_working_directory_s_profile_is_not_greeted(fast_dds, tmp_path, environment):
    code = "import rclpy; rclpy.init(); rclpy.create_node('greeter').destroy_node()"

    def greeted(variables):
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as peer:
            peer.bind(("127.0.0.1", 0))
            peer.setblocking(False)
            for name in "DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml":
                (tmp_path / name).write_text(PEER.format(port=peer.getsockname()[1]))
            subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=variables, check=True)
            try:
                return peer.recv(4) == b"RTPS"
            except BlockingIOError:
                return False

    with closing(PrivateDomain()) as domain:
        variables = environment() | {"ROS_DOMAIN_ID": domain.environment["ROS_DOMAIN_ID"]}
        assert not greeted(variables)
        assert greeted(variables | {"SKIP_DEFAULT_XML_FILE": "0"})
