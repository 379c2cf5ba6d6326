"""From what a law demands to a command inside the limits, and the watchdogs that all laws share.

A torque-rate limit makes a torque lag the more, the larger it is, so that after a hard blow fixed
gains would keep the arm swinging. In the coordinates M e each joint's loop stands alone, so each
joint lowers its own w while its limits hold its feedback back, and then raises it again.
"""

from collections.abc import Sequence

from ...scalar import Scalar, Scalars, clip, less, magnitude, maximum, minimum, where
from ...spatial import Force, Vector
from .situation import Situation
from .terms import FEEDFORWARD_RATE, Alarm, Demand, JointSettings, Memory

_BLEND_TIME = 0.05  # s in which a change of law, gains or payload takes effect
_TOLERATED_LAG = 0.6  # rad of phase that the torque-rate limit may cost
_EASING_TIME, _RECOVERY_TIME = 0.02, 0.5  # s
_MOST_EASING = 0.95


def limited(s: Situation, demand: Demand, before: Sequence[Memory]) -> list[Memory]:
    timing, by_joint = s.timing, s.structure.law == "joint"
    holding = _own_weight(s) if s.structure.robot_adds_gravity else s.gravity
    apart = demand.feedback if by_joint else s.rest
    asked = [demand.feedforward[k] + (demand.feedback[k] - apart[k]) for k in s.each]
    fed = _slewed_together(s, asked, holding)
    integrals = [
        by_joint * clip(old.integral, -joint.integral_limit, joint.integral_limit)
        for joint, old in zip(s.joints, before, strict=True)
    ]
    totals = [holding[k] + fed[k] + apart[k] + integrals[k] + before[k].blend for k in s.each]
    commands = _within_limits(s, totals, holding)
    after = []
    for k, (joint, old) in enumerate(zip(s.joints, before, strict=True)):
        integral, blended, command = integrals[k], totals[k], commands[k]
        added = s.gravity[k] - holding[k]

        # The integrator waits while a limit holds the command back from where it would push.
        waits = less(0.0, (blended - command) * demand.growth[k])
        held_back = minimum(magnitude(blended - command), magnitude(apart[k]))
        floats = s.structure.law == "guide"
        position, velocity = (s.q[k], s.v[k]) if floats else (s.now.q[k], s.now.v[k])
        memory = old._replace(
            position=position,
            velocity=velocity,
            command=command,
            holding=clip(holding[k], -joint.effort - added, joint.effort - added),
            feedforward=holding[k] + demand.feedforward[k],
            wanted=holding[k] + asked[k] + apart[k] + integral,
            asked=asked[k],
            fed=fed[k],
            gravity=s.gravity[k],
            integral=integral + where(waits, 0.0, timing.dt * demand.growth[k]),
            blend=old.blend * maximum(1.0 - timing.dt / _BLEND_TIME, 0.0),
            peak_error=maximum(old.peak_error, magnitude(position - s.q[k])),
            relieving=demand.relieving[k] if demand.relieving else 0.0,
            easing=_eased(s, old.easing, joint, held_back),
            applied=command + added,
        )
        unlimited = holding[k] + asked[k] if not by_joint else blended
        saturated = less(joint.effort, magnitude(unlimited + added))
        after.append(_watched(s, k, memory, saturated, demand.pushing[k]))
    return after


def timer(time: Scalar, violated: Scalar, dt: Scalar) -> Scalar:
    """It runs down as fast as up, so that an oscillation trips it too."""
    return maximum(time + where(violated, dt, -dt), 0.0)


def _own_weight(s: Situation) -> Scalars:
    """The torque that carries a payload which the robot does not know of."""
    if s.structure.tool is None:
        return s.rest
    given, lift = s.settings, -s.model.gravity * s.settings.own_mass
    centre = s.soon.pose(s.tool).rotation @ Vector(given.com_x, given.com_y, given.com_z)
    return s.torque_of(Force(lift, centre.cross(lift)))


def _slewed_together(s: Situation, asked: Scalars, holding: Scalars) -> Scalars:
    """Cut for each joint alone, a step would reach a wrist long before the arm that carries it,
    and whip it round. The change in the arm's weight comes first."""
    span = FEEDFORWARD_RATE * minimum(s.timing.dt, s.timing.period)
    excess: Scalar = 1.0
    for joint, new, weight, old in zip(s.joints, asked, holding, s.before, strict=True):
        most, drift = joint.effort_rate * span, weight - old.holding
        room = maximum(most - where(less(old.fed, new), drift, -drift), 0.1 * most)
        excess = maximum(excess, magnitude(new - old.fed) / room)
    return [old.fed + (new - old.fed) / excess for new, old in zip(asked, s.before, strict=True)]


def _within_limits(s: Situation, torques: Scalars, holding: Scalars) -> Scalars:
    """The rate limit slows all joints alike, for the same reason. The effort limit comes last,
    and counts what the robot adds."""
    span, limits = minimum(s.timing.dt, s.timing.period), []
    excess: Scalar = 1.0
    for k, (joint, old) in enumerate(zip(s.joints, s.before, strict=True)):
        added, most = s.gravity[k] - holding[k], joint.effort_rate * span
        limits.append((most, -joint.effort - added, joint.effort - added))
        excess = maximum(excess, magnitude(clip(torques[k], *limits[k][1:]) - old.command) / most)
    return [
        clip(old.command + clip((new - old.command) / excess, -most, most), low, high)
        for new, old, (most, low, high) in zip(torques, s.before, limits, strict=True)
    ]


def _eased(s: Situation, easing: Scalar, joint: JointSettings, held_back: Scalar) -> Scalar:
    share, dt = 1.0 - easing, s.timing.dt
    lagging = _TOLERATED_LAG * joint.effort_rate / (share * s.timing.bandwidth)
    overtaxed = less(minimum(lagging, 0.5 * joint.effort), held_back)
    change = where(overtaxed, dt / (dt + _EASING_TIME), -dt / _RECOVERY_TIME)
    return clip(easing + share * change, 0.0, _MOST_EASING)


def _watched(s: Situation, k: int, memory: Memory, saturated: Scalar, pushing: Scalar) -> Memory:
    settings, dt, joint, q = s.settings, s.timing.dt, s.joints[k], s.q[k]
    tracks = s.structure.law in ("joint", "given")  # the others are meant to yield
    astray = tracks * less(joint.tracking_error, magnitude(memory.position - q))
    straying = timer(memory.straying, astray, dt)
    speeding = timer(memory.speeding, less(joint.speed, magnitude(s.v[k])), dt)
    saturation = timer(memory.saturated, saturated, dt)
    beyond = maximum(memory.lower - q, q - memory.upper)
    # The world may meet all of a commanded wrench, or none.
    expected = clip(memory.external, minimum(-pushing, 0.0), maximum(-pushing, 0.0))
    hit = (s.structure.law != "guide") * less(
        joint.collision, magnitude(memory.external - expected)
    )

    alarm = where(less(settings.tracking_time, straying), Alarm.STRAYING, 0.0)
    alarm = where(less(settings.saturation_time, saturation), Alarm.SATURATED, alarm)
    alarm = where(less(settings.speed_time, speeding), Alarm.SPEEDING, alarm)
    alarm = where(less(settings.position_margin, beyond), Alarm.OUT_OF_RANGE, alarm)
    return memory._replace(
        lower=maximum(memory.lower, minimum(joint.lower, q)),
        upper=minimum(memory.upper, maximum(joint.upper, q)),
        soft_lower=maximum(memory.soft_lower, minimum(joint.lower + joint.margin, q)),
        soft_upper=minimum(memory.soft_upper, maximum(joint.upper - joint.margin, q)),
        straying=straying,
        speeding=speeding,
        saturated=saturation,
        alarm=where(s.timing.guarding * hit, Alarm.COLLIDED, alarm),
    )
