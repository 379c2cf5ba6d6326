import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from robodyn_ros.codegen.jit import host_lanes
from robodyn_ros.files import write_new

from ..page import DOCS, machine, report, table
from . import first_calls, growth, ik, native, whole_body
from .chart import chart
from .entries import contenders
from .subjects import Subject, published
from .timing import OURS, TWO_THREADS, race

_PEERS = "Pinocchio", "dynibo", "MuJoCo"
_PARTS = ["calls", "whole-body", "native", "growth", "first-calls"]
_TURNS = 101
Ratios = dict[str, dict[str, dict[str, float]]]


def _micro(seconds: float) -> str:
    return f"{1e6 * seconds:,.{2 if seconds < 1e-5 else 1 if seconds < 1e-4 else 0}f}"


def _calls(subjects: list[Subject], turns: int, ratios: Ratios) -> str:
    rows = []
    for subject in subjects:
        for work, field in contenders(subject).items():
            turn = race(field, turns)
            times = {library: np.median(x) for library, x in turn.items()}
            # Within each turn, since the machine's speed drifts by more than some of the gaps.
            over_ours = {library: np.median(x / turn[OURS]) for library, x in turn.items()}
            behind = {peer: over_ours[peer] for peer in _PEERS if peer in times}
            ratios.setdefault(subject.name, {})[work] = behind
            cells = [
                f"{_micro(times[p])} (**{behind[p]:.1f}**)" if p in times else "" for p in _PEERS
            ]
            two = times.get(TWO_THREADS)
            cells.append(f"{_micro(two)} ({1 / over_ours[TWO_THREADS]:.2f})" if two else "")
            rows.append([subject.name, work, _micro(times[OURS]), *cells])
    return table(["Robot", "Work", "Ours, µs", *_PEERS, "Ours on two cores (gain)"], rows)


def _native(subjects: list[Subject], turns: int) -> str:
    rows = []
    for subject in subjects:
        for work, field in native.contenders(subject):
            turn = race(field, turns)
            ours, peer = (turn[library] / native.ROWS for library in (OURS, "Pinocchio"))
            times = (f"{1e9 * np.median(x):,.0f}" for x in (ours, peer))
            rows.append([subject.name, work, *times, f"**{np.median(peer / ours):.1f}**"])
    found = table(["Robot", "Work", "Ours, ns", "Pinocchio, ns", "Over ours"], rows)
    built = f"Built by {native.compiler()} with `{' '.join(native.FLAGS)}`."
    return f"{found}\n\n{machine('llvmlite', 'pin', 'cmeel-eigen')} {built}"


def _scores(by_case: dict[str, dict[str, ik.Score]]) -> str:
    rows = []
    for case, scores in by_case.items():
        for library, (solved, mean, high) in scores.items():
            ratio = f"**{mean / scores[OURS].mean:.1f}**" * (library != OURS)
            rows.append([case, library, f"{solved:.2%}", _micro(mean), _micro(high), ratio])
    return table(["Robot", "Solver", "Solved", "Mean, µs", "99%, µs", "Mean over ours"], rows)


def _ik(subjects: list[Subject], count: int, ratios: Ratios) -> str:
    found = {subject.name: ik.scores(subject, count) for subject in subjects}
    for name in found.keys() & ratios.keys():
        means = {library: score.mean for library, score in found[name].items()}
        ratios[name]["IK"] = {peer: x / means[OURS] for peer, x in means.items() if peer != OURS}
    return _scores(found)


def _whole_body(humanoid: Subject, count: int) -> str:
    found = {case: whole_body.scores(x) for case, x in whole_body.problems(humanoid.path, count)}
    return f"{_scores(found)}\n\n{machine('mink', 'daqp', 'mujoco')}"


def _first_calls(subjects: list[Subject]) -> str:
    long, rows, peaks = first_calls.chain(300), [], []
    for call in first_calls.CALLS:
        seconds = [
            np.median([first_calls.measure(str(s.path), s.link, call)["first"] for _ in range(3)])
            for s in subjects
        ]
        found = first_calls.measure(long, "l300", call)
        peaks.append(found["peak"])
        rows.append([call, *(f"{x:.2f}" for x in seconds), f"{found['first']:.1f}"])
    head = ["First call, s", *(s.name for s in subjects), "300-joint chain"]
    return f"{table(head, rows)}\n\nOn the chain, a process needs {max(peaks):,.0f} MB at most."


def _growth(turns: int) -> str:
    rows = [
        [work, *(f"{_micro(np.median(x))} ({np.median(x / times[:, 0]):.1f})" for x in times.T)]
        for work, times in growth.times(turns).items()
    ]
    return table(["Joints; µs (over that of 75)", *growth.CHAINS], rows)


def _measure(subjects: list[Subject], parts: list[str], *, full: bool) -> None:
    *arms, humanoid = subjects
    turns, ratios = _TURNS if full else 9, {}
    if "calls" in parts:
        calls = _calls(subjects, turns, ratios)
        peers = machine("numpy", "llvmlite", "pin", "dynibo", "mujoco", "optik-py", "pytracik")
        lanes = f"A SIMD register holds {host_lanes()} doubles."
        report("calls", f"{calls}\n\n{peers} {lanes}", write=full)
        report("ik", _ik(arms, 10_000 if full else 500, ratios), write=full)
        if full:
            write_new(DOCS / "performance.png", chart(ratios), overwrite=True)
    if "whole-body" in parts:
        report("whole body", _whole_body(humanoid, 1000 if full else 60), write=full)
    if "native" in parts:
        report("native", _native(subjects, turns), write=full)
    if "growth" in parts:
        report("growth", _growth(turns), write=full)
    if "first-calls" in parts:
        report("first calls", _first_calls(subjects), write=full)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the library beside its peers.")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="short runs, by default of the first two tables, and leave the docs alone",
    )
    parser.add_argument("--only", nargs="+", choices=_PARTS, help="the tables to measure")
    arguments = parser.parse_args()
    parts = arguments.only or (_PARTS[:2] if arguments.quick else _PARTS)
    if "native" in parts and not shutil.which(native.COMPILER):
        parser.error(
            f"the table 'native' needs {native.COMPILER}; install it, set CXX or use --only"
        )
    with tempfile.TemporaryDirectory() as folder:
        _measure(published(Path(folder)), parts, full=not arguments.quick)


main()
