"""Tracking error in simulation, beside per-joint PID. It is the same on any machine."""

import numpy as np

from robodyn_ros.codegen import Array
from robodyn_ros.demos.steps import move
from robodyn_ros.description import BUNDLED
from robodyn_ros.motion import Spline, State
from robodyn_ros.rig import LocalRig, Values

from .page import report, table

_DURATION, _SETTLING = 1.5, 3.0  # s
_BANDWIDTH, _INTEGRAL = 45.0, 0.1  # the controller's defaults
_GEARED = {"armature": 0.1}
_FLAWED = {"mass_scale": 1.05, "friction.coulomb": 0.3, "friction.viscous": 0.5}
_UNKIND = {
    "mass_scale": 1.1,
    "friction.coulomb": 0.3,
    "noise.position": 2e-5,
    "noise.velocity": 2e-3,
    "delay": 0.002,
    "drop_rate": 0.01,
}


def _ends(name: str) -> tuple[Array, Array]:
    home = np.array(BUNDLED[name].home)
    return home, home + (1.0 if name == "panda" else -1.0)


def _ours(name: str, robot: Values, controller: Values, plant: Values) -> Array:
    rig = LocalRig({"urdf": name, **robot}, controller, plant)
    rig.advance(_SETTLING)
    _, positions, wanted = move(rig, *_ends(name), _DURATION)
    return np.abs(positions - wanted).max(axis=1)


def _pid(name: str, plant_values: Values) -> Array:
    """With the diagonal of our gains at the start, and time to take up the weight."""
    rig = LocalRig({"urdf": name, **_GEARED}, {"start_enabled": False}, plant_values)
    (start, goal), plant, w = _ends(name), rig.plant, _BANDWIDTH
    inertia, times = rig.arm.robot.mass_matrix(start).diagonal(), np.arange(-_SETTLING, 2.0, 1e-3)
    reference = Spline.move(State.at_rest(start), goal, 0.0, _DURATION).state(times)
    integral, errors = np.zeros_like(start), []
    for q_wanted, v_wanted in zip(reference.q, reference.v, strict=True):
        q, v, _ = plant.measure()
        error = q_wanted - q
        integral += _INTEGRAL * w**3 * error * plant.dt
        plant.command(plant.names, inertia * (w * w * error + 2 * w * (v_wanted - v) + integral))
        plant.step()
        errors.append(np.abs(error).max())
    return np.array(errors)[times > 0]


def main() -> None:
    adding, stated = {**_FLAWED, "robot_adds_gravity": True}, {**_FLAWED}
    del stated["mass_scale"]
    runs = {
        ("Exact model", "Ours"): lambda n: _ours(n, {}, {}, {}),
        ("", "Ours, `computed_torque`"): lambda n: _ours(n, {}, {"law": "computed_torque"}, {}),
        ("", "Gravity and feedback alone"): lambda n: _ours(n, {}, {"feedforward": False}, {}),
        ("Flawed", "Ours"): lambda n: _ours(n, _GEARED, {}, _FLAWED),
        ("", "Ours, with the friction stated"): lambda n: _ours(n, _GEARED, stated, _FLAWED),
        ("", "Per-joint PID"): lambda n: _pid(n, _FLAWED),
        ("", "Per-joint PID, on a robot that adds gravity"): lambda n: _pid(n, adding),
        ("Unkind", "Ours"): lambda n: _ours(n, _GEARED, {}, _UNKIND),
    }
    rows = []
    for labels, run in runs.items():
        errors = [1e3 * run(name) for name in ("panda", "ur5e")]
        rows.append([*labels, *(f"{x:.2g}" for error in errors for x in (error.max(), error[-1]))])
    head = ["Plant", "Controller", "Panda, worst", "0.5 s after", "UR5e, worst", "0.5 s after"]
    report("tracking", table(head, rows), write=True)


main()
