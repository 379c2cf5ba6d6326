"""Impedance and hybrid mode, in operational space (Khatib 1987).

    tau = M a0 + C v + g + friction + J' (Λ (x_ref'' - x0'') + K e + D e' + F)

a0 is the joints' acceleration for their posture, and x0'' the tool's that comes of it. The term in
Λ takes that back, so the posture acts in the null space alone.
"""

from collections.abc import Sequence

from ....scalar import Scalars, dot, less, maximum, minimum, sqrt, subroutine, where
from ....spatial import Force, Matrix, Motion, Vector, rotation
from ....spatial.modes import Modes, modes_of
from ..codes import Cause
from ..friction import compensation
from ..inputs import StepInputs
from ..records import Yielding
from ..settings import ToolSettings
from .force import length, press, shortened
from .guide import soft_limits
from .springs import LEAST_DAMPING, Rotors, spring_and_damper

_HEAVIEST = 50.0  # times the arm's mass: a direction of more inertia counts as singular
_POSTURE_ERROR = 0.25  # rad or m, beyond which the posture pulls no harder
_LIMIT_BANDWIDTH = 0.5  # of the joints' bandwidth


def comply(s: StepInputs, tool: ToolSettings, wrench: Scalars, memory: Yielding) -> None:
    """`wrench` is that of the world on the tool."""
    felt, stiffness = Force.of(wrench), tool.stiffness
    X, X_ref = s.here.pose(s.tool), s.wanted.pose(s.tool)
    V, V_ref = (
        x.acceleration(s.rest, v, s.tool) for x, v in ((s.here, s.v), (s.wanted, s.v_wanted))
    )
    shift = X_ref.translation - X.translation
    turn = rotation.log(rotation.quaternion_of(X_ref.rotation @ X.rotation.T))
    pressed = press(s, tool, stiffness[0], shift, V.linear, felt.linear, memory)
    n, memory.error = pressed.direction, [*pressed.error, *turn]

    def across(m: Motion) -> Motion:
        return Motion(m.linear - n * n.dot(m.linear), m.angular)

    @subroutine
    def flat_modes(*rows: Scalars) -> Scalars:
        values, vectors = modes_of(rows)
        return [x for row in (values, *vectors) for x in row]

    def modes(matrix: Sequence[Scalars]) -> Modes:
        flat = flat_modes(*matrix)
        return Modes(flat[:6], [flat[6 * k :][:6] for k in range(1, 7)])

    axes = X_ref.rotation * tool.in_tool_axes + Matrix.diagonal(1.0 - tool.in_tool_axes)
    errors = (
        Motion(shortened(pressed.error, tool.max_shift), shortened(turn, tool.max_turn)),
        across(V_ref) - V,
    )
    rotors, ratio = Rotors(s.settings.elastic, s.jacobian, s.most_damping), tool.damping_ratio
    restoring, memory.stretch = spring_and_damper(
        modes, s.mobility, axes, stiffness, ratio, s.timing, errors, memory.stretch, rotors
    )

    a0 = _posture(s, tool)
    v_soon = [s.v[k] + 0.5 * s.timing.period * a0[k] for k in s.each]
    A_ref = (
        across(s.wanted_soon.acceleration(s.ahead.v, s.ahead.a, s.tool)) * s.settings.feedforward
    )
    lacking = A_ref - s.soon.acceleration(v_soon, a0, s.tool)
    weight = sum(body.inertia.mass for body in s.model.bodies)
    inertial = Force.of(modes(s.mobility).inverse(_HEAVIEST * weight + 1e-9).times([*lacking]))

    target = s.target_wrench
    unregulated = Vector(*(where(tool.regulating, 0.0, x) for x in target.linear))
    pushing = s.torque_of(Force(unregulated + pressed.force, target.angular))
    damped = [a0[k] + LEAST_DAMPING * (s.v_wanted[k] - s.v[k]) for k in s.each]
    moving = s.soon.inverse_dynamics(v_soon, damped, gravity=False)
    parts = moving, s.torque_of(inertial), compensation(s), s.ahead.effort
    feedforward = [sum(terms) for terms in zip(*parts, pushing, strict=True)]
    s.put(feedforward, s.torque_of(restoring), pushing)

    # The spring is clamped, so a stronger wrench that meets nothing would drive the tool on and on.
    away = maximum(
        less(1e-6, length(unregulated)) * less(2.0 * tool.max_shift, length(shift)),
        less(1e-6, length(target.angular)) * less(2.0 * tool.max_turn, length(turn)),
    )
    memory.alarm = maximum(pressed.alarm, where(away, Cause.CARRIED_AWAY, 0.0))


def _posture(s: StepInputs, tool: ToolSettings) -> Scalars:
    """Toward the posture, or else the reference, and away from the limits that it keeps from."""
    following = 1.0 - tool.has_posture
    below = [maximum(s.state[k].soft_lower - s.now.q[k], 0.0) for k in s.each]
    above = [maximum(s.now.q[k] - s.state[k].soft_upper, 0.0) for k in s.each]
    a = soft_limits(s, _LIMIT_BANDWIDTH * s.timing.bandwidth, below, above)
    errors = [where(tool.has_posture, s.joints[k].posture, s.now.q[k]) - s.q[k] for k in s.each]
    share = minimum(_POSTURE_ERROR / sqrt(dot(errors, errors) + 1e-30), 1.0)
    for k, (error, w) in enumerate(zip(errors, s.bearable(tool.posture_bandwidth), strict=True)):
        pull = w * share * error
        a[k] += following * s.ahead.a[k] + w * (pull + 2.0 * (following * s.v_wanted[k] - s.v[k]))
    return a
