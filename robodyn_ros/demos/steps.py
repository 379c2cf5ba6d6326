"""What every demo does between its goals."""

from collections.abc import Callable

import numpy as np

from ..codegen import Array
from ..errors import RobodynError
from ..motion import Spline, State
from ..rig import Rig, Trace, Values
from .staging import Scene

Starter = Callable[[Values, Values], Rig]  # from more parameters of the two nodes

_HEAVIEST = 2.0  # kg
_SETTLING = 0.5  # s


def say(words: str) -> None:
    print(words, flush=True)


def advance(rig: Rig, seconds: float) -> Trace:
    """Its times start at the call. A fault ends the demo."""
    trace = rig.advance(seconds)
    if fault := rig.fault:
        raise RobodynError(f"the controller has a fault: {fault}")
    return trace._replace(times=trace.times - (trace.times[-1] - round(seconds, 3)))


def move(rig: Rig, start: Array, goal: Array, duration: float) -> tuple[Array, Array, Array]:
    """Send a quintic and let the arm settle. Returns the times, the positions and the quintic."""
    rig.move(goal, duration)
    times, positions, *_ = advance(rig, duration + _SETTLING)
    return times, positions, Spline.move(State.at_rest(start), goal, 0.0, duration).state(times).q


def level_axes(pose: Array) -> Array:
    """Two horizontal axes, of which the first points from the base to `pose`."""
    heading = np.arctan2(pose[1, 3], pose[0, 3])
    return np.array([[np.cos(heading), np.sin(heading), 0], [-np.sin(heading), np.cos(heading), 0]])


def tool_levers(scene: Scene, q: Array) -> Array:
    """Each driven joint's torque for a newton on the tool, with a row for each of x, y and z."""
    arm = scene.arm
    return arm.robot.frame(arm.require_tool("a demo")).jacobian(arm.whole(q))[:3, arm.v_indices]


def bearable_force(scene: Scene, q: Array, direction: Array, most: float) -> float:
    """On the tool: `most`, or less for a weak or light arm."""
    arm, whole, at = scene.arm, scene.arm.whole(q), scene.arm.v_indices
    lever = direction @ tool_levers(scene, q)
    spare = scene.effort - np.abs(arm.robot.gravity_torque(whole)[at])
    acceleration = np.linalg.solve(arm.robot.mass_matrix(whole)[np.ix_(at, at)], lever)
    per_newton = max((np.abs(lever) / (0.3 * spare)).max(), np.abs(acceleration).max() / 100)
    return most if per_newton * most < 1 else float(f"{1 / per_newton:.1g}")


def freest_axes(scene: Scene, q: Array) -> list[int]:
    """Of x, y and z, first the one along which the tool moves most easily."""
    return [*map(int, np.argsort(-np.linalg.norm(tool_levers(scene, q), axis=1)))]


def bearable_mass(scene: Scene) -> float:
    """Light enough for the effort limits, and for an arm that does not know of it."""
    arm, at = scene.arm, scene.arm.v_indices
    q: Array = arm.whole(np.linspace(scene.start, scene.goal, 10))
    own = arm.robot.gravity_torque(q)[:, at]
    kilogram = (
        arm.robot.with_payload(arm.require_tool("a demo"), 1.0).gravity_torque(q)[:, at] - own
    )
    sag = np.linalg.solve(arm.robot.mass_matrix(q)[:, at][:, :, at], kilogram[..., None])
    strain = np.abs(kilogram) / (0.3 * (scene.effort - np.abs(own)))
    return float(f"{1 / max(strain.max(), np.abs(sag).max() / 100, 1 / _HEAVIEST):.1g}")
