"""`robodyn record`"""

import argparse
import math
from pathlib import Path

from ..errors import RobodynError
from ..files import unused
from ..ros import require_ros
from .options import number_between


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", metavar="LOG", help="default: robodyn_log, numbered")
    parser.add_argument("--out", metavar="LOG", help="the same")
    parser.add_argument(
        "--seconds", type=number_between(0, 1e6), default=math.inf, help="default: until Ctrl-C"
    )
    parser.add_argument("--namespace", default="", help="the controller's")
    for topic in "joint_states", "joint_commands", "wrench":
        parser.add_argument(f"--{topic.replace('_', '-')}", default=topic, metavar="TOPIC")


def run(arguments: argparse.Namespace) -> int:
    require_ros()
    from ..logs.bag_writer import BagWriter
    from ..ros.tools.recorder import record

    folder = Path(arguments.folder or arguments.out or unused(Path("robodyn_log")))
    bag, topics = (
        BagWriter(folder),
        (arguments.joint_states, arguments.joint_commands, arguments.wrench),
    )
    print(f"Recording to {folder}. Ctrl-C ends it.", flush=True)
    try:
        try:
            record(
                bag,
                arguments.namespace,
                topics,
                arguments.seconds,
                lambda t: print(f"  {t}", flush=True),
            )
        finally:
            bag.close()
    except OSError as error:
        raise RobodynError(f"cannot write {folder}: {error.strerror}") from None
    print(f"Wrote {sum(bag.counts.values()):,} messages to {folder}.")
    return 0
