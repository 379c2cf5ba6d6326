"""What a few seconds of joint states say about a robot, before anything is sent to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import numpy as np

from ...codegen import Array
from ...control.settings import ControllerSettings
from ...control.setup import gain_warning, safe_bandwidth
from ...control.status import Status
from ...description import examine
from ...logs.cdr import Reading
from ...parameters.arm import Arm
from ...robot.warnings import armature_warning
from .clean_states import CleanStates
from .gravity_check import explain_efforts

_SLOW = 200.0  # Hz
_STILL = 0.01  # rad or m of movement while listening


@dataclass(frozen=True)
class Hearing:
    arm: Arm
    settings: ControllerSettings
    topic: str
    states: list[tuple[float, Reading]] = field(default_factory=list)  # with times of arrival
    publishers: list[str] = field(default_factory=list)
    other_topics: list[str] = field(default_factory=list)  # of joint states


@dataclass
class JointFinding:
    name: str
    index: int | None = None  # in its message
    position: float | None = None
    effort: float | None = None
    gravity: float | None = None


@dataclass
class LiveCheck:
    topic: str
    publishers: list[str]
    joints: list[JointFinding]
    rate_hz: float | None = None
    jitter_ms: float | None = None
    longest_gap_ms: float | None = None
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # which do not fail the check


def live_check(heard: Hearing) -> LiveCheck:
    arm, settings = heard.arm, heard.settings
    found = LiveCheck(heard.topic, heard.publishers, [JointFinding(name) for name in arm.names])
    if settings.armature is None:
        found.warnings.append(armature_warning(examine(arm.description.encode())))
    if not heard.states:
        others = f" Joint states are on {', '.join(heard.other_topics)}; pass --topic."
        hint = others if heard.other_topics else " Is the driver up, in this ROS_DOMAIN_ID?"
        found.problems.append(f"nothing came on {heard.topic}.{hint}")
        return found
    _map_joints(heard, found)
    stream, arrivals, postures = CleanStates(arm, settings), [], []
    for arrival, state in heard.states:
        if stream.is_fresh(state, arrival):
            arrivals.append(arrival)
            postures.append([*stream.status.posture])
    status = stream.status
    found.problems += _stream_problems(heard, status, found)
    if len(arrivals) < 3:
        if not status.missing:
            found.problems.append("the states do not change, not even in their stamps")
        return found
    _time(np.diff(arrivals), settings, found)
    _weigh(heard, np.array(postures), found)
    if warning := gain_warning(arm, settings, np.array(status.posture), status.period):
        found.problems.append(warning)
    if status.estimated:
        found.notes.append("The states have no velocities, so the controller estimates them.")
    if not status.stamps_advance:
        found.notes.append("The stamps stand still, so the controller uses its own clock.")
    return found


def _map_joints(heard: Hearing, found: LiveCheck) -> None:
    places = {name: k for _, state in heard.states for k, name in enumerate(state.names)}
    foreign = [name for name in places if name not in heard.arm.robot.joint_names]
    for joint in found.joints:
        joint.index = places.get(joint.name)
        if joint.index is None:
            nearest = get_close_matches(joint.name, foreign, n=1, cutoff=0.4)
            hint = f"; the states have {nearest[0]!r}" if nearest else ""
            found.problems.append(f"no state has joint {joint.name!r}{hint}")
    if others := [name for name in places if name not in heard.arm.names]:
        found.notes.append(f"Joints in the states that are not driven: {', '.join(others)}.")


def _stream_problems(heard: Hearing, status: Status, found: LiveCheck) -> Iterator[str]:
    if len(heard.publishers) > 1:
        words = f"{heard.topic} has {len(heard.publishers)} publishers"
        kinds = {state.names for _, state in heard.states}
        # One each for an arm and its gripper do no harm, if no joint comes from both.
        named = [name for names in kinds for name in names]
        if len(kinds) < len(heard.publishers) or len(named) > len(set(named)):
            yield f"{words}, and only the robot's driver may publish the arm's joints"
        else:
            found.notes.append(f"{words}, each for other joints.")
    if status.trouble:
        yield f"the controller would leave out some states: {status.trouble}"


def _time(intervals: Array, settings: ControllerSettings, found: LiveCheck) -> None:
    period, longest = float(intervals.mean()), float(intervals.max())
    found.rate_hz, found.longest_gap_ms = 1 / period, 1e3 * longest
    found.jitter_ms = 1e3 * float(np.percentile(np.abs(intervals - period), 99))
    if found.rate_hz < _SLOW:
        found.problems.append(
            f"{found.rate_hz:.0f} Hz is slow for torque control, and allows a bandwidth of only "
            f"{safe_bandwidth(period, settings.delay):.3g} rad/s. Is this topic a slow copy?"
        )
    if longest > settings.faults.state_timeout:
        found.problems.append(f"a gap of {longest:.3g} s is longer than faults.state_timeout")


def _weigh(heard: Hearing, postures: Array, found: LiveCheck) -> None:
    arm, q = heard.arm, np.median(postures, axis=0)
    rest = np.zeros(len(arm.names))
    gravity = replace(arm, robot=arm.carrying(heard.settings.payload)).torques(q, rest, rest)
    efforts: dict[str, list[float]] = {name: [] for name in arm.names}
    for _, state in heard.states:
        for name, effort in zip(state.names, state.efforts, strict=False):
            if name in efforts and np.isfinite(effort):
                efforts[name].append(effort)
    margin = heard.settings.faults.position_margin
    for joint, body, at, weight in zip(
        found.joints, arm.bodies, arm.q_indices, gravity, strict=True
    ):
        joint.position, joint.gravity = float(q[at]), float(weight)
        joint.effort = float(np.mean(efforts[joint.name])) if efforts[joint.name] else None
        if not body.limits.lower - margin <= q[at] <= body.limits.upper + margin:
            found.problems.append(
                f"joint {joint.name!r} is at {q[at]:.4g}, outside its range of "
                f"{body.limits.lower:g} to {body.limits.upper:g}: is it in degrees?"
            )
    if not all(efforts.values()):
        found.notes.append("The states have no efforts, so gravity cannot be compared.")
    elif np.ptp(postures[:, arm.q_indices], axis=0).max() > _STILL:
        found.notes.append("The arm moved, so gravity cannot be compared. Let it stand still.")
    else:
        measured = np.array([joint.effort for joint in found.joints])
        words, harmful = explain_efforts(arm, q, measured, gravity)
        (found.problems if harmful else found.notes).append(words)
