"""What the soft laws add to overcome the friction of geared joints.

A soft spring must stretch far before it frees a joint that sticks. So beside what is fed forward,
each rotor has a stiff loop of its own, whose torque is bounded by the size of its friction.
"""

from ...scalar import (
    Scalar,
    Scalars,
    clip,
    either,
    equals,
    less,
    magnitude,
    maximum,
    minimum,
    only_if,
    when,
    where,
)
from .codes import Law
from .context import Context
from .inputs import CREEP, StepInputs, lag_of
from .rotors import most_damping
from .sensing import has_efforts

_SPARE = 0.5  # of the dry friction, that a joint which falls behind its reference may get
_SLIDING = 0.005, 0.015  # rad/s between which a measured velocity comes to count, above its noise
_BRISK = 0.1  # rad/s of the reference, at which no joint sticks
_DAMPING, _CORNER = 0.4, 0.12  # of the most damping, and the loop's spring over that, in 1 / lag
_MOST_OBSERVED = 2.0, 0.02  # times the stated friction, and of the effort limit


def compensation(s: StepInputs) -> Scalars:
    """For the Cartesian laws."""
    planned, each = s.friction, [joint.rotor for joint in s.state]

    def geared() -> Scalars:
        torques, spares = zip(*(_without_sensor(s, k, planned[k]) for k in s.each), strict=True)
        return [
            *(where(x.observed, x.pull, y) for x, y in zip(each, torques, strict=True)),
            *spares,
        ]

    flat = only_if(s.settings.elastic, geared, [*planned, *s.rest])
    for rotor, spare in zip(each, flat[len(each) :], strict=True):
        rotor.spare = spare
    return flat[: len(each)]


def _without_sensor(s: StepInputs, k: int, planned: Scalar) -> tuple[Scalar, Scalar]:
    """The torque, and the part of it that has built up."""
    given, wanted, v = s.joints[k], s.ahead.v[k], s.v[k]
    meant = clip(wanted / CREEP, -1.0, 1.0)
    most = _SPARE * given.coulomb * meant * maximum(1.0 - magnitude(wanted) / _BRISK, 0.0)
    # The loop can take the stiction back, or a joint that has broken away would run ahead.
    fed = s.stiction(k)
    low, high = minimum(most, -fed), maximum(most, -fed)
    damper = less(0.0, s.armature[k]) * _DAMPING * s.most_damping[k] * (s.v_wanted[k] - v)
    step = minimum(s.timing.dt, s.timing.period) * _CORNER / s.timing.lag
    spare = clip(s.state[k].rotor.spare + step * damper, low, high)
    planned += fed + clip(spare + damper, low, high)
    # A joint that the world moves another way gets a share, since more would feed the motion.
    way = 1.0 - 2.0 * less(v, 0.0)
    slides = clip((magnitude(v) - _SLIDING[0]) / (_SLIDING[1] - _SLIDING[0]), 0.0, 1.0)
    forced = slides * (1.0 - maximum(meant * way, 0.0))
    helping = s.settings.guide_friction * (given.coulomb * way + given.viscous * v)
    return planned + forced * (helping - planned), spare


def observe_friction(c: Context) -> None:
    """With torque sensors, after Kim, Beck, Ott and Albu-Schäffer (2019).

    A rotor without friction is simulated, between the law's torque and the sensor's. The real one
    is pulled along with it, and the torque of that pull is its friction. The law works on the
    simulated rotor, and so does not hunt around a real one that sticks.
    """
    state, settings, stream = c.state, c.settings, c.state.stream
    wanted = settings.elastic * settings.torque_sensors * (1.0 - c.stiff) * state.stepping
    for _ in when(either(wanted, state.observes_friction)):
        active = wanted * state.commanded * has_efforts(c)
        dt, lag = minimum(stream.unstepped, stream.period), lag_of(c)
        # A guided arm without any friction would drift with each error of its weight.
        kept = equals(state.law, Law.GUIDE) * (1.0 - settings.guide_friction)
        for k, (given, joint) in enumerate(zip(settings.joints, state.joints, strict=True)):
            body, rotor, v = c.model.bodies[c.structure.joints[k]], joint.rotor, stream.v[k]
            on, step = active * less(0.0, body.armature[0]), dt / maximum(body.armature[0], 1e-9)
            net = joint.applied - rotor.pull - where(on, state.inputs.efforts[k], 0.0)
            free = where(rotor.observed, rotor.velocity + step * net, v)
            dry = step * kept * given.coulomb
            damping = _DAMPING * most_damping(body, given, lag)
            stiffness = damping * _CORNER / lag
            most = _MOST_OBSERVED[0] * (given.coulomb + given.viscous * magnitude(v))
            most = on * (most + _MOST_OBSERVED[1] * given.effort)
            rate = clip(free - clip(free, -dry, dry) - v, -most / damping, most / damping)
            rotor.lead = clip(rotor.lead + dt * rate, -most / stiffness, most / stiffness)
            rotor.observed, rotor.velocity, rotor.lead_rate = on, v + rate, rate
            rotor.pull = clip(stiffness * rotor.lead + damping * rate, -most, most)
        state.observes_friction = active
