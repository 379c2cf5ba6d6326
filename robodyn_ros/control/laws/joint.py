"""Joint mode.

    tau = M (a + w² e + 2 z w e') + C v + friction + g + integral + J' F

`feedforward_pd` takes the terms of a and v from the reference, and `computed_torque` from the
measurement. Feedback goes through the whole mass matrix: gains from its diagonal chatter when two
axes line up.
"""

from ...scalar import dot, less, maximum, minimum, sqrt, where
from .situation import Situation
from .terms import Demand


def track(s: Situation) -> Demand:
    at, v = s.wanted_soon, s.ahead.v
    if s.structure.computed_torque:
        at, v = s.soon, [s.v[k] + 0.5 * s.timing.period * s.ahead.a[k] for k in s.each]
    inertial = at.inverse_dynamics(v, s.ahead.a, gravity=False)
    pushing = s.torque_of(s.target_wrench)
    feedforward = [
        s.settings.feedforward * (inertial[k] + s.friction[k]) + s.ahead.effort[k] + pushing[k]
        for k in s.each
    ]
    if s.structure.drive_feedback:
        return Demand(feedforward, s.rest, pushing, s.rest)

    e, e_dot = [s.now.q[k] - s.q[k] for k in s.each], [s.v_wanted[k] - s.v[k] for k in s.each]
    w, ratio, feedback, growth = s.timing.bandwidth, s.settings.damping_ratio, [], []
    for k, (joint, M) in enumerate(zip(s.joints, s.mass, strict=True)):
        automatic, inertia = less(joint.stiffness, 0.0), maximum(M[k], 1e-12)
        own = sqrt(maximum(joint.stiffness, 0.0) / inertia)  # the joint's natural frequency
        matched = 2.0 * ratio * where(automatic, w * dot(M, e_dot), own * inertia * e_dot[k])
        spring = where(automatic, w * w * dot(M, e), joint.stiffness * e[k])
        damper = where(less(joint.damping, 0.0), matched, joint.damping * e_dot[k])
        share = 1.0 - s.before[k].easing
        feedback.append(share * (share * spring + damper))
        rate = s.timing.integrating * s.settings.integral * where(automatic, w, minimum(w, own))
        growth.append(share * share * share * rate * spring)
    return Demand(feedforward, feedback, pushing, growth)


def pass_on(s: Situation) -> Demand:
    """The torque of the user's law, which includes gravity."""
    pushing = s.torque_of(s.target_wrench)
    return Demand(pushing, [s.before[k].given - s.gravity[k] for k in s.each], pushing, s.rest)
