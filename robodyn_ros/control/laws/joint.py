"""Joint mode.

    tau = M (a + w² e + 2 z w e') + C v + friction + g + integral + J' F

`feedforward_pd` takes the terms of a and v from the reference, and `computed_torque` from the
measurement. Feedback goes through the whole mass matrix: gains from its diagonal chatter when two
axes line up.
"""

from ...scalar import dot, less, magnitude, maximum, minimum, sqrt, where
from .situation import Situation
from .terms import Demand

_RELIEF, _GIVING_WAY = 0.1, 1e-3  # as if the reference crept back at these rad/s, by at most this


def track(s: Situation) -> Demand:
    at, v = s.wanted_soon, s.ahead.v
    if s.structure.computed_torque:
        at, v = s.soon, [s.v[k] + 0.5 * s.timing.period * s.ahead.a[k] for k in s.each]
    inertial = at.inverse_dynamics(v, s.ahead.a, gravity=False)
    pushing = s.torque_of(s.target_wrench)
    # Gains that have had to back off this far show that the model's inertia is far too large.
    inertial = [
        x * minimum(10.0 * (1.0 - old.backoff), 1.0)
        for x, old in zip(inertial, s.before, strict=True)
    ]
    feedforward = [
        s.settings.feedforward * (inertial[k] + s.friction[k]) + s.ahead.effort[k] + pushing[k]
        for k in s.each
    ]
    if s.structure.drive_feedback:
        return Demand(feedforward, s.rest, pushing, s.rest)

    e, e_dot = [s.now.q[k] - s.q[k] for k in s.each], [s.v_wanted[k] - s.v[k] for k in s.each]
    w, ratio = s.timing.bandwidth, s.settings.damping_ratio
    feedback, growth, uneased, loops, relieving = [], [], [], [], []
    for k, (joint, M, old) in enumerate(zip(s.joints, s.mass, s.before, strict=True)):
        automatic, inertia = less(joint.stiffness, 0.0), maximum(M[k], 1e-12)
        own = sqrt(maximum(joint.stiffness, 0.0) / inertia)  # the joint's natural frequency
        matched = 2.0 * where(automatic, w * dot(M, e_dot), own * inertia * e_dot[k])
        spring = where(automatic, w * w * dot(M, e), joint.stiffness * e[k])
        damper = where(less(joint.damping, 0.0), ratio * matched, joint.damping * e_dot[k])
        damper += old.backoff * (matched - damper)  # too little damping oscillates too
        share = (1.0 - old.easing) * (1.0 - old.backoff)
        feedback.append(share * (share * spring + damper))
        uneased.append((1.0 - old.backoff) * ((1.0 - old.backoff) * spring + damper))
        intended = share * where(automatic, w, minimum(w, own))
        gain = s.timing.integrating * s.settings.integral * (1.0 - old.integral_backoff)
        # What has grown against an obstacle would push for good, and throw the arm when it is
        # freed. A joint that carries a load gives way instead, and so keeps its integral.
        size, sign = magnitude(old.integral), 1.0 - 2.0 * less(old.integral, 0.0)
        spare = less(sign * e[k], _GIVING_WAY) * less(1e-9, size)
        relieving.append(old.relieving * spare)
        creep = _RELIEF + intended * maximum(-sign * e[k], 0.0)  # sooner, if it drives the joint on
        relief = minimum(creep * intended * intended * inertia, size / s.timing.dt)
        growing = (1.0 - s.timing.alarmed) * gain * intended * share * share * spring
        growth.append(
            where(maximum(old.relieving, s.timing.alarmed) * spare, -sign * relief, growing)
        )
        error, rate = (where(automatic, dot(M, x) / inertia, x[k]) for x in (e, e_dot))
        loops.append((error, rate, intended + 1e-9))
    return Demand(feedforward, feedback, pushing, growth, uneased, loops, relieving)


def pass_on(s: Situation) -> Demand:
    """The torque of the user's law, which includes gravity."""
    pushing = s.torque_of(s.target_wrench)
    return Demand(pushing, [s.before[k].given - s.gravity[k] for k in s.each], pushing, s.rest)
