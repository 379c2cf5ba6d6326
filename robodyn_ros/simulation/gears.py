"""Gears that are elastic and have play, and friction that is greater at rest.

The rotor of such a joint is a coordinate of its own, with the joint's armature, friction and brake.
A spring and a damper tie it to the link (Spong 1987), and pass nothing inside the play.
"""

from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..codegen import Array
from ..errors import ArgumentError
from ..model import WORLD, Limits, Model
from ..parameters.arm import Arm
from ..parameters.simulator_settings import SimulatorSettings
from ..scalar import Scalar, Scalars, clip
from ..spatial import Inertia, Transform

_DAMPING_RATIO = 0.05


class Spring(NamedTuple):
    stiffness: Scalar
    damping: Scalar
    play: Scalar  # to either side

    def torque(self, twist: Scalar, rate: Scalar) -> Scalar:
        """The damper is inside the dead zone too, so that teeth never pull at each other."""
        taut, slack = self.stiffness * twist + self.damping * rate, self.stiffness * self.play
        return taut - clip(taut, -slack, slack)


class GearLayout(NamedTuple):
    """What is compiled in."""

    joints: tuple[int, ...] = ()  # the bodies that have a rotor
    sticky: int = 0  # all entries of v, or none

    @property
    def settings(self) -> int:
        return 1 + 3 * len(self.joints) + self.sticky


@dataclass(frozen=True)
class Gearing:
    """For a model from `with_rotors`, whose last coordinates are the rotors."""

    joints: tuple[int, ...] = ()
    springs: tuple[Spring, ...] = ()
    breakaway: Scalars = ()  # for each entry of v, as a multiple of its friction
    speed: Scalar = 1.0  # at which half of the excess is left

    @property
    def layout(self) -> GearLayout:
        return GearLayout(self.joints, len(self.breakaway))

    def settings(self) -> list[Scalar]:
        return [self.speed, *(x for spring in self.springs for x in spring), *self.breakaway]

    @staticmethod
    def from_settings(layout: GearLayout, values: Scalars) -> "Gearing":
        rest = iter(values[1:])
        springs = tuple(Spring(*islice(rest, 3)) for _ in layout.joints)
        return Gearing(layout.joints, springs, [*rest], values[0])

    def friction(self, k: int, sliding: Scalar, v: Scalar) -> Scalar:
        """The Stribeck curve of Hess and Soom (1990)."""
        if not self.breakaway:
            return sliding
        x = v / self.speed
        return sliding * (1.0 + (self.breakaway[k] - 1.0) / (1.0 + x * x))

    def torques(self, model: Model, q: Scalars, v: Scalars) -> list[Scalar]:
        """Of the springs, for each entry of v."""
        tau: list[Scalar] = [0.0] * model.nv
        for rotor, (i, spring) in enumerate(
            zip(self.joints, self.springs, strict=True), -len(self.joints)
        ):
            at = model.v_indices[i][0]
            tau[at] = spring.torque(q[rotor] - q[model.q_indices[i][0]], v[rotor] - v[at])
            tau[rotor] = -tau[at]
        return tau


def with_rotors(model: Model, joints: tuple[int, ...]) -> Model:
    bodies = list(model.bodies)
    for i in joints:
        body = model.bodies[i]
        bodies[i] = replace(body, armature=(0.0,))
        bare = {"placement": Transform(), "inertia": Inertia(), "limits": Limits()}
        bodies.append(replace(body, parent=WORLD, **bare))  # type: ignore[arg-type]
    return replace(model, bodies=tuple(bodies))


def gearing_of(arm: Arm, settings: SimulatorSettings, q: Array) -> Gearing:
    gears, friction = settings.gears, settings.friction
    breakaway = arm.per_velocity("friction.breakaway", friction.breakaway, 1.0)
    joints: tuple[int, ...] = ()
    springs: tuple[Spring, ...] = ()
    if gears.stiffness is not None:
        breakaway = np.concatenate([breakaway, breakaway[arm.v_indices]])
        stiffness = arm.per_joint("gears.stiffness", gears.stiffness, 0.0)
        usual = 2.0 * _DAMPING_RATIO * np.sqrt(stiffness / _mobility(arm, q[None])[0].diagonal())
        damping = arm.per_joint("gears.damping", gears.damping, usual)
        play = 0.5 * arm.per_joint("gears.backlash", gears.backlash, 0.0)
        joints, springs = arm.joints, tuple(map(Spring, stiffness, damping, play))
    elif gears != type(gears)():
        raise ArgumentError("the other gears.* describe elastic joints: set gears.stiffness too")
    sticky = breakaway.tolist() if (breakaway > 1.0).any() else []
    return Gearing(joints, springs, sticky, settings.breakaway_speed)


def fastest_rate(arm: Arm, gearing: Gearing, poses: Array) -> float:
    """The greatest natural frequency of the springs, or rate of the dampers, in 1/s."""
    if not gearing.springs:
        return 0.0
    mobility, (stiffness, damping, _) = _mobility(arm, poses), np.array(gearing.springs).T
    square, decay = (np.linalg.eigvals(mobility * x).real.max() for x in (stiffness, damping))
    return float(max(np.sqrt(square), decay))


def _mobility(arm: Arm, poses: Array) -> Array:
    """How the twists accelerate under the springs' torques."""
    at, armature = arm.v_indices, np.array(arm.model.armature, dtype=float)
    if not armature[at].all():
        name = arm.names[int(armature[at].argmin())]
        raise ArgumentError(
            f"gears.stiffness needs a rotor on each joint, and {name!r} has none: set armature"
        )
    armature[at], rotors = 0.0, armature[at]
    links = arm.robot.with_armature(armature)
    links._compiled.require_mass()
    free = np.linalg.inv(links.mass_matrix(poses))[:, at][:, :, at]
    return np.asarray(free + np.diag(1.0 / rotors))
