"""Tracking, stiction and tuning on the four simulated arms with gears."""

import numpy as np

from robodyn_ros.errors import RobodynError
from robodyn_ros.files import write_new
from robodyn_ros.rig import LocalRig, Values
from robodyn_ros.tuning.experiment import measure
from robodyn_ros.tuning.report import picture
from robodyn_ros.tuning.result import analyse

from .geared_arms import GearedArm, LocalStand, bundled, circle_errors, move_error, published
from .page import DOCS, report, table

_SOFT = {"mode": "impedance", "impedance.stiffness": 300.0}


def _settled(arm: GearedArm, controller: Values) -> LocalRig:
    rig = arm.rig(controller)
    rig.advance(1.0)
    return rig


def _move(arm: GearedArm, controller: Values) -> str:
    rig = _settled(arm, controller)
    error = np.nan if rig.fault else move_error(rig, arm)
    return "A fault" if rig.fault else f"{1e3 * error:.1f}"


def _circle(arm: GearedArm, more: Values) -> str:
    errors = circle_errors(_settled(arm, {**arm.told, **_SOFT, **more}))
    return f"{1e3 * np.linalg.norm(errors, axis=1).max():.1f}"


def _tuned(arm: GearedArm, pictured: bool) -> list[str]:
    stand = LocalStand(_settled(arm, {"elastic_joints": True}))
    try:
        measured = measure(stand, lambda _: None)
        result = analyse(stand.arm, stand.settings, measured)
    except RobodynError:
        return ["Refused", "", "", "", ""]
    if pictured:
        write_new(DOCS / "tuning.png", picture(result, "panda"), overwrite=True)
    return [
        f"{stand.rig.plant.time - 1.0:.0f}",
        f"{measured.travel.max():.3f}",
        f"{np.abs(result.armature / np.array(arm.plant['armature']) - 1).max():.0%}",
        f"{1e3 * abs(result.delay - arm.delay):.2f}",
        _move(arm, result.parameters()),
    ]


def main() -> None:
    folder = DOCS.parents[1] / "shared/robots"
    arms = {"Panda": bundled("panda"), "UR5e": bundled("ur5e")}
    arms |= {"iiwa14": published("iiwa14", folder), "WidowX AI": published("trossen_wxai", folder)}
    told, tuned = [], []
    for name, arm in arms.items():
        moves = (_move(arm, {**arm.told, "elastic_joints": x}) for x in (True, False))
        sensed = arm.plant.get("gears.torque_sensor")
        observed = _circle(arm, {"observer.torque": "sensor"}) if sensed else ""
        told.append([name, *moves, _circle(arm, {}), observed])
        for encoder in "motor", "link":
            variant = arm._replace(plant={**arm.plant, "gears.encoder": encoder})
            tuned.append([name, encoder, *_tuned(variant, (name, encoder) == ("Panda", "motor"))])
    head = ["Move, mrad", "Without `elastic_joints`", "Circle, mm", "With torque sensors"]
    report("geared", table(["Arm", *head], told))
    head = ["Motion, s", "Travel, rad", "Worst error of armature", "Of delay, ms", "Move, mrad"]
    report("tuned", table(["Arm", "Encoder", *head], tuned))


if __name__ == "__main__":
    main()
