"""Identification on logs that Pinocchio makes, and whether learnt seeds help IK."""

import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from timeit import repeat

import numpy as np

import robodyn_ros as rd
from robodyn_ros.demos.steps import move
from robodyn_ros.description import BUNDLED
from robodyn_ros.logs.bag import STATE, TYPES, WRENCH
from robodyn_ros.logs.bag_writer import BagWriter
from robodyn_ros.parameters.files import values_for
from robodyn_ros.rig import LocalRig

from .page import DOCS, machine, report, table

sys.path.append(str(DOCS.parent / "test"))
import known_logs as logs

_STRIBECK, _QUADRATIC = 0.4, 0.3


def _identify(log: str, name: str, *flags: str) -> tuple[dict[str, object], float, float]:
    """The parameters, and the command's CPU time in s and memory in MB."""
    out, start = Path(log).with_suffix(".yaml"), os.times()
    words = ["identify", log, "--urdf", name, "--out", out, "--force", *flags]
    code = (
        "from robodyn_ros.cli.main import main; exit(main() or print(*open('/proc/self/status')))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, *words], capture_output=True, text=True, check=True
    )
    peak = int(done.stdout.partition("VmHWM:")[2].split()[0]) / 1024
    return values_for("/robodyn_controller", out), sum(os.times()[2:4]) - sum(start[2:4]), peak


def _bag(folder: str, names: list[str], *numbers: np.ndarray) -> str:
    """With the topics that `robodyn record` takes at the rate of the states."""
    bag, kinds = BagWriter(Path(folder, "bag")), TYPES.types
    header = kinds["std_msgs/msg/Header"](kinds["builtin_interfaces/msg/Time"](0, 0), "")
    zero, blank, n = kinds["geometry_msgs/msg/Vector3"](0.0, 0.0, 0.0), np.empty(0), len(names)
    wrench = kinds[WRENCH](header, kinds["geometry_msgs/msg/Wrench"](zero, zero))
    state = kinds[STATE](header, names, *np.zeros((3, n)))
    messages = {"/joint_states": state, "/robodyn_controller/reference": state}
    messages["/joint_commands"] = kinds[STATE](header, names, blank, blank, np.zeros(n))
    messages |= {"/wrench": wrench, "/robodyn_controller/external_wrench": wrench}
    raws = {x: bytearray(TYPES.serialize_cdr(m, m.__msgtype__)) for x, m in messages.items()}
    for topic, message in messages.items():
        bag.add_topic(topic, message.__msgtype__)
    for time, *rows in zip(*numbers, strict=True):
        stamp = round(1e9 * (1 + time))
        for topic, raw in raws.items():
            struct.pack_into("<iI", raw, 4, *divmod(stamp, 10**9))
            for k in range(3 if messages[topic] is state else int("commands" in topic)):
                at = len(raw) - 8 * n - 8 * k * (n + 1)  # each array has its length before it
                raw[at : at + 8 * n] = rows[2 - k].tobytes()
            bag.write(topic, 10**18 + stamp, bytes(raw))
    bag.close()
    return f"{folder}/bag"


def _accuracy(folder: str, name: str, minutes: int, form: str = "CSV") -> list[str]:
    numbers = logs.pinocchio_log(name, np.arange(60_000 * minutes) * 1e-3)
    log = logs.write_csv(f"{folder}/log.csv", *numbers) if form == "CSV" else _bag(folder, *numbers)
    found, seconds, megabytes = _identify(log, name)
    friction = [found["friction.viscous"], found["friction.coulomb"]]
    return [
        f"{name}, {minutes} min, {form}",
        f"{abs(found['payload.mass'] / logs.MASS - 1):.3%}",
        f"{1e3 * np.linalg.norm(found['payload.com'] - logs.CENTRE):.2f}",
        f"{np.abs(np.divide(friction, logs.friction(len(friction[0]))) - 1).max():.1%}",
        f"{seconds:.1f}",
        f"{megabytes:.0f}",
    ]


def _tracking(folder: str, name: str) -> list[str]:
    names, times, q, v, tau = logs.pinocchio_log(name, np.arange(60_000) * 1e-3)
    tau += _STRIBECK * np.tanh(v / 0.03) * np.exp(-((v / 0.3) ** 2)) + _QUADRATIC * v * np.abs(v)
    found = _identify(
        logs.write_csv(f"{folder}/{name}.csv", names, times, q, v, tau), name, "--residual"
    )[0]
    plant = {"payload.mass": logs.MASS, "payload.com": logs.CENTRE, "armature": 0.1}
    plant |= {"drag.stribeck": _STRIBECK, "drag.quadratic": _QUADRATIC}
    plant |= dict(
        zip(("friction.viscous", "friction.coulomb"), logs.friction(len(names)), strict=True)
    )
    home, row = np.array(BUNDLED[name].home), [name]
    for model in {"armature": 0.1}, found | {"residual": ""}, found:
        rig = LocalRig({"urdf": name}, model, plant)
        rig.advance(2.0)
        _, positions, wanted = move(rig, home, home + 0.6, 2.0)
        row.append(f"{1e3 * np.sqrt(np.mean(np.abs(positions - wanted).max(axis=1) ** 2)):.2g}")
    return row


def _seeds(name: str) -> list[list[str]]:
    robot, home = rd.load(name), np.array(BUNDLED[name].home)
    tool = robot.frame(BUNDLED[name].tool_frame)
    q = np.clip(
        home + np.random.default_rng(1).uniform(-0.5, 0.5, (2000, len(home))),
        robot.lower,
        robot.upper,
    )
    targets, seeds, rows = tool.pose(q), rd.IKSeeds(tool, home, 0.6), []
    ways = {
        "Mid-range (default)": tool.ik,
        "The working pose": lambda X: tool.ik(X, home),
        "Learnt": seeds.ik,
    }
    for label, solve in ways.items():
        found = solve(targets)
        seconds = min(repeat(lambda solve=solve: [*map(solve, targets)], number=1)) / len(targets)
        near = found.converged & (np.abs(found.q - home).max(axis=1) < 1.2)
        rows.append(
            [
                name,
                label,
                f"{found.converged.mean():.1%}",
                f"{near.mean():.1%}",
                f"{1e6 * seconds:.1f}",
            ]
        )
    return rows


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        cases = ("panda", 1), ("ur5e", 1), ("panda", 60), ("panda", 60, "bag")
        fits = [_accuracy(folder, *case) for case in cases]
        errors = [_tracking(folder, name) for name in ("panda", "ur5e")]
    head = ["Log at 1 kHz", "Mass, error", "Centre, mm", "Friction, worst", "CPU, s", "Memory, MB"]
    report("fits", f"{table(head, fits)}\n\n{machine('numpy', 'scikit-learn')}")
    report(
        "learnt", table(["RMS error, mrad", "Armature alone", "Fitted", "With the network"], errors)
    )
    head = ["Robot", "Seed", "Solved", "Within 1.2 rad of the working pose", "µs"]
    report("seeds", table(head, [*_seeds("ur5e"), *_seeds("panda")]))


if __name__ == "__main__":
    main()
