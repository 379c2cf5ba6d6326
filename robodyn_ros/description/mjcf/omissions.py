"""What acts in MuJoCo's dynamics, and has no place in our model."""

from collections.abc import Iterator

import numpy as np

from .compiling import mujoco
from .transmissions import optional
from .tree import joint_kind
from .writing import Writer

_OF_TENDONS = {
    "stiffness": "a spring",
    "stiffnesspoly": "a spring",
    "damping": "damping",
    "dampingpoly": "damping",
    "frictionloss": "friction",
    "armature": "armature",
    "limited": "a range",
}


def omissions(writer: Writer) -> Iterator[tuple[str, str, str]]:
    """The kind of element, its name, and what of it is left out."""
    m = writer.model

    def has(field: str, k: int) -> bool:
        return bool(np.any(optional(m, field, k)))

    def named(kind: str, k: int) -> tuple[str, str]:
        name = mujoco.mj_id2name(m, getattr(mujoco.mjtObj, f"mjOBJ_{kind.upper()}"), k)
        return kind, name or f"#{k}"

    for j, name in enumerate(writer.joints):
        kind, dof = joint_kind(writer, j), m.jnt_dofadr[j]
        if has("jnt_stiffness", j) or has("jnt_stiffnesspoly", j):
            yield "joint", name, "its stiffness"
        if has("dof_dampingpoly", dof):
            yield "joint", name, "the damping that is not linear"
        if kind == "spherical" and m.jnt_limited[j]:
            yield "joint", name, "the range of a ball joint"
        if kind == "floating" and (has("dof_armature", dof) or has("dof_frictionloss", dof)):
            yield "joint", name, "its armature and friction act in the body's axes, not the world's"
    for body, name in enumerate(writer.bodies):
        if m.body_gravcomp[body]:
            yield "body", name, "its gravcomp"
        if m.body_mocapid[body] >= 0:
            yield "body", name, "a mocap body stays where the file puts it"
    for k in range(m.ntendon):
        found = dict.fromkeys(words for x, words in _OF_TENDONS.items() if has(f"tendon_{x}", k))
        if found:
            yield *named("tendon", k), f"it has {' and '.join(found)}"
    for k in range(len(m.actuator_trntype)):
        if has("actuator_dampingpoly", k):
            yield *named("actuator", k), "the damping that is not linear"
    for k in range(m.nflex):
        yield *named("flex", k), "its points move freely"
    for k in range(m.nplugin):
        yield *named("plugin", k), "whatever it computes"
    for option in ("density", "viscosity"):
        if getattr(m.opt, option):
            yield "option", option, "the forces of a fluid"
