"""The report of `robodyn check --live`."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ..errors import ArgumentError
from ..ros import require_ros
from ..ros.tools.live_check import live_check
from .options import config_files
from .tables import print_sections, table

_LONGEST = 600.0  # s


def live_report(arguments: argparse.Namespace) -> dict[str, Any]:
    if not 0.1 <= arguments.seconds <= _LONGEST:
        raise ArgumentError(f"--seconds must be from 0.1 to {_LONGEST:g}")
    require_ros()
    from ..ros.tools.listening import listen

    given = {"urdf": arguments.file, "xacro_args": arguments.xacro_arg}
    given["tool_frame"] = arguments.tool_frame
    heard = listen(
        arguments.namespace,
        arguments.topic,
        config_files(arguments),
        {name: value for name, value in given.items() if value},
        arguments.seconds,
    )
    return asdict(live_check(heard))


def print_live_report(report: dict[str, Any]) -> None:
    problems = [f"Problem: {words}" for words in report["problems"]] or ["No problems."]
    warnings = [f"Warning: {words}" for words in report["warnings"]]
    print_sections(_stream(report), _joints(report), report["notes"], warnings, problems)


def _stream(report: dict[str, Any]) -> Iterator[str]:
    yield f"{report['topic']}, published by {', '.join(report['publishers']) or 'no node'}"
    if report["rate_hz"]:
        yield (
            f"rate: {report['rate_hz']:.0f} Hz, jitter: {report['jitter_ms']:.2f} ms (99th "
            f"percentile), longest gap: {report['longest_gap_ms']:.1f} ms"
        )


def _joints(report: dict[str, Any]) -> Iterator[str]:
    columns = ("index", "position", "effort", "gravity")
    rows = [["Joint", "Place in message", "Position", "Measured effort", "Modelled gravity"]]
    for joint in report["joints"]:
        values = ("-" if joint[key] is None else f"{round(joint[key], 3) + 0:g}" for key in columns)
        rows.append([joint["name"], *values])
    return table(rows)
