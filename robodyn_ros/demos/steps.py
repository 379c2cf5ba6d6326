"""What every demo does between its goals."""

import numpy as np

from ..codegen import Array
from ..control.goals import JointGoal
from ..errors import RobodynError
from ..motion import Spline, State, Waypoints
from ..simulation.rig import Rig

_SETTLING = 0.5  # s


def say(words: str) -> None:
    print(words, flush=True)


def advance(rig: Rig, seconds: float) -> tuple[Array, Array]:
    """The times since the call, and the positions. A fault ends the demo."""
    trace = rig.advance(seconds)
    if fault := rig.fault:
        raise RobodynError(f"the controller has a fault: {fault}")
    return trace.times - (trace.times[-1] - round(seconds, 3)), trace.positions


def move(rig: Rig, start: Array, goal: Array, duration: float) -> tuple[Array, Array, Array]:
    """Send a quintic and let the arm settle. Returns the times, the positions and the quintic."""
    rest = np.zeros((1, len(goal)))
    rig.send(JointGoal(rig.arm.names, Waypoints(np.array([duration]), goal[None], rest, rest)))
    times, positions = advance(rig, duration + _SETTLING)
    return times, positions, Spline.move(State.at_rest(start), goal, 0.0, duration).state(times).q


def tool_poses(rig: Rig, positions: Array) -> Array:
    return rig.arm.robot.frame(rig.arm.require_tool("a demo")).pose(rig.arm.whole(positions))
