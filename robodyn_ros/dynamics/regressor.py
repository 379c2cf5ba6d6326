"""Inverse dynamics as a linear function of the inertias (Atkeson, An and Hollerbach 1986).

A body has ten parameters, about the origin and in the axes of its joint's child link:
m, m cx, m cy, m cz, Ixx, Ixy, Iyy, Ixz, Iyz, Izz.
"""

from dataclasses import replace

from ..kinematics.forward import body_velocities, joint_transforms
from ..model import Model
from ..scalar import Scalar, Scalars
from ..spatial import Inertia, Matrix, Motion, Vector
from .rnea import rnea


def inertial_parameters(model: Model) -> list[Scalar]:
    parameters: list[Scalar] = []
    for i, body in enumerate(model.bodies):
        inertia = model.first_link(i).placement.inverse().inertia(body.inertia)
        xx, xy, xz, yy, yz, zz = inertia.rotational.upper()
        parameters += [inertia.mass, *inertia.moment, xx, xy, yy, xz, yz, zz]
    return parameters


def _inertia(ten: Scalars) -> Inertia:
    mass, x, y, z, xx, xy, yy, xz, yz, zz = ten
    return Inertia(mass, Vector(x, y, z), Matrix.symmetric(xx, xy, xz, yy, yz, zz))


_UNITS = [_inertia([float(i == k) for i in range(10)]) for k in range(10)]


def regressor(model: Model, q: Scalars, v: Scalars, a: Scalars) -> list[list[Scalar]]:
    """Its rows, in O(N depth): the power of each unit inertia's force along each axis above it."""
    X = joint_transforms(model, q)
    V, rates, changes = body_velocities(model, X, v), model.joint_rates(v), model.joint_rates(a)
    A = [Motion(-model.gravity)] * (len(X) + 1)
    axes: list[dict[int, Motion]] = [{}] * (len(X) + 1)  # of each body's Jacobian, in its frame
    Y: list[list[Scalar]] = [[0.0] * (10 * len(X)) for _ in range(model.nv)]
    for i, body in enumerate(model.bodies):
        S = body.joint.motion
        A[i] = X[i].inverse_motion(A[body.parent]) + S(changes[i]) + V[i].cross(S(rates[i]))
        axes[i] = {k: X[i].inverse_motion(axis) for k, axis in axes[body.parent].items()}
        for k, axis in zip(model.v_indices[i], body.joint.subspace, strict=True):
            axes[i][k] = axes[i].get(k, Motion()) + axis * model.ratio(i)
        in_link = model.first_link(i).placement.inverse_motion
        velocity, acceleration = in_link(V[i]), in_link(A[i])
        forces = [I @ acceleration + velocity.cross_force(I @ velocity) for I in _UNITS]
        for k, axis in axes[i].items():
            Y[k][10 * i : 10 * i + 10] = map(in_link(axis).dot, forces)
    return Y


def regressor_times(
    model: Model, q: Scalars, v: Scalars, a: Scalars, parameters: Scalars
) -> list[Scalar]:
    """The regressor times any parameters, in O(N)."""
    bodies = tuple(
        replace(
            b, inertia=model.first_link(i).placement.inertia(_inertia(parameters[10 * i :][:10]))
        )
        for i, b in enumerate(model.bodies)
    )
    return rnea(replace(model, bodies=bodies).with_armature([0.0] * model.nv), q, v, a)
