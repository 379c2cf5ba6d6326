"""A spring and a damper on the tool, with a stiffness for each axis and the same damping ratio in
each mode of vibration.

In the coordinates u = √K e the stiffness is 1 and the inverse inertia is √K Λ⁻¹ √K, whose
eigenvalues are the squares of the natural frequencies. A mode that is too fast for the loop, such
as that of a light wrist, gets a softer spring. That spring is then stretched slowly until it gives
the force of the stiff one, so a steady push deflects the tool by exactly F / K.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ....dynamics.operational import UNIT_FORCES
from ....scalar import Scalar, Scalars, dot, either, maximum, minimum, only_if, sqrt
from ....spatial import Force, Matrix, Motion, Transform
from ....spatial.factorisation import Factorisation
from ....spatial.modes import Modes
from ..inputs import Timing

LEAST_DAMPING = 2.0  # 1/s, which the joints have anyway, and so an axis without stiffness too
_SLOWEST = 2.0  # rad/s: a mode is damped as if it were at least this fast
_STRETCHING = 0.15  # of the fastest frequency


class Rotors(NamedTuple):
    elastic: Scalar  # a flag
    jacobian: Sequence[Motion]
    most: Scalars  # damping, as in rotors.py


def spring_and_damper(
    modes_of: Callable[[Sequence[Scalars]], Modes],
    mobility: Sequence[Scalars],
    axes: Matrix,
    stiffness: Scalars,
    ratio: Scalar,
    timing: Timing,
    errors: tuple[Motion, Motion],
    stretch: Scalars,
    rotors: Rotors,
) -> tuple[Force, Scalars]:
    """The wrench for the errors of pose and of velocity, and the next `stretch`."""
    rows = [
        [*Transform(axes).force(f * sqrt(k))] for f, k in zip(UNIT_FORCES, stiffness, strict=True)
    ]
    responses = [[dot(line, row) for line in mobility] for row in rows]
    modes = modes_of([[dot(a, b) for b in responses] for a in rows])
    u, u_dot = ([dot(row, [*error]) for row in rows] for error in errors)

    gains, dampings, rates = [], [], modes.components(u_dot)
    for value in modes.values:
        square = maximum(value, _SLOWEST**2)
        w = minimum(sqrt(square), timing.fastest)
        gains.append(w * w / square)
        damping = 2.0 * minimum(ratio * w, timing.fastest) - LEAST_DAMPING
        dampings.append(maximum(damping, 0.0) / square)
    flat = only_if(
        rotors.elastic,
        lambda: _within_rotors(rotors, rows, modes, gains, dampings, rates, timing.fastest),
        [*gains, *(d * rate for d, rate in zip(dampings, rates, strict=True)), 1.0],
    )
    stretched = modes.components([a + b for a, b in zip(u, stretch, strict=True)])
    spring = modes.combined([k * x for k, x in zip(flat[:6], stretched, strict=True)])
    dampers, damped = flat[6:12], flat[12]
    total = [a + b for a, b in zip(spring, modes.combined(dampers), strict=True)]
    step = damped * _STRETCHING * timing.fastest * minimum(timing.dt, timing.period)
    following = [x + step * (a - b) for x, a, b in zip(stretch, u, spring, strict=True)]
    return Force.of([dot(column, total) for column in zip(*rows, strict=True)]), following


def _within_rotors(
    rotors: Rotors,
    rows: Sequence[Scalars],
    modes: Modes,
    gains: Scalars,
    dampings: Scalars,
    rates: Scalars,
    fastest: Scalar,
) -> Scalars:
    """The modes' springs, their dampers' forces, and the least share of its damping that one keeps.

    In the modes, the joints' bounds A have the inverse damping G = J A⁻¹ J'.
    """
    columns = [modes.components([dot(row, [*axis]) for row in rows]) for axis in rotors.jacobian]
    J = list(zip(*columns, strict=True))
    weighted = [[x / most for x, most in zip(row, rotors.most, strict=True)] for row in J]
    G = [[dot(a, b) for b in J[: i + 1]] for i, a in enumerate(weighted)]
    springs = [minimum(k, fastest / (G[i][i] + 1e-30)) for i, k in enumerate(gains)]
    lost = either(*(d * G[i][i] for i, d in enumerate(dampings)))
    for i, d in enumerate(dampings):
        G[i][i] += 1.0 / (d + 1e-12)
    return [*springs, *Factorisation(G).solve(rates), 1.0 / (1.0 + lost)]
