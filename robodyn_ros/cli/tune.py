"""`robodyn tune`"""

import argparse
import signal
from pathlib import Path

from ..errors import ArgumentError
from ..files import require_new, write_new
from ..parameters.files import parameter_file
from ..parameters.robot_settings import FORMAT_VERSION
from ..ros import CONTROLLER, require_ros
from ..ros.client.client import Client
from ..tuning.experiment import TRAVEL, measure
from ..tuning.report import gains_in_words, joint_rows, picture
from ..tuning.result import analyse
from .tables import print_sections, table

_HEAD = "From robodyn tune, for the controller. Lists are in the order of joints."
_ENDING = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="tuned.yaml", metavar="FILE", help="default: %(default)s")
    parser.add_argument("--force", action="store_true", help="replace files that exist")
    parser.add_argument("--namespace", default="", help="the controller's")


def run(arguments: argparse.Namespace) -> int:
    path = Path(arguments.out)
    if path.is_dir() or path.suffix == ".png":
        raise ArgumentError(f"--out is {path}, and must name a parameter file, such as tuned.yaml")
    plot = path.with_name(f"{path.stem}.png")
    require_new(path, plot, overwrite=arguments.force)
    require_ros()
    from ..ros.tools.stand import RosStand

    for number in _ENDING:
        signal.signal(number, _interrupt_once)
    with Client(arguments.namespace) as client:
        stand = RosStand(client)
        print(f"Each joint will move by up to {TRAVEL:g} rad. Ctrl-C stops the arm.", flush=True)
        measured = measure(stand, lambda words: print(words, flush=True))
    print("The arm holds. Fitting a model.", flush=True)
    result = analyse(stand.arm, stand.settings, measured)
    rows = [*table(joint_rows(result))]
    values = {"format_version": FORMAT_VERSION, **result.parameters()}
    write_new(plot, picture(result, stand.arm.robot.name), overwrite=arguments.force)
    content = parameter_file(values, [_HEAD, *rows], f"/**/{CONTROLLER}")
    write_new(path, content, overwrite=arguments.force)
    print_sections(
        rows,
        [gains_in_words(result)],
        [f"Wrote {path} and {plot}. Start the controller anew, with config:=YOUR_FILES,{path}"],
    )
    return 0


def _interrupt_once(*_: object) -> None:
    """A second signal would keep the controller's own gains from being restored."""
    for number in _ENDING:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
