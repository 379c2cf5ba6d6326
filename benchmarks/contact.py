"""Work in contact, in simulation with default settings. It is the same on any machine."""

import numpy as np

from robodyn_ros.control.planning.goals import WrenchGoal
from robodyn_ros.demos import polish
from robodyn_ros.demos.steps import move
from robodyn_ros.rig import LocalRig, Values

from .page import report, table

_ARMS = "panda", "ur5e"


def _ready(name: str, controller: Values, plant: Values) -> tuple[LocalRig, np.ndarray]:
    rig = LocalRig({"urdf": name}, {"wrench_timeout": 60, **controller}, plant)
    rig.advance(0.2)
    return rig, np.array(rig.status.rest)


def _polishing(name: str, plant: Values) -> list[str]:
    rig, home = _ready(name, {"mode": "hybrid"}, {"noise.force": 0.2, **plant})
    plane, forces, path = polish.surface_under(start := rig.tool_poses(home)), [], []
    rig.alter({"contact.planes": plane})
    rig.send(WrenchGoal(np.array([0, 0, -polish.FORCE, 0, 0, 0])))
    for step in range(round(1e3 * (1.5 + polish.DURATION))):
        if step == 1500:
            rig.reach(*polish.raster_from(start))
        path.append(rig.advance(0.001).positions[0])
        forces.append(rig.plant.engine.contact_forces()[rig.arm.tool] @ plane[3:])
    assert rig.fault is None
    drawn = rig.tool_poses(np.array(path[1500:]))[:, :2, 3] - start[:2, 3]
    error = np.linalg.norm(drawn - polish.raster(1e-3 * np.arange(1, len(drawn) + 1)), axis=1)
    miss = np.array(forces[1500:]) - polish.FORCE
    return [f"{np.sqrt(np.mean(miss**2)):.2f}", f"{max(forces):.1f}", f"{1e3 * error.max():.2f}"]


def _deflection(name: str) -> str:
    rig, home = _ready(name, {"mode": "impedance"}, {})
    rig.push(force := np.array([6.0, -8.0, 5.0]), 10.0)
    moved = rig.tool_poses(rig.advance(4.0).positions[-1]) - rig.tool_poses(home)
    return f"{100 * np.abs(moved[:3, 3] * 500 / force - 1).max():.1g}%"


def _null_space() -> str:
    rig, home = _ready("panda", {"mode": "impedance"}, {})
    rig.retune({"impedance.posture": home + np.array([1, 0, -1, 0, 0, 0, 0])})
    q = rig.advance(3.0).positions
    moved = np.linalg.norm((rig.tool_poses(q) - rig.tool_poses(home))[:, :3, 3], axis=1)
    return f"{1e3 * moved.max():.2g} mm while its first joint turns by {np.ptp(q[:, 0]):.1f} rad"


def _detection(name: str) -> str:
    times, plant = [], {"mass_scale": 1.05, "delay": 0.002}
    for direction in *np.eye(3), *-np.eye(3):
        rig, home = _ready(name, {"collision.reaction": "stop"}, plant)
        move(rig, home, home + 1.0, 1.0)  # which raises at a false alarm
        move(rig, home + 1.0, home, 1.0)
        rig.push(20 * direction, 1.0)
        times.append(next(k for k in range(1, 1000) if rig.advance(0.001) and rig.fault))
    return f"{max(times)} ms"


def main() -> None:
    cases = {
        "20 kN/m": {},
        "20 kN/m, without a sensor": {"sensor.present": False},
        "2 kN/m": {"contact.stiffness": 2e3},
        "100 kN/m": {"contact.stiffness": 1e5},
        "100 kN/m, with 2 ms of delay": {"contact.stiffness": 1e5, "delay": 0.002},
        "MuJoCo's contact": {"engine": "mujoco"},
    }
    rows = [
        [label, *(x for n in _ARMS for x in _polishing(n, plant))] for label, plant in cases.items()
    ]
    head = ["Surface", "Panda: N RMS", "Peak, N", "Path, mm", "UR5e: N RMS", "Peak, N", "Path, mm"]
    notes = [
        "A steady push deflects the Panda's tool by F / K within {}, "
        "and the UR5e's within {}.".format(*map(_deflection, _ARMS)),
        f"Motion in the Panda's null space moves its tool by {_null_space()}.",
        "A push of 20 N along any axis is detected within {} and {}. That is with 5% of error in "
        "mass, and moves of 1 rad in 1 s raise no alarm.".format(*map(_detection, _ARMS)),
    ]
    report("contact", table(head, rows) + "\n\n" + "\n".join(f"- {note}" for note in notes))


if __name__ == "__main__":
    main()
