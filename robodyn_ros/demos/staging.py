"""A pose and a move that suit any arm, with a margin to its position and effort limits."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..codegen import Array
from ..description import BUNDLED
from ..errors import ModelError
from ..motion import Spline, State
from ..parameters.arm import Arm, described_arm
from ..parameters.declarations import is_set, parse
from ..parameters.robot_settings import RobotSettings
from ..rig import Values
from ..robot.room import Room

_CANDIDATES = 400
_LOAD = 0.7  # of the effort limits, where that can be had
_MOST_LOAD = 0.95
_FIRST_MOVE = 0.2  # of the longest move, which each joint should have room for either way
_DURATION = 1.5  # s
_PEAK_SPEED = 1.875  # of a quintic of unit length and duration


@dataclass(frozen=True)
class Scene:
    arm: Arm
    start: Array
    goal: Array
    duration: float
    effort: Array
    robot: Values = field(default_factory=dict)  # the parameters that gave the arm

    @property
    def controller(self) -> Values:
        return {"limits.effort": self.effort.tolist()}

    @property
    def simulator(self) -> Values:
        return {"initial_positions": self.start.tolist()}


def stage(robot: Values) -> Scene:
    settings = parse(RobotSettings, robot)
    arm = described_arm(settings)
    arm.robot._compiled.require_tree("the demos, which need inverse kinematics")
    arm.robot._compiled.require_mass()
    bundled = BUNDLED.get(settings.urdf)
    scene, load = _search(arm, np.array(bundled.home)[arm.q_indices] if bundled else None)
    if load.max() > _MOST_LOAD:
        raise ModelError(
            f"no move was found that joint {arm.names[int(load.argmax())]!r} is strong enough for: "
            f"the lightest needs {load.max():.0%} of its effort limit"
        )
    return replace(scene, robot={name: x for name, x in robot.items() if is_set(x)})


def working_pose(arm: Arm, room: Room | None) -> tuple[Array, Array]:
    """The start of the best move, and the effort limits, with guesses where there are none."""
    if arm.model.closures:
        start = arm.robot.assemble(arm.robot.neutral)[0][arm.q_indices]
        return start, _effort_limits(arm, start[None])
    scene, _ = _search(arm, None, room)
    return scene.start, scene.effort


def _search(arm: Arm, home: Array | None, room: Room | None = None) -> tuple[Scene, Array]:
    """Of the moves that are light enough, the one that keeps farthest from a singularity."""
    random, n = np.random.default_rng(0), len(arm.names)
    lower, upper, reach = _ranges(arm)
    effort = _effort_limits(arm, random.uniform(lower, upper, (_CANDIDATES, n)))
    speed = np.array([body.limits.velocity for body in arm.bodies])
    for scale in (1.0, 0.5, 0.2):
        starts = random.uniform(lower, upper, (_CANDIDATES, n)) if home is None else home[None]
        signs = np.where(starts < (lower + upper) / 2, 1.0, -1.0)  # toward the middle
        travel = scale * np.minimum(reach, _DURATION * 2 * speed / _PEAK_SPEED)
        duration = max(_DURATION, round((_PEAK_SPEED * travel / (0.7 * speed)).max(), 1))
        unit = Spline.move(State.at_rest(np.zeros(1)), np.ones(1), 0.0, duration)
        shape = unit.state(np.linspace(0.0, duration, 9))
        q, v, a = (x[:, None] * signs * travel for x in shape)
        q = arm.whole(q + starts).reshape(-1, arm.model.nq)
        loads = (_torques(arm, q, v.reshape(-1, n), a.reshape(-1, n)) / effort).reshape(v.shape)
        loads = loads.max(axis=0)
        J = arm.robot.frame(arm.require_tool("a demo")).jacobian(q)[..., arm.v_indices]
        clearance = np.linalg.svd(J, compute_uv=False)[:, -1].reshape(v.shape[:2]).min(axis=0)
        worst = loads.max(axis=1)
        if room:  # a move that is not clear counts as too heavy
            steps = _FIRST_MOVE * np.vstack([np.diag(reach), -np.diag(reach)])
            worst += _blocked(room, q, len(starts))
            worst += _LOAD * _blocked(room, arm.whole(starts + steps[:, None]), len(starts))
        best = int(np.where(worst <= _LOAD, clearance, -worst).argmax())
        if worst[best] <= _LOAD:
            break
    start = starts[best]
    return Scene(arm, start, start + signs[best] * travel, duration, effort), loads[best]


def _blocked(room: Room, q: Array, starts: int) -> Array:
    """For each start, 1 if any of its poses is inside the margin. `q` has one of each in turn."""
    least = room.least(q.reshape(-1, q.shape[-1]))[:, 0].reshape(-1, starts)
    blocked: Array = (least < 0).any(axis=0).astype(float)
    return blocked


def _ranges(arm: Arm) -> tuple[Array, Array, Array]:
    """The inner part of each joint's range, and how far it may move from anywhere in that."""
    turns = np.array([body.joint.periodic for body in arm.bodies])
    neutral, span = arm.robot.neutral[arm.q_indices], np.where(turns, np.pi, 1.0)
    lower = np.maximum(arm.robot.lower[arm.q_indices], neutral - span)
    upper = np.minimum(arm.robot.upper[arm.q_indices], neutral + span)
    width = upper - lower
    return lower + width / 6, upper - width / 6, np.minimum(width / 3, np.where(turns, 1.0, 0.2))


def _effort_limits(arm: Arm, poses: Array) -> Array:
    described, q = arm.robot.effort_limit[arm.v_indices], arm.whole(poses)
    weight = np.abs(arm.robot.gravity_torque(q)).max(axis=0)
    inertia = arm.robot.mass_matrix(q[:20]).diagonal(axis1=1, axis2=2).max(axis=0)
    drag = np.add(arm.model.damping, arm.model.friction)
    guess = np.ceil(2 * (weight + drag) + 20 * inertia + 1e-9)[arm.v_indices]
    return np.where(np.isfinite(described), described, guess)


def _torques(arm: Arm, q: Array, v: Array, a: Array) -> Array:
    """In size, with the description's damping and friction."""
    damping, friction = (
        np.array(x)[arm.v_indices] for x in (arm.model.damping, arm.model.friction)
    )
    torques: Array = np.abs(arm.torques(q, v, a)) + np.abs(v) * damping + friction
    return torques
