"""From a node's parameters to an arm: a model, its tool, and the joints that are driven."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..codegen import Array
from ..description import BUNDLED, load_model_from_text, urdf_text
from ..dynamics.driven import Driven, passive_flags
from ..errors import ArgumentError, ModelError, RobodynWarning
from ..kinematics.forward import body_poses, link_pose
from ..kinematics.loops import closure_jacobian
from ..model import Body, Model
from ..robot.compiled import CompiledModel
from ..robot.kernels import Recipe
from ..robot.loops import assemble
from ..robot.robot import Robot
from ..robot.values import payload_inertia
from ..scalar import Scalars
from ..spatial import Matrix
from .robot_settings import Friction, Payload, PerJoint, RobotSettings

MAX_JOINTS = 64  # the control step holds their whole mass matrix
_TOOL_WORDS: tuple[str, ...] = (
    "tcp",
    "tool",
    "end_effector",
    "ee_",
    "_ee",
    "grasp",
    "flange",
    "gripper",
    "foot",
)
_TOOL_WORDS += ("pinch", "attachment")  # as MuJoCo Menagerie names its sites


def xacro_arguments(assignments: Iterable[str]) -> dict[str, str]:
    pairs = [assignment.partition(":=") for assignment in assignments]
    for name, sign, _ in pairs:
        if not sign or not name:
            raise ArgumentError(f"a xacro argument is written name:=value, not {name!r}")
    return {name: value for name, _, value in pairs}


def description_of(settings: RobotSettings) -> str | None:
    """URDF text, or None if the parameters leave it to the topic."""
    if settings.urdf and settings.robot_description:
        raise ArgumentError("set urdf or robot_description, not both")
    if settings.urdf:
        return urdf_text(settings.urdf, xacro_args=xacro_arguments(settings.xacro_args) or None)
    return settings.robot_description or None


def driven_torques(model: Model, joints: tuple[int, ...]) -> Recipe:
    def torques(m: Model, whole: Scalars, v: Scalars, a: Scalars) -> list[Scalars]:
        q = [whole[m.q_indices[i][0]] for i in joints]
        return [Driven(m, joints, whole, q).inverse_dynamics(v, a)]

    own = (len(joints),)
    return Recipe(torques, {"q": (model.nq,), "v": own, "a": own}, [own])


@dataclass(frozen=True)
class Arm:
    """`robot` has the configured gravity and armature, and no payload."""

    robot: Robot
    joints: tuple[int, ...]  # bodies
    tool: str | None
    description: str = ""  # URDF text
    gripper: int | None = None  # the body of the one that the controller drives

    @property
    def model(self) -> Model:
        return self.robot._compiled.model

    @cached_property
    def bodies(self) -> list[Body]:
        return [self.model.bodies[i] for i in self.joints]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(body.name for body in self.bodies)

    @cached_property
    def commanded(self) -> tuple[str, ...]:
        """The names of the arm's joints, and then the gripper's."""
        return self.names + (
            () if self.gripper is None else (self.model.bodies[self.gripper].name,)
        )

    @cached_property
    def q_indices(self) -> list[int]:
        return [self.model.q_indices[i][0] for i in self.joints]

    @cached_property
    def v_indices(self) -> list[int]:
        return [self.model.v_indices[i][0] for i in self.joints]

    def whole(self, q: Array, posture: Array | None = None) -> Array:
        """The robot's q for the arm's. The other joints are as in `posture`, or else neutral.

        Those of closed loops follow from row to row, so each row must be near the one before.
        """
        whole = np.tile(self.robot.neutral if posture is None else posture, (*q.shape[:-1], 1))
        whole[..., self.q_indices] = q
        rows = whole.reshape(-1, self.model.nq)
        for n, row in enumerate(rows) if self.model.closures else ():
            guess = rows[max(n - 1, 0)].copy()
            guess[self.q_indices] = row[self.q_indices]
            try:
                row[:] = assemble(self.robot._compiled, guess, 0.0 * self.passive, self.passive)[0]
            except ModelError as error:
                raise ArgumentError(str(error)) from None
        return whole

    @cached_property
    def passive(self) -> Array:
        """A flag for each entry of v: it follows the driven joints, through a closed loop."""
        return np.array(passive_flags(self.model, self.joints))

    def torques(self, whole: Array, v: ArrayLike, a: ArrayLike) -> Array:
        """Of the driven joints, for their own rates and the whole robot's q."""
        tau: Array = self.robot._compiled.function(driven_torques, self.joints)(whole, v, a)
        return tau

    def pose(self, link: str, posture: Array) -> Array:
        """On floats, so that any link may be named and nothing compiles."""
        pose = link_pose(self.model, posture.tolist(), self.model.link(link))
        return np.array(pose.homogeneous()).reshape(4, 4)

    def body_poses(self, posture: Array) -> Array:
        """Likewise for each body, and last the world."""
        poses = body_poses(self.model, posture.tolist())
        return np.array([pose.homogeneous() for pose in poses]).reshape(-1, 4, 4)

    def per_joint(self, name: str, given: PerJoint, default: ArrayLike) -> Array:
        """A parameter that is one number, one for each joint, or not set."""
        if given is not None and len(given) not in (1, len(self.joints)):
            raise ArgumentError(
                f"{name} has {len(given)} numbers; give one, or one for each of the "
                f"{len(self.joints)} joints {', '.join(self.names)}"
            )
        return np.full(len(self.joints), default if given is None else given, dtype=float)

    def per_velocity(self, name: str, given: PerJoint, default: ArrayLike) -> Array:
        """As `per_joint`, spread over all of v, where the other joints keep their default."""
        values = np.full(self.model.nv, default, dtype=float)
        values[self.v_indices] = self.per_joint(name, given, values[self.v_indices])
        return values

    def friction(self, given: Friction) -> tuple[Array, Array]:
        """Viscous, and Coulomb."""
        model, at = self.model, self.v_indices
        return (
            self.per_velocity("friction.viscous", given.viscous, model.damping)[at],
            self.per_velocity("friction.coulomb", given.coulomb, model.friction)[at],
        )

    def require_tool(self, purpose: str) -> str:
        if self.tool is None:
            raise ArgumentError(f"{purpose} needs the parameter tool_frame")
        return self.tool

    def carrying(self, payload: Payload) -> Robot:
        if not payload.mass and not any(payload.inertia):
            return self.robot
        tool = self.require_tool("a payload")
        try:
            return self.robot.with_payload(tool, payload.mass, payload.com, payload_tensor(payload))
        except ArgumentError as error:
            raise ArgumentError(f"payload.{error}") from None


def payload_tensor(payload: Payload) -> Array:
    numbers = payload.inertia
    if len(numbers) == 6:
        return np.array([[*row] for row in Matrix.symmetric(*numbers)])
    return np.diag(numbers) if len(numbers) == 3 else np.reshape(numbers, (3, 3))


def arm_of(settings: RobotSettings, description: str) -> Arm:
    bundled = BUNDLED.get(settings.urdf)
    file = "" if bundled or "<" in settings.urdf else os.path.expanduser(settings.urdf)
    # A file has been examined.
    model = load_model_from_text(description, warn=not settings.urdf, file=file)
    tool = settings.tool_frame or (bundled.tool_frame if bundled else None)
    try:
        default = model.independent if tool is None else model.chain(model.link(tool).body)
    except ArgumentError as error:
        raise ArgumentError(f"tool_frame: {error}") from None
    if model.closures and not (settings.joints or model.actuated):
        raise ArgumentError("this robot has closed loops: set joints to those that have a motor")
    try:
        joints = tuple(map(model.joint, settings.joints or model.actuated)) or tuple(default)
    except ArgumentError as error:
        raise ArgumentError(f"joints: {error}") from None
    gripper = gripper_joint(settings, model)
    if gripper in joints and settings.joints:
        raise ArgumentError(f"{settings.gripper.joint!r} is the gripper's: take it out of joints")
    if tool and gripper in model.chain(model.link(tool).body):
        raise ArgumentError(
            f"gripper.joint {settings.gripper.joint!r} moves the tool_frame {tool!r}: choose a "
            "frame on the hand"
        )
    joints = tuple(i for i in joints if i != gripper)
    if not joints:
        raise ArgumentError(f"no joint moves {tool or 'this robot'}")
    if len(joints) > MAX_JOINTS:
        raise ArgumentError(
            f"{len(joints)} joints are too many; name at most {MAX_JOINTS} in joints"
        )
    for body in (model.bodies[i] for i in joints):
        if body.joint.nv != 1:
            raise ArgumentError(
                f"joint {body.name!r} is {body.joint.name}, and only revolute and prismatic joints "
                "can be driven; name those in the parameter joints"
            )
    _warn_of_other_gravity(settings, model)
    robot = Robot(CompiledModel(model)).with_gravity(settings.gravity)
    stated = np.array(model.armature)
    armature = Arm(robot, joints, tool).per_velocity("armature", settings.armature, stated)
    if gripper is not None and settings.gripper.armature is not None:
        armature[model.v_indices[gripper][0]] = settings.gripper.armature
    driven = None if settings.gripper.action else gripper
    arm = with_inertias(
        Arm(robot.with_armature(armature), joints, tool, description, driven), settings.inertias
    )
    if model.closures:
        _require_determined(arm)
    return arm


def _warn_of_other_gravity(settings: RobotSettings, model: Model) -> None:
    """An MJCF file's is not taken, since it may be off only to ease a simulation."""
    stated = np.array([*model.gravity], dtype=float)
    if settings.gravity == RobotSettings().gravity and not np.allclose(stated, settings.gravity):
        words = (
            f"the file's gravity {stated.tolist()} is not used, but the default "
            f"{[*settings.gravity]}. If the file is right, set the parameter gravity to it"
        )
        warnings.warn(words, RobodynWarning, stacklevel=2)


def gripper_joint(settings: RobotSettings, model: Model) -> int | None:
    """Its body, whoever drives it."""
    if not (name := settings.gripper.joint):
        return None
    try:
        index = model.joint(name)
    except ArgumentError as error:
        raise ArgumentError(f"gripper.joint: {error}") from None
    body = model.bodies[index]
    if body.joint.nq != 1 or not 0 < body.limits.upper - body.limits.lower < np.inf:
        raise ArgumentError(f"gripper.joint {name!r} must be revolute or prismatic, with a range")
    if index in model.looped():
        raise ArgumentError(
            f"gripper.joint {name!r} lies on a closed loop: describe the linkage with mimic joints"
        )
    return index


def with_inertias(arm: Arm, numbers: Sequence[float]) -> Arm:
    """As the parameter `inertias` gives them."""
    if len(numbers) not in (0, 10 * len(arm.joints)):
        raise ArgumentError(f"inertias has {len(numbers)} numbers, and not ten for each joint")
    bodies = list(arm.model.bodies)
    for i, (mass, x, y, z, *upper) in zip(arm.joints, np.reshape(numbers, (-1, 10)), strict=False):
        tensor = payload_tensor(Payload(inertia=tuple(upper)))
        try:
            inertia = arm.model.first_link(i).placement.inertia(
                payload_inertia(mass, (x, y, z), tensor)
            )
        except ArgumentError as error:
            raise ArgumentError(f"inertias, for joint {bodies[i].name!r}: {error}") from None
        bodies[i] = replace(bodies[i], inertia=inertia)
    return replace(arm, robot=arm.robot._with(replace(arm.model, bodies=tuple(bodies))))


def _require_determined(arm: Arm) -> None:
    """The driven joints must be as many as the freedoms of the loops."""
    q = arm.robot.assemble(arm.robot.neutral)[0]
    K = np.array(closure_jacobian(arm.model, q.tolist()), dtype=float)
    ranks = [np.linalg.matrix_rank(x, 1e-9) for x in (K, K * arm.passive)]
    if not ranks[0] == ranks[1] == arm.passive.sum():
        raise ArgumentError(
            f"the closed loops have {len(arm.model.looped()) - ranks[0]} degrees of freedom, and "
            f"in the neutral pose the joints {', '.join(arm.names)} do not stand for exactly those"
        )


def described_arm(settings: RobotSettings) -> Arm:
    """For a program that has no topic to wait for."""
    description = description_of(settings)
    if description is None:
        raise ArgumentError("set urdf or robot_description")
    return arm_of(settings, description)


def likely_tool(model: Model) -> str:
    """A link at the end of the longest chain, short of any fingers."""
    if not model.bodies:
        raise ArgumentError("no joint moves this robot")
    lineage = max(([*model.lineage(i)] for i in range(len(model.bodies))), key=len)[::-1]
    parents = [body.parent for body in model.bodies]
    palms = [i for i in lineage[max(3, len(lineage) - 4) :] if parents.count(i) > 1]
    carriers = palms[:1] or lineage[::-1]
    for word in _TOOL_WORDS:
        for body in carriers[:2]:
            for link in model.links:
                if link.body == body and word in link.name.lower():
                    return link.name
    return model.first_link(carriers[0]).name
