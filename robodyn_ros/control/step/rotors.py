"""The most damping that a geared joint can be given.

Above its resonance a rotor is alone behind its spring. Damping that is sized for the link then acts
on the far lighter rotor J through the delay T, and is unstable beyond π/2 J/T. So each damper is
put in series with a bound A of less than that.
"""

from collections.abc import Callable, Sequence

from ...model import Body
from ...scalar import Scalar, Scalars, less, where
from .factors import solver
from .settings import JointSettings

ROTOR_SHARE = 0.5  # of J/T. A stiff gear lowers the limit, and J and T are known only roughly.
_UNKNOWN_ROTOR = 0.06  # of the effort limit at 1 rad/s, which the rotors of common arms bear
_TRAVEL = 0.1  # m of a prismatic joint that count as 1 rad


def most_damping(body: Body, given: JointSettings, lag: Scalar) -> Scalar:
    """`lag` is the delay and half a period."""
    armature = body.armature[0]
    unknown = _UNKNOWN_ROTOR * given.effort / (1.0 if body.joint.periodic else _TRAVEL)
    usual = where(less(0.0, armature), ROTOR_SHARE * armature / lag, unknown)
    return where(less(0.0, given.max_damping), given.max_damping, usual)


def in_series(
    most: Scalars, mass: Sequence[Scalars], bandwidth: Scalar
) -> Callable[[Scalars], Scalars]:
    """S = A (A + 2 w M)⁻¹. It takes the damping 2 w M to the symmetric (A⁻¹ + (2 w M)⁻¹)⁻¹."""
    both = [[2.0 * bandwidth * x for x in row] for row in mass]
    for k, bound in enumerate(most):
        both[k][k] += bound
    solve = solver(both)
    return lambda torque: [a * x for a, x in zip(most, solve(torque), strict=True)]
