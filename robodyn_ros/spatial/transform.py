"""Rigid transforms, and how they carry each spatial quantity from one frame to another."""

from __future__ import annotations

from dataclasses import dataclass

from ..scalar import Scalar, Scalars
from .inertia import ArticulatedInertia, Inertia
from .linear import Matrix, Vector
from .screws import Force, Motion


@dataclass(frozen=True, slots=True)
class Transform:
    """X_AB, the pose of B in A. Its methods take a quantity from B to A unless they say so."""

    rotation: Matrix = Matrix.diagonal(1.0)
    translation: Vector = Vector()

    @staticmethod
    def from_homogeneous(entries: Scalars) -> Transform:
        """From a 4x4 matrix, row by row."""
        rotation = Matrix.from_rows(entries[start : start + 3] for start in (0, 4, 8))
        return Transform(rotation, Vector(*entries[3:12:4]))

    def homogeneous(self) -> list[Scalar]:
        """The 4x4 matrix, row by row."""
        R, p = self.rotation, self.translation
        return [*R.x, p.x, *R.y, p.y, *R.z, p.z, 0.0, 0.0, 0.0, 1.0]

    def __matmul__(self, other: Transform) -> Transform:
        return Transform(self.rotation @ other.rotation, self.point(other.translation))

    def inverse(self) -> Transform:
        return Transform(self.rotation.T, -(self.rotation.T @ self.translation))

    def point(self, p: Vector) -> Vector:
        return self.translation + self.rotation @ p

    def motion(self, m: Motion) -> Motion:
        angular = self.rotation @ m.angular
        return Motion(self.rotation @ m.linear + self.translation.cross(angular), angular)

    def inverse_motion(self, m: Motion) -> Motion:
        """From A to B."""
        Rt = self.rotation.T
        return Motion(Rt @ (m.linear - self.translation.cross(m.angular)), Rt @ m.angular)

    def force(self, f: Force) -> Force:
        linear = self.rotation @ f.linear
        return Force(linear, self.rotation @ f.angular + self.translation.cross(linear))

    def inertia(self, I: Inertia) -> Inertia:
        R, P = self.rotation, Matrix.skew(self.translation)
        turned = R @ I.moment
        moment = turned + self.translation * I.mass
        rotational = R @ I.rotational @ R.T - P @ Matrix.skew(turned) - Matrix.skew(moment) @ P
        return Inertia(I.mass, moment, rotational.mirrored())

    def articulated_inertia(self, I: ArticulatedInertia) -> ArticulatedInertia:
        R, P = self.rotation, Matrix.skew(self.translation)
        linear = (R @ I.linear @ R.T).mirrored()
        turned = R @ I.coupling @ R.T
        coupling = turned - linear @ P
        angular = R @ I.angular @ R.T - turned.T @ P + P @ coupling
        return ArticulatedInertia(linear, coupling, angular.mirrored())
