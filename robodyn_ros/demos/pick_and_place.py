"""Reach an object, grip it and carry it fast, with and without its mass in the model."""

import numpy as np

from ..codegen import Array
from ..errors import RobodynError
from ..logs.plotting import Curve, Panel, figure
from ..rig import Rig
from .hand import hand_of
from .staging import Scene
from .steps import Starter, advance, bearable_mass, move, say

_LIFT, _LOOK, _PATIENCE = 1.0, 0.02, 10.0  # s


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    hand, mass, shelf = hand_of(scene.arm), bearable_mass(scene), scene.goal
    around = {"gripper.object": [(hand.closed + hand.open) / 2, hand.open + 1.0]}
    rig = start(
        {**hand.parameters, "gripper.max_effort": hand.effort}, {**hand.parameters, **around}
    )
    advance(rig, 0.1)
    table, payload = rig.tool_poses(0.8 * scene.start + 0.2 * shelf), {"payload.mass": mass}
    errors, (length, force) = [], hand.units
    for label, known in (("payload in the model", True), ("payload not in the model", False)):
        say(f"Picking up {mass:g} kg, with the {label}.")
        rig.grip(hand.open)  # while the arm moves
        rig.reach(table)
        there = advance(rig, 3 * scene.duration).positions[-1]
        seen, gaps, efforts = _grip(rig, hand.closed, stalls=True)
        say(f"    the gripper stalls at {gaps[-1]:.3g} {length}, with {-efforts[-1]:.3g} {force}")
        rig.alter(payload)  # the table no longer carries it
        rig.retune(payload if known else {})
        lifting, settling, *_ = advance(rig, _LIFT)
        times, positions, wanted = move(rig, there, shelf, scene.duration)
        actual = rig.tool_poses(np.vstack([settling, positions]))[:, :3, 3]
        planned = rig.tool_poses(np.vstack([0 * settling + there, wanted]))[:, :3, 3]
        error = 1e3 * np.linalg.norm(actual - planned, axis=1)
        say(f"    worst error of the tool in the carry: {error[len(lifting) :].max():.3g} mm")
        errors.append(Curve(label, np.append(lifting - _LIFT, times), error))
        for release in (rig.alter, rig.retune):
            release({"payload.mass": 0.0})
        _grip(rig, hand.open, stalls=False)
        advance(rig, 0.5)
        move(rig, shelf, scene.start, 2 * scene.duration)

    axes = [Curve(name, errors[0].x, x) for name, x in zip("xyz", 1e3 * planned.T, strict=True)]
    panels = [
        Panel("The gripper closes on the object", length, [Curve("position", seen, gaps)]),
        Panel("Its effort, until it reports the stall", force, [Curve("effort", seen, -efforts)]),
        Panel(f"The tool takes {mass:g} kg at {-_LIFT:g} s, and carries it", "position (mm)", axes),
        Panel("Its error, at the same gains", "mm", errors, log=True),
    ]
    return figure(f"{rig.arm.robot.name} in simulation, at 1 kHz", panels)


def _grip(rig: Rig, position: float, *, stalls: bool) -> Array:
    """Returns times, and the gripper's positions and efforts, until it is done."""
    rig.grip(position)
    seen: list[tuple[float, float, float]] = []
    while (state := rig.gripper) and len(seen) * _LOOK < _PATIENCE:
        seen.append((len(seen) * _LOOK, state.position, state.effort))
        if state.stalled if stalls else state.reached_goal:
            return np.transpose(seen)
        rig.advance(_LOOK)
    raise RobodynError(f"the gripper has not {'met the object' if stalls else 'opened'}: {state}")
