"""Times the steps of a Panda on recorded rows of q, v and a pose, in C and from Python."""

import subprocess
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from time import perf_counter

import numpy as np
import yaml

import robodyn_ros as rd
from robodyn_ros.cli.main import main as robodyn


def build(folder: Path, values: dict[str, object], compiler: str) -> tuple[Path, float]:
    (folder / "c.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}))
    with redirect_stdout(StringIO()):
        robodyn(
            ["export", "--urdf=panda", f"--config={folder}/c.yaml", f"--out={folder}", "--force"]
        )
    sources, start = [Path(__file__).with_name("export.c"), "robodyn_controller.c"], perf_counter()
    words = [compiler, "-std=c99", "-O2", "-I.", *sources, "-lm", "-o", compiler]
    subprocess.run(words, cwd=folder, check=True)
    return folder / compiler, perf_counter() - start


def from_python(values: dict[str, object], rows: np.ndarray) -> list[float]:
    controller, times = rd.Controller("panda", values), []
    for k, row in enumerate(rows):
        time, q, v = 1e-3 * k, row[:7], row[7:14]
        if row[14]:
            controller.servo_pose(row[14:])
        start = perf_counter()
        controller.step(time, q, v)
        times.append(perf_counter() - start)
    return times
