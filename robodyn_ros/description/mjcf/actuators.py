"""What drives each coordinate: the effort limit, armature and damping of its group of joints."""

import math
from dataclasses import dataclass

from .equalities import GROUND, Tie
from .transmissions import UNBOUNDED, Range, actuators, clipped, scaled
from .writing import Writer


@dataclass
class Drive:
    armature: float = 0.0  # with that of the joint's mimics
    damping: float = 0.0  # of the actuators alone
    effort: float = math.inf
    actuated: bool = False


def joint_drives(writer: Writer, ties: list[Tie]) -> dict[int, Drive]:
    """For each joint that leads its group."""
    m = writer.model
    drives = {j: Drive() for j, tie in enumerate(ties) if tie.leader == j}
    for j, tie in enumerate(ties):
        if tie.leader != GROUND:
            drives[tie.leader].armature += m.dof_armature[m.jnt_dofadr[j]] * tie.multiplier**2

    efforts: dict[int, Range] = {}
    for actuator in actuators(m):
        gears = {j: gear for j, gear in actuator.gears.items() if ties[j].leader != GROUND}
        pulls = {(ties[j].leader, gear * ties[j].multiplier > 0) for j, gear in gears.items()}
        if len(pulls) != 1:
            detail = "it does not drive one hinge or slide, so its limits count for no joint"
            writer.omit("actuator", actuator.name, detail)
            continue
        drive = drives[pulls.pop()[0]]
        square = sum(gear * ties[j].multiplier for j, gear in gears.items()) ** 2
        drive.armature += actuator.armature * square
        drive.damping += actuator.damping * square
        drive.actuated = True
        for j, gear in gears.items():
            efforts[j] = _sum(efforts.get(j, (0.0, 0.0)), scaled(actuator.force, gear))

    totals: dict[int, Range] = {}
    for j, span in (efforts | {j: UNBOUNDED for j, x in drives.items() if not x.actuated}).items():
        own = clipped(span, m.jnt_actfrcrange[j]) if m.jnt_actfrclimited[j] else span
        leader, multiplier, _ = ties[j]
        totals[leader] = _sum(totals.get(leader, (0.0, 0.0)), scaled(own, multiplier))
    for j, (low, high) in totals.items():
        drives[j].effort = min(-low, high) if low < 0 < high else math.inf
        if not math.isclose(-low, high):
            kept = f"the limit is {drives[j].effort:g}" if low < 0 < high else "it gets no limit"
            writer.omit("joint", writer.joints[j], f"efforts from {low:g} to {high:g}; {kept}")
    return drives


def _sum(a: Range, b: Range) -> Range:
    return a[0] + b[0], a[1] + b[1]
