"""The tool at the reference. A pose is xyz and an xyzw quaternion of about unit length."""

from ....dynamics.driven import Driven
from ....scalar import Scalar, Scalars, dot, maximum, where_each
from ....spatial import Motion, Transform, Vector, rotation
from ..context import Context


class Tool:
    """An arm without one has a tool that stays at the root."""

    def __init__(self, c: Context, q: Scalars) -> None:
        self._placement, self.jacobian = Transform(), [Motion()] * len(q)
        if c.structure.tool:
            arm = Driven(c.model, c.structure.joints, c.state.stream.posture, q)
            link = c.model.link(c.structure.tool)
            self._placement, self.jacobian = arm.pose(link), arm.jacobian(link)
        self.pose = [
            *self._placement.translation,
            *rotation.quaternion_of(self._placement.rotation),
        ]
        self.rows = [[*row] for row in zip(*self.jacobian, strict=True)]

    def velocity(self, v: Scalars) -> Motion:
        return Motion.of([dot(row, v) for row in self.rows])

    def oriented(self, twist: Motion, in_tool_axes: Scalar) -> Motion:
        """In the root's axes."""
        turned = Transform(self._placement.rotation).motion(twist)
        return Motion.of(where_each(in_tool_axes, [*turned], [*twist]))


def pose_error(target: Scalars, pose: Scalars) -> Motion:
    turn = rotation.product(target[3:], rotation.conjugate(pose[3:]))
    return Motion(Vector(*target[:3]) - Vector(*pose[:3]), rotation.log(turn))


def moved(pose: Scalars, by: Motion) -> Scalars:
    return [*(Vector(*pose[:3]) + by.linear), *rotation.product(rotation.exp(by.angular), pose[3:])]


def spin_of(quaternion: Scalars, rate: Scalars) -> Vector:
    """The angular velocity."""
    half = Vector(*rotation.product(rate, rotation.conjugate(quaternion))[:3])
    return half * (2.0 / maximum(dot(quaternion, quaternion), 0.1))
