"""Expand xacro under this package's limits."""

import io
import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from xml.dom import minidom

from ..errors import ArgumentError, DescriptionError
from .capacity import MAX_BYTES, MAX_XACRO_EVALUATIONS, TOO_LARGE
from .document import Element, parse
from .packages import find_package
from .places import Places
from .text import as_text, read_file
from .warnings import Doubt, Kind

_ONE_AT_A_TIME = threading.Lock()  # xacro keeps its state in module globals
_NOWHERE = "/robodyn-missing-package/"
_MISSING_PACKAGE = re.compile(rf"(?:file://)?{_NOWHERE}")


def expand(root: Element, path: Path, args: Mapping[str, object], doubts: list[Doubt]) -> Element:
    """Expand `root`, which was read from `path`."""
    try:
        import xacro
        import yaml
        from xacro import substitution_args
    except ImportError:
        cause = "needs xacro: run `pip install xacro`, or `apt install ros-$ROS_DISTRO-xacro`"
        raise DescriptionError(f"{path}: {cause}") from None

    run, arguments = _Expansion(path, doubts), _Arguments(args)
    with _ONE_AT_A_TIME, ExitStack() as stack:
        for owner, name, value in (
            (xacro, "filestack", [str(path)]),
            (xacro, "macrostack", []),
            (xacro, "all_includes", []),
            (xacro, "substitution_args_context", {}),
            (xacro, "root_dir", os.curdir),
            (xacro, "verbosity", 0),
            (xacro, "parse", run.included),
            (xacro, "open", run.opened),  # shadows the built-in for xacro.load_yaml
            (xacro, "eval_text", run.metered(xacro.eval_text)),
            (xacro, "grab_property", run.places.noting(xacro.grab_property)),
            (xacro, "warning", run.remark),
            (xacro, "print_location", lambda *_: None),
            (substitution_args, "_eval_find", run.find),
            (substitution_args, "_eval_dict", {**substitution_args._eval_dict, "find": run.find}),
            (yaml.SafeLoader, "yaml_constructors", dict(yaml.SafeLoader.yaml_constructors)),
        ):
            stack.enter_context(_replaced(owner, name, value))
        try:
            document = run.places.marked(root)
            xacro.process_doc(document, mappings=arguments)
            text = document.toxml()
        except Exception as error:  # an expression in the file can raise anything
            raise run.refusal(error, (xacro.filestack or [path])[-1]) from None

    doubts.extend(Doubt(Kind.UNUSED_ARGUMENT, "argument", name) for name in arguments.unused)
    label = f"{path} (expanded)"
    text = as_text(_MISSING_PACKAGE.sub("package://", text), label)
    return run.places.unmarked(parse(text, label))


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = dict(vars(owner))
    setattr(owner, name, value)
    try:
        yield
    finally:
        if name in before:
            setattr(owner, name, before[name])
        else:
            delattr(owner, name)


class _Arguments(dict[str, str]):
    """Notes which arguments the files never ask for: a misspelt one would give the wrong robot."""

    def __init__(self, args: Mapping[str, object]) -> None:
        for name, value in args.items():
            if not isinstance(name, str) or value is None:
                raise ArgumentError(f"xacro_args: {name!r}: {value!r} is not a name with a value")
            self[name] = str(value).lower() if isinstance(value, bool) else str(value)
        self.unused = dict.fromkeys(self)

    def __contains__(self, name: Any) -> bool:
        self.unused.pop(name, None)
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        self.unused.pop(name, None)
        return super().__getitem__(name)


class _Expansion:
    """What xacro calls in place of its own functions during one run."""

    def __init__(self, path: Path, doubts: list[Doubt]) -> None:
        self._path = path
        self._doubts = doubts
        self.places = Places(str(path))
        self._packages: dict[str, str] = {}
        self._evaluations = self._characters = 0

    def included(self, _: None, filename: str) -> minidom.Document:
        import xacro

        try:
            stream = self.opened(filename)
        except DescriptionError as error:
            # xacro goes on past an optional include if the file is off its stack and the error
            # is one of its own that wraps an OSError.
            xacro.filestack.pop()
            missing = None if os.path.exists(filename) else OSError()
            raise xacro.XacroException(str(error), exc=missing) from None
        return self.places.marked(parse(stream.read(), filename))

    def opened(self, filename: str) -> io.StringIO:
        text = read_file(Path(filename))
        self._spend(len(text))
        stream = io.StringIO(text)
        stream.name = filename  # for the errors of the YAML parser
        return stream

    def find(self, package: str) -> str:
        """A missing package is an error only once a file is needed from it."""
        if package not in self._packages:
            folder = find_package(package, self._path)
            self._packages[package] = str(folder or _NOWHERE + package)
            if folder is None:
                self._doubts.append(Doubt(Kind.PACKAGE_NOT_FOUND, "package", package))
        return self._packages[package]

    def remark(self, *words: object, **_: object) -> None:
        detail = " ".join(" ".join(map(str, words)).split())
        self._doubts.append(Doubt(Kind.XACRO_MESSAGE, "file", self._path.name, detail))

    def metered(self, evaluate: Callable[[str, object], object]) -> Callable[[str, object], object]:
        """Macros and properties that multiply are stopped before they fill the memory."""

        def evaluate_within_limits(text: str, symbols: object) -> object:
            value = evaluate(text, symbols)
            self._spend(len(value) if isinstance(value, str) else 0)
            return value

        return evaluate_within_limits

    def _spend(self, characters: int) -> None:
        self._evaluations += 1
        self._characters += characters
        if self._evaluations > MAX_XACRO_EVALUATIONS:
            raise DescriptionError(f"more than the limit of {MAX_XACRO_EVALUATIONS:,} evaluations")
        if self._characters > 4 * MAX_BYTES:  # text is counted again at each macro that it passes
            raise DescriptionError(f"the expansion is {TOO_LARGE}")

    def refusal(self, error: Exception, file: str) -> DescriptionError:
        cause = " ".join(str(error).split())[:1000] or type(error).__name__
        if "maximum recursion depth" in cause:
            cause = "macros or includes are nested too deeply, or call themselves without end"
        elif missing := re.search(rf"{_NOWHERE}([^/\s:]+)([^\s:]*)", cause):
            cause = (
                f"package {missing[1]!r}, needed for {missing[2].lstrip('/')}, is neither in the "
                "ament index nor near this file. Source its workspace, or put it beside this one"
            )
        elif argument := re.search(r"Undefined substitution argument (\S+)", cause):
            cause = f"the argument {argument[1]!r} needs a value, in xacro_args or --xacro-arg"
        return self.places.error(error, f"xacro: {cause}", file)
