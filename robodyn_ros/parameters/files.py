"""ROS parameter files, read as ROS reads them but with more tolerance and better errors.

ROS's own reader refuses [0, 0, 0.05] for its mix of types, and names no cause for most faults.
"""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path
from typing import Any

import yaml

from ..description.text import as_text
from ..errors import ArgumentError, RobodynWarning, unknown_name
from .declarations import Numbers, declarations, declared_as
from .simulator_settings import SimulatorSettings

# Launch files and ROS's tools give these to every node.
ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")
MAX_BYTES = 2**22
CONFIGS = Path(__file__).with_name("config")  # a link to the folder, whose files pip copies
_MAX_ENTRIES, _MAX_DEPTH = 100_000, 20
_MARKER = "ros__parameters"
_ALIKE = 0.85
_CONTROLLER = "robodyn_controller"

Sections = dict[str, dict[str, object]]  # values by dotted name, for each pattern of node names


class ParameterLoader(yaml.SafeLoader):
    """Safe YAML, and the tag that launch_ros puts on each list. ROS's own reader ignores it."""


def _as_list(loader: ParameterLoader, node: Any) -> list[object]:
    return loader.construct_sequence(node)


ParameterLoader.add_constructor("tag:yaml.org,2002:python/tuple", _as_list)


def named_files(text: str, configs: Path = CONFIGS) -> list[Path]:
    """From paths, or names of the files in `configs`, with commas between them."""
    names = [text] if Path(text).expanduser().is_file() else text.split(",")
    return [_named_file(name, configs) for name in filter(None, map(str.strip, names))]


def _named_file(name: str, configs: Path) -> Path:
    path, bundled = Path(name).expanduser(), {file.stem: file for file in configs.glob("*.yaml")}
    if path.is_file() or len(path.parts) > 1:
        return path
    if path.stem not in bundled:
        raise ArgumentError(f"no such file, and {unknown_name('config', name, sorted(bundled))}")
    return bundled[path.stem]


def parameter_file(values: Mapping[str, object], comments: Iterable[str], section: str) -> bytes:
    nested: dict[str, Any] = {}
    for name, value in values.items():
        group, _, last = name.rpartition(".")
        (nested.setdefault(group, {}) if group else nested)[last] = value
    content = {section: {_MARKER: nested}}
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, allow_unicode=True)
    head = "".join(f"# {line}\n" for comment in comments for line in comment.splitlines())
    return (head + text).encode()


def values_for(node: str, path: Path) -> dict[str, object]:
    """What a file gives the node of this full name. A later section wins over an earlier one."""
    sections = read_sections(path)
    matching = [pattern for pattern in sections if matches(pattern, node)]
    near = [pattern for pattern in sections if _alike(pattern, node)]
    if near and not set(near) & set(matching):
        name = node.rpartition("/")[2]
        cause = f"{path}: the section {near[0]} does not apply to {node}; write /**/{name}"
        if not matching:
            raise ArgumentError(cause)
        warnings.warn(cause, RobodynWarning, stacklevel=1)
    return {name: value for pattern in matching for name, value in sections[pattern].items()}


def merged(
    sources: Iterable[tuple[object, Mapping[str, object]]], group: type
) -> dict[str, object]:
    """Of values with their origins, where a later one wins. A list follows the `joints` that it was
    given with, so one that would then reach other joints is refused."""
    values: dict[str, Any] = {}
    origins: dict[str, tuple[object, Any]] = {}
    for origin, given in sources:
        values |= given
        origins |= dict.fromkeys(given, (origin, values.get("joints")))
    joints = values.get("joints")
    for name, declared in declarations(group):
        kind, value = declared.kind, values.get(name)
        if isinstance(kind, Numbers) and kind.follows_joints and _varies(value):
            origin, meant = origins[name]
            if _reordered(meant, joints):
                raise ArgumentError(
                    f"{name} from {origin} is for the joints {', '.join(map(str, meant))}, and "
                    f"{origins['joints'][0]} puts them in another order; give both the same "
                    "joints, as `robodyn identify --joints` does"
                )
    return values


def _varies(value: object) -> bool:
    return isinstance(value, list) and any(x != value[0] for x in value)


def _reordered(old: object, new: object) -> bool:
    """Other names in the same places, as with a prefix, keep each list's meaning."""
    if not isinstance(old, list) or not isinstance(new, list):
        return False
    return any(name in new and new.index(name) != k for k, name in enumerate(old))


def matches(pattern: str, node: str) -> bool:
    wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
    parts = (wildcards.get(part, "/" + re.escape(part)) for part in pattern.strip("/").split("/"))
    return bool(re.fullmatch("".join(parts), node))


def _alike(pattern: str, node: str) -> bool:
    written, own = (name.rpartition("/")[2].lower() for name in (pattern, node))
    return SequenceMatcher(None, written, own).ratio() >= _ALIKE


def read_sections(path: Path) -> Sections:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise ArgumentError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise ArgumentError(f"{path}: larger than the limit of {MAX_BYTES // 2**20} MB")
    try:
        loader = ParameterLoader(_plainly_spaced(as_text(data, str(path))))
        root = loader.get_single_node()
        sections = _sections(loader, root) if root else {}
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ArgumentError(f"{path}{line}: {error.problem}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise ArgumentError(f"{path}: is not a parameter file: {error}".split("\n")[0]) from None
    if not sections:
        raise ArgumentError(f"{path}: is empty; expected a node's name and then {_MARKER}")
    return sections


def _plainly_spaced(text: str) -> str:
    """ROS allows tabs as mere spacing, and text from a web page has no-break spaces."""
    spacing = r"(?<=[:,])[\t\xa0]+|[\t\xa0]+(?= *(#|$))|^[ \xa0]+"
    return re.sub(spacing, lambda found: " " * len(found[0]), text, flags=re.MULTILINE)


def _sections(loader: ParameterLoader, root: yaml.Node) -> Sections:
    sections: Sections = {}
    for count, (keys, leaf) in enumerate(_leaves(root, ())):
        if count > _MAX_ENTRIES:
            raise _fault(leaf, f"more than {_MAX_ENTRIES:,} entries")
        if _MARKER not in keys[1:]:
            raise _fault(leaf, f"a value must stand under a node's name and then {_MARKER}")
        at = keys.index(_MARKER, 1)
        values = sections.setdefault("/" + "/".join(key.strip("/") for key in keys[:at]), {})
        name, value = ".".join(keys[at + 1 :]), loader.construct_object(leaf, deep=True)
        if name in values and values[name] != value:
            raise _fault(leaf, f"{name} is set twice")
        if name and value is not None:
            values[name] = value
    return sections


def _leaves(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], yaml.Node]]:
    if len(keys) > _MAX_DEPTH:
        raise _fault(node, f"nested deeper than {_MAX_DEPTH} levels")
    if not isinstance(node, yaml.MappingNode) or (not node.value and keys[-1:] == (_MARKER,)):
        if isinstance(node, yaml.SequenceNode) and any(x.id != "scalar" for x in node.value):
            raise _fault(node, "a list may hold only numbers, flags or text")
        yield keys, node
        return
    for key, child in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _fault(key, "a key must be a name")
        yield from _leaves(child, (*keys, key.value))


def _fault(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)


def own_values(values: Mapping[str, object], group: type, sibling: type) -> dict[str, object]:
    """`sibling` is the other node's settings: one file may serve both, so its names pass."""
    foreign = dict(declarations(sibling)).keys() - dict(declarations(group)).keys()
    return {
        name: value
        for name, value in values.items()
        if declared_as(name, foreign)[0] not in foreign and not name.startswith(ROS_OWN)
    }


def controller_values(path: Path, group: type) -> dict[str, object]:
    """For a controller that is no node: what the file gives the one controller that it is for."""
    sections = {k: x for k, x in read_sections(path).items() if not k.endswith("_simulator")}
    if any(k.endswith(f"/{_CONTROLLER}") for k in sections):  # then the others are other nodes'
        sections = {k: x for k, x in sections.items() if k.endswith("*") or _alike(k, _CONTROLLER)}
    for pair in combinations(sections, 2):
        if not _may_share_a_node(*(k.strip("/").split("/") for k in pair)):
            raise ArgumentError(
                f"{path}: has parameters for {' and '.join(pair)}; keep one controller's"
            )
    values = {name: value for section in sections.values() for name, value in section.items()}
    return own_values(values, group, SimulatorSettings)


def _may_share_a_node(one: list[str], other: list[str]) -> bool:
    """Of two patterns' parts."""
    for a, b in (one, other), (other, one):
        if a[:1] == ["**"]:
            return _may_share_a_node(a[1:], b) or (bool(b) and _may_share_a_node(a, b[1:]))
    if not one or not other:
        return one == other
    alike = one[0] == other[0] or "*" in (one[0], other[0])
    return alike and _may_share_a_node(one[1:], other[1:])
