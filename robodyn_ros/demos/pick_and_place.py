"""Reach an object, grip it and carry it fast, with and without its mass in the model."""

import numpy as np

from ..codegen import Array
from ..control.goals import PoseGoal
from ..motion.poses import pose_of
from ..simulation.rig import Rig
from .plotting import Curve, Panel, figure
from .staging import Scene
from .steps import advance, move, say, tool_poses

_HEAVIEST = 2.0  # kg
_GRIP = 1.0  # s


def run(rig: Rig, scene: Scene) -> bytes:
    """Returns a PNG."""
    advance(rig, 0.1)
    shelf, mass = scene.goal, _bearable_mass(rig, scene)
    table = tool_poses(rig, 0.8 * scene.start + 0.2 * scene.goal)
    payload = {"payload.mass": mass}
    errors = []
    for label, known in (("payload in the model", True), ("payload not in the model", False)):
        say(f"Picking up {mass:g} kg, with the {label}.")
        rig.send(PoseGoal(pose_of(table)))  # IK, and a smooth move
        there = advance(rig, 3 * scene.duration).positions[-1]
        rig.alter(payload)  # the gripper closes
        rig.retune(payload if known else {})
        gripping, settling, *_ = advance(rig, _GRIP)
        times, positions, wanted = move(rig, there, shelf, scene.duration)
        actual = tool_poses(rig, np.vstack([settling, positions]))[:, :3, 3]
        planned = tool_poses(rig, np.vstack([0 * settling + there, wanted]))[:, :3, 3]
        error = 1e3 * np.linalg.norm(actual - planned, axis=1)
        say(f"    worst error of the tool in the carry: {error[len(gripping) :].max():.3g} mm")
        errors.append(Curve(label, np.append(gripping - _GRIP, times), error))
        for release in (rig.alter, rig.retune):
            release({"payload.mass": 0.0})
        advance(rig, 1.0)
        move(rig, shelf, scene.start, 2 * scene.duration)
    axes = [Curve(name, errors[0].x, x) for name, x in zip("xyz", 1e3 * planned.T, strict=True)]
    panels = [
        Panel(f"The tool grips {mass:g} kg at {-_GRIP:g} s, and carries it", "position (mm)", axes),
        Panel("Its error, at the same gains", "mm", errors, log=True),
    ]
    return figure(f"{rig.arm.robot.name} in simulation, at 1 kHz", panels)


def _bearable_mass(rig: Rig, scene: Scene) -> float:
    """Light enough for the effort limits, and for an arm that does not know of it."""
    arm, at = rig.arm, rig.arm.v_indices
    q: Array = arm.whole(np.linspace(scene.start, scene.goal, 10))
    own = arm.robot.gravity_torque(q)[:, at]
    kilogram = (
        arm.robot.with_payload(arm.require_tool("a demo"), 1.0).gravity_torque(q)[:, at] - own
    )
    sag = np.linalg.solve(arm.robot.mass_matrix(q)[:, at][:, :, at], kilogram[..., None])
    strain = np.abs(kilogram) / (0.3 * (scene.effort - np.abs(own)))
    return float(f"{1 / max(strain.max(), np.abs(sag).max() / 100, 1 / _HEAVIEST):.1g}")
