"""What the world applies: from the momentum of the joints, and from a force-torque sensor."""

from collections.abc import Sequence

from ...scalar import Scalar, Scalars, dot, minimum, where_each
from ...spatial import Force, Matrix, Transform, Vector
from ...spatial.factorisation import Factorisation
from .situation import Situation
from .terms import Memory, Mounting, Sensing

_CREEP = 0.01  # rad/s of a measured velocity at which friction counts fully
_SINGULAR = 3e-3  # a singular value of J, under which the wrench's estimate fades
_AVERAGING_TIME = 0.05  # s, for a tare


def observed(s: Situation) -> list[Memory]:
    """The momentum observer (De Luca and Mattone 2005): p' = tau + C' v - g - friction + external.

    The filter's gain cancels the division by dt, so no acceleration is needed.
    """
    momenta, gradient = s.here.kinetic_gradients(s.v)
    friction, dt, w = s.friction_at(s.v, _CREEP), s.timing.dt, s.settings.observer_bandwidth
    gain, after = s.timing.observing * w / (1.0 + w * dt), []
    for k, old in enumerate(s.before):
        drift = gradient[k] - friction[k]
        expected = old.applied - old.gravity + 0.5 * (drift + old.drift) + old.external
        external = old.external + gain * (momenta[k] - old.momentum - dt * expected)
        after.append(old._replace(momentum=momenta[k], drift=drift, external=external))
    return after


def sensed(s: Situation, joints: Sequence[Memory], sensor: Mounting, old: Sensing) -> Sensing:
    if s.structure.tool is None:
        return old
    X = s.here.pose(s.tool)
    given = Matrix.from_rows(sensor.rotation[3 * k :][:3] for k in range(3))
    axes = (X.rotation * sensor.turns + Matrix.diagonal(1.0 - sensor.turns)) @ given
    point = Vector(*sensor.point)
    lever = X.rotation @ point * sensor.moves + (point - X.translation) * (1.0 - sensor.moves)
    to_tool = Transform(axes, lever)

    g = s.model.gravity
    weight = Force(g * sensor.mass, (X.rotation @ Vector(*sensor.moment)).cross(g))
    weight, reading = to_tool.inverse().force(weight), Force.of(sensor.reading)
    measured = to_tool.force(reading - (weight + Force.of(sensor.bias)) * sensor.tared)
    estimate = _wrench_of(s, [joint.external for joint in joints])
    wrench = where_each(sensor.in_use, [*measured], [*estimate - Force.of(sensor.estimate_bias)])

    def averaged(means: Scalars, values: Scalars, flag: Scalar) -> Scalars:
        share = flag * minimum(s.timing.dt / _AVERAGING_TIME, 1.0)
        return [mean + share * (x - mean) for mean, x in zip(means, values, strict=True)]

    *mean_reading, heard = averaged(
        [*old.mean_reading, old.heard], [*reading - weight, 1.0], sensor.in_use
    )
    *mean_estimate, seen = averaged(
        [*old.mean_estimate, old.observed], [*estimate, 1.0], s.timing.observing
    )
    return Sensing(wrench, mean_reading, mean_estimate, heard, seen)


def _wrench_of(s: Situation, torque: Scalars) -> Force:
    """The F on the tool whose J' F is nearest the torque."""
    rows = list(zip(*s.jacobian, strict=True))
    square = [[dot(a, b) + _SINGULAR**2 * (a is b) for b in rows] for a in rows]
    return Force.of(Factorisation(square).solve([dot(row, torque) for row in rows]))
