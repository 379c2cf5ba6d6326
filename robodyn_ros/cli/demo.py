"""`robodyn demo`"""

import argparse
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ..demos import avoid, draw, guide, learn, pick_and_place, polish, teleop, track
from ..demos.staging import stage
from ..files import unused, write_new
from ..parameters.simulator_settings import ENGINES
from ..rig import LocalRig, Rig, Values
from ..ros import NoRosError, require_ros
from ..viewer.viewer import require_viewer
from .demo_dragging import drag
from .demo_viewer import DemoViewer
from .options import add_robot_options, robot_values
from .view import serve

if TYPE_CHECKING:
    from ..ros.tools.sandbox import Sandbox

_DEMOS = {
    "track": track,
    "draw": draw,
    "pick-and-place": pick_and_place,
    "polish": polish,
    "guide": guide,
    "learn": learn,
    "teleop": teleop,
    "avoid": avoid,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", default="track", choices=_DEMOS, help="default: track")
    parser.add_argument(
        "--urdf",
        default="panda",
        help="a URDF, xacro or MJCF file, or panda (default), ur5e or two_link",
    )
    add_robot_options(parser)
    parser.add_argument(
        "--engine", default="builtin", choices=ENGINES, help="of the simulator (default: builtin)"
    )
    parser.add_argument("--view", action="store_true", help="show it in a browser")
    parser.add_argument(
        "--out", default="robodyn_demo", metavar="DIR", help="for the plot (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.view:
        require_viewer()
    robot = robot_values(arguments.urdf, arguments)
    scene, out = stage(robot), Path(arguments.out)
    print(f"{scene.arm.robot.name}: {len(scene.arm.names)} joints, up to {scene.arm.tool}")
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "^(?!Gazebo)")  # those of the file have been shown once
        dragging = arguments.view and arguments.name == "teleop"
        sandbox = None if dragging or arguments.name == "learn" else _sandbox(stack)
        viewer, rigs = stack.enter_context(DemoViewer(arguments, robot)), []

        def start(controller: Values, simulator: Values) -> Rig:
            ours = {**scene.controller, **controller}
            plant = {**scene.simulator, **simulator, "engine": arguments.engine}
            if not sandbox:
                rigs.append(LocalRig(robot, ours, plant, keep_traces=arguments.view))
                return rigs[-1]
            from ..ros.tools.rig import RosRig

            rig = RosRig(sandbox, robot, ours, plant)
            viewer.watch(sandbox.domain.environment)
            return rig

        picture = _DEMOS[arguments.name].run(start, scene)
        write_new(path := unused(out / f"{arguments.name}.png"), picture)
        print(f"Plot: {path}", flush=True)
        if dragging:
            rigs[-1].traces = None
            drag(rigs[-1], serve(scene.arm, arguments.urdf))
        elif rigs:
            viewer.replay(rigs[-1], unused(out / f"{arguments.name}.csv"))
        viewer.wait()
    return 0


def _sandbox(stack: ExitStack) -> "Sandbox | None":
    try:
        require_ros()
    except NoRosError as error:
        print(f"{error}.\nRunning the same controller and simulator in one process, without ROS.")
        return None
    from ..ros.tools.sandbox import Sandbox

    print("Starting robodyn_controller and robodyn_simulator, in lockstep ...", flush=True)
    return stack.enter_context(Sandbox())
