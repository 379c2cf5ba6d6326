"""A ROS domain of our own on this machine, so that a demo or test can never reach a real robot."""

import json
import os
import random
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...errors import RobodynError, RobodynWarning

_DOMAINS = range(30, 100)  # their ports lie below those that Linux hands out
PROFILE_VARIABLES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"  # new, old
QUICK_DISCOVERY = str(Path(__file__).with_name("quick_discovery.xml"))
ROUTES_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    *PROFILE_VARIABLES,
    "FASTDDS_BUILTIN_TRANSPORTS",
    "FASTDDS_ENVIRONMENT_FILE",
    "CYCLONEDDS_URI",
)
_OTHER_ROUTES_OUT = (
    "RMW_CONNEXT_INITIAL_PEERS",
    "NDDS_DISCOVERY_PEERS",
    "NDDS_QOS_PROFILES",
    "ZENOH_SESSION_CONFIG_URI",
    "ZENOH_CONFIG_OVERRIDE",
)
SKIP_FOLDER_PROFILE = "SKIP_DEFAULT_XML_FILE"  # or Fast DDS reads one in the working directory
_OBEDIENT = "rmw_fastrtps", "rmw_cyclonedds", "rmw_connextdds"  # to ROS's range of discovery
_ZENOH = "rmw_zenoh"


def local_environment() -> dict[str, str]:
    """This process's, changed so that ROS stays on this machine. It warns where that may fail."""
    _warn_unless(_OBEDIENT)
    return _without_routes_out()


def _without_routes_out() -> dict[str, str]:
    routes = ROUTES_OUT + _OTHER_ROUTES_OUT
    environment = {name: value for name, value in os.environ.items() if name not in routes}
    environment[SKIP_FOLDER_PROFILE] = "1"
    if environment.get("ROS_DISTRO") == "humble":
        return environment | {"ROS_LOCALHOST_ONLY": "1"}
    return environment | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


def _middleware() -> str:
    """Empty without ROS."""
    if chosen := os.environ.get("RMW_IMPLEMENTATION"):
        return chosen
    try:
        from rclpy.utilities import get_rmw_implementation_identifier
    except (ImportError, OSError):
        return ""
    return str(get_rmw_implementation_identifier())


def _warn_unless(confined: tuple[str, ...]) -> None:
    name = _middleware()
    if not name or name.startswith(confined):
        return
    cause = (
        "ignores localhost_only: whatever its router is connected to can see the simulation"
        if name.startswith(_ZENOH)
        else "is not known to obey localhost_only: other machines may see the simulation"
    )
    warnings.warn(
        f"{name} {cause}, and a real robot could take its commands. Use a ROS_DOMAIN_ID that no "
        "robot has, or RMW_IMPLEMENTATION=rmw_fastrtps_cpp.",
        RobodynWarning,
        stacklevel=1,
    )


def _zenoh_without_router(domain: int) -> dict[str, str]:
    """A router may lead anywhere, so the sessions find each other by multicast on loopback."""
    settings = {
        "connect/endpoints": [],
        "listen/endpoints": ["tcp/127.0.0.1:0"],
        "scouting/multicast/enabled": True,
        "scouting/multicast/interface": "127.0.0.1",
        "scouting/multicast/address": f"224.0.0.224:{7409 + 250 * domain}",  # DDS leaves it free
        "scouting/multicast/ttl": 0,
        # Or a latecomer may wait many seconds for the others to look for it.
        "scouting/multicast/autoconnect_strategy": "always",
    }
    return {
        "ZENOH_CONFIG_OVERRIDE": ";".join(f"{k}={json.dumps(v)}" for k, v in settings.items()),
        "ZENOH_ROUTER_CHECK_ATTEMPTS": "-1",
    }


class PrivateDomain:
    """Holds its number until it is closed. `environment` is for processes that join it."""

    def __init__(self) -> None:
        _warn_unless((*_OBEDIENT, _ZENOH))
        self._lock = socket.socket(socket.AF_UNIX)
        candidates = random.SystemRandom().sample(_DOMAINS, len(_DOMAINS))
        number = next(filter(self._claim, candidates), None)
        if number is None:
            raise RobodynError(f"all ROS domains from {_DOMAINS[0]} to {_DOMAINS[-1]} are in use")
        old = os.environ.get("ROS_DISTRO") in ("humble", "iron", "jazzy")
        self.environment = {
            **_without_routes_out(),
            **_zenoh_without_router(number),
            "ROS_DOMAIN_ID": str(number),
            PROFILE_VARIABLES[old]: QUICK_DISCOVERY,
        }

    def _claim(self, number: int) -> bool:
        if str(number) == os.environ.get("ROS_DOMAIN_ID"):
            return False
        try:
            # The ports that DDS gives the first participants of a domain.
            for port in range(7410 + 250 * number, 7426 + 250 * number, 2):
                with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
                    probe.bind(("127.0.0.1", port))
            self._lock.bind(f"\0robodyn-domain-{number}")
        except OSError:
            return False
        return True

    @contextmanager
    def entered(self) -> Iterator[None]:
        """The middleware reads the environment when a context and its first node are made."""
        before = dict(os.environ)
        os.environ.clear()
        os.environ.update(self.environment)
        try:
            yield
        finally:
            os.environ.clear()
            os.environ.update(before)

    def close(self) -> None:
        self._lock.close()
