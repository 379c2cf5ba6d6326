"""The errors and warnings that the package raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class RobodynError(Exception):
    """Base of every error of this package. The message names the cause."""


class DescriptionError(RobodynError, ValueError):
    """A robot description cannot be read."""


class ArgumentError(RobodynError, ValueError):
    """An argument, parameter or message has a wrong shape, value or name."""


class ModelError(RobodynError):
    """The robot's model cannot give what was asked of it."""


class DivergenceError(RobodynError):
    """A simulation has left the finite numbers."""


class RobodynWarning(UserWarning):
    """A doubt that does not stop the work."""


def missing_extra(purpose: str, extra: str, packages: str) -> RobodynError:
    return RobodynError(
        f"{purpose} needs the extra {extra}: run `pip install {packages}`, or "
        f'`pip install ".[{extra}]"` in the source of robodyn_ros'
    )


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Words for a name that is not among `known`: the nearest one, then the choices."""
    choices = list(known)
    nearest = get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listed = ", ".join(choices[:40]) or "none"
    more = f" and {len(choices) - 40} more" if len(choices) > 40 else ""
    return f"unknown {kind} {name!r}.{hint} Known: {listed}{more}"
