"""Derivatives of the dynamics along one direction. Unit directions give a matrix's columns.

These differentiate a trace, so q and v must be a kernel's inputs. A change of q is a velocity.
"""

from ..model import Model, configuration
from ..scalar import Scalar, Scalars, directional_derivative, dot, subroutine
from .external import Wrenches
from .forward import forward_dynamics
from .rnea import rnea


def mass_times(model: Model, q: Scalars, a: Scalars) -> list[Scalar]:
    """M(q) a, in O(N)."""
    return rnea(model.without_gravity(), q, [0.0] * model.nv, a)


def inverse_mass_times(model: Model, q: Scalars, tau: Scalars) -> list[Scalar]:
    return forward_dynamics(model.without_gravity(), q, [0.0] * model.nv, tau)


def inverse_dynamics_derivatives(
    model: Model, q: Scalars, v: Scalars, a: Scalars, direction: Scalars, wrenches: Wrenches = ()
) -> list[Scalars]:
    """Of tau, with respect to q, v and a. The wrenches keep their direction in the world."""
    tau = rnea(model, q, v, a, wrenches)
    return [
        directional_derivative(tau, q, configuration.rate(model, q, direction), held=a),
        directional_derivative(tau, v, direction, held=a),
        mass_times(model, q, direction),
    ]


def forward_dynamics_derivatives(
    model: Model, q: Scalars, v: Scalars, tau: Scalars, direction: Scalars, wrenches: Wrenches = ()
) -> list[Scalars]:
    """Of a, with respect to q, v and tau.

    rnea(q, v, a) = tau holds everywhere, so M da = dtau - d(rnea) at fixed a (Carpentier and
    Mansard 2018). That is less work than differentiating ABA itself.
    """
    a = forward_dynamics(model, q, v, tau, wrenches)
    by_q, by_v, _ = inverse_dynamics_derivatives(model, q, v, a, direction, wrenches)
    loads = [[-x for x in by_q], [-x for x in by_v], direction]
    solve = subroutine(lambda load: inverse_mass_times(model, q, load))  # a fifth less to compile
    return [solve(load) for load in loads]


def coriolis_times(model: Model, q: Scalars, v: Scalars, direction: Scalars) -> list[Scalar]:
    """C(q, v) direction, for the C of the Christoffel symbols: dM/dt - 2C is skew-symmetric."""
    bias = rnea(model.without_gravity(), q, v, [0.0] * model.nv)
    symmetric = directional_derivative(bias, v, direction)
    # The velocities of a floating, spherical or planar joint do not commute.
    bracket: list[Scalar] = []
    for i in model.independent:
        joint, at = model.bodies[i].joint, model.v_indices[i]
        turned = joint.motion([v[k] for k in at]).cross(joint.motion([direction[k] for k in at]))
        bracket += [dot(list(axis), list(turned)) for axis in joint.subspace]
    return [0.5 * (a + b) for a, b in zip(symmetric, mass_times(model, q, bracket), strict=True)]
