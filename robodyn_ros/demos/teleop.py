"""A simulated hand streams poses at 30 Hz: a circle, a dropout, and a reach that is too far."""

import numpy as np

from ..codegen import Array
from ..logs.plotting import Curve, Panel, figure
from .staging import Scene
from .steps import Starter, advance, level_axes, say

_RATE, _JITTER = 30, 0.003  # Hz and s
_LAP, _DROPOUT, _REACH, _REST = 2.5, (1.6, 1.85), 3.0, 1.0  # s


def run(start: Starter, scene: Scene) -> bytes:
    """Returns a PNG."""
    rig = start({}, {})
    advance(rig, 0.1)
    home = rig.tool_poses(scene.start)
    size = float(np.linalg.norm(home[:3, 3]))
    sampled = np.arange(round(_RATE * (_LAP + _REACH)) + 1) / _RATE
    sampled = sampled[(sampled < _DROPOUT[0]) | (sampled > _DROPOUT[1])]
    arrivals = np.round(sampled + np.random.default_rng(0).normal(0, _JITTER, len(sampled)), 3)
    arrivals = np.maximum(arrivals, 0.0)
    wanted, axes = _hand(sampled, home, size), level_axes(home)
    say(f"Streaming poses at {_RATE} Hz: a circle with a dropout, then out of reach and back.")
    pose, stretches = home.copy(), []
    for place, wait in zip(wanted, np.diff(arrivals, append=arrivals[-1] + _REST), strict=True):
        pose[:3, 3] = place
        rig.servo_pose(pose)
        stretches.append(rig.advance(wait).positions)
    q = np.vstack([*stretches, advance(rig, 0.01).positions])
    times, places = arrivals[0] + 1e-3 * np.arange(1, len(q) + 1), rig.tool_poses(q)[:, :3, 3]

    steady, lags = (times > 0.6) & (times < _DROPOUT[0]), 1e-3 * np.arange(200)
    misses = [
        np.linalg.norm(places[steady] - _hand(times[steady] - lag, home, size), axis=1).max()
        for lag in lags
    ]
    say(f"    on the circle it lags by {np.argmin(misses)} ms, within {1e3 * min(misses):.2g} mm")
    say(f"    it ends {1e3 * np.linalg.norm(places[-1] - wanted[-1]):.2g} mm from the last target")

    target, tool = (1e3 * (x - home[:3, 3]) @ axes.T for x in (wanted, places))
    sent, seen = sampled.searchsorted(_LAP, "right"), times.searchsorted(_LAP + 0.05)

    def outward(few: slice, many: slice) -> list[Curve]:
        dots = Curve("target", arrivals[few], target[few, 0], ".")
        return [dots, Curve("tool", times[many], tool[many, 0])]

    lines = [
        Curve("target", target[:sent, 0], target[:sent, 1], "."),
        Curve("tool", tool[:seen, 0], tool[:seen, 1], "-"),
    ]
    speeds = np.abs(np.diff(q, axis=0)).max(axis=1) / 1e-3
    panels = [
        Panel("The circle from above", "mm", lines, outline=True),
        Panel("Outward on the circle, with the dropout", "mm", outward(np.s_[:sent], np.s_[:seen])),
        Panel(
            "Outward beyond the arm's reach, and back", "mm", outward(np.s_[sent:], np.s_[seen:])
        ),
        Panel("The fastest joint", "rad/s", [Curve("speed", times[1:], speeds)]),
    ]
    return figure(f"{rig.arm.robot.name} in simulation, following poses at {_RATE} Hz", panels)


def _hand(times: Array, home: Array, size: float) -> Array:
    angle = 2 * np.pi * np.clip(times / _LAP, 0, 1)
    far = np.sin(np.pi * np.clip((times - _LAP) / _REACH, 0, 1)) ** 2
    level = size * np.c_[0.11 * (np.cos(angle) - 1) + far, 0.11 * np.sin(angle)]
    places: Array = home[:3, 3] + level @ level_axes(home)
    return places
