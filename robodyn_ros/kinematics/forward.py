"""Where the bodies are and how they move."""

from collections.abc import Sequence

from ..model import Link, Model
from ..scalar import Scalars
from ..spatial import Motion, Transform


def joint_transforms(model: Model, q: Scalars) -> list[Transform]:
    """The pose of each body in its parent."""
    positions = model.joint_positions(q)
    return [body.transform(x) for body, x in zip(model.bodies, positions, strict=True)]


def body_poses(model: Model, q: Scalars) -> list[Transform]:
    """The pose of each body in the world, and last the world's own."""
    poses = [Transform()] * (len(model.bodies) + 1)
    for i, X in enumerate(joint_transforms(model, q)):
        poses[i] = poses[model.bodies[i].parent] @ X
    return poses


def body_velocities(model: Model, X: Sequence[Transform], v: Scalars) -> list[Motion]:
    """The velocity of each body in its own frame, and last the world's."""
    velocities = [Motion()] * (len(model.bodies) + 1)
    for i, (body, rate) in enumerate(zip(model.bodies, model.joint_rates(v), strict=True)):
        velocities[i] = X[i].inverse_motion(velocities[body.parent]) + body.joint.motion(rate)
    return velocities


def link_pose(model: Model, q: Scalars, link: Link) -> Transform:
    return body_poses(model, q)[link.body] @ link.placement


def link_jacobian(model: Model, q: Scalars, link: Link) -> list[Motion]:
    """The link's velocity for a unit speed of each coordinate: at its origin, in world axes."""
    poses = body_poses(model, q)
    origin = poses[link.body].point(link.placement.translation)
    columns = [Motion()] * model.nv
    for i in model.lineage(link.body):
        X = Transform(poses[i].rotation, poses[i].translation - origin)
        for k, axis in zip(model.v_indices[i], model.bodies[i].joint.subspace, strict=True):
            columns[k] = columns[k] + X.motion(axis) * model.ratio(i)
    return columns


def local_jacobian(model: Model, q: Scalars, link: Link) -> list[Motion]:
    """As `link_jacobian`, in the link's own axes."""
    X, columns = joint_transforms(model, q), [Motion()] * model.nv
    of_link = link.placement  # in each body in turn
    for i in model.lineage(link.body):
        for k, axis in zip(model.v_indices[i], model.bodies[i].joint.subspace, strict=True):
            columns[k] = columns[k] + of_link.inverse_motion(axis) * model.ratio(i)
        of_link = X[i] @ of_link
    return columns


def link_velocity(model: Model, q: Scalars, v: Scalars, link: Link) -> Motion:
    """J v, for the J of `link_jacobian`."""
    V = body_velocities(model, joint_transforms(model, q), v)[link.body]
    at_origin = Transform(translation=link.placement.translation).inverse_motion(V)
    return Transform(body_poses(model, q)[link.body].rotation).motion(at_origin)


def link_acceleration(model: Model, q: Scalars, v: Scalars, a: Scalars, link: Link) -> Motion:
    """The rate of change of J v, for the J of `link_jacobian`."""
    X = joint_transforms(model, q)
    V, rates, changes = body_velocities(model, X, v), model.joint_rates(v), model.joint_rates(a)
    A = Motion()
    for i in reversed(list(model.lineage(link.body))):
        S = model.bodies[i].joint.motion
        A = X[i].inverse_motion(A) + S(changes[i]) + V[i].cross(S(rates[i]))
    to_link = Transform(translation=link.placement.translation)
    A, own = to_link.inverse_motion(A), to_link.inverse_motion(V[link.body])
    of_point = Motion(A.linear + own.angular.cross(own.linear), A.angular)
    return Transform(body_poses(model, q)[link.body].rotation).motion(of_point)
