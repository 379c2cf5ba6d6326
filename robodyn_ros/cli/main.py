"""The `robodyn` command."""

import argparse
from collections.abc import Sequence

from .. import __version__
from . import check, demo, init
from .reporting import reporting

_COMMANDS = {"demo": demo, "check": check, "init": init}


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="robodyn", description="Torque control from a URDF.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        summary = module.__doc__
        module.add_arguments(commands.add_parser(name, help=summary, description=summary))
    arguments = parser.parse_args(words)
    return reporting("robodyn", lambda: int(_COMMANDS[arguments.command].run(arguments)))
