"""IK for several frames, and on a closed loop, beside mink. MuJoCo checks every answer."""

from collections.abc import Iterator
from pathlib import Path
from time import thread_time
from typing import NamedTuple

import mink
import mujoco
import numpy as np

import robodyn_ros as rd
from robodyn_ros.description.bundled import bundled_path

from .entries import mujoco_spec
from .ik import Score
from .timing import OURS

_TOLERANCE = 1e-5
_MOST_STEPS = 200  # for mink
_POSTURE_COST = 1e-3  # light enough for mink to meet the tolerance
_LIMBS = [f"{s}_{end}_link" for s in ("left", "right") for end in ("wrist_yaw", "ankle_roll")]


class Problem(NamedTuple):
    robot: rd.Robot
    model: mujoco.MjModel
    links: list[str]
    goals: np.ndarray  # configurations, whose poses are the targets
    seeds: np.ndarray
    posture: np.ndarray | None = None
    oriented: bool = True


def problems(path: Path, count: int) -> Iterator[tuple[str, Problem]]:
    """`path` is the G1's."""
    random = np.random.default_rng(0)
    robot, spec = rd.load(path, floating_base=True), mujoco_spec(path, fused=False)
    spec.worldbody.first_body().add_freejoint()

    def around(q: np.ndarray, spread: float) -> np.ndarray:
        moved = robot.integrate(q, random.uniform(-spread, spread, (count, robot.nv)))
        return np.clip(moved, robot.lower, robot.upper)

    standing = np.tile(robot.neutral, (count, 1))
    far = Problem(robot, spec.compile(), _LIMBS, around(standing, 0.6), standing)
    near = far._replace(seeds=around(far.goals, 0.02))
    yield "G1, from 0.02 away", near
    yield "G1, from standing", far
    yield "G1, from standing, with a posture", far._replace(posture=robot.neutral)

    robot, spec = rd.load("five_bar"), mujoco_spec(bundled_path("five_bar"), fused=False)
    tie = spec.add_equality(type=mujoco.mjtEq.mjEQ_CONNECT, objtype=mujoco.mjtObj.mjOBJ_BODY)
    tie.name1, tie.name2, tie.data[:3] = "tool", "right_end", 0.0
    goals = robot.assemble(random.uniform(-0.4, 0.4, (count, robot.nq)))[0]
    yield "Five-bar", Problem(robot, spec.compile(), ["tool"], goals, 0 * goals, oriented=False)


def _qpos(problem: Problem, q: np.ndarray) -> np.ndarray:
    model, base = problem.model, problem.robot.nq - len(problem.robot.joint_names)
    qpos = np.zeros(model.nq)
    qpos[[model.joint(name).qposadr[0] for name in problem.robot.joint_names]] = q[base:]
    qpos[:base] = q[[0, 1, 2, 6, 3, 4, 5][:base]]
    return qpos


def _ours(problem: Problem):
    def solve(poses, seed):
        targets = [X if problem.oriented else X[:3, 3].copy() for X in poses]
        named = dict(zip(problem.links, targets, strict=True))
        start = thread_time()
        found = problem.robot.ik(named, seed, posture=problem.posture)
        return thread_time() - start, _qpos(problem, found.q)

    return solve


def _mink(problem: Problem):
    model = problem.model
    state, limits = mink.Configuration(model), [mink.ConfigurationLimit(model)]
    cost = float(problem.oriented)
    frames = [mink.FrameTask(link, "body", 1.0, cost, lm_damping=0.1) for link in problem.links]
    ties = [mink.EqualityConstraintTask(model, 1.0)] if model.neq else []
    tasks, parts = [*frames, *ties], 1 + problem.oriented
    if problem.posture is not None:
        tasks.append(mink.PostureTask(model, _POSTURE_COST))
        tasks[-1].set_target(_qpos(problem, problem.posture))

    def is_met(task):
        error = task.compute_error(state).reshape(-1, 3)[:parts]
        return (error * error).sum(axis=1).max() < (0.9 * _TOLERANCE) ** 2

    def solve(poses, seed):
        for frame, X in zip(frames, poses, strict=True):
            frame.set_target(mink.SE3.from_matrix(X))
        qpos = _qpos(problem, seed)
        start = thread_time()
        state.update(qpos)
        for _ in range(_MOST_STEPS):
            step = mink.solve_ik(state, tasks, 1.0, "daqp", damping=1e-8, limits=limits)
            state.integrate_inplace(step, 1.0)
            if all(map(is_met, [*frames, *ties])):
                break
        return thread_time() - start, state.q

    return solve


def scores(problem: Problem) -> dict[str, Score]:
    model, data = problem.model, mujoco.MjData(problem.model)
    limited = model.jnt_limited.astype(bool)
    lower, upper = model.jnt_range[limited].T

    def poses(qpos: np.ndarray) -> np.ndarray:
        data.qpos[:] = qpos
        mujoco.mj_fwdPosition(model, data)
        found = np.tile(np.eye(4), (len(problem.links), 1, 1))
        for X, body in zip(found, map(data.body, problem.links), strict=True):
            X[:3, :3], X[:3, 3] = body.xmat.reshape(3, 3), body.xpos
        return found

    def solves(qpos: np.ndarray, targets: np.ndarray) -> bool:
        apart, angles = poses(qpos) - targets, qpos[model.jnt_qposadr[limited]]
        errors = [*np.linalg.norm(apart[:, :3, 3], axis=1), np.linalg.norm(data.efc_pos[: data.ne])]
        errors += [*np.linalg.norm(apart[:, :3, :3], axis=(1, 2)) / 2**0.5] * problem.oriented
        return (
            max(errors) < _TOLERANCE
            and (np.clip(angles, lower - 1e-9, upper + 1e-9) == angles).all()
        )

    solvers = {OURS: _ours(problem), "mink": _mink(problem)}
    targets = [poses(_qpos(problem, goal)) for goal in problem.goals]
    solvers[OURS](targets[0], problem.seeds[0])  # compiles
    results: dict[str, list[tuple[bool, float]]] = {library: [] for library in solvers}
    for first in range(0, len(targets), 20):
        turn = [*zip(targets[first:][:20], problem.seeds[first:], strict=False)]
        for library, solve in solvers.items():
            for (target, _), (seconds, qpos) in zip(turn, [solve(*x) for x in turn], strict=True):
                results[library].append((solves(qpos, target), seconds))
    return {library: Score.of(rows) for library, rows in results.items()}
