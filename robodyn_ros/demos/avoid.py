"""A goal into a table is refused, and a stream that is led there slides over it and past a ball."""

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.plotting import Curve, Panel, figure
from ..parameters.clearance import MARGIN
from ..robot.scene import Scene as Obstacles
from .staging import Scene
from .steps import Starter, advance, level_axes, say

_PERIOD, _REST = 0.03, 1.0  # s
_TIMES = 0.0, 1.5, 5.5, 7.0, 8.5  # s, of the corners of the hand's way
# Outward, sideways and up, as shares of the tool's distance from the root:
_WAY = np.array([[0, 0, 0], [0, 0, -0.3], [0, 0.55, -0.3], [0, 0.55, 0.1], [0, 0, 0]])
_GAP, _RADIUS, _BALL = 0.15, 0.07, np.array([0.08, 0.3, -0.1])


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    arm = scene.arm
    home = arm.robot.frame(arm.require_tool("a demo")).pose(q := arm.whole(scene.start))
    size = float(np.linalg.norm(home[:3, 3]))
    axes = np.vstack([level_axes(home), [0, 0, 1]])
    if len(arm.names) < 3:
        raise ArgumentError(f"this demo needs 3 joints or more, and the arm has {len(arm.names)}")
    world = Obstacles(arm.robot, self_collision=False)
    table, ball = _placed(world, q, home[:3, 3], size * axes)
    world = world.with_obstacles(boxes=table, spheres=ball)
    given = {"clearance.boxes": table.tolist(), "clearance.spheres": ball.tolist()}
    rig = start({**given, "clearance.self_collision": True}, {})
    advance(rig, 0.1)

    def pose_at(offset: Array) -> Array:
        pose = home.copy()
        pose[:3, 3] += offset @ axes
        return pose

    say("A target pose in the table:")
    try:
        rig.reach(pose_at(size * _WAY[1]))
    except ArgumentError as error:
        say(f"    refused: {error}")
    say("Streaming poses into the table, through a ball, and back:")
    sent = np.arange(0.0, _TIMES[-1] + _PERIOD, _PERIOD)
    wanted, stretches = size * np.array([np.interp(sent, _TIMES, x) for x in _WAY.T]).T, []
    for offset in wanted:
        rig.servo_pose(pose_at(offset))
        stretches.append(rig.advance(_PERIOD).positions)
    q = np.vstack([*stretches, advance(rig, _REST).positions])
    times: Array = np.linspace(1e-3, 1e-3 * len(q), len(q))
    distances = 1e3 * world.distance(arm.whole(q))
    target, tool = 1e3 * wanted, 1e3 * (rig.tool_poses(q)[:, :3, 3] - home[:3, 3]) @ axes.T
    say(
        f"    the arm keeps {distances.min():.1f} mm from both, for a margin of {1e3 * MARGIN:g} mm"
    )
    say(f"    it ends {np.linalg.norm(tool[-1] - target[-1]):.2g} mm from the last target")

    turn, centre = np.linspace(0, 2 * np.pi, 60), axes @ (ball[:3] - home[:3, 3])
    rim = 1e3 * (centre + ball[3] * np.c_[np.cos(turn), np.sin(turn), np.cos(turn)])
    top = np.full(2, 1e3 * (table[2] + table[5] / 2 - home[2, 3]))

    def seen(up: int, *more: Curve) -> list[Curve]:
        ways = {"target": target, "tool": tool, "ball": rim}
        return [*(Curve(name, x[:, 1], x[:, up], "-") for name, x in ways.items()), *more]

    edge = Curve("table", np.array([0, target[:, 1].max()]), top, "-")
    margin = Curve("margin", times[[0, -1]], np.full(2, 1e3 * MARGIN), "--")
    panels = [
        Panel("From the front", "mm", seen(2, edge), outline=True),
        Panel("From above", "mm", seen(0), outline=True),
        Panel("The arm's distance from both", "mm", [Curve("least", times, distances), margin]),
    ]
    return figure(f"{arm.robot.name} in simulation, led into a table and a ball", panels)


def _placed(world: Obstacles, q: Array, tool: Array, axes: Array) -> tuple[Array, Array]:
    """A table under the tool, and a ball beside it. The rows of `axes` are as long as the arm."""
    size, heading = np.linalg.norm(axes[0]), np.arctan2(axes[0, 1], axes[0, 0])
    table = np.array(
        [*tool + [0.15, 0.25, 0] @ axes, *size * np.array([0.6, 1.2, 0.05]), 0, 0, heading]
    )
    while (lacking := _GAP * size - world.with_obstacles(boxes=table).distance(q)) > 1e-3:
        table[2] -= lacking
    ball = np.append(tool + _BALL @ axes, _RADIUS * size)
    while world.with_obstacles(spheres=ball).distance(q) < 2 * MARGIN:
        ball[:3] += 0.02 * axes[1]
    return table, ball
