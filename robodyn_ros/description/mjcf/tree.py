"""Bodies, joints and sites, as links and joints."""

import math

from ...spatial import Matrix, Transform, Vector, rotation
from ..document import Element
from ..warnings import Doubt, Kind
from .actuators import Drive
from .compiling import mujoco
from .equalities import GROUND, Tie
from .transmissions import UNBOUNDED, Range, scaled
from .writing import Writer, pose

_KINDS = {
    "mjJNT_FREE": "floating",
    "mjJNT_BALL": "spherical",
    "mjJNT_SLIDE": "prismatic",
    "mjJNT_HINGE": "revolute",
}
_ENTRIES = "ixx", "ixy", "ixz", "iyy", "iyz", "izz"


def joint_kind(writer: Writer, joint: int) -> str:
    return _KINDS[mujoco.mjtJoint(writer.model.jnt_type[joint]).name]


def add_tree(writer: Writer, ties: list[Tie], drives: dict[int, Drive]) -> None:
    m = writer.model
    writer.add_link(writer.bodies[0])
    for body in range(1, m.nbody):
        _add_body(writer, body, ties, drives)
        _add_inertial(writer, body)
    for site in map(m.site, range(m.nsite)):
        name = site.name
        if name in writer.links:
            name = writer.link_name(f"{name}_site")
            writer.doubts.append(Doubt(Kind.RENAMED, "site", site.name, f"now {name!r}"))
        if name:
            writer.add_frame(name, writer.bodies[site.bodyid[0]], pose(site.pos, site.quat))


def _add_body(writer: Writer, body: int, ties: list[Tie], drives: dict[int, Drive]) -> None:
    """A URDF joint lies at its child's origin, and has one child to itself. So a body with several
    joints, or with one elsewhere, gets a massless link for each."""
    m, name = writer.model, writer.bodies[body]
    parent, X = writer.bodies[m.body_parentid[body]], pose(m.body_pos[body], m.body_quat[body])
    joints = range(m.body_jntadr[body], m.body_jntadr[body] + m.body_jntnum[body])
    for j in joints:
        kind, anchor = joint_kind(writer, j), pose(m.jnt_pos[j])
        own = j == joints[-1] and not m.jnt_pos[j].any()
        child = name if own else writer.link_name(f"{writer.joints[j]}_link")
        if kind == "floating":  # its coordinates are the body's pose in the world
            X = anchor = Transform()
        X = X @ anchor
        if kind in ("revolute", "prismatic"):  # the file shows the body at the joint's `ref`
            held = ties[j].offset if ties[j].leader == GROUND else 0.0
            motion = Vector(*(m.jnt_axis[j] * (held - m.qpos0[m.jnt_qposadr[j]])).tolist())
            turn = Transform(rotation.matrix_of(rotation.exp(motion)))
            X = X @ (turn if kind == "revolute" else Transform(translation=motion))
        if ties[j].leader == GROUND:
            writer.add_joint(writer.joints[j], "fixed", parent, child, X)
        else:
            _describe(
                writer, writer.add_joint(writer.joints[j], kind, parent, child, X), j, ties, drives
            )
        parent, X = child, anchor.inverse()
    if parent != name:
        writer.add_frame(name, parent, X)


def _describe(
    writer: Writer, joint: Element, j: int, ties: list[Tie], drives: dict[int, Drive]
) -> None:
    m, drive, dof = writer.model, drives.get(j, Drive()), writer.model.jnt_dofadr[j]
    damping = (m.dof_damping[dof] + drive.damping) * writer.enabled("PASSIVE", "DAMPER")
    friction = m.dof_frictionloss[dof] * writer.enabled("CONSTRAINT", "FRICTIONLOSS")
    writer.add(joint, "dynamics", damping=damping, friction=friction)
    if drive.armature:
        writer.add(writer.extension, "armature", joint=writer.joints[j], value=drive.armature)
    if joint.get("type") not in ("revolute", "prismatic"):
        return
    writer.add(joint, "axis", xyz=m.jnt_axis[j])
    lower, upper = _range(writer, j, ties)
    ends = {"lower": lower, "upper": upper} if upper < math.inf else {}
    if not ends and joint.get("type") == "revolute":
        joint.set("type", "continuous")
    # ROS insists on both bounds, and 0 stands for none.
    writer.add(
        joint, "limit", **ends, effort=drive.effort if drive.effort < math.inf else 0, velocity=0
    )
    if (tie := ties[j]).leader != j:
        leader = writer.joints[tie.leader]
        writer.add(joint, "mimic", joint=leader, multiplier=tie.multiplier, offset=tie.offset)


def _range(writer: Writer, joint: int, ties: list[Tie]) -> Range:
    """A leader stops where any of its mimics does."""
    m, spans = writer.model, [UNBOUNDED]
    for j, tie in enumerate(ties if writer.enabled("CONSTRAINT", "LIMIT") else ()):
        if m.jnt_limited[j] and joint in (j, tie.leader):
            _, multiplier, offset = Tie(j) if j == joint else tie
            spans.append(scaled(m.jnt_range[j] - offset, 1 / multiplier))
    lower, upper = max(span[0] for span in spans), min(span[1] for span in spans)
    if lower >= upper:
        raise writer.robot.error(
            f"the ranges of joint {writer.joints[joint]!r} and of those tied to it do not overlap"
        )
    return lower, upper


def _add_inertial(writer: Writer, body: int) -> None:
    m = writer.model
    if m.body_mass[body] or m.body_inertia[body].any():
        R, (x, y, z) = pose(m.body_ipos[body], m.body_iquat[body]).rotation, m.body_inertia[body]
        tensor = R @ Matrix.symmetric(x, 0.0, 0.0, y, 0.0, z) @ R.T
        inertial = writer.add(writer.links[writer.bodies[body]], "inertial")
        writer.add(inertial, "origin", xyz=m.body_ipos[body])
        writer.add(inertial, "mass", value=m.body_mass[body])
        writer.add(inertial, "inertia", **dict(zip(_ENTRIES, tensor.upper(), strict=True)))
