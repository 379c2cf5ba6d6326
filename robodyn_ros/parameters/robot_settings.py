"""The parameters that describe the robot, which the controller and the simulator share."""

from dataclasses import dataclass

from .declarations import Choice, Flag, Names, Number, Numbers, Text, parameter

PerJoint = tuple[float, ...] | None
NOT_NEGATIVE = Numbers(Number(0))
POSITIVE = Numbers(Number(1e-6))
FORMAT_VERSION = 1
DRIVE_FORMS = "drive_setpoints", "position_array"  # for drives that close the loop themselves
COMMAND_FORMS = Choice("joint_state", "float64_array", "float64_per_joint", *DRIVE_FORMS)


@dataclass(frozen=True)
class Friction:
    coulomb: PerJoint = parameter(
        None, NOT_NEGATIVE, "Dry friction in N·m or N. Default: the file's."
    )
    viscous: PerJoint = parameter(
        None, NOT_NEGATIVE, "Damping in N·m·s/rad or N·s/m. Default: the file's."
    )
    breakaway: PerJoint = parameter(
        None,
        Numbers(Number(1, 5)),
        "The dry friction at rest, as a multiple of coulomb. Default: 1.",
    )


@dataclass(frozen=True)
class Payload:
    mass: float = parameter(0.0, Number(0, 1e4), "Carried at the tool frame, in kg.", live=True)
    com: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        Numbers(Number(-10, 10), (3,)),
        "Its centre of mass in the tool frame, in m.",
        live=True,
    )
    inertia: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0),
        Numbers(sizes=(3, 6, 9)),
        "About that centre, in kg·m²: the diagonal; xx, xy, xz, yy, yz, zz; or the whole matrix.",
        live=True,
    )
    robot_adds_weight: bool = parameter(
        True,
        Flag(),
        "Where the robot adds gravity: whether it knows this payload too. If false, the controller "
        "carries the payload's weight.",
        live=True,
    )


@dataclass(frozen=True)
class Gripper:
    joint: str = parameter(
        "", Text(), "The gripper's joint. Its effort follows those of the arm in each command."
    )
    action: str = parameter(
        "",
        Text(),
        "The GripperCommand action of a gripper that has its own driver. rd.Client then calls "
        "that, and the controller does not command the joint.",
    )
    armature: float | None = parameter(
        None, Number(0), "The inertia of its drive, in kg or kg·m². Default: the file's."
    )


@dataclass(frozen=True)
class RobotSettings:
    format_version: int = parameter(
        FORMAT_VERSION, Number(1, FORMAT_VERSION, whole=True), "The version of these parameters."
    )
    urdf: str = parameter("", Text(), "A URDF, xacro or MJCF file, or the name of a bundled robot.")
    robot_description: str = parameter(
        "", Text(), "URDF text. With neither, the latched topic robot_description is awaited."
    )
    xacro_args: tuple[str, ...] = parameter((), Names(), "For a xacro file, each as name:=value.")
    tool_frame: str = parameter(
        "", Text(), "The link that poses, wrenches and the payload refer to."
    )
    joints: tuple[str, ...] = parameter(
        (),
        Names(),
        "The arm's joints, in the order of every list below. Default: the chain from the root to "
        "tool_frame, or else all.",
    )
    gravity: tuple[float, ...] = parameter(
        (0.0, 0.0, -9.81),
        Numbers(Number(-100, 100), (3,)),
        "In the root link's axes, in m/s². Change it for a wall or ceiling mount.",
    )
    armature: PerJoint = parameter(
        None,
        NOT_NEGATIVE,
        "Rotor inertia as seen at the joint, in kg·m² or kg. Default: an MJCF file's; a URDF has "
        "none.",
    )
    inertias: tuple[float, ...] = parameter(
        (),
        Numbers(words="ten numbers for each joint"),
        "In place of the file's, for each joint's child link with all that is fixed to it, in that "
        "link's frame: the mass, its centre, and xx, xy, xz, yy, yz, zz about the centre.",
    )
    coupled_motors: tuple[float, ...] = parameter(
        (),
        Numbers(words="a row of numbers for each motor"),
        "From `robodyn identify`, for `rd.load_fitted`; no node uses it. A row has a motor's ratio "
        "to each joint, and the armature, viscous and Coulomb friction that it adds.",
    )
    friction: Friction = Friction()
    payload: Payload = Payload()
    gripper: Gripper = Gripper()
