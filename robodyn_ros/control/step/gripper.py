"""The gripper: one more joint, with its own target. It neither waits for the arm nor faults it.

The distance to the target gives a speed, and the error of that speed an effort. Fingers are so
light that this is far from a gripping force, or from the friction of a gear. An ordinary integral
would be too slow, or unstable on a drive that is heavier than its model. So the integral grows only
while the joint does not give way, in proportion to its own size.
"""

from ...dynamics.driven import Driven
from ...scalar import (
    Scalar,
    clip,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    when,
    where,
)
from .codes import Activation, Cause
from .context import Context, bandwidth_of, first_of
from .measurement import SMOOTHING, period_of, sound

_GROWTH = 0.6  # of the integral of a blocked joint, as a share of the bandwidth
_FADING = 4.0  # likewise
_STUCK = 0.25  # of the wanted speed
_SETTLED, _STALLED = 0.05, 0.1  # s within the tolerance, and at the effort limit without moving


def hear_gripper(c: Context, q: Scalar, v: Scalar) -> None:
    """A position that is not finite, or a whole range outside the range, counts as none."""
    gripper, given, inputs = c.state.gripper, c.settings.gripper, c.state.inputs
    span = given.upper - given.lower
    for _ in when(less(given.lower - span, q) * less(q, given.upper + span)):
        gripper.fresh, gripper.reported = 1.0, [q, where(sound(v), v, 0.0), sound(v)]
        assert c.structure.gripper is not None
        at = c.model.q_indices[c.structure.gripper][0]
        inputs.posture = [q if k == at else x for k, x in enumerate(inputs.posture)]


def aim_gripper(c: Context) -> None:
    """Serves the request. With its flag, it goes on from the effort of a host that has died."""
    state, given = c.state, c.settings.gripper
    gripper, request = state.gripper, state.request
    disabled = 1.0 - equals(state.activation, Activation.ENABLED)
    refusals = (disabled, Cause.DISABLED), (1.0 - gripper.heard, Cause.NO_GRIPPER_STATE)
    state.refusal = (1.0 - request.flag) * first_of(refusals)
    for _ in when(equals(state.refusal, Cause.NONE)):
        target = clip(request.position, given.lower, given.upper)
        asked = magnitude(request.max_effort)
        limit = where(asked, minimum(asked, given.effort), given.effort)
        gripper.integral = where(request.flag, request.max_effort, gripper.integral)
        near = less(magnitude(target - gripper.position), given.tolerance)
        # A policy repeats its target, which must not undo a stall.
        presses_on = less(0.0, (target - gripper.position) * gripper.effort) * (1.0 - near)
        gripper.settled *= near
        gripper.blocked *= presses_on * equals(limit, gripper.limit)
        gripper.target, gripper.limit, gripper.aimed = target, limit, 1.0
        gripper.grips += 1.0
        gripper.effort = clip(gripper.effort, -limit, limit)
        _judge(c)


def halt_gripper(c: Context) -> None:
    """Where it is, unless it holds something."""
    gripper = c.state.gripper
    gripper.target = where(gripper.moving, gripper.position, gripper.target)
    gripper.integral *= 1.0 - gripper.moving
    gripper.grips += gripper.moving


def drive_gripper(c: Context) -> None:
    """With each command of the arm."""
    state, gripper, time = c.state, c.state.gripper, c.state.stream.time
    active = equals(state.activation, Activation.ENABLED) * (1.0 - c.in_fault)
    for _ in when(less(active, gripper.active)):
        halt_gripper(c)
    gripper.active = active
    for _ in when(c.in_control * gripper.fresh * less(gripper.time, time)):
        _command(c, _measure(c))
    lost = either(1.0 - c.in_control, less(c.settings.state_timeout, time - gripper.time))
    for _ in when(gripper.heard * lost):
        # Without feedback, only a force that meets an object is safe to keep.
        effort = where(gripper.stalled, gripper.effort, gripper.holding)
        gripper.effort = clip(effort, -gripper.limit, gripper.limit)
        halt_gripper(c)
        gripper.heard = gripper.moving = 0.0
        gripper.aimed = gripper.stalled


def _measure(c: Context) -> Scalar:
    """Returns the time since the last measurement."""
    gripper, given, stream = c.state.gripper, c.settings.gripper, c.state.stream
    (q, v, has_v), known = gripper.reported, gripper.heard
    dt = where(known, stream.time - gripper.time, period_of(stream))
    estimate = known * (SMOOTHING * gripper.velocity + q - gripper.position) / (SMOOTHING + dt)
    gripper.position, gripper.velocity = q, where(has_v, v, estimate)
    # Its states may come more slowly than the arm's.
    gripper.period = where(known, maximum(dt, 0.98 * gripper.period), dt)
    gripper.target = where(gripper.aimed, gripper.target, clip(q, given.lower, given.upper))
    gripper.limit = where(gripper.aimed, minimum(gripper.limit, given.effort), given.effort)
    gripper.settled = where(gripper.aimed, gripper.settled, 1.0)
    gripper.time, gripper.fresh, gripper.heard, gripper.aimed = stream.time, 0.0, 1.0, 1.0
    return dt


def _command(c: Context, dt: Scalar) -> None:
    gripper, given = c.state.gripper, c.settings.gripper
    q, v, limit = gripper.position, gripper.velocity, gripper.limit
    lag = c.settings.delay + (1.0 - gripper.reported[2]) * SMOOTHING
    w, error = bandwidth_of(0.0, gripper.period, lag), gripper.target - q
    wanted, way = clip(0.25 * w * error, -given.speed, given.speed), _sign(error)
    far = less(given.tolerance, magnitude(error))
    stuck = less(0.5 * given.tolerance, magnitude(error)) * less(way * v, _STUCK * way * wanted)
    integral, slip, gain = gripper.integral, wanted - v, 2.0 * given.inertia * w
    # It fades as far as the joint outruns the wanted speed, and at once if it has met nothing.
    excess = maximum(-slip * _sign(integral), 0.0)
    fading = minimum(_FADING * w * dt * excess / (magnitude(wanted) + w * given.tolerance), 1.0)
    integral *= (1.0 - fading) * less(excess, 2.0 * given.speed)
    integral += stuck * way * _GROWTH * w * dt * (magnitude(integral) + gain * magnitude(wanted))
    friction = given.viscous * wanted + given.coulomb * clip(error / given.tolerance, -1.0, 1.0)
    gripper.holding = _weight(c)
    rest = gripper.holding + friction + gain * slip
    effort = rest + integral
    gripper.effort = clip(effort, -limit, limit)
    # It stops growing at the limit, and is never driven the other way by the rest.
    low, high = minimum(-limit - rest, 0.0), maximum(limit - rest, 0.0)
    gripper.integral = clip(integral, low, high)

    stays = either(gripper.stalled, less(magnitude(q - gripper.anchor), 0.5 * given.tolerance))
    still = far * less(0.9 * limit, way * effort) * stays
    gripper.anchor, gripper.blocked = (
        where(still, gripper.anchor, q),
        still * (gripper.blocked + dt),
    )
    gripper.settled = (1.0 - far) * (gripper.settled + dt)
    _judge(c)


def _judge(c: Context) -> None:
    gripper = c.state.gripper
    gripper.reached = less(_SETTLED, gripper.settled)
    gripper.stalled = less(_STALLED, gripper.blocked)
    gripper.moving = 1.0 - either(gripper.reached, gripper.stalled)


def _weight(c: Context) -> Scalar:
    if c.structure.robot_adds_gravity or c.structure.gripper is None:
        return 0.0
    joint = Driven(
        c.model, [c.structure.gripper], c.state.stream.posture, [c.state.gripper.position]
    )
    return joint.inverse_dynamics([0.0], [0.0])[0]


def _sign(x: Scalar) -> Scalar:
    return less(0.0, x) - less(x, 0.0)
