"""Simulated arms with geared joints, and the two motions by which they are judged."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from robodyn_ros.codegen import Array
from robodyn_ros.control.planning.goals import JointGoal
from robodyn_ros.control.settings import ControllerSettings
from robodyn_ros.description import BUNDLED
from robodyn_ros.errors import RobodynError
from robodyn_ros.motion import Spline, State, Waypoints
from robodyn_ros.parameters.declarations import parse
from robodyn_ros.parameters.files import values_for
from robodyn_ros.rig import LocalRig, Values
from robodyn_ros.tuning.experiment import measure
from robodyn_ros.tuning.result import Result, analyse
from robodyn_ros.tuning.stand import Steps, require_inside

CONFIGS = Path(__file__).parents[1] / "config"
_TOLD = "armature", "friction.coulomb", "friction.viscous"
_POOR = {"friction.breakaway": 1.3, "torque_lag": 5e-4, "delay": 2e-3}


class GearedArm(NamedTuple):
    robot: Values
    plant: Values
    signs: tuple[int, ...]  # of its move

    @property
    def delay(self) -> float:
        """With the lag, and the half period by which a difference of positions is late."""
        plant: dict = dict(self.plant)
        return plant["delay"] + plant.get("torque_lag", 0) + 5e-4 * ("encoder_step" in plant)

    @property
    def told(self) -> Values:
        known = {name: self.plant[name] for name in _TOLD}
        return {**known, "delay": self.delay, "elastic_joints": True}

    def rig(self, controller: Values, plant: Values | None = None) -> LocalRig:
        return LocalRig(self.robot, controller, {**self.plant, **(plant or {})})


def bundled(name: str) -> GearedArm:
    plant = values_for("/robodyn_simulator", CONFIGS / f"geared_{name}.yaml")
    signs = (1,) * 7 if name == "panda" else (-1,) * 6
    return GearedArm({"urdf": name}, {**plant, "initial_positions": BUNDLED[name].home}, signs)


def published(name: str, folder: Path) -> GearedArm:
    """The iiwa's rotors are its file's, and the WidowX AI's are MuJoCo Menagerie's, as is its dry
    friction. The rest are estimates."""
    if name == "iiwa14":
        tool, signs = "iiwa_link_ee", (1, -1, 1, 1, 1, -1, 1)
        plant = {
            "initial_positions": [0.0, 0.5, 0.0, -1.4, 0.0, 1.0, 0.0],
            "armature": [3.38, 3.38, 3.38, 3.38, 1.32, 1.16, 1.16],
            "friction.coulomb": [8.0, 8.0, 5.0, 5.0, 3.0, 1.5, 1.5],
            "friction.viscous": [10.0, 10.0, 6.0, 6.0, 3.0, 2.0, 2.0],
            "gears.stiffness": [4e4, 4e4, 2.5e4, 2.5e4, 1.5e4, 7e3, 7e3],
            "gears.backlash": 2e-4,
            "gears.torque_sensor": True,
            "encoder_step": 2e-6,
        }
    else:
        tool, signs = "ee_gripper_link", (1, 1, 1, -1, 1, 1)
        plant = {
            "initial_positions": [0.0, 0.8, 0.8, 0.3, -0.3, 0.0],
            "armature": [0.032, 0.032, 0.032, 0.0018, 0.0018, 0.0018],
            "friction.coulomb": 0.1,
            "friction.viscous": [0.1, 0.1, 0.1, 0.01, 0.01, 0.01],
            "gears.stiffness": [3000.0, 3000.0, 3000.0, 600.0, 600.0, 600.0],
            "gears.backlash": 3e-3,
            "encoder_step": 1e-5,
        }
    robot = {"urdf": str(folder / f"{name}.urdf"), "tool_frame": tool}
    return GearedArm(robot, plant | _POOR, signs)


def links(rig: LocalRig, seconds: float) -> tuple[Array, Array]:
    """Their positions, and the commands, for each step."""
    rows = []
    for _ in range(round(seconds / rig.plant.dt)):
        rig.advance(rig.plant.dt)
        rows.append((rig.plant.engine.q[rig.arm.q_indices], np.asarray(rig.command)[2]))
    positions, commands = np.array(rows).swapaxes(0, 1)
    return positions, commands


def unrest(rig: LocalRig) -> tuple[float, float]:
    """Over two seconds: how far an encoder moves, and a torque as a share of its limit."""
    positions, commands = [], []
    for _ in range(2000):
        positions.append(rig.advance(rig.plant.dt).positions[0])
        commands.append(np.asarray(rig.command)[2])
    limits = rig.arm.robot.effort_limit[rig.arm.v_indices]
    return float(np.ptp(positions, axis=0).max()), float((np.ptp(commands, axis=0) / limits).max())


def move_error(rig: LocalRig, arm: GearedArm) -> float:
    """The worst of any link, while each joint goes 1 rad in 2 s and for a second after."""
    start = rig.status.rest.copy()
    rig.move(start + arm.signs, 2.0)
    positions, _ = links(rig, 3.0)
    times = rig.plant.dt * np.arange(1, len(positions) + 1)
    wanted = Spline.move(State.at_rest(start), start + arm.signs, 0.0, 2.0).state(times).q
    return float(np.abs(positions - wanted).max())


def circle_errors(rig: LocalRig, seconds: float = 10.0, radius: float = 0.05) -> Array:
    """Of the tool at the end of the links, in each step of one level circle."""
    arm, q = rig.arm, np.array(rig.status.posture)
    q[arm.q_indices], tool = rig.status.rest, arm.robot.frame(str(arm.tool))
    times = rig.plant.dt * np.arange(1, round(seconds / rig.plant.dt) + 1)
    angle = (
        Spline.move(State.at_rest(np.zeros(1)), np.full(1, 2 * np.pi), 0, seconds).state(times).q
    )
    poses = np.tile(tool.pose(q), (len(times), 1, 1))
    poses[:, :2, 3] += radius * np.hstack([np.cos(angle) - 1.0, np.sin(angle)])
    path = [q := tool.ik(pose, seed=q).q for pose in poses[49::50]]
    rig.follow(times[49::50], np.array(path)[:, arm.q_indices])
    positions, _ = links(rig, seconds)
    errors: Array = tool.pose(arm.whole(positions))[:, :3, 3] - poses[:, :3, 3]
    return errors


def tuned(rig: LocalRig) -> Result:
    stand = LocalStand(rig)
    return analyse(stand.arm, stand.settings, measure(stand, lambda _: None))


class LocalStand:
    """What `robodyn tune` drives, in this process."""

    def __init__(self, rig: LocalRig) -> None:
        self.rig, self.arm = rig, rig.arm
        self.settings = parse(ControllerSettings, rig._controller)

    def retune(self, values: Values) -> None:
        self.rig.retune(values)

    def watch(self, seconds: float) -> Steps:
        rig, record, rows = self.rig, self.rig.host.record, []
        for _ in range(round(seconds / rig.plant.dt)):
            if len(rig.advance(rig.plant.dt).times):
                stream, sent = record["stream"], record["outputs"]
                columns = stream["q"], stream["v"], sent["effort"], sent["position"]
                rows.append(
                    (rig.plant.time, np.array([*columns, sent["velocity"], sent["feedforward"]]))
                )
        if rig.fault:
            raise RobodynError(rig.fault)
        times, values = zip(*rows, strict=True)
        return Steps(np.array(times), *np.swapaxes(values, 0, 1))

    def play(self, motion: Waypoints, lowest: Array, highest: Array) -> Steps:
        self.rig.send(JointGoal(self.arm.names, motion))
        steps = self.watch(motion.times[-1] + 0.05)
        require_inside(self.arm, steps, lowest, highest)
        return steps

    def stop(self) -> None:
        self.rig.goal_manager.stop()
