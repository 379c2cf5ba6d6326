"""What the world applies: from the momentum of the joints, and from a force-torque sensor."""

from ...scalar import Scalar, Scalars, dot, every, less, minimum, when, where, where_each
from ...spatial import Force, Matrix, Transform, Vector
from ...spatial.factorisation import Factorisation
from .codes import Cause
from .context import Context
from .inputs import StepInputs
from .measurement import sound

_CREEP = 0.01  # rad/s of a measured velocity at which friction counts fully
_SINGULAR = 3e-3  # a singular value of J, under which the wrench's estimate fades
_AVERAGING_TIME = 0.05  # s, for a tare


def hear_wrench(c: Context) -> None:
    """A reading that is not finite is passed over, and so goes stale."""
    inputs, sensor, time = c.state.inputs, c.state.sensor, c.state.stream.time
    for _ in when(inputs.has_wrench):
        inputs.has_wrench = 0.0
        for _ in when(every(map(sound, inputs.wrench))):
            sensor.reading = [inputs.mounting.sign * x for x in inputs.wrench]
            sensor.present, sensor.heard = 1.0, time
    wanted, stale = (
        sensor.present * c.settings.uses_sensor,
        less(c.settings.sensor_timeout, time - sensor.heard),
    )
    unmounted = (1.0 - inputs.mounting.known) * Cause.SENSOR_UNMOUNTED
    sensor.trouble = wanted * where(stale, Cause.SENSOR_STALE, unmounted)
    sensor.in_use = where(sensor.trouble, 0.0, wanted)


def has_efforts(c: Context) -> Scalar:
    inputs = c.state.inputs
    return c.settings.uses_efforts * inputs.has_efforts * every(map(sound, inputs.efforts))


def observe(c: Context, s: StepInputs) -> None:
    """The momentum observer (De Luca and Mattone 2005): p' = tau + C' v - g - friction + external.

    The filter's gain cancels the division by dt, so no acceleration is needed.
    """
    momenta, gradient = s.here.kinetic_gradients(s.v)
    friction, dt, w = s.friction_at(s.v, _CREEP), s.timing.dt, s.settings.observer_bandwidth
    gain, inputs = s.timing.observing * w / (1.0 + w * dt), c.state.inputs
    measured, inputs.has_efforts = has_efforts(c), 0.0
    behind = measured * c.settings.torque_sensors  # which feel neither friction nor the rotor
    for k, (joint, rotor) in enumerate(zip(s.state, s.armature, strict=True)):
        drift, applied = (
            gradient[k] - (1.0 - behind) * friction[k],
            where(measured, inputs.efforts[k], joint.applied),
        )
        expected = applied - joint.gravity + 0.5 * (drift + joint.drift) + joint.external
        change = momenta[k] - joint.momentum - behind * rotor * (s.v[k] - joint.velocity)
        joint.external += gain * (change - dt * expected)
        joint.momentum, joint.drift, joint.velocity = momenta[k], drift, s.v[k]


def sense(c: Context, s: StepInputs) -> None:
    if s.structure.tool is None:
        return
    sensor, mounting, sensing = c.state.sensor, c.state.inputs.mounting, c.state.sensing
    X = s.here.pose(s.tool)
    given = Matrix.from_rows(mounting.rotation[3 * k :][:3] for k in range(3))
    axes = (X.rotation * mounting.turns + Matrix.diagonal(1.0 - mounting.turns)) @ given
    point = Vector(*mounting.point)
    lever = X.rotation @ point * mounting.moves + (point - X.translation) * (1.0 - mounting.moves)
    to_tool = Transform(axes, lever)

    g = s.model.gravity
    weight = Force(g * mounting.mass, (X.rotation @ Vector(*mounting.moment)).cross(g))
    weight, reading = to_tool.inverse().force(weight), Force.of(sensor.reading)
    measured = to_tool.force(reading - (weight + Force.of(sensor.bias)) * sensor.tared)
    estimate = _wrench_of(s, [joint.external for joint in s.state])
    sensing.wrench = where_each(
        sensor.in_use, [*measured], [*estimate - Force.of(sensor.estimate_bias)]
    )

    def averaged(means: Scalars, values: Scalars, flag: Scalar) -> Scalars:
        share = flag * minimum(s.timing.dt / _AVERAGING_TIME, 1.0)
        return [mean + share * (x - mean) for mean, x in zip(means, values, strict=True)]

    *sensing.mean_reading, sensing.heard = averaged(
        [*sensing.mean_reading, sensing.heard], [*reading - weight, 1.0], sensor.in_use
    )
    *sensing.mean_estimate, sensing.observed = averaged(
        [*sensing.mean_estimate, sensing.observed], [*estimate, 1.0], s.timing.observing
    )


def _wrench_of(s: StepInputs, torque: Scalars) -> Force:
    """The F on the tool whose J' F is nearest the torque."""
    rows = list(zip(*s.jacobian, strict=True))
    square = [[dot(a, b) + _SINGULAR**2 * (a is b) for b in rows] for a in rows]
    return Force.of(Factorisation(square).solve([dot(row, torque) for row in rows]))
