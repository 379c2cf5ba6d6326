"""Goals and closed forms that the tests of the controller share."""

import numpy as np

from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.description import BUNDLED
from robodyn_ros.motion import Waypoints
from robodyn_ros.rig import LocalRig

PANDA = {"urdf": "panda"}
HOME = np.array(BUNDLED["panda"].home)
SWEEP = np.array([1.0, 1.0, -1.0, 1.0, 1.0, 1.0, 1.0])  # stays inside the limits of both arms
TOOLS = {"panda": "panda_link8", "ur5e": "tool0"}


class LocalArm(LocalRig):
    """As the fixture's arm, and ten times as quick, for what needs no processes."""


def published(shared_robots, name):
    """Parameters for both nodes, the simulator's own, and the start."""
    home = BUNDLED[name].home
    robot = {"urdf": str(shared_robots / f"{name}.urdf"), "tool_frame": TOOLS[name]}
    return robot, {"initial_positions": list(home)}, np.array(home)


def move(rig, goal, duration, stamp=0):
    rest = np.zeros((1, len(goal)))
    points = Waypoints(np.array([float(duration)]), np.array([goal], dtype=float), rest, rest)
    return JointGoal(rig.arm.names, points, stamp)


def quintic(start, goal, duration, times):
    s = np.clip(np.asarray(times) / duration, 0, 1)[:, None]
    return start + (goal - start) * (10 * s**3 - 15 * s**4 + 6 * s**5)


def tracking_error(rig, start, goal, duration=1.5):
    rig.send(move(rig, goal, duration))
    trace = rig.advance(duration + 0.5)
    times = trace.times - trace.times[-1] + duration + 0.5
    return np.abs(trace.positions - quintic(start, goal, duration, times)).max()


def largest_step(*traces):
    """Of the effort, from one state to the next."""
    return np.abs(np.diff(np.vstack([trace.efforts for trace in traces]), axis=0)).max()
