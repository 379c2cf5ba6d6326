"""Joints that are not coordinates: mimics, and joints locked at a position."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..errors import ArgumentError, unknown_name
from ..model import JointType
from .capacity import MAX_MAGNITUDE
from .records import Coupling, JointRecord
from .warnings import Doubt, Kind

Locked = Mapping[str, float | Sequence[float]]

_SAME_POSITION = 1e-9


def resolve_mimics(joints: Mapping[str, JointRecord]) -> dict[str, Coupling]:
    """For each mimic, its coupling to the joint at the head of its chain."""
    resolved: dict[str, Coupling] = {}
    for joint in joints.values():
        chain: dict[str, Coupling] = {}
        while joint.mimic and joint.name not in resolved:
            if joint.name in chain:
                cycle = " -> ".join([*chain, joint.name][list(chain).index(joint.name) :])
                raise joint.element.children("mimic")[0].error(f"mimics form a cycle: {cycle}")
            chain[joint.name] = joint.mimic
            joint = _leader(joint, joint.mimic, joints)
        for name, own in reversed(chain.items()):
            head = resolved.get(own.leader, Coupling(own.leader))
            multiplier = own.multiplier * head.multiplier
            offset = own.multiplier * head.offset + own.offset
            if max(abs(multiplier), abs(offset)) > MAX_MAGNITUDE:
                raise joints[name].element.error(f"its chain of mimics exceeds {MAX_MAGNITUDE:g}")
            resolved[name] = Coupling(head.leader, multiplier, offset)
    return resolved


def _leader(joint: JointRecord, mimic: Coupling, joints: Mapping[str, JointRecord]) -> JointRecord:
    element = joint.element.children("mimic")[0]
    if mimic.leader not in joints:
        raise element.error(unknown_name("joint", mimic.leader, joints))
    leader = joints[mimic.leader]
    if leader.motion and leader.motion.nv > 1:
        raise element.error(f"the {leader.kind} joint {leader.name!r} has no one position to mimic")
    return leader


def locked_positions(
    joints: Mapping[str, JointRecord],
    mimics: Mapping[str, Coupling],
    locked: Locked,
    doubts: list[Doubt],
) -> dict[str, list[float]]:
    """The joints that the caller locks, and the mimics of locked or fixed joints."""
    if not isinstance(locked, Mapping):
        raise ArgumentError(f"locked must map joint names to positions, not be {locked!r}")
    motions = {name: joint.motion for name, joint in joints.items() if joint.motion}
    asked = {}
    for name, value in locked.items():
        if name in joints and name not in motions:
            raise ArgumentError(f"locked: joint {name!r} is fixed already")
        if name not in motions:
            raise ArgumentError(f"locked: {unknown_name('joint', name, motions)}")
        asked[name] = _position(name, motions[name], value)
        lower, upper = joints[name].limits.lower, joints[name].limits.upper
        if not lower <= asked[name][0] <= upper:
            detail = f"{asked[name][0]:g} is not from {lower:g} to {upper:g}"
            doubts.append(Doubt(Kind.LOCKED_OUT_OF_RANGE, "joint", name, detail))

    positions = {name: q for name, q in asked.items() if name not in mimics}
    for name, mimic in mimics.items():
        if mimic.leader in positions or mimic.leader not in motions:
            (leading,) = positions.get(mimic.leader, [0.0])
            positions[name] = [mimic.multiplier * leading + mimic.offset]
        if name not in asked:
            continue
        refusal = f"locked: joint {name!r} mimics {mimic.leader!r}"
        if name not in positions:
            raise ArgumentError(f"{refusal}; lock that one")
        if abs(positions[name][0] - asked[name][0]) > _SAME_POSITION:
            raise ArgumentError(f"{refusal}, which puts it at {positions[name][0]:g}")
    return positions


def _position(name: str, motion: JointType, value: object) -> list[float]:
    expected = "a finite number" if motion.nq == 1 else f"{motion.nq} finite numbers"
    refusal = ArgumentError(f"locked: joint {name!r} needs {expected}, not {value!r}")
    try:
        q: list[float] = np.asarray(value, dtype=float).ravel().tolist()
    except (TypeError, ValueError, OverflowError):
        raise refusal from None
    if len(q) != motion.nq or not all(abs(x) <= MAX_MAGNITUDE for x in q):
        raise refusal
    if motion.nq > motion.nv and math.hypot(*q[-4:]) < 1e-6:
        raise ArgumentError(f"locked: the quaternion of joint {name!r} is zero")
    return q
