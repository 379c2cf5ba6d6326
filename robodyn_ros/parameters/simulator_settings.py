"""The simulator node's parameters."""

from dataclasses import dataclass

from ..integration import METHODS
from .declarations import Choice, Flag, Names, Number, Numbers, Text, parameter
from .robot_settings import COMMAND_FORMS, NOT_NEGATIVE, POSITIVE, Gripper, PerJoint, RobotSettings

ENGINES = "builtin", "mujoco", "gazebo"
_VECTOR = Numbers(Number(-1e5, 1e5), (3,))


@dataclass(frozen=True)
class Noise:
    position: float = parameter(0.0, Number(0, 1), "Standard deviation, in rad or m.")
    velocity: float = parameter(0.0, Number(0, 10), "Standard deviation, in rad/s or m/s.")
    effort: float = parameter(0.0, Number(0, 100), "Standard deviation, in N·m or N.")
    force: float = parameter(0.0, Number(0, 100), "Of the force-torque sensor, in N.")
    torque: float = parameter(0.0, Number(0, 100), "Likewise, in N·m.")


@dataclass(frozen=True)
class Drag:
    """Friction beyond the Coulomb and viscous kinds. A joint needs armature to bear it."""

    stribeck: PerJoint = parameter(
        None, NOT_NEGATIVE, "Friction that is added at low speed, in N·m or N."
    )
    speed: float = parameter(0.3, Number(0.05, 10), "Beyond which that fades, in rad/s or m/s.")
    quadratic: PerJoint = parameter(
        None, NOT_NEGATIVE, "Friction by the square of the speed, in N·m·s²/rad² or N·s²/m²."
    )


@dataclass(frozen=True)
class Gears:
    stiffness: PerJoint = parameter(
        None,
        POSITIVE,
        "Of a spring between each rotor and its link, in N·m/rad or N/m. It needs armature. "
        "Default: rigid joints.",
    )
    damping: PerJoint = parameter(
        None, NOT_NEGATIVE, "Of that spring, in N·m·s/rad or N·s/m. Default: 5% of critical."
    )
    backlash: PerJoint = parameter(
        None, Numbers(Number(0, 0.2)), "The whole play of that spring, in rad or m."
    )
    encoder: str = parameter(
        "motor", Choice("motor", "link"), "The side of the spring that the states report."
    )
    torque_sensor: bool = parameter(
        False, Flag(), "Whether the states' effort is the spring's torque, and not the motor's."
    )


@dataclass(frozen=True)
class Contact:
    planes: tuple[float, ...] = parameter(
        (),
        Numbers(Number(-1e4, 1e4), words="6 numbers for each plane"),
        "A point and the outward normal, in the root's frame.",
        live=True,
    )
    boxes: tuple[float, ...] = parameter(
        (),
        Numbers(Number(-1e4, 1e4), words="9 numbers for each box"),
        "The centre, the size, and roll, pitch and yaw.",
        live=True,
    )
    points: tuple[str, ...] = parameter(
        (), Names(), "The links whose origins touch those. Default: tool_frame.", live=True
    )
    stiffness: float = parameter(20_000.0, Number(1, 1e7), "In N/m.", live=True)
    damping: float = parameter(
        2.0, Number(0, 100), "The share of the force that 1 m/s of approach adds.", live=True
    )
    friction: float = parameter(0.3, Number(0, 5), "Coulomb's coefficient.", live=True)


@dataclass(frozen=True)
class Sensor:
    present: bool = parameter(True, Flag(), "Whether wrench is published.", live=True)
    frame: str = parameter("", Text(), "The link that wrench is at and in. Default: tool_frame.")
    bias: tuple[float, ...] = parameter(
        (0.0,) * 6, Numbers(Number(-1e4, 1e4), (6,)), "Added to each wrench.", live=True
    )
    weighs: bool = parameter(
        False, Flag(), "Whether it feels the weight of the payload and of the links beyond it."
    )


@dataclass(frozen=True)
class Drives:
    stiffness: PerJoint = parameter(
        None,
        NOT_NEGATIVE,
        "For drive_setpoints and position_array: the drives' own gain, in N·m/rad or N/m.",
    )
    damping: PerJoint = parameter(None, NOT_NEGATIVE, "Likewise, in N·m·s/rad or N·s/m.")


@dataclass(frozen=True)
class SimulatedGripper(Gripper):
    object: tuple[float, ...] | None = parameter(
        None,
        Numbers(Number(-1e4, 1e4), (2,)),
        "The least and the greatest position of gripper.joint that an object between the fingers "
        "allows. It acts once the joint is in that range. Default: no object.",
        live=True,
    )


@dataclass(frozen=True)
class Push:
    link: str = parameter("", Text(), "Where ~/push acts. Default: tool_frame.", live=True)
    force: tuple[float, ...] = parameter(
        (0.0, 0.0, 0.0), _VECTOR, "In the root's axes, in N.", live=True
    )
    torque: tuple[float, ...] = parameter((0.0, 0.0, 0.0), _VECTOR, "Likewise, in N·m.", live=True)
    duration: float = parameter(0.2, Number(0, 3600), "In s.", live=True)


@dataclass(frozen=True)
class SimulatorSettings(RobotSettings):
    initial_positions: PerJoint = parameter(
        None,
        Numbers(words="one number for each of the arm's joints, or of the robot's"),
        "Default: a bundled robot's working pose, or else the neutral pose.",
    )
    rate: float = parameter(1000.0, Number(10, 20_000), "Steps and states per second.")
    integrator: str = parameter(
        "rk4", Choice(*METHODS), "The method of each step. Gazebo always uses its own."
    )
    engine: str = parameter("builtin", Choice(*ENGINES), "What computes the physics.")
    lockstep: bool = parameter(
        False, Flag(), "Wait for the answer to each state, so that the host's load has no effect."
    )
    lockstep_controllers: int = parameter(
        1,
        Number(1, 16, whole=True),
        "In lockstep, how many controllers must answer each state, such as one for each arm.",
    )
    lockstep_timeout: float = parameter(
        5.0, Number(0.01, 3600), "In lockstep, brake after this long without an answer, in wall s."
    )
    run_until: float | None = parameter(
        None, Number(0), "Pause when the simulated time reaches this, in s.", live=True
    )
    publish_clock: bool = parameter(
        True, Flag(), "Whether it owns time and publishes /clock. If not, stamps are system time."
    )
    command_timeout: float = parameter(
        0.1, Number(0.001, 3600), "A joint brakes after this long without a command, in s."
    )
    input: str = parameter("joint_state", COMMAND_FORMS, "As the controller's output.")
    command_topics: tuple[str, ...] = parameter((), Names(), "As the controller's.")
    drives: Drives = Drives()
    robot_adds_gravity: bool = parameter(
        False, Flag(), "Whether to add gravity to each command; see payload.robot_adds_weight."
    )
    mass_scale: float = parameter(1.0, Number(0.1, 10), "Multiplies each link's mass and inertia.")
    delay: float = parameter(0.0, Number(0, 1), "Until a command acts, in s.")
    torque_lag: float = parameter(
        0.0, Number(0, 1), "The time constant with which the torque follows the command, in s."
    )
    encoder_step: PerJoint = parameter(
        None,
        Numbers(Number(1e-12, 0.1)),
        "What positions are rounded to, in rad or m. Velocities are then differences of those.",
    )
    drop_rate: float = parameter(
        0.0, Number(0, 0.9), "The share of states, and of commands, that is lost."
    )
    noise: Noise = Noise()
    seed: int = parameter(0, Number(0, whole=True), "Of the noise and the losses.")
    push: Push = Push()
    gripper: SimulatedGripper = SimulatedGripper()
    drag: Drag = Drag()
    breakaway_speed: float = parameter(
        0.01,
        Number(1e-6, 10),
        "At which half of the excess of friction.breakaway is left, in rad/s or m/s.",
    )
    gears: Gears = Gears()
    contact: Contact = Contact()
    sensor: Sensor = Sensor()
