"""`robodyn send`"""

import argparse
from pathlib import Path

import numpy as np

from ..control.planning.goals import JointGoal
from ..errors import ArgumentError
from ..logs.reading import read_log
from ..motion import Waypoints
from ..ros.client.client import Client

_PATIENCE = 20.0  # s


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="which starts where the arm is")
    parser.add_argument("--namespace", default="", help="the controller's")


def run(arguments: argparse.Namespace) -> int:
    motion = read_log(Path(arguments.file)).states
    if not len(motion.times):
        raise ArgumentError(f"{arguments.file}: has no rows with a time")
    velocities = None if np.isnan(motion.velocity).all() else motion.velocity
    points = Waypoints(motion.times - motion.times[0], motion.position, velocities)
    points.require_sound()
    arm = Client(arguments.namespace, _PATIENCE)
    try:
        arm.send(JointGoal(motion.names, points))
    except ArgumentError as error:
        raise ArgumentError(f"the controller refused it: {error}") from None
    finally:
        arm.close(stop=False)
    print(f"The arm moves for {points.times[-1]:g} s. Calling ~/stop stops it.")
    return 0
