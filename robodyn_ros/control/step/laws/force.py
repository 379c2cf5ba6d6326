"""The force of hybrid mode, along the direction of the target wrench.

The force is the target plus the integral of its error. But it may grow no faster than a spring's
whose far end moves at the approach speed. So in free space the tool moves at that speed, on a
surface the force builds up gently, and neither depends on the sensor or on detecting the contact.
"""

from typing import NamedTuple

from ....scalar import Scalar, clip, dot, less, magnitude, maximum, minimum, sqrt, where
from ....spatial import Force, Vector
from ..codes import Cause
from ..faults import timer
from ..inputs import StepInputs
from ..records import Yielding
from ..settings import ToolSettings

_RETREAT = 5.0  # times the approach speed
_MOST_CORRECTION = 15.0  # N, or the target if that is more
_PULL, _PULL_TIME = 8.0, 0.02  # N and s
_DRAG_TIME = 0.003  # s
_RESISTING = 2.0  # N, against which the tool does not go back to its path


class Press(NamedTuple):
    direction: Vector  # zero unless a force is regulated
    force: Vector  # with what overcomes friction
    error: Vector  # of the position, across the direction
    alarm: Scalar


def length(x: Vector) -> Scalar:
    return sqrt(x.dot(x) + 1e-30)


def shortened(x: Vector, most: Scalar) -> Vector:
    return x * minimum(most / length(x), 1.0)


def _against_friction(s: StepInputs, n: Vector) -> Scalar:
    """About twice the force along `n` that makes geared joints slide."""
    levers = s.torque_of(Force(n))
    work = sum(joint.coulomb * magnitude(x) for joint, x in zip(s.joints, levers, strict=True))
    return s.settings.elastic * 2.0 * work / (dot(levers, levers) + 1e-3)


def press(
    s: StepInputs,
    tool: ToolSettings,
    stiffness: Scalar,
    error: Vector,
    velocity: Vector,
    felt: Vector,
    memory: Yielding,
) -> Press:
    """`felt` is the force of the world on the tool."""
    dt, size = minimum(s.timing.dt, s.timing.period), length(s.target_wrench.linear)
    active = tool.regulating * less(1e-6, size)
    n: Vector = s.target_wrench.linear * (active / size)
    target = minimum(size, tool.max_force)
    # What has built up along one direction would throw the tool along another.
    alike = n.dot(Vector(*memory.direction))
    kept = maximum(alike, 0.0)
    memory.force, memory.correction = kept * memory.force, kept * memory.correction

    def across(x: Vector) -> Vector:
        return x - n * n.dot(x)

    mobility = maximum(dot([*n], [dot(row[:3], [*n]) for row in s.mobility[:3]]), 1e-9)
    spring = minimum(stiffness, s.timing.fastest * s.timing.fastest / mobility)
    w, measured = sqrt(spring * mobility), -n.dot(felt)

    # The damper's force becomes contact force at the touch, so a light touch needs a slow approach.
    gentle = minimum(tool.approach_speed, 0.25 * target * mobility / w)
    speed = where(less(0.5 * target, measured), tool.approach_speed, gentle)
    most = memory.force + spring * dt * (speed - n.dot(velocity))
    least = memory.force - spring * dt * (_RETREAT * tool.approach_speed + n.dot(velocity))
    wanted = target + memory.correction
    force = active * clip(clip(wanted, least, most), -tool.max_force, tool.max_force)

    miss, bound = target - measured, maximum(target, _MOST_CORRECTION) + _against_friction(s, n)
    rate = minimum(tool.force_bandwidth, minimum(0.8 * w, 0.3 * s.timing.fastest))
    change = where(less(0.0, (wanted - force) * miss), 0.0, dt * rate * miss)
    correction = active * clip(memory.correction + change, -bound, bound)

    # Unbounded, this would push ever harder against anything in the way.
    drag = Vector(*memory.drag)
    drag += (-across(felt) - drag) * (dt / (dt + _DRAG_TIME))
    drag = shortened(across(drag), active * tool.friction * clip(measured, 0.0, 2.0 * target))

    # The reference follows the tool along the direction, and goes back to its path otherwise.
    offset = Vector(*memory.offset)
    back = shortened(-across(offset), dt * tool.approach_speed)
    offset += back * less(-_RESISTING * length(back), back.dot(felt + drag))
    offset -= n * n.dot(error + offset)

    leaving = maximum(memory.leaving, less(alike, 0.0)) * less(measured, -0.5 * _PULL)
    pulled = timer(memory.pulled, (active - leaving) * less(measured, -_PULL), dt)
    unmet = timer(memory.unmet, less(0.999 * bound, magnitude(correction)), dt)
    alarm = where(less(s.settings.saturation_time, unmet), Cause.FORCE_UNMET, 0.0)
    alarm = where(less(tool.travel, magnitude(n.dot(offset))), Cause.TRAVELLED, alarm)
    alarm = where(less(_PULL_TIME, pulled), Cause.PULLED, alarm)
    alarm = where(tool.regulating * less(tool.max_force, length(felt)), Cause.FORCE_TOO_HIGH, alarm)
    memory.offset, memory.direction, memory.drag = [*offset], [*n], [*drag]
    memory.force, memory.correction, memory.leaving = force, correction, leaving
    memory.pulled, memory.unmet = pulled, unmet
    return Press(n, n * force + drag, error + offset, alarm)
