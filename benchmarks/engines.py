"""The same controller on each engine, over topics. Gazebo is found as the simulator finds it."""

import warnings

import numpy as np

from robodyn_ros.demos.steps import move
from robodyn_ros.description import BUNDLED
from robodyn_ros.parameters.simulator_settings import ENGINES
from robodyn_ros.rig import LocalRig, Values
from robodyn_ros.ros.tools.rig import RosRig
from robodyn_ros.ros.tools.sandbox import Sandbox

from .page import DOCS, report, table

_TOOLS = {"panda": "panda_link8", "ur5e": "tool0"}


def _tracking(robot: Values, plant: Values, home: np.ndarray) -> str:
    with Sandbox() as sandbox:
        _, positions, wanted = move(RosRig(sandbox, robot, {}, plant), home, home + 1.0, 1.5)
    return f"{1e3 * np.abs(positions - wanted).max():.2g}"


def _agreement(robot: Values, values: Values, home: np.ndarray) -> str:
    """Of the accelerations, relative to the largest, with the gripper locked."""
    rig = LocalRig(robot, {}, {**values, "integrator": "euler", "friction.viscous": 0})
    engine, ours, n = rig.plant.engine, rig.arm.robot, len(home)
    locked, random, errors = np.arange(ours.nv) >= n, np.random.default_rng(0), []
    for _ in range(100):
        q = rig.arm.whole(home + random.uniform(-0.7, 0.7, n)) + 0.02 * locked
        v, tau = random.normal(size=(2, ours.nv)) * ~locked
        engine.reset(q, v)
        engine.step(tau, locked, {})
        net = tau - ours.inverse_dynamics(q, v, 0 * v)
        a = np.linalg.solve(ours.mass_matrix(q)[:n, :n], net[:n])
        errors.append(np.abs((engine.v - v)[:n] / rig.plant.dt - a).max() / np.abs(a).max())
    return f"{max(errors):.0e}"


def main() -> None:
    warnings.simplefilter("ignore")
    rows = [[f"`{engine}`"] for engine in ENGINES]
    for name, tool in _TOOLS.items():
        robot = {"urdf": str(DOCS.parents[1] / f"shared/robots/{name}.urdf"), "tool_frame": tool}
        home = np.array(BUNDLED[name].home)
        for row, engine in zip(rows, ENGINES, strict=True):
            plant = {"engine": engine, "initial_positions": home}
            row += _tracking(robot, plant, home), _agreement(robot, plant, home)
    head = [
        "Engine",
        "Panda: tracking, mrad",
        "Accelerations",
        "UR5e: tracking, mrad",
        "Accelerations",
    ]
    report("engines", table(head, rows))


if __name__ == "__main__":
    main()
