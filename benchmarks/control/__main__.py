import argparse
import subprocess
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from ..page import machine, report, table
from . import runs


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the control loop on the Panda at 1 kHz.")
    parser.add_argument("--quick", action="store_true", help="short runs, and leave the docs alone")
    quick = parser.parse_args().quick
    seconds, rows, notes = 9 if quick else 15, [], [runs.start_up()]

    def add(*new: runs.Row) -> None:
        rows.extend(new)
        print("\n".join(map("  ".join, new)), flush=True)

    add(*runs.round_trips(seconds))
    try:
        # In a process of its own, since Fast DDS lists the network's interfaces only once.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            apart, tracking = pool.submit(runs.across_hosts, seconds).result()
        add(*apart)
        notes.append(tracking)
    except (FileNotFoundError, subprocess.CalledProcessError):
        notes.append("Two hosts were not measured, which needs root and iproute2.")
    add(*runs.gaps(seconds, {}, "normal priority"))
    add(*runs.gaps(seconds, {"realtime.priority": 80}, "real-time priority"))
    row, memory = runs.endurance(0.2 if quick else 10)
    add(row)
    notes.append(memory)
    head = ["Time in µs", "Median", "99%", "99.9%", "Worst"]
    parts = [
        table(head, rows),
        "\n".join(f"- {note}" for note in notes),
        machine("numpy", "llvmlite"),
    ]
    report("control", "\n\n".join(parts), write=not quick)


main()
