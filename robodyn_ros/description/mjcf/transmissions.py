"""Each actuator, as a force within a range that acts on joints through constant gears."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .compiling import mujoco

Range: TypeAlias = tuple[float, float]
UNBOUNDED = -math.inf, math.inf


class Actuator(NamedTuple):
    name: str
    gears: dict[int, float]  # by joint; empty unless it drives hinges or slides at fixed ratios
    force: Range
    armature: float
    damping: float


def scaled(span: Range, factor: float) -> Range:
    low, high = sorted(float(x * factor) if factor else 0.0 for x in span)
    return low, high


def clipped(span: Range, bounds: Range) -> Range:
    low, high = np.clip(span, *bounds).tolist()
    return low, high


def optional(model: Any, field: str, k: int, default: Any = 0.0) -> Any:
    """An entry of an array that older versions of MuJoCo lack."""
    return getattr(model, field)[k] if hasattr(model, field) else default


def actuators(m: Any) -> Iterator[Actuator]:
    for k in range(len(m.actuator_trntype)):
        gear = float(m.actuator_gear[optional(m, "actuator_outadr", k, k), 0])
        gears, force = {j: ratio * gear for j, ratio in _ratios(m, k).items()}, _force(m, k)
        on_tendon, target = (
            m.actuator_trntype[k] == mujoco.mjtTrn.mjTRN_TENDON,
            m.actuator_trnid[k, 0],
        )
        if on_tendon and optional(m, "tendon_actfrclimited", target):
            force = clipped(force, m.tendon_actfrcrange[target])
        rotor, damping = (optional(m, f"actuator_{x}", k) for x in ("armature", "damping"))
        name = mujoco.mj_id2name(m, mujoco.mjtObj.mjOBJ_ACTUATOR, k) or f"#{k}"
        yield Actuator(name, {j: x for j, x in gears.items() if x}, force, rotor, damping)


def is_scalar(m: Any, joint: int) -> bool:
    return int(m.jnt_type[joint]) in map(
        int, (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE)
    )


def _ratios(m: Any, k: int) -> dict[int, float]:
    kind, target = mujoco.mjtTrn(m.actuator_trntype[k]).name, int(m.actuator_trnid[k, 0])
    if kind in ("mjTRN_JOINT", "mjTRN_JOINTINPARENT"):
        return {target: 1.0} if is_scalar(m, target) else {}
    if kind != "mjTRN_TENDON":
        return {}
    wraps = range(m.tendon_adr[target], m.tendon_adr[target] + m.tendon_num[target])
    fixed = (w for w in wraps if m.wrap_type[w] == mujoco.mjtWrap.mjWRAP_JOINT)
    return {int(m.wrap_objid[w]): float(m.wrap_prm[w]) for w in fixed}


def _force(m: Any, k: int) -> Range:
    """The range of a control bounds the force only where one is a multiple of the other."""
    control = optional(m, "actuator_ctrladr", k, k)
    is_motor = (
        m.actuator_gaintype[k] == mujoco.mjtGain.mjGAIN_FIXED
        and m.actuator_biastype[k] == mujoco.mjtBias.mjBIAS_NONE
        and mujoco.mjtDyn(m.actuator_dyntype[k]).name.startswith(("mjDYN_NONE", "mjDYN_FILTER"))
    )
    force: Range = UNBOUNDED
    if is_motor and m.actuator_ctrllimited[control]:
        force = scaled(m.actuator_ctrlrange[control], m.actuator_gainprm[k, 0])
    return clipped(force, m.actuator_forcerange[k]) if m.actuator_forcelimited[k] else force
