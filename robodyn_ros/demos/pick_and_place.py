"""Reach an object, grip it and carry it fast, with and without its mass in the model."""

import numpy as np

from ..control.planning.goals import PoseGoal
from ..logs.plotting import Curve, Panel, figure
from ..motion.poses import pose_of
from .staging import Scene
from .steps import Starter, advance, bearable_mass, move, say, tool_poses

_GRIP = 1.0  # s


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    rig = start({}, {})
    advance(rig, 0.1)
    shelf, mass = scene.goal, bearable_mass(scene)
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
