"""Keeps the loop off Fast DDS's shared memory.

When a node joins the domain, that transport now and then sleeps for a third of a second while it
checks the newcomer's port, and the loop gets no state for that long.
"""

import os
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from .isolation import PROFILE_VARIABLES, QUICK_DISCOVERY, ROUTES_OUT, SKIP_FOLDER_PROFILE

_LOOPBACK = str(Path(__file__).with_name("loopback.xml"))
_FOLDER_PROFILES = "DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml"  # new, old
# Both names of the variable are set, to suit any version, and newer ones complain of the older.
QUIET = ["--ros-args", "--log-level", "rmw_fastrtps_shared_cpp:=error", "--"]


def loop_environment() -> dict[str, str]:
    """This process's, unchanged if the user has configured DDS."""
    environment = dict(os.environ)
    configured = any(environment.get(name, "") not in ("", QUICK_DISCOVERY) for name in ROUTES_OUT)
    if environment.get(SKIP_FOLDER_PROFILE) != "1":
        configured |= any(map(os.path.isfile, _FOLDER_PROFILES))
    if configured or not get_rmw_implementation_identifier().startswith("rmw_fastrtps"):
        return environment
    if environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") != "LOCALHOST":
        return environment | {"FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    # That range adds shared memory, whatever else is asked for.
    profiles = dict.fromkeys(PROFILE_VARIABLES, _LOOPBACK)
    return environment | profiles | {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT"}
