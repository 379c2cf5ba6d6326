"""`robodyn view`"""

import argparse
import socket
from contextlib import closing, suppress
from pathlib import Path

from ..errors import ArgumentError
from ..logs.reading import read_log
from ..parameters.arm import Arm, described_arm
from ..parameters.declarations import parse
from ..parameters.robot_settings import RobotSettings
from ..ros import require_ros
from ..viewer.replay import replay
from ..viewer.viewer import Viewer, require_viewer
from .options import (
    add_config_option,
    add_log_options,
    configured_clearance,
    logged_robot,
    number_between,
)
from .reporting import ProgressLine

_DISCOVERY = 10.0  # s
_HOST, _PORT = "127.0.0.1", 8080


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_log_options(parser, nargs="?")
    add_config_option(parser, required=False)
    parser.add_argument("--namespace", default="", help="the controller's, without a log")
    parser.add_argument("--host", default=_HOST, help="default: this machine alone")
    parser.add_argument(
        "--port", type=number_between(1, 65535), default=_PORT, help="or the next free"
    )
    parser.add_argument(
        "--interactive", action="store_true", help="add a handle whose drag MOVES THE ARM"
    )


def run(arguments: argparse.Namespace) -> int:
    require_viewer()
    clearance = configured_clearance(arguments)
    if not arguments.log:
        return _watch(arguments)
    if arguments.interactive:
        raise ArgumentError("--interactive is for a running robot, and not for a log")
    log = read_log(Path(arguments.log), arguments.topic, ProgressLine())
    arm = _arm(arguments, log.description)
    if not len(log.states.of(arm.names).times):
        raise ArgumentError("the log has no whole state of this arm")
    with suppress(KeyboardInterrupt):
        viewer = _serve(arm, arguments)
        viewer.show_clearance("", clearance)
        replay(viewer, log)
    return 0


def _watch(arguments: argparse.Namespace) -> int:
    require_ros()
    from ..ros.tools.handle import HandleGoals
    from ..ros.tools.watching import watch
    from ..ros.transport.configured import latched_description
    from ..ros.transport.running import Process, Stopped

    with Process() as process, suppress(Stopped):
        node = process.create_listener("robodyn_view", arguments.namespace)
        description = None if arguments.urdf else latched_description(process, node, _DISCOVERY)
        viewer, topic = _serve(_arm(arguments, description), arguments), arguments.topic
        with closing(HandleGoals(node.get_namespace())) as goals:
            on_pose = goals.reach if arguments.interactive else None
            watch(process, node, viewer, topic or "joint_states", on_pose)
    return 0


def _arm(arguments: argparse.Namespace, description: str | None) -> Arm:
    return described_arm(parse(RobotSettings, logged_robot(arguments, description)))


def _serve(arm: Arm, arguments: argparse.Namespace) -> Viewer:
    return serve(arm, arguments.urdf, arguments.host, int(arguments.port))


def serve(arm: Arm, urdf: str | None, host: str = _HOST, port: int = _PORT) -> Viewer:
    try:
        with socket.create_server((host, 0)):  # viser would try other ports for ever
            pass
    except OSError as error:
        raise ArgumentError(f"cannot serve on {host}: {error.strerror}") from None
    viewer = Viewer(arm, Path(urdf or "robot_description"), host, port)
    print(f"The view is at {viewer.url}", flush=True)
    viewer.server.on_client_connect(lambda _: print("A browser has connected.", flush=True))
    return viewer
