"""Run the controller on a simulated arm, and plot what happens."""

import argparse
import warnings
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from ..demos import draw, guide, pick_and_place, polish, track
from ..demos.staging import stage
from ..files import write_new
from ..ros import NoRosError, require_ros
from ..simulation.rig import LocalRig, Rig, Values
from ..simulation.settings import ENGINES
from .options import add_robot_options, robot_values

_DEMOS = {
    "track": track,
    "draw": draw,
    "pick-and-place": pick_and_place,
    "polish": polish,
    "guide": guide,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="track", choices=_DEMOS, help="default: track")
    parser.add_argument(
        "--urdf", default="panda", help="a URDF or xacro file, or panda (default), ur5e or two_link"
    )
    add_robot_options(parser)
    parser.add_argument(
        "--engine", default="builtin", choices=ENGINES, help="of the simulator (default: builtin)"
    )
    parser.add_argument(
        "--out", default="robodyn_demo", metavar="DIR", help="for the plot (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    robot = robot_values(arguments.urdf, arguments)
    scene = stage(robot)
    print(f"{scene.arm.robot.name}: {len(scene.arm.names)} joints, up to {scene.arm.tool}")
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they have been shown once
        demo = _DEMOS[arguments.name]
        controller = {**scene.controller, **getattr(demo, "CONTROLLER", {})}
        simulator = {
            **scene.simulator,
            **getattr(demo, "SIMULATOR", {}),
            "engine": arguments.engine,
        }
        picture = demo.run(_rig(stack, robot, controller, simulator), scene)
    names = (f"{arguments.name}{f'-{n}' if n > 1 else ''}.png" for n in count(1))
    path = next(path for name in names if not (path := Path(arguments.out, name)).exists())
    write_new(path, picture)
    print(f"Plot: {path}")
    return 0


def _rig(stack: ExitStack, robot: Values, controller: Values, simulator: Values) -> Rig:
    try:
        require_ros()
    except NoRosError as error:
        print(f"{error}.\nRunning the same controller and simulator in one process, without ROS.")
        return LocalRig(robot, controller, simulator)
    from ..ros.client import Client
    from ..ros.rig import RosRig

    print("Starting robodyn_controller and robodyn_simulator, in lockstep ...", flush=True)
    return RosRig(stack.enter_context(Client()), robot, controller, simulator)
