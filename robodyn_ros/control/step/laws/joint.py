"""Joint mode.

    tau = M (a + w² e + 2 z w e') + C v + friction + g + integral + J' F

`feedforward_pd` takes the terms of a and v from the reference, and `computed_torque` from the
measurement. Feedback goes through the whole mass matrix: gains from its diagonal chatter when two
axes line up. With gears, the feedback is bounded as in rotors.py.
"""

from ....scalar import (
    Scalar,
    Scalars,
    dot,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    only_if,
    sqrt,
    where,
)
from ..inputs import StepInputs
from ..oscillation import ON_REFERENCE, calm_integrator
from ..rotors import in_series

_LEAST_GAIN = 0.1  # of what the links alone would get, which is calm behind a tenth of a second
_STICTION, _STUCK = 0.3, 1e-3  # of the dry friction and of the effort limit, which add up
_RELIEF, _GIVING_WAY = 0.1, 1e-3  # as if the reference crept back at these rad/s, by at most this


def track(s: StepInputs, turned: Scalar) -> None:
    at, v = s.wanted_soon, s.ahead.v
    if s.structure.computed_torque:
        at, v = s.soon, [s.v[k] + 0.5 * s.timing.period * s.ahead.a[k] for k in s.each]
    inertial = at.inverse_dynamics(v, s.ahead.a, gravity=False)
    pushing = s.torque_of(s.target_wrench)
    feedforward = []
    for k, joint in enumerate(s.state):
        # Gains that have had to back off far show that the model's inertia is far too large.
        friction = s.friction[k] + s.stiction(k)
        moving = inertial[k] * minimum(10.0 * (1.0 - joint.backoff), 1.0) + friction
        feedforward.append(s.settings.feedforward * moving + s.ahead.effort[k] + pushing[k])
    s.put(feedforward, s.rest, pushing)
    e, e_dot = [s.now.q[k] - s.q[k] for k in s.each], [s.v_wanted[k] - s.v[k] for k in s.each]
    w, ratio = s.timing.bandwidth, s.settings.damping_ratio
    weighted = [] if s.structure.drive_feedback else _weighted(s, e, e_dot)
    for k, (given, M, joint) in enumerate(zip(s.joints, s.mass, s.state, strict=True)):
        if s.structure.drive_feedback:
            joint.law.swing = 0.0
            continue
        automatic, inertia = less(given.stiffness, 0.0), maximum(M[k], 1e-12)
        lightness, rotor = 1.0 / inertia, s.armature[k]
        least = _LEAST_GAIN * maximum(1.0 - rotor * lightness, 1e-5)
        joint.backoff = minimum(joint.backoff, 1.0 - least)
        own = sqrt(maximum(given.stiffness, 0.0) * lightness)  # the joint's natural frequency
        error, rate, lasting = (
            where(automatic, x[k] * lightness, plain[k])
            for x, plain in zip(weighted, (e, e_dot, e), strict=True)
        )
        matched = 2.0 * where(automatic, w, own) * inertia * rate
        stiffness = where(automatic, w * w * inertia, given.stiffness)
        spring = stiffness * error
        damper = where(less(given.damping, 0.0), ratio * matched, given.damping * e_dot[k])
        damper += joint.backoff * (matched - damper)  # too little damping oscillates too
        kept = 1.0 - joint.backoff
        share = (1.0 - joint.limit_backoff) * kept
        intended = share * where(automatic, w, minimum(w, own)) + 1e-9
        gain = s.timing.integrating * s.settings.integral * (1.0 - joint.integral_backoff)
        law = joint.law
        law.feedback, law.swing = share * (share * spring + damper), kept * (kept * spring + damper)
        # A joint that is wound up until it breaks away overshoots, and then hunts for ever.
        stuck = less(magnitude(spring), _STICTION * given.coulomb + _STUCK * given.effort)
        # No gain of the integrator is safe for a rotor of unknown size.
        waits = s.settings.elastic * maximum(stuck * equals(s.now.v[k], 0.0), equals(rotor, 0.0))
        gain *= (1.0 - s.timing.alarmed) * (1.0 - waits)
        growth = gain * intended * share * share * stiffness * lasting
        law.growth = _relieved(s, k, growth, intended, inertia)
        # Without feedforward, the reference itself drives the error to and fro.
        lags = less(
            stiffness * ON_REFERENCE, (1.0 - s.settings.feedforward) * magnitude(inertial[k])
        )
        calm_integrator(joint, error, rate / intended, s.timing.dt * intended, either(turned, lags))


def _weighted(s: StepInputs, e: Scalars, e_dot: Scalars) -> list[Scalars]:
    """M e, M e' and, for the integrator, M e. With gears, S M e, S M e' and S S M e."""
    plain, n = [[dot(row, x) for row in s.mass] for x in (e, e_dot)], len(e)

    def bounded() -> Scalars:
        series = in_series(s.most_damping, s.mass, s.timing.bandwidth)
        spring, damper = map(series, plain)
        return [*spring, *damper, *series(spring)]

    flat = only_if(s.settings.elastic, bounded, [*plain[0], *plain[1], *plain[0]])
    return [flat[:n], flat[n : 2 * n], flat[2 * n :]]


def _relieved(s: StepInputs, k: int, growth: Scalar, w: Scalar, inertia: Scalar) -> Scalar:
    """An integral that has grown against an obstacle would push for good, and throw the arm when it
    is freed. So after a stop it runs down. A joint that carries a load gives way, and keeps it."""
    joint, dt = s.state[k], s.timing.dt
    size, sign = magnitude(joint.integral), 1.0 - 2.0 * less(joint.integral, 0.0)
    given_way = sign * (s.now.q[k] - s.q[k])
    spare = less(given_way, _GIVING_WAY) * less(1e-9, size)
    relieves = maximum(joint.relieving, s.timing.alarmed) * spare
    joint.relieving *= spare
    creep = _RELIEF + w * maximum(-given_way, 0.0)  # sooner, if it drives the joint on
    return where(relieves, -sign * minimum(creep * w * w * inertia, size * (1.0 / dt)), growth)


def pass_on(s: StepInputs, torque: Scalars) -> None:
    """The torque of the user's law, which includes gravity."""
    pushing = s.torque_of(s.target_wrench)
    s.put(pushing, [x - g for x, g in zip(torque, s.gravity, strict=True)], pushing)
