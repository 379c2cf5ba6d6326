"""A spring and a damper on the tool, with a stiffness for each axis and the same damping ratio in
each mode of vibration.

In the coordinates u = √K e the stiffness is 1 and the inverse inertia is √K Λ⁻¹ √K, whose
eigenvalues are the squares of the natural frequencies. A mode that is too fast for the loop, such
as that of a light wrist, gets a softer spring. That spring is then stretched slowly until it gives
the force of the stiff one, so a steady push deflects the tool by exactly F / K.
"""

from collections.abc import Callable, Sequence

from ....dynamics.operational import UNIT_FORCES
from ....scalar import Scalar, Scalars, dot, maximum, minimum, sqrt
from ....spatial import Force, Matrix, Motion, Transform
from ....spatial.modes import Modes
from ..inputs import Timing

LEAST_DAMPING = 2.0  # 1/s, which the joints have anyway, and so an axis without stiffness too
_SLOWEST = 2.0  # rad/s: a mode is damped as if it were at least this fast
_STRETCHING = 0.15  # of the fastest frequency


def spring_and_damper(
    modes_of: Callable[[Sequence[Scalars]], Modes],
    mobility: Sequence[Scalars],
    axes: Matrix,
    stiffness: Scalars,
    ratio: Scalar,
    timing: Timing,
    errors: tuple[Motion, Motion],
    stretch: Scalars,
) -> tuple[Force, Scalars]:
    """The wrench for the errors of pose and of velocity, and the next `stretch`."""
    rows = [
        [*Transform(axes).force(f * sqrt(k))] for f, k in zip(UNIT_FORCES, stiffness, strict=True)
    ]
    responses = [[dot(line, row) for line in mobility] for row in rows]
    modes = modes_of([[dot(a, b) for b in responses] for a in rows])
    u, u_dot = ([dot(row, [*error]) for row in rows] for error in errors)

    springs, dampers = [], []
    stretched = modes.components([a + b for a, b in zip(u, stretch, strict=True)])
    for value, x, rate in zip(modes.values, stretched, modes.components(u_dot), strict=True):
        square = maximum(value, _SLOWEST**2)
        w = minimum(sqrt(square), timing.fastest)
        springs.append(w * w / square * x)
        damping = 2.0 * minimum(ratio * w, timing.fastest) - LEAST_DAMPING
        dampers.append(maximum(damping, 0.0) / square * rate)
    spring = modes.combined(springs)
    total = [a + b for a, b in zip(spring, modes.combined(dampers), strict=True)]
    step = _STRETCHING * timing.fastest * minimum(timing.dt, timing.period)
    following = [x + step * (a - b) for x, a, b in zip(stretch, u, spring, strict=True)]
    return Force.of([dot(column, total) for column in zip(*rows, strict=True)]), following
