"""`robodyn identify` beside plain least squares, on two real arms' logs that others published.

The argument is the folder `examples` of the repository that docs/performance.md names. Each
fifth of the motion is cut out of the log in turn, and predicted by a fit to the rest.
"""

import io
import sys
import tempfile
import warnings
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pinocchio as pin
import yaml
from scipy.signal import butter, sosfiltfilt

import robodyn_ros as rd
from robodyn_ros.cli.main import main as robodyn
from robodyn_ros.parameters.files import values_for

from .page import DOCS, report, table

sys.path.append(str(DOCS.parent / "test"))
from least_squares import offsets_in, physically_possible, predicted, regressors

_CUTOFF, _MOVING = 15.0, 0.02


class Case(NamedTuple):
    name: str
    urdf: Path
    tool: str
    joints: list[str]
    measured: list[int]  # the joints whose efforts are torques
    times: np.ndarray
    q: np.ndarray
    tau: np.ndarray


def _numbers(path: Path) -> np.ndarray:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def _tx40(folder: Path) -> Case:
    ratios = np.diag([32.0, 32, 45, -48, 45, 32])
    ratios[5, 4] = 32
    q = _numbers(folder / "data/pos_read_data.csv") @ np.linalg.inv(ratios).T
    q += [0, -np.pi / 2, np.pi / 2, 0, 0, 0]
    tau, joints = _numbers(folder / "data/curr_data.csv") @ ratios, [f"joint_{k}" for k in "123456"]
    urdf = folder / "urdf/tx40_mdh_modified.urdf"
    return Case("TX40", urdf, "tool0", joints, [*range(6)], np.arange(len(q)) * 2e-4, q, tau)


def _tiago(folder: Path) -> Case:
    data = folder / "data/identification/dynamic"
    q, current = (_numbers(data / f"tiago_{x}.csv") for x in ("position", "effort"))
    tau = current[:, 1:] * [1, 13.6, 13.6, -8.7, -8.7, -20.6, -20.6, -20.6]
    joints = ["torso_lift_joint", *(f"arm_{k}_joint" for k in range(1, 8))]
    urdf = folder / "urdf/tiago_48_schunk.urdf"
    return Case("TIAGo", urdf, "arm_tool_link", joints, [1, 2, 3, 4], q[:, 0], q[:, 1:], tau)


def _smooth(case: Case) -> list[np.ndarray]:
    """Times, q, v, a and torque at about 100 Hz, by a filter that is not ours."""
    step = np.median(np.diff(case.times))
    times, sections = (
        np.arange(0, case.times[-1], step),
        butter(4, _CUTOFF, fs=1 / step, output="sos"),
    )
    q, tau = (
        sosfiltfilt(sections, [np.interp(times, case.times, column) for column in x.T]).T
        for x in (case.q, case.tau)
    )
    v = np.gradient(q, step, axis=0)
    return [x[:: round(0.01 / step)] for x in (times, q, v, np.gradient(v, step, axis=0), tau)]


def _ours(case: Case, rows: np.ndarray, folder: str) -> Path:
    log, out = Path(folder, "log.npz"), Path(folder, "fitted.yaml")
    np.savez(log, time=case.times[rows], position=case.q[rows], effort=case.tau[rows])
    words = [log, "--urdf", case.urdf, "--tool-frame", case.tool, "--out", out, "--force"]
    with redirect_stdout(io.StringIO()):
        assert robodyn(["identify", *map(str, words)]) == 0
    return out


def _as_the_controller_has_it(path: Path) -> Path:
    content, plain = yaml.safe_load(path.read_bytes()), path.with_name("plain.yaml")
    content["/**"]["ros__parameters"].pop("coupled_motors", None)
    plain.write_text(yaml.safe_dump(content))
    return plain


def _rows(case: Case, folder: str) -> list[list[str]]:
    times, q, v, a, tau = _smooth(case)
    model = pin.buildModelFromUrdf(str(case.urdf))
    others = [k for k in range(1, model.njoints) if model.names[k] not in case.joints]
    model = pin.buildReducedModel(model, others, pin.neutral(model))
    Y, described = regressors(model, q, v, a)
    used = (np.abs(v) > _MOVING) & np.isin(np.arange(len(case.joints)), case.measured)
    fifths = np.minimum(5 * used.sum(axis=1).cumsum() // used.sum(), 4)
    predictions = np.array([described] * 4)
    for fifth in range(5):
        held = fifths == fifth
        predictions[1, held] = predicted(Y, tau, used & ~held[:, None])[held]
        out = _ours(case, (case.times < times[held][0]) | (case.times > times[held][-1]), folder)
        assert physically_possible(values_for("/robodyn_controller", out))
        for k, path in enumerate([out, _as_the_controller_has_it(out)], 2):
            torques = rd.load_fitted(path).torques(q[held], v[held], a[held])
            predictions[k, held] = torques + offsets_in(out)
    squares = (predictions - tau) ** 2 * used
    errors = np.sqrt(squares.sum(axis=1)[:, case.measured] / used.sum(axis=0)[case.measured])
    overall = np.sqrt(squares.sum(axis=(1, 2)) / used.sum())
    names = [*(case.joints[k] for k in case.measured), "all of these"]
    figures = [*errors.T, overall]
    return [
        [case.name, x, *(f"{e:.2f}" for e in row)] for x, row in zip(names, figures, strict=True)
    ]


def main() -> None:
    examples = Path(sys.argv[1])
    warnings.simplefilter("ignore", rd.RobodynWarning)  # of the files' own faults
    with tempfile.TemporaryDirectory() as folder:
        cases = _tx40(examples / "staubli_TX40"), _tiago(examples / "tiago")
        rows = [row for case in cases for row in _rows(case, folder)]
    head = ["Arm", "RMS error in N·m at", "The URDF", "Least squares", "`identify`"]
    report("published", table([*head, "Without `coupled_motors`"], rows))


if __name__ == "__main__":
    main()
