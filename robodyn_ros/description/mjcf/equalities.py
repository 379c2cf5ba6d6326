"""Equality constraints: between joints they become mimics, and between bodies closed loops."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...spatial import Transform
from ..closures import FORMAT_VERSION
from .compiling import mujoco
from .transmissions import actuators
from .writing import Writer, pose

GROUND = -1  # as a leader, it stays at zero


class Tie(NamedTuple):
    """position = multiplier * leader's + offset"""

    leader: int
    multiplier: float = 1.0
    offset: float = 0.0

    def of(self, leader: "Tie") -> "Tie":
        offset = self.multiplier * leader.offset + self.offset
        return Tie(leader.leader, self.multiplier * leader.multiplier, offset)


def active(writer: Writer) -> Iterator[tuple[int, str, str]]:
    """Each equality that holds from the start, with its name and its type."""
    m = writer.model
    for k in range(m.neq if writer.enabled("CONSTRAINT", "EQUALITY") else 0):
        if m.eq_active0[k]:
            kind = mujoco.mjtEq(m.eq_type[k]).name.removeprefix("mjEQ_").lower()
            yield k, m.eq(k).name or f"#{k}", kind


def _stated_ties(writer: Writer) -> Iterator[tuple[str, int, Tie]]:
    m = writer.model
    for k, name in ((k, name) for k, name, kind in active(writer) if kind == "joint"):
        follower, leader = int(m.eq_obj1id[k]), int(m.eq_obj2id[k])
        constant, slope, *curvature = m.eq_data[k, :5].tolist()
        offset = constant + m.qpos0[m.jnt_qposadr[follower]]  # both count from their `ref`
        if leader >= 0 and any(curvature):
            pair = f"{writer.joints[follower]!r} and {writer.joints[leader]!r}"
            writer.omit("equality", name, f"it is not linear, so {pair} move freely")
        elif leader < 0 or not slope:
            yield name, follower, Tie(GROUND, 0.0, offset)
        else:
            yield (
                name,
                follower,
                Tie(leader, slope, offset - slope * m.qpos0[m.jnt_qposadr[leader]]),
            )


def joint_ties(writer: Writer) -> list[Tie]:
    """For each joint, to the one that leads its group: one with an actuator, if there is any."""
    stated, joints = [*_stated_ties(writer)], range(writer.model.njnt)
    neighbours: dict[int, list[tuple[int, Tie]]] = {j: [] for j in (GROUND, *joints)}
    for _, follower, (leader, multiplier, offset) in stated:
        neighbours[leader].append((follower, Tie(leader, multiplier, offset)))
        if leader != GROUND:
            neighbours[follower].append(
                (leader, Tie(follower, 1 / multiplier, -offset / multiplier))
            )

    driven = {j for actuator in actuators(writer.model) for j in actuator.gears}
    followers = {follower for _, follower, _ in stated}
    ties: dict[int, Tie] = {}
    for head in GROUND, *sorted(joints, key=lambda j: (j not in driven, j in followers)):
        reached = [(head, Tie(head, float(head != GROUND)))]
        for joint, tie in reached:
            if joint not in ties:
                ties[joint] = tie
                reached += [(other, step.of(tie)) for other, step in neighbours[joint]]

    for name, follower, tie in stated:
        pairs = zip(ties[follower], tie.of(ties[tie.leader]), strict=True)
        if not all(math.isclose(a, b, abs_tol=1e-12) for a, b in pairs):
            writer.omit("equality", name, "it conflicts with the other equalities of its joints")
    return [ties[j] for j in joints]


def _ends(writer: Writer, k: int, kind: str) -> list[tuple[int, Transform]]:
    """The two frames that coincide, each in its body."""
    m, data = writer.model, writer.model.eq_data[k]
    first, second = int(m.eq_obj1id[k]), int(m.eq_obj2id[k])
    if m.eq_objtype[k] == mujoco.mjtObj.mjOBJ_SITE:
        return [(m.site_bodyid[s], pose(m.site_pos[s], m.site_quat[s])) for s in (first, second)]
    if kind == "connect":
        return [(first, pose(data[:3])), (second, pose(data[3:6]))]
    return [(first, pose(data[3:6], data[6:10])), (second, pose(data[:3]))]


def add_closures(writer: Writer, actuated: list[str]) -> None:
    m, closures = writer.model, writer.add(None, "closures", version=FORMAT_VERSION)
    for k, name, kind in active(writer):
        if kind not in ("connect", "weld"):
            if kind != "joint":
                writer.omit("equality", name, f"it is of the type {kind}")
            continue
        ends = _ends(writer, k, kind)
        if any(m.body_mocapid[m.body_rootid[body]] >= 0 for body, _ in ends):
            writer.omit("equality", name, "it ties the robot to a mocap body")
        elif m.body_weldid[ends[0][0]] != m.body_weldid[ends[1][0]]:
            label = m.eq(k).name or f"{kind}_{k}"
            first, second = (
                writer.add_frame(writer.link_name(f"{label}_{side}"), writer.bodies[body], X)
                for side, (body, X) in zip(("first", "second"), ends, strict=True)
            )
            rigid = kind == "weld" and m.eq_data[k, 10] != 0  # its torquescale
            kept = "weld" if rigid else "point"
            writer.add(closures, "closure", name=label, type=kept, first=first, second=second)
    if len(closures):
        writer.robot.append(closures)
        for joint in actuated:
            writer.add(closures, "actuated", joint=joint)
