"""The force that each body needs for its own motion (Luh, Walker and Paul 1980).

With the classical acceleration of a body's origin, no linear velocity is needed. That takes a
fifth fewer operations than the same equations in spatial vectors.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..model import Model
from ..scalar import Scalars
from ..spatial import Force, Inertia, Matrix, Motion, Transform, Vector


@dataclass(frozen=True, slots=True)
class Movement:
    """Of a body, in its own axes."""

    acceleration: Vector  # of its origin
    w: Vector = Vector()  # the angular velocity
    alpha: Vector = Vector()  # the angular acceleration

    @property
    def field(self) -> Matrix:
        """Times a point of the body, how much faster than the origin that point accelerates."""
        W = Matrix.skew(self.w)
        return W @ W + Matrix.skew(self.alpha)

    def beyond(self, X: Transform, rate: Motion, change: Motion) -> Movement:
        """Of a child at X, whose joint has this velocity and acceleration."""
        w, alpha = X.inverse_direction(self.w), X.inverse_direction(self.alpha)
        carried = X.inverse_direction(self.acceleration + self.field @ X.translation)
        return Movement(
            carried + change.linear + (w * 2.0 + rate.angular).cross(rate.linear),
            w + rate.angular,
            alpha + change.angular + w.cross(rate.angular),
        )

    def force(self, inertia: Inertia) -> Force:
        L, (x, y, z), alpha = self.field, self.w, self.alpha
        xx, xy, xz, yy, yz, zz = inertia.rotational.upper()
        euler = Vector(  # I alpha + w x I w, from the products that L already has
            xx * alpha.x + (zz - yy) * (y * z) + yz * (y * y - z * z) + xz * L.y.x - xy * L.z.x,
            yy * alpha.y + (xx - zz) * (z * x) + xz * (z * z - x * x) + xy * L.z.y - yz * L.x.y,
            zz * alpha.z + (yy - xx) * (x * y) + xy * (x * x - y * y) + yz * L.x.z - xz * L.y.z,
        )
        a, h = self.acceleration, inertia.moment
        return Force(a * inertia.mass + L @ h, euler + h.cross(a))


def inertial_forces(model: Model, X: list[Transform], v: Scalars, a: Scalars) -> list[Force]:
    """For each body in its own frame. The world accelerates upward, which stands for gravity."""
    rates, changes, forces = model.joint_rates(v), model.joint_rates(a), []
    movements = [Movement(-model.gravity)] * (len(X) + 1)
    for i, body in enumerate(model.bodies):
        S = body.joint.motion
        movements[i] = movements[body.parent].beyond(X[i], S(rates[i]), S(changes[i]))
        forces.append(movements[i].force(body.inertia))
    return forces
