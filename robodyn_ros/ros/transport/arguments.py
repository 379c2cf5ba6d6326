"""A node's command line: parameters are read here, and the rest is left to ROS."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from ...errors import ArgumentError
from ...parameters.files import ParameterLoader, matches, merged, values_for
from ...parameters.robot_settings import RobotSettings

_ASSIGNING, _FILE = ("-p", "--param"), "--params-file"


@dataclass(frozen=True)
class Arguments:
    for_ros: list[str]
    sources: list[tuple[str, str]]  # each flag that gives parameters, with its argument

    @staticmethod
    def of(words: Sequence[str]) -> "Arguments":
        for_ros, sources, inside, rest = [], [], False, iter(words)
        for word in rest:
            if inside and word in (*_ASSIGNING, _FILE):
                argument = next(rest, None)
                if argument is None:
                    raise ArgumentError(f"{word} needs a value after it")
                sources.append((word, argument))
            elif inside or word == "--ros-args":
                inside = word != "--"
                for_ros.append(word)
            else:
                raise ArgumentError(
                    f"unexpected argument {word!r}; parameters are given as "
                    "--ros-args -p name:=value, or --ros-args --params-file FILE"
                )
        return Arguments(for_ros, sources)

    def values(self, node: str, group: type = RobotSettings) -> dict[str, object]:
        """For the node of this full name. A later argument wins over an earlier one."""
        return merged(self._given(node), group)

    def _given(self, node: str) -> Iterator[tuple[str, dict[str, object]]]:
        for flag, argument in self.sources:
            if flag == _FILE:
                yield argument, values_for(node, Path(argument).expanduser())
                continue
            target, sign, text = argument.partition(":=")
            owner, _, name = target.rpartition(":")
            if not sign or not name:
                raise ArgumentError(f"{flag} takes name:=value, not {argument!r:.80}")
            if matches(owner if owner.startswith("/") else f"/**/{owner}", node):
                yield "the command line", {name: _value(text)}


def _value(text: str) -> object:
    """YAML, as ROS has it; but a URDF, or anything else that is no plain value, stays text."""
    if text.lstrip().startswith("<"):
        return text
    try:
        value = yaml.load(text, ParameterLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return text
    return value if isinstance(value, list | str | int | float | None) else text
