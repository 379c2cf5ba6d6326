"""From what a law asks to a command inside the limits of effort and its rate.

A torque-rate limit makes a torque lag the more, the larger it is, so that after a hard blow fixed
gains would keep the arm swinging. In the coordinates M e each joint's loop stands alone, so each
joint lowers its own w while its limits hold its feedback back, and then raises it again.
"""

from ...scalar import (
    Scalar,
    Scalars,
    clip,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    when,
    where,
    where_each,
)
from ...spatial import Force, Vector
from .codes import Law
from .context import Context, Join
from .inputs import StepInputs

_FEEDFORWARD_RATE = 0.8  # of the torque-rate limit; the rest is left for feedback
_BLEND_TIME = 0.05  # s in which a change of law, gains or payload takes effect
_TOLERATED_LAG = 0.6  # rad of phase that the torque-rate limit may cost
_BACKOFF_TIME, _RECOVERY_TIME = 0.02, 0.5  # s
_MOST_BACKOFF = 0.95
_ROUNDING = 1e-9  # N·m, by which a command that no limit has touched may still differ


def limit(c: Context, s: StepInputs) -> Scalars:
    """Makes the command. Returns a flag for each joint: the law asks for more than its limit."""
    state, out, dt = c.state, c.state.outputs, s.timing.dt
    by_joint, floats = equals(state.law, Law.JOINT), equals(state.law, Law.GUIDE)
    holding = _own_weight(s) if s.structure.robot_adds_gravity else s.gravity
    # Only the joint law's feedback is kept apart from what the joints change together.
    apart = [by_joint * joint.law.feedback for joint in s.state]
    asked = [j.law.feedforward + (j.law.feedback - x) for j, x in zip(s.state, apart, strict=True)]
    integrals = [
        by_joint * clip(joint.integral, -limits.integral_limit, limits.integral_limit)
        for limits, joint in zip(s.joints, s.state, strict=True)
    ]
    wanted = [holding[k] + asked[k] + apart[k] + integrals[k] for k in s.each]
    for _ in when(state.joins):
        _join(c, holding, asked, wanted)
    fed = _slewed_together(s, asked, holding)
    totals = [wanted[k] - asked[k] + fed[k] + s.state[k].blend for k in s.each]
    # The effort limit counts what the robot adds.
    added = [s.gravity[k] - holding[k] for k in s.each]
    commands, saturated = _within_limits(s, totals, out.effort, added), []

    positions = [where(floats, s.q[k], s.now.q[k]) for k in s.each]
    out.position = [x - turn for x, turn in zip(positions, state.stream.turns, strict=True)]
    out.velocity = [where(floats, s.v[k], s.now.v[k]) for k in s.each]
    out.effort, out.feedforward = (
        commands,
        [holding[k] + s.state[k].law.feedforward for k in s.each],
    )
    state.commanded = 1.0
    for k, (limits, joint) in enumerate(zip(s.joints, s.state, strict=True)):
        held_back, growth = totals[k] - commands[k], joint.law.growth
        # The integrator waits while a limit holds the command back from where it would push.
        waits = less(_ROUNDING * magnitude(growth), held_back * growth)
        joint.integral = integrals[k] + where(waits, 0.0, dt * growth)
        joint.holding = clip(holding[k], -limits.effort - added[k], limits.effort - added[k])
        joint.wanted, joint.asked, joint.fed = wanted[k], asked[k], fed[k]
        joint.gravity, joint.applied = s.gravity[k], commands[k] + added[k]
        joint.blend *= maximum(1.0 - dt / _BLEND_TIME, 0.0)
        joint.peak_error = maximum(joint.peak_error, magnitude(positions[k] - s.q[k]))
        backoff = _limit_backoff(s, k, minimum(magnitude(held_back), magnitude(apart[k])))
        # A blend that cancels feedback shrinks with it, or it would drive the joint the wrong way.
        kept = minimum((1.0 - backoff) / (1.0 - joint.limit_backoff), 1.0)
        joint.blend *= where(less(joint.blend * apart[k], 0.0), kept * kept, 1.0)
        joint.limit_backoff = backoff
        unlimited = where(by_joint, totals[k], holding[k] + asked[k])
        saturated.append(less(limits.effort, magnitude(unlimited + added[k])))
    return saturated


def _join(c: Context, holding: Scalars, asked: Scalars, wanted: Scalars) -> None:
    state, out = c.state, c.state.outputs
    first, retuned = equals(state.joins, Join.FIRST), equals(state.joins, Join.RETUNED)
    out.effort = where_each(state.commanded, out.effort, holding)
    for k, joint in enumerate(state.joints):
        last = where(retuned, joint.blend + joint.wanted, out.effort[k])
        joint.blend = (1.0 - first) * (last - wanted[k])
        joint.fed = (1.0 - first) * (asked[k] + retuned * (joint.fed - joint.asked))
        joint.holding, joint.external = holding[k], (1.0 - first) * joint.external
    state.joins = Join.AS_IT_IS


def _own_weight(s: StepInputs) -> Scalars:
    """The torque that carries a payload which the robot does not know of."""
    if s.structure.tool is None:
        return s.rest
    lift = -s.model.gravity * s.settings.own_mass
    centre = s.soon.pose(s.tool).rotation @ Vector(*s.settings.own_centre)
    return s.torque_of(Force(lift, centre.cross(lift)))


def _slewed_together(s: StepInputs, asked: Scalars, holding: Scalars) -> Scalars:
    """Cut for each joint alone, a step would reach a wrist long before the arm that carries it,
    and whip it round. The change in the arm's weight comes first."""
    span = _FEEDFORWARD_RATE * minimum(s.timing.dt, s.timing.period)
    excess: Scalar = 1.0
    for limits, new, weight, old in zip(s.joints, asked, holding, s.state, strict=True):
        most, drift = limits.effort_rate * span, weight - old.holding
        room = maximum(most - where(less(old.fed, new), drift, -drift), 0.1 * most)
        excess = maximum(excess, magnitude(new - old.fed) / room)
    share = 1.0 / excess
    return [old.fed + (new - old.fed) * share for new, old in zip(asked, s.state, strict=True)]


def _within_limits(s: StepInputs, torques: Scalars, last: Scalars, added: Scalars) -> Scalars:
    """The rate limit slows all joints alike, for the same reason. The effort limit comes last."""
    span, bounds = minimum(s.timing.dt, s.timing.period), []
    excess: Scalar = 1.0
    for k, limits in enumerate(s.joints):
        most, low, high = (
            limits.effort_rate * span,
            -limits.effort - added[k],
            limits.effort - added[k],
        )
        bounds.append((most, low, high))
        excess = maximum(excess, magnitude(clip(torques[k], low, high) - last[k]) / most)
    share = 1.0 / excess
    return [
        clip(old + clip((new - old) * share, -most, most), low, high)
        for new, old, (most, low, high) in zip(torques, last, bounds, strict=True)
    ]


def _limit_backoff(s: StepInputs, k: int, held_back: Scalar) -> Scalar:
    limits, backoff, dt = s.joints[k], s.state[k].limit_backoff, s.timing.dt
    lagging = less(
        _TOLERATED_LAG * limits.effort_rate, held_back * (1.0 - backoff) * s.timing.bandwidth
    )
    overtaxed = maximum(lagging, less(0.5 * limits.effort, held_back))
    change = where(overtaxed, dt / (dt + _BACKOFF_TIME), -dt / _RECOVERY_TIME)
    return clip(backoff + (1.0 - backoff) * change, 0.0, _MOST_BACKOFF)
