"""A simulated hand leads the floating arm about, and the arm then repeats the motion."""

import numpy as np

from ..codegen import Array
from ..logs.plotting import Curve, Panel, figure
from .staging import Scene
from .steps import Starter, advance, bearable_force, freest_axes, say, tool_levers

_PUSH, _REST = 0.5, 1.5  # s


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    rig = start({}, {})
    advance(rig, 0.2)
    rig.retune({"mode": "guide"})
    first, second = np.eye(3)[freest_axes(scene, scene.start)[:2]]
    size = min(bearable_force(scene, scene.start, axis, 30.0) for axis in (first, second)) / 5
    size += max(_breakaway(scene, axis) for axis in (first, second))
    say(f"Guiding the tool with three pushes of {size:.2g} N.")
    stretches: list[Array] = []
    for direction in first, second, -first:
        rig.push((size * direction).tolist(), _PUSH)
        stretches.append(advance(rig, _PUSH + _REST * (len(stretches) == 2)).positions)
    guided = np.vstack(stretches)

    rig.retune({"mode": "joint"})
    stayed = np.abs(advance(rig, 0.5).positions - guided[-1]).max()
    say(
        f"    it moved by {np.ptp(guided, axis=0).max():.2g} rad, and holds within {stayed:.1g} rad"
    )
    say("Going back, and replaying the smoothed motion.")
    replayed = advance(rig, round(rig.replay() + 0.2, 2)).positions

    origin = rig.tool_poses(scene.start)[:3, 3]
    led, own = (1e3 * (rig.tool_poses(q)[:, :3, 3] - origin) for q in (guided, replayed))
    apart = np.linalg.norm(led[::5, None] - own[::2], axis=2).min(axis=1).max()
    say(f"    the replay passes within {apart:.2g} mm of each guided point")
    axes, both = np.transpose([first, second]), np.vstack([guided, replayed])
    lines = [Curve("guided", *(led @ axes).T), Curve("back, and replayed", *(own @ axes).T)]
    times = np.linspace(-1e-3 * len(guided), 1e-3 * len(replayed), len(both))
    joints = [Curve(name, times, q) for name, q in zip(rig.joint_names, both.T, strict=True)]
    panels = [
        Panel("The tool's path", "mm", lines, outline=True),
        Panel("Guided until 0 s, and then on its own", "position (rad)", joints),
    ]
    return figure(f"{rig.arm.robot.name} in simulation, at 1 kHz", panels)


def _breakaway(scene: Scene, direction: Array) -> float:
    """The force on the tool at which a first joint overcomes its dry friction."""
    arm, levers = scene.arm, np.abs(direction @ tool_levers(scene, scene.start))
    friction = np.array(arm.model.friction)[arm.v_indices]
    return float(np.min(friction / np.maximum(levers, 1e-9), where=levers > 1e-6, initial=30.0))
