"""Node parameters as frozen dataclasses: each is declared once, with its range and its meaning.

A field that holds a dataclass is a group, and its parameters have dotted names.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from operator import attrgetter
from typing import Any, Protocol, TypeVar

import numpy as np

from ..errors import ArgumentError, unknown_name

Group = TypeVar("Group")


class Kind(Protocol):
    """`str` gives the valid values in words."""

    def read(self, value: object) -> object:
        """The value in its one internal form. Raises ValueError if it is not valid."""


@dataclass(frozen=True)
class Number:
    low: float = -1e9
    high: float = 1e9
    whole: bool = False

    def __str__(self) -> str:
        return ("an integer" if self.whole else "a number") + self.bounds()

    def bounds(self) -> str:
        if self.low == -1e9:
            return ""
        if self.high == 1e9:
            return f" of at least {self.low:g}"
        return f" from {self.low:g} to {self.high:g}"

    def read(self, value: object) -> float:
        # YAML 1.1 readers, launch among them, take 1e-3 for text.
        if isinstance(value, bool) or not isinstance(value, Real | str):
            raise ValueError
        number = float(value)
        if not self.low <= number <= self.high or (self.whole and number != math.floor(number)):
            raise ValueError
        return int(number) if self.whole else number


@dataclass(frozen=True)
class Numbers:
    """A list of one of the given `sizes`; without any, one number or one for each joint."""

    each: Number = Number()
    sizes: tuple[int, ...] = ()
    words: str = "one number or one for each joint"

    @property
    def follows_joints(self) -> bool:
        """Whether it is in the order of the parameter joints."""
        return not self.sizes and "joint" in self.words

    def __str__(self) -> str:
        count = f"{' or '.join(map(str, self.sizes))} numbers" if self.sizes else self.words
        return count + (f", each{self.each.bounds()}" if self.each.bounds() else "")

    def read(self, value: object) -> tuple[float, ...]:
        numbers = tuple(map(self.each.read, _listed(value)))
        if self.sizes and len(numbers) not in self.sizes:
            raise ValueError
        return numbers


class Flag:
    def __str__(self) -> str:
        return "true or false"

    def read(self, value: object) -> bool:
        if not isinstance(value, bool):
            raise ValueError
        return value


class Text:
    def __str__(self) -> str:
        return "text"

    def read(self, value: object) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int):  # a link may be named 7
            raise ValueError
        return str(value)


class Names:
    def __str__(self) -> str:
        return "a list of different names"

    def read(self, value: object) -> tuple[str, ...]:
        names = tuple(map(Text().read, _listed(value)))
        if len(set(names)) < len(names):
            raise ValueError
        return names


class Choice:
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def __str__(self) -> str:
        return " or ".join(self.choices)

    def read(self, value: object) -> object:
        if value not in self.choices:
            raise ValueError
        return value


def _listed(value: Any) -> Sequence[object]:
    return [value] if isinstance(value, str) or not hasattr(value, "__len__") else list(value)


@dataclass(frozen=True)
class Declaration:
    default: object  # None: not set
    kind: Kind
    meaning: str
    live: bool  # whether it may change while the node runs


JOINT = "<joint>"  # stands for any joint in a name


def parameter(
    default: Any, kind: Kind, meaning: str, *, live: bool = False, by_joint: bool = False
) -> Any:
    """With `by_joint`, its name starts with a joint's, and its field holds (joint, value) pairs."""
    declaration = Declaration(default, kind, meaning, live)
    return field(default=default, metadata={"is": declaration, "stem": f"{JOINT}." * by_joint})


def declarations(group: Any, prefix: str = "") -> Iterator[tuple[str, Declaration]]:
    for member in fields(group):
        if "is" in member.metadata:
            yield prefix + member.metadata["stem"] + member.name, member.metadata["is"]
        else:
            yield from declarations(member.default, f"{prefix}{member.name}.")


def declared_as(name: str, known: Iterable[str]) -> tuple[str, str | None]:
    """The declared name that this one stands for, and the joint in it if it has one."""
    for pattern in known:
        if JOINT in pattern and (
            found := re.fullmatch(re.escape(pattern).replace(JOINT, "(.+)"), name)
        ):
            return pattern, found[1]
    return name, None


def values_of(settings: Any, joints: Sequence[str]) -> Iterator[tuple[str, object, Declaration]]:
    for name, declared in declarations(settings):
        value = attrgetter(name.replace(f"{JOINT}.", ""))(settings)
        if JOINT not in name:
            yield name, value, declared
        for joint in joints if JOINT in name else ():
            yield name.replace(JOINT, joint), dict(value).get(joint), declared


def is_set(value: object) -> bool:
    """Launch arguments and YAML say "not set" with an empty text or list."""
    return value is not None and not (hasattr(value, "__len__") and len(value) == 0)


def plain_value(value: object) -> object:
    """As ROS takes it: no NumPy, one type in a list, and empty text for what is not set."""
    return np.asarray(value).tolist() if is_set(value) else ""


def changed_and_fixed(old: Group, new: Group) -> str | None:
    """The name of a parameter that differs, and that may not change while the program runs."""
    for name, declared in declarations(type(old)):
        value = attrgetter(name)
        if not declared.live and value(old) != value(new):
            return name
    return None


def parse(group: type[Group], values: Mapping[str, object]) -> Group:
    """From values by their dotted names. Any that is unknown or invalid is refused by name."""
    known = dict(declarations(group))
    checked: dict[str, Any] = {}
    for name, value in values.items():
        key, joint = (name, None) if name in known else declared_as(name, known)
        if key not in known or JOINT in name:
            raise ArgumentError(unknown_name("parameter", name, known))
        if is_set(value):
            kind = known[key].kind
            try:
                read = kind.read(value)
            except (ValueError, OverflowError):
                nearest = get_close_matches(str(value), getattr(kind, "choices", ()), n=1)
                hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
                shown = _listed(value) if hasattr(value, "tolist") else value
                raise ArgumentError(f"{name} must be {kind}, not {shown!r:.80}.{hint}") from None
            checked[key] = read if joint is None else (*checked.get(key, ()), (joint, read))
    built: Group = _build(group, checked, "")
    return built


def _build(group: Any, values: Mapping[str, object], prefix: str) -> Any:
    members = {}
    for member in fields(group):
        name = prefix + member.name
        if "is" in member.metadata:
            members[member.name] = values.get(
                prefix + member.metadata["stem"] + member.name, member.default
            )
        else:
            members[member.name] = _build(type(member.default), values, f"{name}.")
    return group(**members)
