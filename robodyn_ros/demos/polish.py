"""Polish a surface that is not where it is expected: a raster, at a regulated force."""

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..logs.plotting import Curve, Panel, figure
from .staging import Scene
from .steps import Starter, advance, say

FORCE, SPEED = 15.0, 0.05  # N, m/s
_GAP, _TILT = 0.003, np.radians(3.0)
_STROKE, _PITCH, _STROKES = 0.08, 0.02, 3  # m, m, and their count
_RAMP = 0.2  # s
_LENGTH = _STROKES * _STROKE + (_STROKES - 1) * np.pi * _PITCH / 2
DURATION = round(_LENGTH / SPEED + _RAMP, 2)
_APPROACH = 1.5  # s
_DOWN = np.array([0.0, 0.0, -1.0])


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    rig = start({"mode": "hybrid", "wrench_timeout": 60.0}, {"noise.force": 0.2})
    origin = rig.tool_poses(scene.start)
    advance(rig, 0.2)
    if len(rig.joint_names) < 6:
        raise ArgumentError("polishing needs six joints or more, to hold the tool's angle")
    rig.alter({"contact.planes": surface_under(origin).tolist()})
    say(f"Approaching a surface that lies {1e3 * _GAP:g} mm too low, and is tilted by 3 degrees.")
    rig.apply([*FORCE * _DOWN, 0, 0, 0])
    approach = advance(rig, _APPROACH)
    say(f"Polishing at {FORCE:g} N and {1e3 * SPEED:g} mm/s.")
    rig.reach(*raster_from(origin))
    work = advance(rig, DURATION)

    poses = rig.tool_poses(np.vstack([approach.positions, work.positions]))
    felt = np.vstack([approach.wrenches, work.wrenches])[:, :3, None]
    force, first = (poses[:, :3, :3] @ felt)[..., 0] @ -_DOWN, len(approach.times)
    path, wanted = (poses[first:, :2, 3] - origin[:2, 3]), raster(work.times)
    error = 1e3 * np.linalg.norm(path - wanted, axis=1)
    miss = np.sqrt(np.mean((force[first:] - FORCE) ** 2))
    say(f"    the force is within {miss:.2f} N RMS, with the sensor's noise of 0.2 N")
    say(f"    its peak is {force.max():.1f} N, and the path is within {error.max():.2f} mm")
    times, height = np.append(approach.times - _APPROACH, work.times), poses[:, 2, 3] - origin[2, 3]
    forces = [Curve("measured", times, force), Curve("target", times, FORCE + 0 * times)]
    lines = [Curve("wanted", *(1e3 * wanted.T)), Curve("polished", *(1e3 * path.T))]
    panels = [
        Panel("The force on the surface", "N", forces),
        Panel("The raster, from above", "mm", lines, outline=True),
        Panel("The tool's height over its path", "mm", [Curve("tool", times, 1e3 * height)]),
        Panel("Its error along the surface", "mm", [Curve("tool to path", work.times, error)]),
    ]
    return figure(f"{rig.arm.robot.name} in simulation, on 20 kN/m with friction 0.3", panels)


def surface_under(pose: Array) -> Array:
    """As the parameter contact.planes."""
    lean = np.sin(_TILT) / np.sqrt(2)
    return np.append(pose[:3, 3] + _GAP * _DOWN, [lean, lean, np.cos(_TILT)])


def raster_from(pose: Array) -> tuple[Array, Array]:
    """Poses and their times."""
    times = np.linspace(0.0, DURATION, round(100 * DURATION) + 1)[1:]
    poses = np.tile(pose, (len(times), 1, 1))
    poses[:, :2, 3] += raster(times)
    return poses, times


def raster(times: Array) -> Array:
    """x and y of strokes that half circles join, at a steady speed between two ramps."""

    def ramped(t: Array) -> Array:
        rising = np.clip(t, 0.0, _RAMP)
        covered: Array = rising / 2 - _RAMP / (2 * np.pi) * np.sin(np.pi * rising / _RAMP)
        return covered + np.maximum(t - _RAMP, 0.0)

    radius, travelled = _PITCH / 2, SPEED * (ramped(times) - ramped(times - DURATION + _RAMP))
    stroke, along = np.divmod(travelled, _STROKE + np.pi * radius)
    angle = np.maximum(along - _STROKE, 0.0) / radius
    x = np.minimum(along, _STROKE) + radius * np.sin(angle)
    y = _PITCH * stroke + radius * (1 - np.cos(angle))
    return np.transpose([np.where(stroke % 2, _STROKE - x, x), y])
