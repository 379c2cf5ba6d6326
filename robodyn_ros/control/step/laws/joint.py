"""Joint mode.

    tau = M (a + w² e + 2 z w e') + C v + friction + g + integral + J' F

`feedforward_pd` takes the terms of a and v from the reference, and `computed_torque` from the
measurement. Feedback goes through the whole mass matrix: gains from its diagonal chatter when two
axes line up.
"""

from ....scalar import Scalar, Scalars, dot, less, magnitude, maximum, minimum, sqrt, where
from ..inputs import StepInputs
from ..oscillation import calm_integrator

_LEAST_GAIN = 0.1  # of what the links alone would get, which is calm behind a tenth of a second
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
        moving = inertial[k] * minimum(10.0 * (1.0 - joint.backoff), 1.0) + s.friction[k]
        feedforward.append(s.settings.feedforward * moving + s.ahead.effort[k] + pushing[k])
    s.put(feedforward, s.rest, pushing)
    e, e_dot = [s.now.q[k] - s.q[k] for k in s.each], [s.v_wanted[k] - s.v[k] for k in s.each]
    w, ratio, armature = s.timing.bandwidth, s.settings.damping_ratio, s.model.armature
    for k, (given, M, joint) in enumerate(zip(s.joints, s.mass, s.state, strict=True)):
        if s.structure.drive_feedback:
            joint.law.swing = 0.0
            continue
        automatic, inertia = less(given.stiffness, 0.0), maximum(M[k], 1e-12)
        lightness, rotor = 1.0 / inertia, armature[s.model.v_indices[s.structure.joints[k]][0]]
        least = _LEAST_GAIN * maximum(1.0 - rotor * lightness, 1e-5)
        joint.backoff = minimum(joint.backoff, 1.0 - least)
        own = sqrt(maximum(given.stiffness, 0.0) * lightness)  # the joint's natural frequency
        error, rate = (where(automatic, dot(M, x) * lightness, x[k]) for x in (e, e_dot))
        matched = 2.0 * where(automatic, w, own) * inertia * rate
        spring = where(automatic, w * w * inertia, given.stiffness) * error
        damper = where(less(given.damping, 0.0), ratio * matched, given.damping * e_dot[k])
        damper += joint.backoff * (matched - damper)  # too little damping oscillates too
        kept = 1.0 - joint.backoff
        share = (1.0 - joint.limit_backoff) * kept
        intended = share * where(automatic, w, minimum(w, own)) + 1e-9
        gain = s.timing.integrating * s.settings.integral * (1.0 - joint.integral_backoff)
        law = joint.law
        law.feedback, law.swing = share * (share * spring + damper), kept * (kept * spring + damper)
        growth = (1.0 - s.timing.alarmed) * gain * intended * share * share * spring
        law.growth = _relieved(s, k, growth, intended, inertia)
        calm_integrator(joint, error, rate / intended, s.timing.dt * intended, turned)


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
