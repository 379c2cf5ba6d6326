"""Energy, centre of mass and momentum of the bodies that move."""

from ..kinematics.forward import body_poses, body_velocities, joint_transforms
from ..model import Model
from ..scalar import Scalar, Scalars, dot
from ..spatial import Force, Inertia, Transform, Vector


def total_inertia(model: Model, q: Scalars) -> Inertia:
    """About the world's origin."""
    poses = body_poses(model, q)
    return sum((poses[i].inertia(b.inertia) for i, b in enumerate(model.bodies)), Inertia())


def centre_of_mass(model: Model, q: Scalars) -> Vector:
    total = total_inertia(model, q)
    return total.moment * (1.0 / total.mass)


def potential_energy(model: Model, q: Scalars) -> Scalar:
    return -model.gravity.dot(total_inertia(model, q).moment)


def kinetic_energy(model: Model, q: Scalars, v: Scalars) -> Scalar:
    V = body_velocities(model, joint_transforms(model, q), v)
    twice = dot(model.armature, [x * x for x in v])
    for i, body in enumerate(model.bodies):
        twice = twice + V[i].dot(body.inertia @ V[i])
    return 0.5 * twice


def momentum(model: Model, q: Scalars, v: Scalars) -> Force:
    """Linear, and angular about the centre of mass, in world axes."""
    poses, V = body_poses(model, q), body_velocities(model, joint_transforms(model, q), v)
    total = sum((poses[i].force(b.inertia @ V[i]) for i, b in enumerate(model.bodies)), Force())
    return Transform(translation=-centre_of_mass(model, q)).force(total)


def kinetic_gradients(model: Model, q: Scalars, v: Scalars) -> tuple[list[Scalar], list[Scalar]]:
    """Of the kinetic energy: by v, which is the momentum M v, and by q, which is C' v."""
    X = joint_transforms(model, q)
    V = body_velocities(model, X, v)
    h = [*(body.inertia @ V[i] for i, body in enumerate(model.bodies)), Force()]
    for i, body in reversed(list(enumerate(model.bodies))):
        h[body.parent] = h[body.parent] + X[i].force(h[i])
    by_v = model.generalised([b.joint.effort(h[i]) for i, b in enumerate(model.bodies)])
    by_q = [[V[i].cross(s).dot(h[i]) for s in b.joint.subspace] for i, b in enumerate(model.bodies)]
    rotors = zip(by_v, model.armature, v, strict=True)
    return [p + rotor * x for p, rotor, x in rotors], model.generalised(by_q)
