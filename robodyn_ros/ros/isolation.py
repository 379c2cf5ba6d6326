"""A ROS domain of our own on this machine, so that a demo or test can never reach a real robot."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import RobodynError

_DOMAINS = range(30, 100)  # their ports lie below those that Linux hands out
PROFILE_VARIABLES = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"  # new, old
QUICK_DISCOVERY = str(Path(__file__).with_name("quick_discovery.xml"))
ROUTES_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS2_EASY_MODE",
    *PROFILE_VARIABLES,
    "FASTDDS_BUILTIN_TRANSPORTS",
    "CYCLONEDDS_URI",
)


def local_environment() -> dict[str, str]:
    """This process's, changed so that DDS stays on this machine."""
    environment = {name: value for name, value in os.environ.items() if name not in ROUTES_OUT}
    if environment.get("ROS_DISTRO") == "humble":
        return environment | {"ROS_LOCALHOST_ONLY": "1"}
    return environment | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


class PrivateDomain:
    """Holds its number until it is closed. `environment` is for processes that join it."""

    def __init__(self) -> None:
        self._lock = socket.socket(socket.AF_UNIX)
        candidates = random.SystemRandom().sample(_DOMAINS, len(_DOMAINS))
        number = next(filter(self._claim, candidates), None)
        if number is None:
            raise RobodynError(f"all ROS domains from {_DOMAINS[0]} to {_DOMAINS[-1]} are in use")
        old = os.environ.get("ROS_DISTRO") in ("humble", "iron", "jazzy")
        self.environment = local_environment() | {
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
        """DDS reads the environment when a context and its first node are made."""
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
