"""The `robodyn` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ..version import __version__
from .reporting import reporting

# Each is a module beside this one, and is imported only when it is called.
_COMMANDS = {
    "demo": "Run the controller on a simulated arm, and plot what happens.",
    "check": "Show what a robot's file holds and its faults, or examine a running robot.",
    "init": "Write a commented parameter file for a robot.",
    "tune": "Measure the rotors, friction and delay of a running arm, as a parameter file.",
    "export": "Write the controller for one robot as C, or as a ros2_control plugin.",
    "franka": "Run the controller on a Franka arm, through pylibfranka.",
    "record": "Record a controller and its robot to a ROS 2 bag.",
    "plot": "Plot the errors, torques, force and timing of a log.",
    "view": "Show the robot in a browser, live or from a log.",
    "excite": "Write a motion from which the robot can be identified.",
    "send": "Send the motion of a CSV file to a running controller.",
    "identify": "Fit the payload and the friction to a log, as a parameter file.",
}


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    parser = argparse.ArgumentParser(prog="robodyn", description="Torque control from a URDF.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in words[:1]:
            module = import_module(f"{__package__}.{name}")
            module.add_arguments(command)
    arguments = parser.parse_args(words)
    return reporting("robodyn", lambda: int(module.run(arguments)))
