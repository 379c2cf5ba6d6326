"""The tool draws a flower, from one Cartesian trajectory."""

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.plotting import Curve, Panel, figure
from ..motion import Spline, State
from ..rig import Rig
from .staging import Scene
from .steps import Starter, advance, level_axes, say

_DURATION = 8.0  # s
_POINTS = 400
_RADII = 0.08, 0.04, 0.02, 0.01  # m, tried in turn


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    rig = start({}, {})
    advance(rig, 0.1)
    home = rig.tool_poses(scene.start)
    plane, radius = level_axes(home), _send_largest(rig, scene)
    say(f"Drawing a flower {2e3 * radius:.0f} mm across, in {_DURATION:g} s.")
    times, positions, *_ = advance(rig, _DURATION + 0.3)
    drawn = rig.tool_poses(positions)[:, :3, 3] - home[:3, 3]
    wanted = radius * _flower(times) @ plane
    error = 1e3 * np.linalg.norm(drawn - wanted, axis=1)
    say(f"    the drawn line is within {error.max():.2g} mm of the wanted one, at each moment")
    lines = [
        Curve(label, *(1e3 * points @ plane.T).T)
        for label, points in (("wanted", wanted), ("drawn", drawn))
    ]
    panels = [
        Panel("The wanted and the drawn line", "mm", lines, outline=True),
        Panel("Their distance", "mm", [Curve("drawn to wanted", times, error)]),
    ]
    return figure(f"{rig.arm.robot.name} in simulation, with an exact model, at 1 kHz", panels)


def _flower(times: Array) -> Array:
    """Five petals of about unit radius, from the origin and back, starting and ending at rest."""
    turn = Spline.move(State.at_rest(np.zeros(1)), np.full(1, 2 * np.pi), 0.0, _DURATION)
    angle = turn.state(times).q
    points: Array = (0.8 + 0.2 * np.cos(5 * angle)) * np.hstack([np.cos(angle), np.sin(angle)])
    points[:, 0] -= 1.0
    return points


def _send_largest(rig: Rig, scene: Scene) -> float:
    """Returns the radius."""
    times, home = np.linspace(0, _DURATION, _POINTS + 1)[1:], rig.tool_poses(scene.start)
    for radius in _RADII:
        poses = np.tile(home, (_POINTS, 1, 1))
        poses[:, :3, 3] += radius * _flower(times) @ level_axes(home)
        if len(rig.joint_names) < 6:
            poses[:, :3, :3] = _possible_turns(rig, scene, poses[:, :3, 3])
        try:
            rig.reach(poses, times)
        except ArgumentError as error:
            refusal = error
        else:
            return radius
    raise ArgumentError(f"this arm cannot draw here: {refusal}")


def _possible_turns(rig: Rig, scene: Scene, points: Array) -> Array:
    """For an arm with too few joints to hold its tool at one angle."""
    tool, q = rig.arm.robot.frame(rig.arm.require_tool("a demo")), rig.arm.whole(scene.start)
    turns = []
    for point in points:
        q = tool.ik(point, q, 1e-10, restarts=False).q
        turns.append(tool.pose(q)[:3, :3])
    return np.array(turns)
