"""IK on random reachable poses, from mid-range. Pinocchio checks every answer."""

from time import perf_counter
from typing import NamedTuple

import numpy as np
import optik
import pinocchio as pin
import pytracik
from trac_ik import TracIK

from .subjects import Subject
from .timing import OURS

_TOLERANCE = 1e-5
_TIME_LIMIT = 0.05  # s, for the peers
_TURN = 100  # poses


class Score(NamedTuple):
    solved: float
    mean: float
    high: float  # the 99th percentile

    @staticmethod
    def of(rows: list[tuple[bool, float]]) -> "Score":
        solved, times = np.transpose(rows)
        return Score(solved.mean(), times.mean(), np.percentile(times, 99))


def _solvers(subject: Subject, middle: np.ndarray) -> dict[str, tuple]:
    """For each: its form of a pose, which is not timed; the call; and the joints in its answer."""
    path, root, seed = str(subject.path), subject.robot.link_names[0], middle.tolist()
    frame, rust = (
        subject.robot.frame(subject.link),
        optik.Robot.from_urdf_file(path, root, subject.link),
    )
    rust.set_parallelism(1)
    config = optik.SolverConfig(max_time=_TIME_LIMIT, tol_f=_TOLERANCE**2)
    # Its epsilon bounds each of three components.
    trac = TracIK(root, subject.link, path, _TIME_LIMIT, _TOLERANCE / 3**0.5)
    trac.joint_limits = subject.robot.lower, subject.robot.upper  # it misreads the Panda's
    return {
        OURS: (lambda X: X, lambda X: frame.ik(X, middle), lambda found: found.q),
        "OptIK": (np.ndarray.tolist, lambda X: rust.ik(config, X, seed), lambda f: f and f[0]),
        "TRAC-IK": (
            lambda X: pin.SE3ToXYZQUAT(pin.SE3(X)).tolist(),
            lambda pose: pytracik.ik(trac._ik_solver, middle, *pose),
            lambda found: found[1:] if found[0] >= 0 else None,
        ),
    }


def scores(subject: Subject, count: int) -> dict[str, Score]:
    robot, model = subject.robot, pin.buildModelFromUrdf(str(subject.path))
    data, link = model.createData(), model.getFrameId(subject.link)

    def pose(q: np.ndarray) -> pin.SE3:
        pin.forwardKinematics(model, data, np.asarray(q))
        return pin.updateFramePlacement(model, data, link)

    def solves(q: np.ndarray | None, target: np.ndarray) -> bool:
        if q is None or (q < robot.lower - 1e-9).any() or (q > robot.upper + 1e-9).any():
            return False
        apart = pose(q).actInv(pin.SE3(target))
        return max(map(np.linalg.norm, (apart.translation, pin.log3(apart.rotation)))) < _TOLERANCE

    targets = [pose(q).homogeneous.copy() for q in subject.poses(count)]
    solvers = _solvers(subject, (robot.lower + robot.upper) / 2)
    robot.frame(subject.link).ik(targets[0])  # compiles
    results: dict[str, list[tuple[bool, float]]] = {library: [] for library in solvers}
    for first in range(0, count, _TURN):
        turn = targets[first : first + _TURN]
        for library, (form, call, joints) in solvers.items():
            timed = [(perf_counter(), call(goal), perf_counter()) for goal in [*map(form, turn)]]
            for target, (start, found, end) in zip(turn, timed, strict=True):
                results[library].append((solves(joints(found), target), end - start))
    return {library: Score.of(rows) for library, rows in results.items()}
