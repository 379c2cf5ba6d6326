"""The likely cause of a difference between a still arm's efforts and the model's gravity."""

from collections.abc import Iterator

import numpy as np

from ...codegen import Array
from ...parameters.arm import Arm

_AGREEMENT = 0.08  # of the gravity torque's length; friction alone leaves about this much
_EXPLAINED = 0.25  # of a difference that a cause may leave


def explain_efforts(arm: Arm, q: Array, measured: Array, gravity: Array) -> tuple[str, bool]:
    """Words, and whether they are a reason not to enable."""
    weight, difference = float(np.linalg.norm(gravity)), float(np.linalg.norm(measured - gravity))
    if weight < 1e-3 and difference < 0.5:
        return "Gravity loads no joint in this pose, so it cannot be compared.", False
    if difference <= _AGREEMENT * weight:
        return (
            f"The efforts agree with the model's gravity within {difference / weight:.0%}. That "
            "does not tell robot_adds_gravity: a torque sensor feels the weight either way."
        ), False
    if np.linalg.norm(measured) <= _AGREEMENT * weight:
        return (
            "The efforts are near zero: the driver leaves gravity out of them, or brakes carry the "
            "arm. The model cannot be checked."
        ), False
    causes = [
        (np.linalg.norm(measured - predicted) * doubt, words)
        for predicted, doubt, words in _causes(arm, q, measured, gravity)
    ]
    left, words = min(causes)
    if left > _EXPLAINED * difference:
        worst = arm.names[int(np.abs(measured - gravity).argmax())]
        words = (
            f"no single cause fits, and joint {worst!r} is farthest off. Check the masses, the "
            "parameter gravity, and whether the efforts are motor currents"
        )
    return f"the efforts differ from the model's gravity by {difference:.3g}: {words}", True


def _causes(
    arm: Arm, q: Array, measured: Array, gravity: Array
) -> Iterator[tuple[Array, float, str]]:
    """What each cause would give, and a factor against those that have more to fit with."""
    yield -gravity, 0.5, "their sign is reversed, or the arm hangs upside down"
    for k, name in enumerate(arm.names):
        flipped = gravity.copy()
        flipped[k] *= -1
        yield flipped, 1.0, f"the sign of joint {name!r} is likely reversed"
    scale = float(_fit(gravity[:, None], measured)[0])
    yield scale * gravity, 1.0, f"they are {scale:.2f} times the model's: check masses and units"
    if arm.tool:
        bare = arm.robot.gravity_torque(q)
        kilogram = (arm.robot.with_payload(arm.tool, 1.0).gravity_torque(q) - bare)[arm.v_indices]
        mass = float(_fit(kilogram[:, None], measured - gravity)[0])
        amount = f"{abs(mass):.2f} kg {'more' if mass > 0 else 'less'}"
        yield gravity + mass * kilogram, 1.0, f"the tool likely carries {amount}; set payload.mass"
    if len(arm.names) > 3:
        units = [arm.robot.with_gravity(g).gravity_torque(q)[arm.v_indices] for g in np.eye(3)]
        down = _fit(np.transpose(units), measured)
        words = f"they fit a gravity of {np.round(down, 1).tolist()}; is the base tilted?"
        # Three numbers fit much, so its strength must be right too.
        if abs(np.linalg.norm(down) - 9.81) < 0.5:
            yield down @ np.array(units), 3.0, words


def _fit(columns: Array, values: Array) -> Array:
    return np.asarray(np.linalg.lstsq(columns, values, rcond=None)[0], dtype=float)
