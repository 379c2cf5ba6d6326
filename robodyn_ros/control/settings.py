"""The controller's parameters."""

from dataclasses import dataclass

from ..parameters.clearance import Clearance
from ..parameters.declarations import Choice, Flag, Names, Number, Numbers, Text, parameter
from ..parameters.robot_settings import (
    COMMAND_FORMS,
    DRIVE_FORMS,
    NOT_NEGATIVE,
    POSITIVE,
    Gripper,
    PerJoint,
    RobotSettings,
)
from .contact_settings import Collision, Guide, Hybrid, Impedance, Observer, Sensor


class _Law(Choice):
    def __str__(self) -> str:
        return f"{super().__str__()} or module:function"

    def read(self, value: object) -> object:
        return value if isinstance(value, str) and ":" in value else super().read(value)


@dataclass(frozen=True)
class Gains:
    bandwidth: float | None = parameter(
        None,
        Number(0.1, 500),
        "In rad/s. Default: 45, or less where the measured rate and the delay do not allow that.",
        live=True,
    )
    damping_ratio: float = parameter(1.0, Number(0.1, 5), "1 is critical.", live=True)
    stiffness: PerJoint = parameter(
        None, NOT_NEGATIVE, "In N·m/rad or N/m, in place of what bandwidth gives.", live=True
    )
    damping: PerJoint = parameter(
        None,
        NOT_NEGATIVE,
        "In N·m·s/rad or N·s/m, in place of what damping_ratio gives.",
        live=True,
    )
    max_damping: PerJoint = parameter(
        None,
        POSITIVE,
        "The bound of elastic_joints, in N·m·s/rad or N·s/m. Default: from armature and delay.",
        live=True,
    )
    integral: float = parameter(
        0.1,
        Number(0, 0.5),
        "The integrator's gain as a share of stiffness times bandwidth. 0 turns it off.",
        live=True,
    )
    integral_limit: float = parameter(
        0.2, Number(0, 1), "The integrator's clamp, as a share of the effort limit.", live=True
    )


@dataclass(frozen=True)
class Limits:
    effort: PerJoint = parameter(
        None,
        POSITIVE,
        "In N·m or N, with any gravity that the robot adds. Default: the file's.",
    )
    effort_rate: PerJoint = parameter(
        None, POSITIVE, "In N·m/s or N/s. Default: the joint's effort limit in 10 ms."
    )
    velocity: PerJoint = parameter(None, POSITIVE, "In rad/s or m/s. Default: the file's.")
    acceleration: PerJoint = parameter(
        None,
        POSITIVE,
        "In rad/s² or m/s². If not set, goals are not checked, braking uses 10, and streams use "
        "30 rad/s² or 10 m/s².",
    )
    jerk: PerJoint = parameter(
        None,
        POSITIVE,
        "Of streams, in rad/s³ or m/s³. Goals are not checked against it, and a halt for an "
        "obstacle may use the default. Default: 3000 or 1000.",
    )


@dataclass(frozen=True)
class Servo:
    speed: float = parameter(
        1.5, Number(1e-3, 100), "The fastest that a stream moves the tool, in m/s.", live=True
    )
    rotational_speed: float = parameter(6.0, Number(1e-3, 100), "Likewise, in rad/s.", live=True)
    catch_up: float = parameter(
        0.4,
        Number(0.01, 1),
        "The share of those speeds at which the tool goes to a target that has jumped.",
        live=True,
    )
    workspace: tuple[float, ...] | None = parameter(
        None,
        Numbers(Number(-1e4, 1e4), (6,)),
        "A box that streams keep the tool's origin in: its least x, y and z in the root's axes, "
        "and then its greatest, in m. Default: none.",
        live=True,
    )
    timeout: float = parameter(
        0.15,
        Number(0.005, 10),
        "A streamed velocity or twist brakes after this long without another, in s.",
        live=True,
    )


@dataclass(frozen=True)
class Move:
    speed: float = parameter(
        1.0,
        Number(1e-3, 20),
        "The fastest that a joint goes to a target pose, in rad/s. A prismatic joint gets a "
        "quarter as many m/s, and none over half its limit.",
        live=True,
    )
    acceleration: float = parameter(4.0, Number(1e-3, 100), "Likewise, in rad/s².", live=True)
    max_travel: float = parameter(
        2.0,
        Number(1e-3, 100),
        "A target pose that takes a joint farther, in rad or m, is refused.",
        live=True,
    )
    orientation: str = parameter(
        "exact",
        Choice("exact", "nearest"),
        "Whether a goal for the tool may reach its position with the nearest orientation, as an "
        "arm of fewer than six joints mostly must.",
        live=True,
    )
    posture: PerJoint = parameter(
        None,
        Numbers(),
        "What spare joints stay near on a Cartesian trajectory or stream. Default: where the arm "
        "was when its goals or targets for the tool began.",
        live=True,
    )
    singularity: float = parameter(
        0.005,
        Number(0, 1),
        "A Cartesian trajectory is refused where the Jacobian's least singular value is under this "
        "share of its greatest.",
        live=True,
    )


@dataclass(frozen=True)
class Trajectory:
    effort: str = parameter(
        "add",
        Choice("add", "replace", "ignore"),
        "What a waypoint's effort does to our feedforward.",
        live=True,
    )
    too_fast: str = parameter(
        "refuse",
        Choice("refuse", "slow"),
        "What is done with a trajectory whose torques are too large or too sudden.",
        live=True,
    )
    turns: str = parameter(
        "nearest",
        Choice("nearest", "literal"),
        "Whether a continuous joint goes to its first point by the shorter way, or makes every "
        "turn that is written.",
        live=True,
    )


@dataclass(frozen=True)
class Constraints:
    """The action's default tolerances, by joint_trajectory_controller's names."""

    trajectory: tuple[tuple[str, float], ...] = parameter(
        (), Number(0), "The action's tolerance on the way. Default: none.", live=True, by_joint=True
    )
    goal: tuple[tuple[str, float], ...] = parameter(
        (), Number(0), "The action's tolerance at the end. Default: none.", live=True, by_joint=True
    )
    goal_time: float = parameter(
        0.0, Number(0), "How late the arm may reach a goal, in s. 0 means 3.", live=True
    )
    stopped_velocity_tolerance: float = parameter(
        0.01, Number(0), "The fastest that counts as at rest at the goal. 0 means any.", live=True
    )


@dataclass(frozen=True)
class Faults:
    state_timeout: float = parameter(
        0.1, Number(0.002, 3600), "A joint state is stale after this long, in s."
    )
    tracking_error: PerJoint = parameter(
        (0.2,), POSITIVE, "The largest distance from the reference, in rad or m."
    )
    tracking_time: float = parameter(0.4, Number(0, 60), "How long it may be passed, in s.")
    speed_time: float = parameter(
        0.15, Number(0, 60), "How long a joint may be a tenth over its velocity limit, in s."
    )
    saturation_time: float = parameter(
        0.5, Number(0, 60), "How long a joint may be at its effort limit, in s."
    )
    position_margin: float = parameter(
        0.02, Number(0, 10), "How far a joint may pass its position limit, in rad or m."
    )
    check_gravity: bool = parameter(
        True, Flag(), "Whether to fault if robot_adds_gravity looks wrong after enabling."
    )


@dataclass(frozen=True)
class DrivenGripper(Gripper):
    max_effort: float | None = parameter(
        None,
        Number(1e-6),
        "The most that a grip may use, and its default, in N or N·m. Default: the file's.",
        live=True,
    )
    speed: float | None = parameter(
        None,
        Number(1e-6),
        "In m/s or rad/s. Default: its range in 0.4 s, or the file's limit if that is less.",
        live=True,
    )
    tolerance: float | None = parameter(
        None,
        Number(1e-9),
        "The distance at which a grip has reached its goal. Default: 1% of the joint's range.",
        live=True,
    )


@dataclass(frozen=True)
class Realtime:
    priority: int = parameter(
        0, Number(0, 99, whole=True), "SCHED_FIFO priority of the loop's process. 0 asks for none."
    )
    cpus: tuple[int, ...] = parameter(
        (),
        Numbers(Number(0, 4095, whole=True), words="a list of integers"),
        "The cores that the loop's process may use. Default: all.",
    )
    lock_memory: bool = parameter(False, Flag(), "Whether to keep the loop's memory from paging.")


@dataclass(frozen=True)
class ControllerSettings(RobotSettings):
    robot_adds_gravity: bool | None = parameter(
        None,
        Flag(),
        "Whether the robot compensates gravity itself. There is no default: a wrong guess drops "
        "the arm or throws it upward.",
    )
    start_enabled: bool = parameter(False, Flag(), "Whether to command without a call to ~/enable.")
    mode: str = parameter(
        "joint", Choice("joint", "impedance", "hybrid", "guide"), "What is controlled.", live=True
    )
    law: str = parameter(
        "feedforward_pd",
        _Law("feedforward_pd", "computed_torque"),
        "In joint mode: the model on the reference, the model on the measured state, or your own.",
    )
    residual: str = parameter(
        "", Text(), "A network from `robodyn identify --residual`, whose torque is fed forward."
    )
    feedforward: bool = parameter(
        True, Flag(), "False leaves gravity and feedback alone, for comparison.", live=True
    )
    host: str = parameter(
        "loop",
        Choice("loop", "ros2_control", "franka"),
        "What runs the step: the node's own loop, over topics; the exported plugin; or the node's "
        "loop, over libfranka.",
    )
    robot_address: str = parameter("", Text(), "For host franka, the arm's IP address or name.")
    output: str = parameter("joint_state", COMMAND_FORMS, "The form of the commands.")
    command_topics: tuple[str, ...] = parameter(
        (), Names(), "For float64_per_joint, one for each joint. Default: joint_commands/<joint>."
    )
    delay: float = parameter(
        0.002,
        Number(0, 1),
        "From a measurement until its torque acts, in s. It bounds the default bandwidth.",
        live=True,
    )
    elastic_joints: bool = parameter(
        False,
        Flag(),
        "Whether the joints have gears. The gains are then bounded by armature and delay, and the "
        "soft modes work harder against friction.",
        live=True,
    )
    wrench_timeout: float = parameter(
        0.5, Number(0.01, 60), "A target wrench starts to fade after this long, in s.", live=True
    )
    speed_scaling: float = parameter(
        1.0, Number(0, 1), "The share of its own speed at which each motion runs.", live=True
    )
    allow_partial_joints_goal: bool = parameter(
        False, Flag(), "Whether a trajectory may leave out joints, which then hold.", live=True
    )
    trajectory: Trajectory = Trajectory()
    constraints: Constraints = Constraints()
    gains: Gains = Gains()
    impedance: Impedance = Impedance()
    hybrid: Hybrid = Hybrid()
    guide: Guide = Guide()
    sensor: Sensor = Sensor()
    observer: Observer = Observer()
    collision: Collision = Collision()
    clearance: Clearance = Clearance()
    limits: Limits = Limits()
    move: Move = Move()
    servo: Servo = Servo()
    gripper: DrivenGripper = DrivenGripper()
    faults: Faults = Faults()
    realtime: Realtime = Realtime()

    @property
    def drive_feedback(self) -> bool:
        """Whether the drives close the loop, and not this controller."""
        return self.output in DRIVE_FORMS
