"""Track a joint trajectory with and without feedforward, reach a pose, and apply a wrench."""

import numpy as np

from ..codegen import Array
from ..logs.plotting import Curve, Panel, figure
from ..rig import Rig
from .staging import Scene
from .steps import Starter, advance, bearable_force, freest_axes, move, say

_PUSH = 0.4  # s, which is within the controller's wrench_timeout


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    # Without feedforward, a light joint with much friction lags by more than a fault allows.
    rig = start({"faults.tracking_error": 10.0}, {})
    advance(rig, 0.1)
    panels = [*_trajectory(rig, scene), _pose(rig, scene), _wrench(rig, scene)]
    return figure(f"{rig.arm.robot.name} in simulation, with an exact model, at 1 kHz", panels)


def _trajectory(rig: Rig, scene: Scene) -> list[Panel]:
    travel = np.abs(scene.goal - scene.start).max()
    say(f"1/3 A trajectory: the joints move up to {travel:.2g} rad in {scene.duration:g} s.")
    times, positions, fed = _move(rig, scene.start, scene.goal, scene.duration)
    say(f"    worst tracking error with feedforward:    {1e3 * fed.max():.3g} mrad")
    _move(rig, scene.goal, scene.start, scene.duration)
    rig.retune({"feedforward": False})
    _, _, unfed = _move(rig, scene.start, scene.goal, scene.duration)
    rig.retune({"feedforward": True})
    say(f"    worst tracking error without feedforward: {1e3 * unfed.max():.3g} mrad")
    joints = [Curve(name, times, q) for name, q in zip(rig.joint_names, positions.T, strict=True)]
    errors = [
        Curve("gravity and feedback alone", times, 1e3 * unfed),
        Curve("with RNEA feedforward", times, 1e3 * fed),
    ]
    return [
        Panel("A quintic move of every joint", "position (rad)", joints),
        Panel("Its tracking error, at the same gains", "worst joint (mrad)", errors, log=True),
    ]


def _move(rig: Rig, start: Array, goal: Array, duration: float) -> tuple[Array, Array, Array]:
    """The times, the positions, and the worst joint's error."""
    times, positions, wanted = move(rig, start, goal, duration)
    return times, positions, np.abs(positions - wanted).max(axis=1)


def _pose(rig: Rig, scene: Scene) -> Panel:
    target, here = rig.tool_poses(np.array([0.6 * scene.goal + 0.4 * scene.start, scene.goal]))
    say(f"2/3 A target pose, {1e3 * np.linalg.norm(target[:3, 3] - here[:3, 3]):.0f} mm away.")
    rig.reach(target)
    times, positions, *_ = advance(rig, 2 * scene.duration)
    distance = 1e3 * np.linalg.norm(rig.tool_poses(positions)[:, :3, 3] - target[:3, 3], axis=1)
    say(f"    the tool ends {distance[-1]:.2g} mm from it")
    return Panel("A target pose", "distance (mm)", [Curve("tool to target", times, distance)])


def _wrench(rig: Rig, scene: Scene) -> Panel:
    q = advance(rig, 0.01).positions[-1]
    axis, origin = np.eye(3)[freest_axes(scene, q)[0]], rig.tool_poses(q)[:3, 3]
    force = bearable_force(scene, q, axis, 10.0) * axis
    push = f"{force.sum():g} N along {'xyz'[int(force.argmax())]}"
    say(f"3/3 A wrench: the tool is pushed with {push} for {_PUSH:g} s.")
    curves = []
    for label, resisting in (("feedback alone", False), ("an opposite target wrench", True)):
        rig.push(force.tolist(), _PUSH)
        if resisting:
            rig.apply([*-force, 0, 0, 0])
        times, positions, *_ = advance(rig, _PUSH)
        yielded = 1e3 * np.linalg.norm(rig.tool_poses(positions)[:, :3, 3] - origin, axis=1)
        say(f"    it yields {yielded.max():.2g} mm with {label}")
        curves.append(Curve(label, times, yielded))
        if resisting:
            rig.apply(np.zeros(6))
        advance(rig, 1.5)
    return Panel(f"A push on the tool, of {push}", "deflection (mm)", curves)
